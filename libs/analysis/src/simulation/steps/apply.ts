import {
  isController,
  isFields,
  listed,
  normalise,
  objectKey,
  runningOn,
  sameContent,
  share,
  unbound,
  UserError,
  workloadKey,
  type ClusterRecord,
  type ControllerRecord,
  type Fields,
  type PodRecord,
  type PodSpec,
  type Work,
} from '@bayplan/cluster';
import { describeRefusal, fitOf } from '@bayplan/scheduler';
import { autoscalersOf } from '../../disruption';
import { requireNode } from '../../inventory';
import type { Experiment } from '../experiment';
import { changeController } from './change-controller';
import { NEW_VOLUMES } from './scale';

export interface Manifest {
  readonly objects: readonly Fields[];
  /** For the objects that name none. */
  readonly namespace?: string;
}

interface Given {
  readonly record: ClusterRecord;
  readonly raw: Fields;
}

/** The kubelet checks only these of a pod that no scheduler placed. */
const KUBELET_FILTERS = ['NodeAffinity', 'NodePorts', 'NodeResourcesFit'];

const partOf = (raw: Fields, field: string): Fields => (isFields(raw[field]) ? raw[field] : {});

/** A custom resource may share a built-in kind's name, so it goes by its group too. */
function kindOf({ kind, apiVersion }: Fields): string {
  const [group = '', version] = String(apiVersion).split('/');
  return version && group.includes('.') && !group.endsWith('.k8s.io') ? `${String(kind)}.${group}` : String(kind);
}

function recordsOf({ objects, namespace }: Manifest, notes: Set<string>): Given[] {
  const ignored = new Set<string>();
  const records = objects.flatMap((written) => {
    const metadata = partOf(written, 'metadata');
    const raw = { ...written, metadata: { ...metadata, namespace: metadata['namespace'] || namespace } };
    const result = normalise(kindOf(raw), raw);
    if (result.outcome === 'odd') throw new UserError(`The manifest cannot be applied: ${result.problem}.`);
    if (result.outcome !== 'record') ignored.add(kindOf(raw));
    return result.outcome === 'record' ? [{ record: result.record, raw }] : [];
  });
  const kinds = listed([...ignored].sort(), 10);
  if (records.length === 0) {
    const only = kinds && `, only objects of kind ${kinds}`;
    throw new UserError(`The manifest has no workload, pod or other object that placement depends on${only}.`);
  }
  if (kinds) notes.add(`Objects of kind ${kinds} in the manifest are left out.`);
  return records;
}

function applyPod(experiment: Experiment, pod: PodRecord): void {
  const { state } = experiment;
  if (state.get('Pod', pod.namespace, pod.name)) {
    throw new UserError(`The pod ${objectKey(pod)} exists, and a pod's placement cannot be changed.`);
  }
  if (pod.node === undefined) return experiment.enqueue(unbound(pod));
  const { name } = requireNode(state, pod.node);
  const refusal = fitOf(state, unbound(pod))
    .refusals(name)
    .find(({ plugin }) => KUBELET_FILTERS.includes(plugin));
  if (refusal) {
    const reason = `The kubelet refuses it: ${name} ${describeRefusal(refusal)}.`;
    return void experiment.record(unbound(pod), { outcome: 'stranded', reason });
  }
  experiment.record(unbound(pod), { outcome: 'placed', to: name, reason: 'Its manifest names the node.' });
  state.put(runningOn(pod, name));
}

/** Where the manifest gives no count, the workload keeps its own, within its autoscaler's bounds. */
function replicasOf({ state }: Experiment, record: ControllerRecord, spec: Fields): number | undefined {
  const { kind, namespace, name, replicas } = record;
  const { completions } = spec;
  if (replicas === undefined || spec['replicas'] != null) return replicas;
  const old = state.get(kind, namespace, name);
  if (kind === 'Job') return !old && typeof completions === 'number' ? Math.min(replicas, completions) : replicas;
  const kept = old?.replicas ?? replicas;
  const [autoscaler] = autoscalersOf(state, record);
  // An autoscaler leaves alone what was scaled to nothing.
  return autoscaler && kept > 0 ? Math.max(autoscaler.minReplicas, Math.min(autoscaler.maxReplicas, kept)) : kept;
}

/** Manifests in a repository often leave the namespace to whoever applies them. */
function noteNamesakes({ state, notes }: Experiment, { kind, name }: ControllerRecord): void {
  const homes = state.list(kind).flatMap((other) => (other.name === name ? other.namespace : []));
  if (homes.length === 0) return;
  notes.add(
    `The ${kind} ${name} names no namespace, so it is new in default, although ${listed(homes.sort())} ${homes.length === 1 ? 'has' : 'have'} one of that name. Give a namespace to change that one.`,
  );
}

function* applyController(experiment: Experiment, record: ControllerRecord, raw: Fields): Work<void> {
  const old = experiment.state.get(record.kind, record.namespace, record.name);
  if (!old && !partOf(raw, 'metadata')['namespace']) noteNamesakes(experiment, record);
  if (old?.strategy && sameContent(old.template, record.template)) {
    experiment.notes.add(
      `Nothing that placement depends on changes in the pod template of ${workloadKey(record)}, so no new rollout is simulated.`,
    );
  }
  yield* changeController(experiment, {
    ...record,
    uid: old?.uid ?? record.uid,
    owner: old?.owner,
    updateRevision: old?.updateRevision,
    replicas: replicasOf(experiment, record, partOf(raw, 'spec')),
  });
}

/** Creates or replaces each object: workloads and pods last, since they depend on the rest. */
export function* applyManifest(experiment: Experiment, manifest: Manifest): Work<void> {
  const { state, notes } = experiment;
  const records = recordsOf(manifest, notes);
  const newClaims = new Set<string>();
  for (const { record } of records) {
    if (record.kind === 'Pod' || isController(record)) continue;
    if (record.kind === 'Node')
      throw new UserError(`The manifest has the node ${record.name}; add nodes like an existing one instead.`);
    if (record.kind !== 'PersistentVolumeClaim') state.put(record);
    else if (!state.get(record.kind, record.namespace, record.name)) newClaims.add(objectKey(record));
  }
  if (newClaims.size > 0) notes.add(NEW_VOLUMES);
  const withoutNewClaims = (namespace: string, spec: PodSpec): PodSpec => {
    const claims = spec.claims?.filter((name) => !newClaims.has(objectKey({ namespace, name })));
    return share({ ...spec, claims: claims?.length ? claims : undefined });
  };
  for (const { record, raw } of records) {
    if (record.kind === 'Pod')
      applyPod(experiment, { ...record, spec: withoutNewClaims(record.namespace, record.spec) });
    if (!isController(record)) continue;
    const template = record.template && {
      ...record.template,
      spec: withoutNewClaims(record.namespace, record.template.spec),
    };
    yield* applyController(experiment, { ...record, template }, raw);
  }
  yield* experiment.settle();
}
