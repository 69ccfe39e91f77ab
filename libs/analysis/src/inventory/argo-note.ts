import {
  controllerOf,
  isActive,
  isStandby,
  isUpdating,
  referentOf,
  referrersOf,
  type ClusterView,
  type ControllerRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { sumOf } from '@bayplan/common';
import { agree, counted, listed } from '@bayplan/format';

function describeProgress(rollout: ControllerRecord): string | undefined {
  const { invalid, aborted, pausedFor, step = 0 } = rollout.progress ?? {};
  if (invalid) return 'Argo refuses its spec.';
  if (aborted) return 'Its last update was aborted.';
  if (!isUpdating(rollout)) return rollout.paused && 'It is paused.';
  const steps = rollout.strategy?.canary?.steps?.length ?? 0;
  const state = (rollout.paused ?? pausedFor) ? 'paused' : 'under way';
  return `An update is ${state}${step < steps ? ` at step ${step + 1} of ${steps}` : ''}.`;
}

/** What the figures of an Argo Rollout, or of the workload that holds its template, do not show. */
export function argoNoteOn(view: ClusterView, workload: WorkloadRef): string | undefined {
  const rollout = workload.kind === 'Rollout' ? controllerOf(view, workload) : undefined;
  if (!rollout) {
    const names = referrersOf(view, workload).map(({ name }) => name);
    if (names.length === 0) return undefined;
    return `It holds the pod template of the Argo ${agree(names.length, 'Rollout', 'Rollouts')} ${listed(names.sort())}.`;
  }
  const { strategy, workloadRef } = rollout;
  const idle = sumOf(view.podsOf(workload), (pod) => Number(isActive(pod) && pod.ready && isStandby(view, pod)));
  return [
    `An Argo Rollout with ${strategy?.blueGreen ? 'a blue-green' : strategy ? 'a canary' : 'no'} strategy.`,
    workloadRef &&
      `Its pod template is in the ${workloadRef.kind} ${workloadRef.name}${referentOf(view, rollout) ? '' : ', which was not read'}.`,
    describeProgress(rollout),
    idle > 0 &&
      `${counted(idle, 'pod gets', 'pods get')} no traffic, and ${agree(idle, 'is not counted as a replica', 'are not counted as replicas')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
