import {
  byName,
  isActive,
  isController,
  isFields,
  listed,
  normalise,
  runningOn,
  sameContent,
  share,
  UserError,
  workloadKey,
  type ClusterRecord,
  type ControllerRecord,
  type Fields,
  type PodRecord,
  type PodSpec,
  type PodTemplate,
  type Work,
  type WorkloadRef,
} from '@bayplan/cluster';
import { isHealthy } from '../../disruption';
import { nextRevision, restartOf, rollOut, rolloutOf, USUAL_ORDERING } from '../../rollout';
import type { Experiment } from '../experiment';
import { daemonPod, wantsNode } from './daemon-pods';
import { resize } from './scale';

/** Bounds the work that one step can ask for. */
const MOST_REPLICAS = 10_000;

type Templated = ControllerRecord & { readonly template: PodTemplate };

const refOf = ({ namespace, kind, name }: ControllerRecord): WorkloadRef => ({ namespace, kind, name });

function applyDaemonSet(experiment: Experiment, set: Templated): void {
  const { state } = experiment;
  const workload = refOf(set);
  const revision = nextRevision(state, workload, set.template);
  state.put(set);
  for (const pod of [...state.podsOf(workload)].sort(byName)) experiment.remove(pod, 'The new revision replaces it.');
  for (const node of state.nodes()) {
    if (wantsNode(set.template, node)) experiment.enqueue(daemonPod(workload, revision, node.name));
  }
}

/** Why a changed template would not reach the pods by itself. */
function whyNoRollout({ kind, paused, strategy }: ControllerRecord): string | undefined {
  if (kind === 'CronJob') return 'a CronJob has no pods until its next run';
  if (paused) return 'it is paused';
  if (strategy?.type === 'OnDelete') return 'its update strategy is OnDelete';
  return strategy ? undefined : `a ${kind} does not replace its pods`;
}

function* roll(experiment: Experiment, changed: Templated): Work<void> {
  const { state } = experiment;
  const workload = refOf(changed);
  const before = [...state.podsOf(workload)].filter(isActive);
  const rollout = rolloutOf(state, changed);
  const { finished, mayStall, fewestReady, pending } = yield* rollOut(state, rollout, experiment.land, USUAL_ORDERING);
  const impact = experiment.impactOn(workload);
  impact.rolloutHangs = !finished;
  if (finished && mayStall) {
    experiment.notes.add(
      `The old pods' anti-affinity keeps new pods of ${workload.name} out, and they may stay Pending for minutes after the old ones have gone.`,
    );
  }
  impact.fewestReplicas = Math.min(impact.fewestReplicas, fewestReady);
  const after = new Map([...state.podsOf(workload)].filter(isActive).map((pod) => [pod.uid, pod]));
  for (const pod of before) {
    const now = after.get(pod.uid);
    if (!now) experiment.record(pod, { outcome: 'removed', reason: 'The new revision replaces it.' });
    if (pod.node !== undefined) after.delete(pod.uid);
  }
  for (const pod of after.values()) {
    if (isHealthy(state, pod)) experiment.record({ ...pod, node: undefined }, { outcome: 'placed', to: pod.node });
  }
  for (const pod of pending) experiment.enqueue(pod);
}

export function* changeController(experiment: Experiment, changed: ControllerRecord): Work<void> {
  const { state, notes } = experiment;
  const { template, replicas = 0 } = changed;
  const workload = refOf(changed);
  const key = workloadKey(workload);
  const old = state.get(changed.kind, changed.namespace, changed.name);
  if (!template?.spec.containers.length) throw new UserError(`${key} has no pod template with a container.`);
  if (replicas < 0 || replicas > MOST_REPLICAS) {
    throw new UserError(`${key} asks for ${replicas} replicas; from 0 to ${MOST_REPLICAS} can be simulated.`);
  }
  const isSame = sameContent(old?.template, template);
  const obstacle = old || changed.kind === 'CronJob' ? whyNoRollout(changed) : undefined;
  if (isSame)
    notes.add(
      `Nothing that placement depends on changes in the pod template of ${key}, so no new rollout is simulated.`,
    );
  else if (obstacle) notes.add(`The new pod template of ${key} reaches no running pod: ${obstacle}.`);

  if (changed.kind === 'DaemonSet' && !isSame && !obstacle) return applyDaemonSet(experiment, { ...changed, template });
  if (changed.kind === 'DaemonSet' || changed.kind === 'CronJob') return void state.put(changed);
  if (!old) {
    restartOf(state, workload, template, changed);
    if (changed.kind === 'Job' && changed.paused) return;
    return yield* resize(experiment, workload, replicas);
  }
  // A Deployment scales before it rolls, and only the rollout makes pods of the new revision.
  if (replicas < (old.replicas ?? 0) || isSame || obstacle) yield* resize(experiment, workload, replicas);
  if (obstacle) return void state.put(changed);
  yield* experiment.settle();
  yield* roll(experiment, { ...changed, template });
}

function recordsOf(objects: readonly Fields[], notes: Set<string>): { record: ClusterRecord; raw: Fields }[] {
  const ignored = new Set<string>();
  const records = objects.flatMap((raw) => {
    const result = normalise(String(raw['kind']), raw);
    if (result.outcome === 'odd') throw new UserError(`The manifest cannot be applied: ${result.problem}.`);
    if (result.outcome !== 'record') ignored.add(String(raw['kind']));
    return result.outcome === 'record' ? [{ record: result.record, raw }] : [];
  });
  if (records.length === 0)
    throw new UserError('The manifest has no workload, pod or other object that placement depends on.');
  if (ignored.size > 0) notes.add(`Objects of kind ${listed([...ignored].sort(), 10)} in the manifest are left out.`);
  return records;
}

function applyPod(experiment: Experiment, pod: PodRecord): void {
  if (experiment.state.get('Pod', pod.namespace, pod.name)) {
    throw new UserError(`The pod ${pod.namespace}/${pod.name} exists, and a pod's placement cannot be changed.`);
  }
  if (pod.node === undefined) return experiment.enqueue(pod);
  experiment.record(
    { ...pod, node: undefined },
    { outcome: 'placed', to: pod.node, reason: 'Its manifest names the node.' },
  );
  experiment.state.put(runningOn(pod, pod.node));
}

/** Creates or replaces each object. A workload that gives no count of replicas keeps the one it has. */
export function* applyObjects(experiment: Experiment, objects: readonly Fields[]): Work<void> {
  const { state, notes } = experiment;
  const records = recordsOf(objects, notes);
  const provisioned = new Set<string>();
  for (const { record } of records) {
    if (record.kind === 'Pod' || isController(record)) continue;
    const old = state.get(record.kind, record.namespace, record.name);
    if (record.kind === 'Node')
      throw new UserError(`The manifest has the node ${record.name}; add nodes like an existing one instead.`);
    if (record.kind !== 'PersistentVolumeClaim') state.put(record);
    else if (!old) provisioned.add(`${record.namespace}/${record.name}`);
  }
  if (provisioned.size > 0)
    notes.add('Volumes that do not exist yet are taken to be provisioned wherever their pods land.');
  const withoutNewClaims = (namespace: string, spec: PodSpec): PodSpec => {
    const claims = spec.claims?.filter((claim) => !provisioned.has(`${namespace}/${claim}`));
    return share({ ...spec, claims: claims?.length ? claims : undefined });
  };
  for (const { record, raw } of records) {
    if (record.kind === 'Pod')
      applyPod(experiment, { ...record, spec: withoutNewClaims(record.namespace, record.spec) });
    if (!isController(record)) continue;
    const old = state.get(record.kind, record.namespace, record.name);
    const keepsReplicas =
      old && record.kind !== 'Job' && isFields(raw['spec']) && raw['spec']['replicas'] === undefined;
    const { template } = record;
    yield* changeController(experiment, {
      ...record,
      uid: old?.uid ?? record.uid,
      owner: old?.owner,
      updateRevision: old?.updateRevision,
      replicas: keepsReplicas ? old.replicas : record.replicas,
      template: template && { ...template, spec: withoutNewClaims(record.namespace, template.spec) },
    });
  }
  yield* experiment.settle();
}
