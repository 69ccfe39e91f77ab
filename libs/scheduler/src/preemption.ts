// DefaultPreemption: whom the scheduler deletes to make room for a pod that fits nowhere.
import {
  isEmptySelector,
  isTerminating,
  matchesSelector,
  PREEMPTED,
  priorityOf,
  type BudgetRecord,
  type Labels,
  type PodRecord,
} from '@bayplan/cluster';
import { byName, memoise, sumOf, type Work } from '@bayplan/common';
import type { Cycle } from './framework/cycle';
import type { Failure, Filtering } from './filtering';
import { NodeChange } from './framework/node-change';

/** A node, and the pods that would have to leave it. */
export interface Candidate {
  readonly node: string;
  /** Highest priority first, and then the longest running. */
  readonly victims: readonly PodRecord[];
  /** The victims whose disruption budgets allow no further disruption. That does not save them. */
  readonly overBudget: readonly PodRecord[];
}

export type Preemption =
  | (Candidate & {
      readonly outcome: 'preempts';
      /** Other nodes that are as good by every criterion. The scheduler takes any of them. */
      readonly ties: readonly string[];
      /** Spared pods that may go in a victim's place: they have its priority, and started in the same second. */
      readonly interchangeable: readonly PodRecord[];
      /** Set where there are more candidates than the scheduler looks for: the number at which it stops. */
      readonly sampleSize: number | undefined;
    })
  /** It has preempted already, and these pods have not ended yet. */
  | { readonly outcome: 'waits'; readonly node: string; readonly victims: readonly PodRecord[] }
  /** The pod's `preemptionPolicy` is `Never`, or the scheduler's profile has preemption off. */
  | { readonly outcome: 'never' | 'disabled' }
  | {
      readonly outcome: 'no-help';
      /** Nodes that refuse it whatever their pods are, such as by a taint or by being too small. */
      readonly unresolvable: number;
      /** Nodes that have no pod of lower priority. */
      readonly withoutVictims: number;
      /** What still keeps it off each other node, once all pods of lower priority are gone. */
      readonly stillRefused: readonly (Failure & { readonly node: string })[];
    };

export interface PreemptionOptions {
  /** By default, what the budget's status says. */
  readonly disruptionsAllowed?: (budget: BudgetRecord) => number;
  /** Takes this node if preemption can make room there, as where the scheduler is known to have chosen it. */
  readonly preferredNode?: string;
  /** In a large cluster it is much faster to stop at as many candidates as the real scheduler looks for, or at the first. */
  readonly stopAt?: 'sample' | 'first';
}

/** A pod that has not started counts as starting now. A history of format 1 has no start times, so the binding's stands in. */
const startOf = (pod: PodRecord): number =>
  pod.startedAt ?? (pod.phase === 'Running' ? (pod.scheduledAt ?? pod.createdAt) : undefined) ?? Number.MAX_VALUE;

const byPriorityAndStart = (a: PodRecord, b: PodRecord) => priorityOf(b) - priorityOf(a) || startOf(a) - startOf(b);

// The scheduler takes equals in no fixed order. These are the two extremes.
const byImportance = (a: PodRecord, b: PodRecord) => byPriorityAndStart(a, b) || byName(a, b);
const withEqualsReversed = (a: PodRecord, b: PodRecord) => byPriorityAndStart(a, b) || byName(b, a);

/** Lower is better, and each figure counts only where the earlier ones tie. */
function rankOf({ victims, overBudget }: Candidate): number[] {
  const [first] = victims;
  // Shifted to be positive, so that one more victim is never better.
  const priorities = sumOf(victims, (pod) => priorityOf(pod) + 2 ** 31);
  return [overBudget.length, first ? priorityOf(first) : 0, priorities, victims.length, first ? -startOf(first) : 0];
}

const compareRanks = (a: readonly number[], b: readonly number[]) =>
  a.reduce((order, figure, i) => order || figure - (b[i] ?? 0), 0);

/** Gives those of a node's pods, taken in order, that would use up more than a budget allows. */
function budgetKeeper({ view }: Cycle, allowed: (budget: BudgetRecord) => number) {
  const allowedBy = memoise(allowed);
  const coveringIn = new Map<string, (labels: Labels) => BudgetRecord[]>();
  function budgetsOf({ namespace, labels, name }: PodRecord): BudgetRecord[] {
    let covering = coveringIn.get(namespace);
    if (!covering) {
      const budgets = view
        .list('PodDisruptionBudget', namespace)
        .filter(({ selector }) => selector && !isEmptySelector(selector));
      covering = memoise((own: Labels) =>
        Object.keys(own).length > 0 ? budgets.filter(({ selector }) => matchesSelector(selector, own)) : [],
      );
      coveringIn.set(namespace, covering);
    }
    return covering(labels).filter(({ disruptedPods }) => !disruptedPods?.includes(name));
  }
  return (pods: readonly PodRecord[]): PodRecord[] => {
    const left = new Map<BudgetRecord, number>();
    return pods.filter((pod) => {
      const budgets = budgetsOf(pod);
      for (const budget of budgets) left.set(budget, (left.get(budget) ?? allowedBy(budget)) - 1);
      return budgets.some((budget) => (left.get(budget) ?? 0) < 0);
    });
  };
}

/** Removes every pod of lower priority, and then puts back as many as it can: first those that a budget protects. */
function selectVictims(
  filtering: Filtering,
  row: number,
  overBudgetAmong: (pods: readonly PodRecord[]) => PodRecord[],
  order = byImportance,
): Candidate | (Failure & { readonly node: string }) {
  const { cycle } = filtering;
  const node = cycle.table.node(row).name;
  const lower = cycle.load(row).pods.filter((pod) => priorityOf(pod) < priorityOf(cycle.pod));
  const change = new NodeChange(cycle.nominees.get(row), cycle.release.accounting);
  for (const pod of lower) change.remove(pod);
  const failure = filtering.firstFailure(row, change);
  if (failure) return { node, ...failure };
  const protectedPods = overBudgetAmong(lower.sort(order));
  for (const pod of new Set([...protectedPods, ...lower])) {
    change.restore(pod);
    if (!filtering.admitsAfter(row, change)) change.remove(pod);
  }
  const isVictim = (pod: PodRecord) => change.removed.has(pod);
  return { node, victims: lower.filter(isVictim), overBudget: protectedPods.filter(isVictim) };
}

function earlierVictims(cycle: Cycle, mayHelp: (row: number) => boolean): Preemption | undefined {
  const row = cycle.table.rowOf(cycle.pod.nominatedNode);
  if (row === undefined || !mayHelp(row)) return undefined;
  const victims = cycle
    .load(row)
    .pods.filter(
      (pod) => priorityOf(pod) < priorityOf(cycle.pod) && isTerminating(pod) && pod.disruption === PREEMPTED,
    );
  const node = cycle.table.node(row).name;
  return victims.length > 0 ? { outcome: 'waits', node, victims: victims.sort(byImportance) } : undefined;
}

/** For a pod that fits nowhere. It changes nothing, and yields after each node that it tries. */
export function* preempt(filtering: Filtering, options: PreemptionOptions): Work<Preemption> {
  const { disruptionsAllowed, preferredNode, stopAt } = options;
  const { cycle } = filtering;
  const { table, profile, view } = cycle;
  if (!profile.preemption) return { outcome: 'disabled' };
  if (cycle.spec.neverPreempts) return { outcome: 'never' };
  const mayHelp = (row: number) => filtering.isResolvable(row);
  const waiting = earlierVictims(cycle, mayHelp);
  if (waiting) return waiting;

  const resolvable = table.visitingOrder.filter(mayHelp);
  const rows = resolvable.filter((row) => cycle.load(row).lowestPriority < priorityOf(cycle.pod));
  const { minCandidateNodesAbsolute, minCandidateNodesPercentage } = profile.preemption;
  const wanted = Math.max(
    minCandidateNodesAbsolute,
    Math.floor((resolvable.length * minCandidateNodesPercentage) / 100),
  );
  const overBudgetAmong = budgetKeeper(cycle, disruptionsAllowed ?? ((budget) => budget.disruptionsAllowed ?? 0));
  const candidates: Candidate[] = [];
  const stillRefused: (Failure & { readonly node: string })[] = [];
  let breaksNoBudget = false;
  const hasEnough = () =>
    stopAt === 'first' ? candidates.length > 0 : stopAt === 'sample' && breaksNoBudget && candidates.length >= wanted;
  // The scheduler begins at a random node. The revision moves the start likewise, and repeatably.
  const start = stopAt === 'sample' ? view.revision * wanted : 0;
  for (let i = 0; i < rows.length && !hasEnough(); i++) {
    const found = selectVictims(filtering, rows[(start + i) % rows.length] ?? 0, overBudgetAmong);
    if ('refusals' in found) stillRefused.push(found);
    else if (candidates.push(found) && found.overBudget.length === 0) breaksNoBudget = true;
    yield;
  }

  const preferred = candidates.filter(({ node }) => node === preferredNode);
  const ranked = (preferred.length > 0 ? preferred : candidates)
    .map((candidate) => ({ name: candidate.node, candidate, rank: rankOf(candidate) }))
    .sort((a, b) => compareRanks(a.rank, b.rank) || byName(a, b));
  const [best, ...others] = ranked;
  if (!best) {
    const [unresolvable, withoutVictims] = [table.nodes.length - resolvable.length, resolvable.length - rows.length];
    return { outcome: 'no-help', unresolvable, withoutVictims, stillRefused };
  }
  const ties = others.filter(({ rank }) => compareRanks(rank, best.rank) === 0).map(({ name }) => name);
  const sampleSize = breaksNoBudget && ranked.length > wanted ? wanted : undefined;
  const otherwise = selectVictims(filtering, table.rowOf(best.name) ?? 0, overBudgetAmong, withEqualsReversed);
  const interchangeable =
    'victims' in otherwise ? otherwise.victims.filter((pod) => !best.candidate.victims.includes(pod)) : [];
  return { outcome: 'preempts', ...best.candidate, ties, interchangeable, sampleSize };
}
