import {
  desiredReplicas,
  isActive,
  isStandby,
  matchesSelector,
  type BudgetRecord,
  type ClusterView,
  type PodRecord,
} from '@bayplan/cluster';
import { sumOf } from '@bayplan/common';
import { scaled } from './rolling-update';

/** What the disruption controller would write in a budget's status. */
export interface BudgetStatus {
  readonly budget: BudgetRecord;
  readonly expectedPods: number;
  readonly currentHealthy: number;
  readonly desiredHealthy: number;
  readonly disruptionsAllowed: number;
  /** The kind of an owner without a scale. Only a `minAvailable` that is a whole number works for its pods. */
  readonly noScale?: string;
}

export type EvictionAnswer =
  | { readonly outcome: 'allowed' }
  | { readonly outcome: 'refused'; readonly status: BudgetStatus }
  /** The eviction API refuses every pod that more than one budget covers. */
  | { readonly outcome: 'overlapping'; readonly budgets: readonly BudgetRecord[] };

/** A pod on a node that is not Ready is about to be marked unready, if it has not been yet. */
export const isHealthy = (view: ClusterView, pod: PodRecord): boolean =>
  pod.ready && isActive(pod) && pod.node !== undefined && view.node(pod.node)?.ready === true;

/** A budget also counts an Argo Rollout's healthy pods that get no traffic. */
export const isServing = (view: ClusterView, pod: PodRecord): boolean => isHealthy(view, pod) && !isStandby(view, pod);

const WITHOUT_SCALE = ['DaemonSet', 'Job', 'StrimziPodSet'];

export const budgetsOf = (view: ClusterView, pod: Pick<PodRecord, 'namespace' | 'labels'>): BudgetRecord[] =>
  view.list('PodDisruptionBudget', pod.namespace).filter(({ selector }) => matchesSelector(selector, pod.labels));

/** The sum of the scales of the pods' controllers, or the kind of one that has no scale. */
function expectedScale(view: ClusterView, budget: BudgetRecord, pods: readonly PodRecord[]): number | string {
  const scales = new Map<string, number>();
  let isGuessed = false;
  for (const pod of pods) {
    const { namespace, owner } = pod;
    const workload = view.workloadOf(pod);
    if (!owner || !workload) continue;
    if (WITHOUT_SCALE.includes(owner.kind)) return owner.kind;
    const scalable = workload.kind === 'Deployment' ? workload : { namespace, kind: owner.kind, name: owner.name };
    const key = `${scalable.kind}/${scalable.name}`;
    if (scales.has(key)) continue;
    const scale = desiredReplicas(view, scalable) ?? setScale(view, pod);
    if (scale === undefined && budget.syncFailed) return owner.kind;
    isGuessed ||= scale === undefined;
    // A scale counts all the owner's pods, also those that the budget does not cover.
    scales.set(key, scale ?? sumOf(view.podsOf(workload), (each) => Number(isActive(each))));
  }
  const total = sumOf(scales.values(), (scale) => scale);
  return isGuessed ? Math.max(total, budget.expectedPods ?? 0) : total;
}

const setScale = (view: ClusterView, { namespace, owner }: PodRecord) =>
  owner?.kind === 'ReplicaSet' || owner?.kind === 'ReplicationController'
    ? view.get(owner.kind, namespace, owner.name)?.replicas
    : undefined;

/**
 * The eviction API goes by the status that was read. Where there is none, because the budget comes from a manifest or a
 * simulation has changed it or its pods, it is worked out from the pods.
 */
export function budgetStatus(view: ClusterView, budget: BudgetRecord): BudgetStatus {
  const { minAvailable, maxUnavailable } = budget;
  const pods = view.podsMatching(budget.namespace, budget.selector);
  const currentHealthy = sumOf(pods, (pod) => Number(isHealthy(view, pod)));
  const needsScale = maxUnavailable !== undefined || typeof minAvailable === 'string';
  const scale = needsScale ? expectedScale(view, budget, pods) : minAvailable === undefined ? 0 : pods.length;
  const [expectedPods, noScale] = typeof scale === 'number' ? [scale] : [0, scale];
  const desiredHealthy =
    maxUnavailable === undefined
      ? scaled(minAvailable ?? 0, expectedPods, Math.ceil)
      : Math.max(0, expectedPods - scaled(maxUnavailable, expectedPods, Math.ceil));
  const disruptionsAllowed =
    budget.disruptionsAllowed ?? (expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0);
  return { budget, expectedPods, currentHealthy, desiredHealthy, disruptionsAllowed, noScale };
}

/** What the eviction API would answer now. */
export function evictionOf(view: ClusterView, pod: PodRecord): EvictionAnswer {
  const budgets = isActive(pod) && pod.phase !== 'Pending' ? budgetsOf(view, pod) : [];
  const [budget] = budgets;
  if (!budget) return { outcome: 'allowed' };
  if (budgets.length > 1) return { outcome: 'overlapping', budgets };
  const status = budgetStatus(view, budget);
  const isMet = status.desiredHealthy > 0 && status.currentHealthy >= status.desiredHealthy;
  const costsNothing = !isHealthy(view, pod) && (budget.alwaysEvictsUnhealthy === true || isMet);
  return costsNothing || status.disruptionsAllowed > 0 ? { outcome: 'allowed' } : { outcome: 'refused', status };
}

export type EvictionRefusal = Exclude<EvictionAnswer, { outcome: 'allowed' }>;

/** The node autoscalers read a budget's count before they try, so they also spare pods that the eviction API would not. */
export function spentBudgetOf(view: ClusterView, pod: PodRecord, heedsAlwaysAllow = true): EvictionRefusal | undefined {
  const budgets = budgetsOf(view, pod);
  const [budget] = budgets;
  if (budgets.length > 1) return { outcome: 'overlapping', budgets };
  if (!budget || (heedsAlwaysAllow && budget.alwaysEvictsUnhealthy && !pod.ready)) return undefined;
  return disruptionsAllowedIn(view, budget) > 0
    ? undefined
    : { outcome: 'refused', status: budgetStatus(view, budget) };
}

/** What the scheduler reads when it chooses victims: the budget's status, where the view has that. */
export const disruptionsAllowedIn = (view: ClusterView, budget: BudgetRecord): number =>
  budget.disruptionsAllowed ?? budgetStatus(view, budget).disruptionsAllowed;
