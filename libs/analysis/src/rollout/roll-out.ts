import {
  isActive,
  isFinished,
  isTerminating,
  matchesSelector,
  runningOn,
  type ClusterState,
  type PodRecord,
  type PodSpec,
  type Work,
} from '@bayplan/cluster';
import { isHealthy } from '../disruption';
import { controllerFor } from './controllers';
import type { Lander } from './landing';
import type { Rollout } from './next-revision';
import type { Ordering, Turn } from './ordering';

interface RolloutResult {
  /** False where it hangs. */
  readonly finished: boolean;
  /** A pod had to wait for old pods that repel it by a rule it does not share. kube-scheduler may not notice them leave. */
  readonly mayStall: boolean;
  readonly fewestReady: number;
  /** Pods that fit nowhere at the end. The state has each with the scheduler's refusal. */
  readonly pending: readonly PodRecord[];
}

export const terminating = (pod: PodRecord): PodRecord => ({ ...pod, ready: false, deletionAt: pod.deletionAt ?? 0 });

const repels = (pod: PodRecord, other: PodRecord) =>
  pod.spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.some(({ labelSelector }) =>
    matchesSelector(labelSelector, other.labels),
  );

/** Plays a rollout on the state until nothing more can happen. New pods are taken to become Ready. */
export function* rollOut(state: ClusterState, rollout: Rollout, land: Lander, ordering: Ordering): Work<RolloutResult> {
  const controller = controllerFor(state, rollout, ordering);
  const pods = () => [...state.podsOf(rollout.workload)].filter((pod) => !isFinished(pod));
  const unbound = () => pods().filter((pod) => pod.node === undefined && isActive(pod));
  const onLiveNode = (pod: PodRecord) => state.node(pod.node ?? '')?.ready === true;
  const countReady = () => pods().filter((pod) => isHealthy(state, pod)).length;
  /** Why pods of a spec do not fit, for as long as nothing has been bound or removed since. */
  const refusals = new Map<PodSpec, string>();
  let fewestReady = countReady();
  let mayStall = false;

  const turns: Record<Turn, () => boolean> = {
    create() {
      const pod = controller.create();
      if (pod) state.put(pod);
      return pod !== undefined;
    },
    remove() {
      const doomed = controller.remove();
      if (doomed.length === 0) return false;
      for (const pod of doomed) {
        if (pod.node === undefined) state.remove(pod);
        else state.put(terminating(pod));
      }
      fewestReady = Math.min(fewestReady, countReady());
      refusals.clear();
      return true;
    },
    bind() {
      for (const pod of unbound()) {
        if (refusals.has(pod.spec)) continue;
        const landing = land(state, pod);
        const node = landing.outcome === 'fits' ? ordering.pickNode(landing.best) : undefined;
        if (node) {
          state.put({ ...runningOn(pod, node.name), phase: 'Pending', ready: false });
          refusals.clear();
          return true;
        }
        if (landing.outcome !== 'fits') refusals.set(pod.spec, landing.message);
        mayStall ||= pods().some((other) => other.node !== undefined && repels(other, pod) && !repels(pod, other));
      }
      return false;
    },
    start() {
      const starting = pods().filter((pod) => pod.phase === 'Pending' && isActive(pod) && onLiveNode(pod));
      for (const pod of ordering.startsTogether() ? starting : starting.slice(0, 1)) {
        state.put({ ...pod, phase: 'Running', ready: true });
      }
      return starting.length > 0;
    },
    exit() {
      // Only its kubelet can confirm that a pod has ended.
      const ending = pods().filter((pod) => isTerminating(pod) && (onLiveNode(pod) || pod.node === undefined));
      for (const pod of ending) state.remove(pod);
      if (ending.length > 0) refusals.clear();
      return ending.length > 0;
    },
  };
  while (ordering.turns().some((turn) => turns[turn]())) yield;

  const pending = unbound().map((pod) => ({ ...pod, refusal: { message: refusals.get(pod.spec) ?? '' } }));
  for (const pod of pending) state.put(pod);
  const updated = pods().filter((pod) => rollout.isNew(pod) && isActive(pod)).length;
  const wanted = controller.replicas - (rollout.controller?.strategy?.partition ?? 0);
  return { finished: pending.length === 0 && updated >= wanted, mayStall, fewestReady, pending };
}
