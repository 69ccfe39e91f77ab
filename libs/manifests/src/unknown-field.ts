import { isFields } from '@bayplan/cluster';
import { meantBy } from './misspelling';
import { childPath } from './rules/problems';
import { listItemType, mapValueType, SCHEMA_MINOR, type Schemas } from './schemas';
import { mayBeNewerThanSchemas, type ServerVersion } from './version';

/** An object within a manifest. */
export interface Place {
  readonly type: string;
  readonly path: string;
  readonly parent?: Place;
}

/** Older clusters have these, and the schemas do not. */
const RETIRED = new Set([
  'V1ObjectMeta.clusterName',
  'V1PodResourceClaim.source',
  'V1ServiceSpec.topologyKeys',
  'V1VolumeResourceRequirements.claims',
]);

/** These types gain no fields. What strays into them is usually a label that lacks its `labels` or `matchLabels`. */
const CLOSED = new Set([
  'V1ObjectMeta',
  'V1LabelSelector',
  'V1PodTemplateSpec',
  'V1NodeSelectorTerm',
  'V1RolloutStrategy',
]);

/** These set the kinds of workload apart, so no kind will gain another's. */
const OF_SOME_WORKLOADS = new Set([
  'replicas',
  'strategy',
  'updateStrategy',
  'paused',
  'serviceName',
  'podManagementPolicy',
  'volumeClaimTemplates',
  'parallelism',
  'completions',
  'schedule',
  'jobTemplate',
]);

const FIELD_NAME = /^[a-z][a-zA-Z0-9]{0,63}$/;
const RESOURCE_NAME = /^(cpu|memory|storage|gpu)$|[/-]/;

/** How many levels a misplaced field is looked for below where it stands, and below each object above it. */
const DEPTH = { own: 4, above: 2 };

function couldBe(type: string, value: unknown, schemas: Schemas): boolean {
  if (value === null) return true;
  if (Array.isArray(value)) return listItemType(type) !== undefined;
  const isObject = schemas.has(type) || mapValueType(type) !== undefined;
  return isFields(value) ? isObject : !isObject && listItemType(type) === undefined;
}

function homeBelow(start: Place, depth: number, name: string, value: unknown, schemas: Schemas): string | undefined {
  let level = [start];
  for (let down = 0; down <= depth; down++) {
    const next: Place[] = [];
    for (const { type, path } of level) {
      for (const [field, schema] of schemas.get(type) ?? []) {
        if (field === name && couldBe(schema.type, value, schemas)) return path;
        const item = listItemType(schema.type);
        if (field === 'status' || !schemas.has(item ?? schema.type)) continue;
        next.push({ type: item ?? schema.type, path: `${childPath(path, field)}${item ? '[]' : ''}` });
      }
    }
    level = next;
  }
  return undefined;
}

/** The path of the nearest object that has a field of this name and shape. */
function homeOf(place: Place, name: string, value: unknown, schemas: Schemas): string | undefined {
  for (let from: Place | undefined = place; from; from = from.parent) {
    const home = homeBelow(from, from === place ? DEPTH.own : DEPTH.above, name, value, schemas);
    if (home !== undefined) return home;
  }
  return undefined;
}

function adviceOn(place: Place, name: string, value: unknown, schemas: Schemas): string | undefined {
  if (place.type.endsWith('ResourceRequirements') && RESOURCE_NAME.test(name)) {
    return 'it belongs under requests or limits';
  }
  const meant = meantBy(name, schemas.get(place.type)?.keys() ?? []);
  const isSlip = meant !== undefined && Math.abs(meant.length - name.length) <= 1;
  const home = isSlip ? undefined : homeOf(place, name, value, schemas);
  if (home !== undefined) return home ? `it belongs under ${home}` : 'it belongs at the top';
  if (meant) return `the nearest is ${meant}`;
  const isWorkload = /^V1(Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob)Spec$/.test(place.type);
  return isWorkload && OF_SOME_WORKLOADS.has(name) ? 'it is for another kind of workload' : undefined;
}

export const isRetired = ({ type }: Place, name: string, { minor = 0 }: ServerVersion): boolean =>
  minor < SCHEMA_MINOR && RETIRED.has(`${type}.${name}`);

/**
 * Why a field that the schemas lack is refused; undefined where it may be a newer cluster's. That takes a cluster that
 * may be newer than the schemas, and a name that is neither a misspelling nor a field of an object nearby.
 */
export function unknownFieldFault(
  place: Place,
  name: string,
  value: unknown,
  schemas: Schemas,
  version: ServerVersion,
): string | undefined {
  const advice = adviceOn(place, name, value, schemas);
  if (advice) return `unknown field; ${advice}`;
  const isOpen = place.parent !== undefined && !CLOSED.has(place.type);
  // Argo Rollouts has releases of its own.
  const mayBeNewer = mayBeNewerThanSchemas(version) || place.type.startsWith('V1Rollout');
  return isOpen && FIELD_NAME.test(name) && mayBeNewer ? undefined : 'unknown field';
}
