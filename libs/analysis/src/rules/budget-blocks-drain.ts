import { isActive, runsOnReadyNode, matchesSelector, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { byName, groupBy, type Work } from '@bayplan/common';
import { agree, listed } from '@bayplan/format';
import { belongsToNode, evictionOf, type EvictionRefusal } from '@bayplan/simulator';
import { noCauses } from '../causes';
import type { BudgetChange } from '../edits';
import { isSwitchedOff, namesOf, type Evidence, type RuleContext, type Subject, type Verdict } from '../findings';
import { addReplica, advice, bestOf, tried, type Proposal } from '../fixes';
import { ailmentOf, WorkloadFacts } from '../spread';
import { FixSubject } from '../trials';
import { stuckDrainsOf } from '../upgrades';
import { describeEvictionRefusal } from '../wording';
import type { Rule } from './rule';

/** The pods that the eviction API would refuse, and why it would refuse the first. */
interface Blocked {
  readonly pods: readonly PodRecord[];
  readonly refusal: EvictionRefusal;
  /** Whether none of the workload's pods can be evicted. */
  readonly isAll: boolean;
}

function blockedAmong(view: ClusterView, all: readonly PodRecord[]): Blocked | undefined {
  if (view.count('PodDisruptionBudget') === 0) return undefined;
  const running = all.filter((pod) => runsOnReadyNode(view, pod) && !belongsToNode(pod));
  const budgets = view.list('PodDisruptionBudget', running[0]?.namespace ?? '');
  // Pods that the same budgets cover get the same answer, if they are equally healthy.
  const likenessOf = (pod: PodRecord) =>
    [pod.ready, ...budgets.map(({ selector }) => matchesSelector(selector, pod.labels))].join();
  const refused = [
    ...groupBy(
      running.sort((a, b) => Number(b.ready) - Number(a.ready) || byName(a, b)),
      likenessOf,
    ).values(),
  ].flatMap((pods) => {
    const answer = pods[0] && evictionOf(view, pods[0]);
    return answer && answer.outcome !== 'allowed' ? [{ pods, answer }] : [];
  });
  const pods = refused.flatMap((group) => group.pods);
  return refused[0] && { pods, refusal: refused[0].answer, isAll: pods.length === running.length };
}

const statusOf = ({ refusal }: Blocked) => (refusal.outcome === 'refused' ? refusal.status : undefined);

/** It would allow an eviction if all its pods were healthy. */
function wouldRecover(blocked: Blocked): boolean {
  const status = statusOf(blocked);
  return status !== undefined && status.desiredHealthy < status.expectedPods;
}

function verdictOn(blocked: Blocked, noun: string, more: Evidence = {}): Verdict {
  const { pods, refusal, isAll } = blocked;
  const nodes = namesOf(pods.flatMap(({ node }) => node ?? []));
  const names = namesOf(pods.map(({ name }) => name));
  const which = isAll
    ? `No node that runs a ${noun} can`
    : `${listed(nodes)}, which ${agree(nodes.length, 'runs', 'run')} ${listed(names)}, cannot`;
  const until = wouldRecover(blocked) ? 'until more pods are healthy' : 'even with every pod healthy';
  const budgets = refusal.outcome === 'refused' ? [refusal.status.budget] : refusal.budgets;
  return {
    severity: 'info',
    summary: `${which} be drained, ${until}: ${describeEvictionRefusal(refusal)}.`,
    evidence: { budgets: namesOf(budgets.map(({ name }) => name)), pods: names, nodes, ...more },
  };
}

/** For a bare pod, all the bare pods that share a budget with it, by name. */
function podsUnderBudgets(view: ClusterView, { workload, pods }: WorkloadFacts): readonly PodRecord[] {
  const [pod] = pods;
  if (workload.kind !== 'Pod' || !pod) return pods;
  const budgets = view
    .list('PodDisruptionBudget', pod.namespace)
    .filter(({ selector }) => matchesSelector(selector, pod.labels));
  return [...new Set(budgets.flatMap(({ selector }) => view.podsMatching(pod.namespace, selector)))].filter(
    (other) => !view.workloadOf(other),
  );
}

export function* allowEviction(subject: FixSubject): Work<Proposal[]> {
  const { view, facts } = subject;
  const covered = podsUnderBudgets(view, facts);
  const blocked = blockedAmong(view, covered);
  const status = blocked && statusOf(blocked);
  if (!blocked || !status)
    return advice('Cover each pod with one budget', 'The eviction API refuses every pod that two budgets select.');
  const { budget } = status;
  const loosen = (change: BudgetChange) => bestOf(subject, [[{ type: 'loosen-budget', budget, change }]]);
  if (wouldRecover(blocked)) {
    const mend = advice(
      'Make the unhealthy pods healthy',
      'The budget allows evictions again once enough of its pods are Ready.',
    );
    return [...(yield* loosen({ type: 'unhealthy-may-go' })), ...mend];
  }
  const selected = covered.filter((pod) => isActive(pod) && matchesSelector(budget.selector, pod.labels));
  if (selected.length < covered.filter(isActive).length) {
    return advice(
      `Hand the role of ${listed(blocked.pods.map(({ name }) => name))} to another pod before its node is drained`,
      `The budget ${budget.name} covers only some of the pods, as for a database's primary. Its operator may do this by itself once the node is cordoned.`,
    );
  }
  const hasScale = facts.placement.hasSpread && subject.workload.kind !== 'Pod' && !status.noScale;
  const looser = yield* loosen(
    hasScale ? { type: 'one-at-a-time' } : { type: 'min-available', pods: selected.length - 1 },
  );
  const larger = hasScale ? yield* addReplica(subject) : [];
  return facts.serving.length === 1 ? [...larger, ...looser] : [...looser, ...larger];
}

export const STUCK_DRAIN = 'stuck-drain';

/** Once a drain really waits for the budget, that rule says so in place of this one. */
const isToldAsStuck = (subject: Subject, { pods }: Blocked, context: RuleContext) =>
  stuckDrainsOf(context, pods).some(({ holder }) => holder.type === 'budget') &&
  !isSwitchedOff(STUCK_DRAIN, subject, context);

export const budgetBlocksDrain: Rule = {
  name: 'budget-blocks-drain',
  headline: ['has a disruption budget that blocks a drain', 'have a disruption budget that blocks a drain'],
  traits: [],
  reads: ['others', 'controller', 'PodDisruptionBudget'],
  holds: [],
  workload(facts, context) {
    const { view } = context;
    const blocked = blockedAmong(view, facts.pods);
    if (!blocked || isToldAsStuck({ type: 'workload', workload: facts.workload }, blocked, context)) return undefined;
    // A budget that waits for pods which are on their way is doing its job.
    const isStarting = (pod: PodRecord) => isActive(pod) && !pod.ready && !pod.refusal && !ailmentOf(view, pod);
    if (wouldRecover(blocked) && ((facts.rollingOut && facts.ailing.length === 0) || facts.pods.some(isStarting)))
      return undefined;
    const counts = { replicas: facts.serving.length, desiredReplicas: facts.desiredReplicas };
    return verdictOn(blocked, facts.placement.hasSpread ? 'replica' : 'pod of it', counts);
  },
  pod(pod, context) {
    const { view } = context;
    const facts = new WorkloadFacts(view, { namespace: pod.namespace, kind: 'Pod', name: pod.name });
    const blocked = blockedAmong(view, podsUnderBudgets(view, facts));
    // The first speaks for all.
    if (blocked?.pods[0] !== pod) return undefined;
    const subject = { type: 'pod', namespace: pod.namespace, name: pod.name } as const;
    return isToldAsStuck(subject, blocked, context) ? undefined : verdictOn({ ...blocked, isAll: false }, 'pod');
  },
  causes: noCauses,
  fixes: tried(allowEviction, {
    title: 'Let the budget allow an eviction',
    why: 'No change to it that was tried does that.',
  }),
};
