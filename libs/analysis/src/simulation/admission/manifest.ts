import {
  isController,
  isFields,
  normalise,
  objectKey,
  referentOf,
  withReferent,
  workloadKey,
  type ClusterRecord,
  type ClusterView,
  type ControllerRecord,
  type Fields,
} from '@bayplan/cluster';
import { sameContent, UserError, type Work } from '@bayplan/common';
import { listed } from '@bayplan/format';
import {
  isConfiguration,
  isCustomResource,
  isNamespaced,
  nameOf,
  placementFieldsOf,
  updateProblems,
  validateObject,
  type Problem,
} from '@bayplan/manifests';
import { hpasOf } from '@bayplan/simulator';
import type { Change, Manifest } from '../step';
import { refuseFor, refusePinnedTemplate, type Admission } from './admission';
import { requireModestSize } from './limits';
import { Namespaces } from './namespaces';
import { priorityProblems } from './priority';

export interface Given {
  readonly record: ClusterRecord;
  readonly spec: Fields;
  readonly namesNamespace: boolean;
}

const MAX_SHOWN_LENGTH = 253;

const partOf = (raw: Fields, field: string): Fields => (isFields(raw[field]) ? raw[field] : {});

const textOf = (value: unknown) => (typeof value === 'string' ? value.slice(0, MAX_SHOWN_LENGTH) : '');

/** A custom resource may share a built-in kind's name, so it goes by its group too. */
const kindOf = (object: Fields) =>
  textOf(object['kind']) + (isCustomResource(object) ? `.${textOf(object['apiVersion']).split('/')[0]}` : '');

/** For an object that may be faulty in any way. */
function describe(object: Fields): string {
  const { name, namespace } = partOf(object, 'metadata');
  return `the ${kindOf(object)} ${objectKey({ namespace: textOf(namespace), name: textOf(name) })}`.trim();
}

/** Only the fields that a link keeps are read, so that the link gives the same answer. */
export function readGiven(object: Fields, namespace: string | undefined): Given | undefined {
  const kept = placementFieldsOf(object);
  if (!kept) return undefined;
  const given = partOf(kept, 'metadata');
  const name = nameOf(given);
  const own = kept['kind'] === 'Namespace' && {
    labels: { ...partOf(given, 'labels'), 'kubernetes.io/metadata.name': name },
  };
  const metadata = { ...given, ...own, name, namespace: given['namespace'] || namespace };
  const result = normalise(kindOf(kept), { ...kept, metadata });
  if (result.outcome === 'odd') throw new UserError(`The manifest cannot be applied: ${result.problem}.`);
  if (result.outcome !== 'record') return undefined;
  if (result.record.kind === 'Node') {
    throw new UserError(`The manifest has the node ${result.record.name}; add nodes like an existing one instead.`);
  }
  return { record: result.record, spec: partOf(kept, 'spec'), namesNamespace: Boolean(metadata.namespace) };
}

function* readAll(admission: Admission, { objects, namespace }: Manifest): Work<Given[]> {
  const all: Given[] = [];
  const ignored: Fields[] = [];
  for (const object of objects) {
    const subject = describe(object);
    if (!isCustomResource(object) && object['kind'] !== 'CustomResourceDefinition') requireModestSize(subject, object);
    admission.accept(subject, validateObject(object, admission.target));
    const given = readGiven(object, namespace);
    if (given) all.push(given);
    else ignored.push(object);
    yield;
  }
  const records = all.map(({ record }) => record);
  const namespaces = new Namespaces(admission.state, records, admission.original, admission.visible);
  for (const record of records) refuseFor(`the ${record.kind} ${objectKey(record)}`, namespaces.problemsOf(record));
  for (const object of ignored.filter(isNamespaced)) {
    refuseFor(describe(object), namespaces.problemsWith(textOf(partOf(object, 'metadata')['namespace'])));
  }

  const kindsOf = (some: readonly Fields[]) => listed([...new Set(some.map(kindOf))].sort(), 10);
  if (all.length === 0) {
    const only = ignored.length > 0 ? `, only objects of kind ${kindsOf(ignored)}` : '';
    throw new UserError(`The manifest has no workload, pod or other object that placement depends on${only}.`);
  }
  const kinds = kindsOf(ignored.filter((object) => !isConfiguration(object)));
  if (kinds) admission.notes.add(`Objects of kind ${kinds} in the manifest are left out.`);
  return all;
}

/** Where the manifest gives no count, the workload keeps its own, within its autoscaler's bounds. */
function replicasOf(state: ClusterView, record: ControllerRecord, spec: Fields): number | undefined {
  const { kind, namespace, name, replicas } = record;
  const { completions } = spec;
  if (replicas === undefined || spec['replicas'] != null) return replicas;
  const old = state.get(kind, namespace, name);
  if (kind === 'Job') return !old && typeof completions === 'number' ? Math.min(replicas, completions) : replicas;
  const kept = old?.replicas ?? replicas;
  const [autoscaler] = hpasOf(state, record);
  // An autoscaler leaves alone what was scaled to nothing.
  return autoscaler && kept > 0 ? Math.max(autoscaler.minReplicas, Math.min(autoscaler.maxReplicas, kept)) : kept;
}

/** Manifests in a repository often leave the namespace to whoever applies them. */
export function noteNamesakes({ state, notes, visible }: Admission, { kind, name }: ControllerRecord): void {
  const homes = state
    .list(kind)
    .flatMap((other) => (other.name === name && visible.has(other.namespace) ? other.namespace : []));
  if (homes.length === 0) return;
  notes.add(
    `The ${kind} ${name} names no namespace, so it is new in default, although ${listed(homes.sort())} ${homes.length === 1 ? 'has' : 'have'} one of that name. Give a namespace to change that one.`,
  );
}

function checkController(admission: Admission, record: ControllerRecord, { spec, namesNamespace }: Given): void {
  const { state, notes } = admission;
  refusePinnedTemplate(workloadKey(record), partOf(spec, 'template'));
  if (lacksReferent(state, record)) {
    throw new UserError(
      `${workloadKey(record)} takes its pod template from the ${record.workloadRef?.kind} ${record.workloadRef?.name}, which is not known.`,
    );
  }
  const old = state.get(record.kind, record.namespace, record.name);
  if (!old && !namesNamespace) noteNamesakes(admission, record);
  if (old?.strategy && !record.workloadRef && sameContent(old.template, record.template)) {
    notes.add(
      `Nothing that placement depends on changes in the pod template of ${workloadKey(record)}, so no new rollout is simulated.`,
    );
  }
}

const PLAIN_CANARY = { type: 'Canary', maxSurge: '25%', maxUnavailable: '25%', canary: {} };

function strategyOf({ notes }: Admission, record: ControllerRecord): ControllerRecord['strategy'] {
  if (record.kind !== 'Rollout' || record.strategy) return record.strategy;
  notes.add(
    `${workloadKey(record)} has neither a canary nor a blueGreen strategy, and Argo Rollouts needs one. It is taken to be a canary without steps.`,
  );
  return PLAIN_CANARY;
}

/** An Argo Rollout whose template is in an object that is not known. */
export const lacksReferent = (state: ClusterView, record: ClusterRecord): boolean =>
  isController(record) && record.workloadRef !== undefined && !referentOf(state, record);

function admitController(admission: Admission, record: ControllerRecord, spec: Fields): Change {
  const { state } = admission;
  const old = state.get(record.kind, record.namespace, record.name);
  const {
    selector = old?.selector,
    template,
    paused,
    workloadRef,
    restartAt = old?.restartAt,
  } = withReferent(state, record);
  const [strategy, replicas] = [strategyOf(admission, record), replicasOf(state, record, spec)];
  // The API server adds labels to a Job's template.
  const labels = { ...(record.kind === 'Job' && old?.template?.labels), ...template?.labels };
  const given = {
    selector,
    template: template && { ...template, labels },
    strategy,
    paused,
    replicas,
    workloadRef,
    restartAt,
  };
  return admission.changeController({ ...(old ?? record), ...given });
}

/** What a manifest does not give, or a link does not keep. */
function keptOfStorage(old: ClusterRecord | undefined): object {
  if (old?.kind === 'PersistentVolume')
    return { phase: old.phase, reservedFor: old.reservedFor, inTreeDisk: old.inTreeDisk, isHostPath: old.isHostPath };
  return old?.kind === 'StorageClass' ? { annotations: old.annotations } : {};
}

/** What the API server would refuse because of what the cluster holds. */
export function problemsOfStoring(state: ClusterView, record: ClusterRecord): Problem[] {
  const old = state.get(record.kind, record.namespace, record.name);
  return [...(old ? updateProblems(old, record) : []), ...priorityProblems(state, record)];
}

/** For an object that has no problems. Undefined for a claim that exists, of which nothing that is simulated can change. */
export function admitGiven(admission: Admission, { record, spec }: Given): Change | undefined {
  if (record.kind === 'Pod') return admission.put(record);
  if (isController(record)) return admitController(admission, record, spec);
  const old = admission.state.get(record.kind, record.namespace, record.name);
  if (record.kind === 'PersistentVolumeClaim')
    return old ? undefined : admission.put({ ...record, uid: `imagined/${record.uid}` });
  // The status is not the manifest's to give.
  const status = old?.kind === 'PodDisruptionBudget' && { expectedPods: old.expectedPods, syncFailed: old.syncFailed };
  return admission.put({ ...record, ...status, ...keptOfStorage(old) });
}

/** Workloads and pods depend on the rest, and an Argo Rollout may take its template from another workload. */
export function turnOf({ record }: Given): number {
  if (record.kind === 'Rollout') return 2;
  return Number(record.kind === 'Pod' || isController(record));
}

/** The objects that a manifest creates or replaces. */
export function* admitManifest(admission: Admission, manifest: Manifest): Work<Change[]> {
  const all = yield* readAll(admission, manifest);
  const changes: Change[] = [];
  for (const given of all.toSorted((a, b) => turnOf(a) - turnOf(b))) {
    const { record } = given;
    refuseFor(`the ${record.kind} ${objectKey(record)}`, problemsOfStoring(admission.state, record));
    if (isController(record)) checkController(admission, record, given);
    const change = admitGiven(admission, given);
    if (change) changes.push(change);
    yield;
  }
  return changes;
}
