import {
  admitted,
  antiAffinityOf,
  imaginedPod,
  isForFargate,
  isUpdating,
  updatedPod,
  type ClusterView,
  type ControllerRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { fitOf, type SchedulerConfig } from '@bayplan/scheduler';
import { extraPodsOf, freshSpec, restartOf } from '@bayplan/simulator';
import { placementRulesOf } from '../spread/placement-rules';
import type { WorkloadFacts } from '../spread/workload-facts';

/** An update that needs more is checked for this many. */
const MAX_PODS_TRIED = 100;

/** The pod that a rollout is waiting for, or the first of the next rollout. */
export function surgePodOf(view: ClusterView, facts: WorkloadFacts): PodRecord | undefined {
  const { workload, controller, placement } = facts;
  const { revision } = placement;
  if (!revision) return undefined;
  if (facts.hasOldPods) return facts.refused.find((pod) => revision.pods.includes(pod));
  const name = `${workload.name}~next`;
  if (controller?.kind === 'Rollout') {
    const next = controller.template && restartOf(view, workload, controller.template, controller, 'next').revision;
    return next && imaginedPod(workload.namespace, name, next);
  }
  // A pod's affinity has its revision written into the selectors, so the next one's must come from the template.
  const isPerRevision = placementRulesOf(revision).some(({ term }) => term?.matchLabelKeys ?? term?.mismatchLabelKeys);
  const labels = { ...revision.labels, 'pod-template-hash': 'next' };
  const same = freshSpec(revision.spec);
  const affinity = isPerRevision ? controller?.template?.spec.affinity : undefined;
  const spec = affinity ? admitted({ labels, spec: { ...same, affinity } }) : same;
  const owner = { kind: 'ReplicaSet', name: `${workload.name}-next` };
  return imaginedPod(workload.namespace, name, { labels, spec, owner });
}

export const keepsOffStableNodes = (controller: ControllerRecord): boolean =>
  antiAffinityOf(controller)?.requiredDuringSchedulingIgnoredDuringExecution !== undefined;

/** How many pods beyond its replicas the rollout that is under way needs at once, or else the next. */
export function extraPodsNeeded({ controller, hasOldPods }: WorkloadFacts): number {
  if (!controller) return 0;
  if (controller.kind !== 'Rollout' || !hasOldPods) return extraPodsOf(controller);
  return isUpdating(controller) ? extraPodsOf(controller, controller.progress?.step) : 0;
}

/** An extra pod of a rollout that finds no place. */
export interface BlockedSurge {
  readonly pod: PodRecord;
  /** With the extra pods that came before it, of which there are `placed`. */
  readonly view: ClusterView;
  readonly placed: number;
}

/** A pod may tolerate a cordon, so nodes that are not eligible are tried too, but last. */
function nodeFor(view: ClusterView, { placement }: WorkloadFacts, pod: PodRecord, scheduler?: SchedulerConfig) {
  const fit = fitOf(view, pod, scheduler);
  return placement.eligible.find(({ name }) => fit.admits(name))?.name ?? fit.first();
}

/** The pods are alike, so whether they all fit does not depend on the scheduler's choices. */
export function blockedSurgeOf(
  start: ClusterView,
  facts: WorkloadFacts,
  scheduler?: SchedulerConfig,
): BlockedSurge | undefined {
  const { controller, hasOldPods } = facts;
  const needed = extraPodsNeeded(facts);
  const first = needed > 0 ? surgePodOf(start, facts) : undefined;
  if (!first || !controller || isForFargate(first.spec)) return undefined;
  // Stable pods that leave on the way open their nodes to the later new ones.
  const opensNodes = controller.strategy?.canary?.dynamicStableScale && keepsOffStableNodes(controller);
  const count = hasOldPods || opensNodes ? 1 : Math.min(needed, MAX_PODS_TRIED);
  const state = count > 1 ? start.fork() : undefined;
  const view = state ?? start;
  for (let placed = 0; placed < count; placed++) {
    const pod = placed === 0 ? first : imaginedPod(first.namespace, `${first.name}${placed + 1}`, first);
    const node = nodeFor(view, facts, pod, scheduler);
    if (node === undefined) return { pod, view, placed };
    state?.put(updatedPod(pod, { node }));
  }
  return undefined;
}
