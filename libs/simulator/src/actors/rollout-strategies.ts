import {
  imaginedPod,
  isActive,
  isFinished,
  revisionOf,
  share,
  type ClusterView,
  type ControllerRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { byName, groupBy } from '@bayplan/common';
import type { Ordering } from '../core/ordering';
import { isHealthy } from '../objects/budgets';
import { extraPod, ordinalPod, ordinalsOf, type Rollout } from '../objects/next-revision';
import { removalOrder } from '../objects/removal-order';
import { rollingLimits } from '../objects/rolling-update';
import { restartStrategy, StagedUpdate } from './argo-strategies';
import type { RolloutStrategy } from './rollout-strategy';

function deploymentStrategy(
  view: ClusterView,
  rollout: Rollout,
  own: ControllerRecord,
  ordering: Ordering,
): RolloutStrategy {
  const { workload, revision } = rollout;
  const isNew = ({ uid }: PodRecord) => !rollout.old.has(uid);
  const replicas = own.replicas ?? 0;
  const limits = rollingLimits(own);
  const active = () => [...view.podsOf(workload)].filter(isActive);
  const ageOfSet = (name: string) => view.get('ReplicaSet', workload.namespace, name)?.createdAt ?? Number.MAX_VALUE;
  return {
    replicas,
    create() {
      const pods = active();
      const hasRoom = limits
        ? pods.length < replicas + limits.maxSurge
        : [...view.podsOf(workload)].every((pod) => isNew(pod) || isFinished(pod));
      return hasRoom && pods.filter(isNew).length < replicas ? extraPod(view, workload, revision) : undefined;
    },
    remove() {
      const pods = active();
      const old = pods.filter((pod) => !isNew(pod));
      if (!limits) return old;
      const minAvailable = replicas - Math.min(replicas, limits.maxUnavailable);
      const healthy = pods.filter((pod) => isHealthy(view, pod));
      const starting = pods.length - old.length - healthy.filter(isNew).length;
      const most = pods.length - minAvailable - starting;
      if (most <= 0 || old.length === 0) return [];
      const ranked = [...groupBy(old.sort(byName), revisionOf)]
        .sort(([a], [b]) => ageOfSet(a) - ageOfSet(b))
        .flatMap(([, set]) => removalOrder(view, ordering.shuffle(set), pods));
      return [
        ...ranked.filter((pod) => !isHealthy(view, pod)).slice(0, most),
        ...ranked.filter((pod) => isHealthy(view, pod)).slice(0, Math.max(0, healthy.length - minAvailable)),
      ];
    },
  };
}

interface Slot {
  /** That of the pod which fills it. */
  name: string;
  readonly make: () => PodRecord;
}

/** Replaces pods from the last slot to the first, as a StatefulSet does. */
function slotStrategy(
  view: ClusterView,
  { workload, old }: Rollout,
  slots: Slot[],
  { ordered = false, partition = 0, maxUnavailable = 1 } = {},
): RolloutStrategy {
  const podIn = ({ name }: Slot) => {
    const pod = view.get('Pod', workload.namespace, name);
    return pod && !isFinished(pod) ? pod : undefined;
  };
  const isUp = (slot: Slot) => {
    const pod = podIn(slot);
    return pod !== undefined && isHealthy(view, pod);
  };
  return {
    replicas: slots.length,
    create() {
      const slot = slots.find((candidate) => (ordered ? !isUp(candidate) : !podIn(candidate)));
      if (!slot || podIn(slot)) return undefined;
      const pod = slot.make();
      slot.name = pod.name;
      return pod;
    },
    remove() {
      if (ordered && !slots.every(isUp)) return [];
      const updatable = slots.slice(partition).reverse();
      if (maxUnavailable > 1) {
        const pods = updatable.flatMap((slot) => podIn(slot) ?? []).filter((pod) => isActive(pod) && old.has(pod.uid));
        let spare = maxUnavailable - slots.filter((slot) => !isUp(slot)).length;
        return pods.filter((pod) => !isHealthy(view, pod) || spare-- > 0);
      }
      for (const slot of updatable) {
        const pod = podIn(slot);
        if (pod && isActive(pod) && old.has(pod.uid)) return [pod];
        if (!isUp(slot)) break;
      }
      return [];
    },
  };
}

/** Where nothing rolls by itself, or the controller is unknown, someone is taken to replace the pods one at a time. */
export function strategyFor(view: ClusterView, rollout: Rollout, ordering: Ordering): RolloutStrategy {
  const { workload, controller, revision } = rollout;
  if (controller?.kind === 'Deployment') return deploymentStrategy(view, rollout, controller, ordering);
  if (controller?.kind === 'Rollout') {
    return rollout.isInPlace
      ? restartStrategy(view, rollout, controller)
      : new StagedUpdate(view, rollout, controller, ordering);
  }
  if (controller?.kind === 'StatefulSet') {
    const slots = ordinalsOf(view, controller).map((ordinal) => ({
      name: `${workload.name}-${ordinal}`,
      make: () => ordinalPod(view, workload, revision, ordinal),
    }));
    return slotStrategy(view, rollout, slots, {
      ordered: !controller.parallelPodManagement,
      partition: controller.strategy?.partition,
      maxUnavailable: rollingLimits(controller)?.maxUnavailable,
    });
  }
  const slots = [...view.podsOf(workload)]
    .filter(isActive)
    .sort((a, b) => Number(isHealthy(view, b)) - Number(isHealthy(view, a)) || byName(a, b))
    .map(({ namespace, name, labels, owner, spec: { claims } }) => ({
      name,
      make: () => imaginedPod(namespace, `${name}~new`, { labels, owner, spec: share({ ...revision.spec, claims }) }),
    }));
  return slotStrategy(view, rollout, slots);
}
