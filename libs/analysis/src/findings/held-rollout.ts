import { exclusiveVolumeOf, sameWorkload, templateHashOf, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { fitOf, type SchedulerConfig } from '@bayplan/scheduler';
import { volumeHeldElsewhere } from '@bayplan/simulator';
import { onlyNodeOf, startedUsersOf, type AttachedClaim, type WorkloadFacts } from '../spread';
import { extraPodsNeeded, surgePodOf } from './surge';

export interface HeldRollout extends AttachedClaim {
  /** Other pods use the claim too, so giving up the surge does not free the volume. */
  readonly isShared: boolean;
}

function mayLeave(view: ClusterView, facts: WorkloadFacts, node: string, scheduler?: SchedulerConfig): boolean {
  const surge = surgePodOf(view, facts);
  if (!surge) return false;
  const fit = fitOf(view, surge, scheduler);
  if (!facts.placement.eligible.some(({ name }) => name !== node && fit.admits(name))) return false;
  // Only a preference holds a pod to a node from one day to the next. Other scores change with the load.
  const { podAffinity, nodeAffinity } = surge.spec.affinity ?? {};
  const prefers = [podAffinity, nodeAffinity].some((rules) => rules?.preferredDuringSchedulingIgnoredDuringExecution);
  return !prefers || fit.best().some((name) => name !== node);
}

/** A rollout's new pod may be bound to another node, and wait there for a volume that a running pod holds. */
export function heldRolloutOf(
  view: ClusterView,
  facts: WorkloadFacts,
  scheduler?: SchedulerConfig,
): HeldRollout | undefined {
  const { workload, controller } = facts;
  if (!controller || !templateHashOf(controller.kind) || !facts.someSpec(({ claims }) => claims)) return undefined;
  const { revision } = facts.placement;
  if (!revision) return undefined;
  const isOwn = (pod: PodRecord) => sameWorkload(view.workloadOf(pod), workload);
  for (const claim of revision.spec.claims ?? []) {
    if (!exclusiveVolumeOf(view, workload.namespace, claim)) continue;
    const holders = startedUsersOf(view, workload.namespace, claim);
    const node = onlyNodeOf(holders);
    const isShared = (controller.replicas ?? 0) > 1 || !holders.every(isOwn);
    if (node === undefined) continue;
    if (!isShared && extraPodsNeeded(facts) === 0) continue;
    const hangs = facts.hasOldPods
      ? revision.pods.some((pod) => volumeHeldElsewhere(view, pod))
      : mayLeave(view, facts, node, scheduler);
    if (hangs) return { claim, node, isShared };
  }
  return undefined;
}
