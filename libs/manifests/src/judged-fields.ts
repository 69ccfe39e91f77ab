import { ANNOTATIONS, isFields, type Fields } from '@bayplan/cluster';
import { hasPlacementFields, placementFieldsOf } from './placement-fields';

const HELM_HOOK = 'helm.sh/hook';
const ARGO_HOOK = 'argocd.argoproj.io/hook';
const ARGO_OPTIONS = 'argocd.argoproj.io/sync-options';
const FLUX_FORCE = 'kustomize.toolkit.fluxcd.io/force';

const KEPT_ANNOTATIONS = new Set<string>([
  ANNOTATIONS.ignore,
  ANNOTATIONS.defaultClass,
  ANNOTATIONS.betaDefaultClass,
  HELM_HOOK,
  ARGO_HOOK,
  ARGO_OPTIONS,
  FLUX_FORCE,
]);

const partOf = (parent: Fields, field: string): Fields => (isFields(parent[field]) ? parent[field] : {});

/** What a release does with an object: it updates it, deletes it and makes it anew, or leaves it for another occasion. */
export type Lifecycle = 'applied' | 'recreated' | 'not-installed';

export function lifecycleOf(object: Fields): Lifecycle {
  const annotations = partOf(partOf(object, 'metadata'), 'annotations');
  const wordsOf = (key: string) => (typeof annotations[key] === 'string' ? annotations[key].split(/\s*,\s*/) : []);
  const hooks = [...wordsOf(HELM_HOOK), ...wordsOf(ARGO_HOOK)];
  if (hooks.length > 0) return hooks.some((hook) => /install|upgrade|Sync$/.test(hook)) ? 'recreated' : 'not-installed';
  const isForced = wordsOf(ARGO_OPTIONS).includes('Force=true') || /^enabled$/i.test(wordsOf(FLUX_FORCE).join());
  return isForced ? 'recreated' : 'applied';
}

/** The HorizontalPodAutoscaler that KEDA makes for a ScaledObject. KEDA itself scales between none and one. */
function autoscalerOf(scaledObject: Fields): Fields | undefined {
  const [{ name, namespace }, spec] = [partOf(scaledObject, 'metadata'), partOf(scaledObject, 'spec')];
  const { apiVersion = 'apps/v1', kind = 'Deployment', name: target } = partOf(spec, 'scaleTargetRef');
  const minReplicas = spec['minReplicaCount'] || 1;
  const maxReplicas = spec['maxReplicaCount'] ?? 100;
  const areText = [name, namespace ?? '', apiVersion, kind, target].every((value) => typeof value === 'string');
  if (!areText || !Number.isInteger(minReplicas) || !Number.isInteger(maxReplicas)) return undefined;
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: `keda-hpa-${String(name)}`, namespace },
    spec: { scaleTargetRef: { apiVersion, kind, name: target }, minReplicas, maxReplicas },
  };
}

/** Placement's fields are the same in these versions, which a chart falls back on when it is rendered without a cluster. */
const GRADUATED = new Map<unknown, string>([
  ['policy/v1beta1', 'policy/v1'],
  ['batch/v1beta1', 'batch/v1'],
  ['autoscaling/v2beta1', 'autoscaling/v2'],
  ['autoscaling/v2beta2', 'autoscaling/v2'],
]);

const isScaledObject = ({ apiVersion, kind }: Fields) =>
  kind === 'ScaledObject' && String(apiVersion).startsWith('keda.sh/');

/** Whether it is of a kind that a release can change, and that placement depends on. */
export const isJudged = (object: Fields): boolean =>
  isScaledObject(object) || (hasPlacementFields(object) && object['kind'] !== 'Node');

/** What placement depends on in a valid object, with its labels and the annotations that say how it is installed and judged. */
export function judgedFieldsOf(object: Fields): Fields | undefined {
  const { apiVersion } = object;
  if (isScaledObject(object)) return autoscalerOf(object);
  const kept = isJudged(object) && placementFieldsOf(object);
  if (!kept) return undefined;
  const given = partOf(object, 'metadata');
  const annotations = Object.entries(partOf(given, 'annotations')).filter(([key]) => KEPT_ANNOTATIONS.has(key));
  return {
    ...kept,
    apiVersion: GRADUATED.get(apiVersion) ?? apiVersion,
    metadata: { ...partOf(kept, 'metadata'), labels: given['labels'], annotations: Object.fromEntries(annotations) },
  };
}
