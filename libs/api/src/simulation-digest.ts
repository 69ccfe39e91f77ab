// How the command line and the dashboard both sum up a what-if. It is free of zod, so that a browser can load it.
import { groupBy, OTHERS, sumOf } from '@bayplan/common';
import { counted, shortNodeName } from '@bayplan/format';
import type { Failure, Simulation } from './simulation';

type Pod = Simulation['pods'][number];

export interface TallyRow {
  readonly label: string;
  readonly count: number;
  readonly severity: 'critical' | 'warning' | null;
}

/** A pod that is removed may be replaced by a rollout, be lost because it has no controller, or fail its Job. */
export type ShownOutcome = Pod['outcome'] | 'replaced' | 'lost' | 'failed';

export const shownOutcomeOf = ({ outcome, replaced, lostForGood, failsJob }: Pod): ShownOutcome =>
  replaced ? 'replaced' : lostForGood ? 'lost' : failsJob ? 'failed' : outcome;

/** The kinds of trouble that are listed by workload. */
export const troubledIn = (workloads: Simulation['workloads']) => ({
  down: workloads.filter(({ down }) => down),
  preempted: workloads.filter(({ preempted }) => preempted > 0),
  hung: workloads.filter(({ rolloutHangs }) => rolloutHangs),
});

export const isAiling = (workloads: Simulation['workloads']): boolean =>
  workloads.some(({ displaced, replicasAfter }) => displaced > 0 && replicasAfter === 0);

export const countFailures = (failures: readonly Failure[]) => ({
  total: failures.length,
  harmful: failures.filter(({ verdict }) => verdict !== 'unharmed').length,
  unknown: failures.filter(({ verdict }) => verdict === 'unknown').length,
  needNodes: failures.filter(({ verdict, newNodes }) => waitsForNodes(verdict, newNodes)).length,
});

export const mayComeBack = ({ unknown, mayGetNode }: Simulation['workloads'][number]): boolean =>
  unknown + mayGetNode > 0;

/** Whether a good verdict holds only once autoscalers have added nodes. */
export const waitsForNodes = (verdict: Simulation['verdict'], newNodes: number): boolean =>
  newNodes > 0 && verdict === 'unharmed';

/** Nodes of one pool, shape and zone, the most first. */
export const groupNodesAdded = (
  nodes: Simulation['nodesAdded'],
): (Simulation['nodesAdded'][number] & { count: number })[] =>
  [...groupBy(nodes, ({ name: _, ...kind }) => JSON.stringify(kind)).values()]
    .flatMap((alike) => alike.slice(0, 1).map((node) => ({ ...node, count: alike.length })))
    .sort((a, b) => b.count - a.count);

/** How many workloads and pods meet each end, worst first. An end that none meets is left out. */
export function tallyOf({ workloads, pods }: Pick<Simulation, 'workloads' | 'pods'>): TallyRow[] {
  const down = workloads.filter((workload) => workload.down);
  const out = down.filter(({ worstCase }) => worstCase === 'outage');
  const ending = (outcome: Pod['outcome']) => pods.filter((pod) => pod.outcome === outcome);
  const rows = [
    ['Workloads that stay down', out.filter((row) => !mayComeBack(row)), 'critical'],
    ['Workloads that may stay down', out.filter(mayComeBack), 'warning'],
    ['Workloads down until new pods start', down.filter(({ worstCase }) => worstCase !== 'outage'), 'warning'],
    ['Rollouts that never finish', workloads.filter(({ rolloutHangs }) => rolloutHangs), 'warning'],
    ['Jobs that fail', workloads.filter(({ jobFails }) => jobFails), 'warning'],
    ['Pods that do not start', ending('stranded'), 'warning'],
    ['Pods that a budget keeps in place', ending('blocked'), 'warning'],
    ['Pods that wait for a lost node', ending('waiting'), 'warning'],
    ['Pods that are lost for good', pods.filter(({ lostForGood }) => lostForGood), 'warning'],
    ['Pods that could not be checked', ending('unknown'), 'warning'],
    ['Pods that are preempted', pods.filter(({ preempted }) => preempted), null],
    ['Pods that run once a node has come', ending('placed').filter(({ onNewNode }) => onNewNode), null],
    ['Pods that find a node', ending('placed').filter(({ onNewNode }) => !onNewNode), null],
  ] as const;
  return rows.flatMap(([label, { length: count }, severity]) => (count > 0 ? { label, count, severity } : []));
}

type Stack = NonNullable<Simulation['upgrade']>['stacked'][number];

export function describeStack({ domain, replicas, together, togetherBefore }: Stack): string {
  const where = domain.type === 'node' ? `on ${shortNodeName(domain.name)}` : `in ${domain.name}`;
  return `${together} of ${replicas} replicas are ${where}. Before, no ${domain.type} had more than ${togetherBefore}.`;
}

/** The sentence with which a preempted pod's reason begins. */
const PREEMPTOR = /^It is preempted for .*?\.( |$)/;

const fateOf = ({ preempted, reason }: Pod) => (preempted ? reason?.replace(PREEMPTOR, '') : reason) || null;

/** The pods of one workload that meet the same end for the same reason, whichever pods they are preempted for. */
export function groupAlike(
  pods: readonly Pod[],
): { pod: Pod; count: number; preempted: number; reason: string | null }[] {
  const groups = groupBy(pods, (pod) =>
    JSON.stringify([pod.workload ?? [pod.namespace, pod.name], pod.outcome, fateOf(pod)]),
  );
  return [...groups.values()].flatMap((alike) =>
    alike.slice(0, 1).map((pod) => ({
      pod,
      count: alike.length,
      preempted: alike.filter(({ preempted }) => preempted).length,
      reason: alike.every(({ reason }) => reason === pod.reason) ? pod.reason : fateOf(pod),
    })),
  );
}

const endOf = (pod: Pod) => (pod.lostForGood ? 'lost for good' : pod.failsJob ? 'failed' : pod.outcome);

function titleOf({ pod, count, preempted }: ReturnType<typeof groupAlike>[number]): string {
  const { namespace, name } = pod.workload ?? pod;
  const pods = pod.workload ? `${counted(count, 'pod')} ` : '';
  const end = endOf(pod);
  const some = preempted > 0 && preempted < count ? `, ${preempted} of them after preemption` : '';
  return `${namespace}/${name}: ${pods}${preempted === count ? 'preempted, then ' : ''}${end}${some}`;
}

/** Other teams' rows have no names to tell them apart, so a list in words counts them instead. */
export function apartFromOthers<Row extends { namespace: string }>(rows: readonly Row[]): [own: Row[], others: Row[]] {
  return [rows.filter(({ namespace }) => namespace !== OTHERS), rows.filter(({ namespace }) => namespace === OTHERS)];
}

export const countOthers = (count: number, noun: string): string =>
  `${counted(count, noun)} of ${count === 1 ? 'another team' : 'other teams'}`;

function titlesOf(groups: ReturnType<typeof groupAlike>): string[] {
  const isOthers = ({ pod }: (typeof groups)[number]) => pod.namespace === OTHERS;
  const byEnd = [...groupBy(groups.filter(isOthers), ({ pod }) => endOf(pod))];
  return [
    ...groups.filter((group) => !isOthers(group)).map(titleOf),
    ...byEnd.map(
      ([end, alike]) =>
        `${countOthers(
          sumOf(alike, ({ count }) => count),
          'pod',
        )}: ${end}`,
    ),
  ];
}

/** Each reason once, with a title for each workload that it holds for, such as "shop/web: 2 pods stranded". */
export function troublesOf(pods: readonly Pod[]): { reason: string | null; titles: string[] }[] {
  const troubled = pods.filter(
    ({ outcome, workload, preempted, failsJob }) =>
      preempted || failsJob || (outcome !== 'placed' && (outcome !== 'removed' || !workload)),
  );
  const byReason = groupBy(groupAlike(troubled), ({ reason }) => reason);
  return [...byReason].map(([reason, groups]) => ({ reason, titles: titlesOf(groups) }));
}
