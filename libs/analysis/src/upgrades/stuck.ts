// When a drain that is held up counts as stuck.
import { hasSpread, isActive, isEligible, poolOf, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { byName, memoise, MINUTE_MS } from '@bayplan/common';
import { uncordoned } from '@bayplan/simulator';
import { hasLasted, type RuleContext } from '../findings';
import { drainOf, type Drain, type Holder } from './holders';
import { leavingAmong } from './leaving';
import { upgradeOfPool } from './under-way';

/** Before EKS gives up on a node, which is after 15 minutes. */
const STUCK_AFTER_MS = 10 * MINUTE_MS;
/** `kubectl drain` evicts as soon as it has cordoned. */
const EVICTED_WITHIN_MS = 2 * MINUTE_MS;

export interface StuckPod {
  readonly drain: Drain;
  readonly holder: Holder;
}

/** Whether a pod that could have come from this node was made just after its cordon. It takes a pass over all pods. */
function hadEvictions(view: ClusterView, { node, since = Infinity }: Drain): boolean {
  const open = uncordoned(node);
  const isHeir = (pod: PodRecord) => {
    const lateMs = (pod.createdAt ?? -Infinity) - since;
    return lateMs >= 0 && lateMs <= EVICTED_WITHIN_MS && hasSpread(pod) && isEligible(pod.spec, open);
  };
  return [...view.pendingPods()].some(isHeir) || view.loads().some(({ pods }) => pods.some(isHeir));
}

const evidenceOf = memoise((_drain: Drain): { isDrained?: boolean } => ({}));

/** A node that only ever had pods which cannot be evicted looks the same, whether or not anybody has tried. */
const isBeingDrained = (view: ClusterView, drain: Drain): boolean =>
  (evidenceOf(drain).isDrained ??=
    drain.by !== 'cordon' ||
    drain.holders.some(({ pod }) => pod.disruption === 'EvictionByEvictionAPI') ||
    upgradeOfPool(view, poolOf(drain.node) ?? '')?.drains.includes(drain) === true ||
    hadEvictions(view, drain));

/** A budget that waits for a new pod is doing its job, so its time counts from that pod. */
function heldSince(view: ClusterView, { since }: Drain, holder: Holder): number | undefined {
  if (since === undefined) return undefined;
  if (holder.type === 'terminating') return Math.max(since, holder.pod.deletionAt ?? since);
  const status = holder.type === 'budget' && holder.refusal.outcome === 'refused' ? holder.refusal.status : undefined;
  if (!status || status.desiredHealthy >= status.expectedPods) return since;
  return view
    .podsMatching(status.budget.namespace, status.budget.selector)
    .filter((pod) => !pod.ready)
    .reduce((latest, pod) => Math.max(latest, (isActive(pod) ? pod.createdAt : pod.deletionAt) ?? since), since);
}

type Clock = Pick<RuleContext, 'view' | 'judgeAgainAt'>;

export const isStuck = (clock: Clock, drain: Drain, holder: Holder): boolean =>
  hasLasted(clock, heldSince(clock.view, drain, holder), STUCK_AFTER_MS) && isBeingDrained(clock.view, drain);

/** Those of the pods that have held a drain up for too long, by name. */
export function stuckDrainsOf(clock: Clock, pods: readonly PodRecord[]): StuckPod[] {
  const leaving = leavingAmong(clock.view.nodes());
  if (leaving.size === 0) return [];
  const stuck: StuckPod[] = [];
  for (const pod of pods) {
    const own = leaving.get(pod.node ?? '');
    if (!own) continue;
    // Nothing announces the end of a grace period.
    if (pod.deletionAt !== undefined) hasLasted(clock, pod.deletionAt, STUCK_AFTER_MS);
    const drain = drainOf(clock.view, own);
    const holder = drain.holders.find((each) => each.pod === pod);
    if (holder && isStuck(clock, drain, holder)) stuck.push({ drain, holder });
  }
  return stuck.sort((a, b) => byName(a.holder.pod, b.holder.pod));
}
