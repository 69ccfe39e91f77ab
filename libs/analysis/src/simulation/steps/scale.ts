import {
  byName,
  controllerOf,
  desiredReplicas,
  isActive,
  newestRevision,
  UserError,
  workloadKey,
  type ControllerRecord,
  type Work,
  type WorkloadRef,
} from '@bayplan/cluster';
import { autoscalersOf, freshSpec, ordinalOf } from '../../disruption';
import { extraPod, ordinalPod, ordinalsOf, removalOrder, type Rollout } from '../../rollout';
import type { Experiment } from '../experiment';

export const NEW_VOLUMES = 'Volumes that do not exist yet are taken to be provisioned wherever their pods land.';
const SCALED_DOWN = 'The workload is scaled down.';

function* scaleStatefulSet(
  experiment: Experiment,
  set: ControllerRecord,
  revision: Rollout['revision'],
  replicas: number,
): Work<void> {
  const { state } = experiment;
  const workload = { namespace: set.namespace, kind: set.kind, name: set.name };
  const missing = new Set(ordinalsOf(state, set, replicas));
  for (const pod of [...state.podsOf(workload)].sort(byName)) {
    if (!missing.delete(ordinalOf(pod))) experiment.remove(pod, SCALED_DOWN);
  }
  if (missing.size > 0 && set.claimTemplates) experiment.notes.add(NEW_VOLUMES);
  for (const ordinal of missing) {
    experiment.enqueue(ordinalPod(state, workload, revision, ordinal));
    yield;
  }
}

/** Removes pods and queues new ones, without placing them. */
export function* resize(experiment: Experiment, workload: WorkloadRef, replicas: number): Work<void> {
  const { state } = experiment;
  const own = controllerOf(state, workload);
  const newest = newestRevision(state, workload);
  if (!newest) throw new UserError(`${workloadKey(workload)} has neither a pod nor a template to make pods from.`);
  const revision = { ...newest, spec: freshSpec(newest.spec) };
  const pods = [...state.podsOf(workload)].filter(isActive);
  experiment.impactOn(workload);
  if (own?.kind === 'StatefulSet') {
    yield* scaleStatefulSet(experiment, own, revision, replicas);
  } else {
    const youngestFirst = pods.sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0) || byName(a, b));
    for (const pod of removalOrder(state, youngestFirst, pods).slice(0, Math.max(0, pods.length - replicas))) {
      experiment.remove(pod, SCALED_DOWN);
    }
    for (let count = pods.length; count < replicas; count++) {
      experiment.enqueue(extraPod(state, workload, revision));
      yield;
    }
  }
  // Budgets and replacements go by these records.
  const set = own?.kind !== 'ReplicaSet' && state.get('ReplicaSet', workload.namespace, revision.owner.name);
  const change = replicas - (desiredReplicas(state, workload) ?? pods.length);
  if (set) state.put({ ...set, replicas: Math.max(0, (set.replicas ?? 0) + change) });
  if (own) state.put({ ...own, replicas });
}

export function noteAutoscaler({ state, notes }: Experiment, workload: WorkloadRef): void {
  const [autoscaler] = autoscalersOf(state, workload);
  if (autoscaler)
    notes.add(`The autoscaler ${autoscaler.name} sets the replicas of ${workload.name}, and may undo the scaling.`);
}

export function* scaleWorkload(experiment: Experiment, workload: WorkloadRef, replicas: number): Work<void> {
  if (workload.kind === 'DaemonSet' || workload.kind === 'CronJob') {
    throw new UserError(`${workloadKey(workload)} cannot be scaled: a ${workload.kind} has no count of replicas.`);
  }
  noteAutoscaler(experiment, workload);
  yield* resize(experiment, workload, replicas);
  yield* experiment.settle();
}
