import type { ClusterView } from '@bayplan/cluster';
import { byName, sumOf } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { formatCount } from '@bayplan/format';
import { nodesToLose, zonesToLose, type Domain } from './domains';
import { verdictOn, VERDICTS, worstCaseOf } from './harm';
import { newNodesIn, notesOnAutoscalers } from './new-nodes';
import { qualified } from './order-wording';
import { basisOf, worstRun, type Basis } from './orders';
import { summarise } from './wording';

const MAX_WORKLOADS = 5;

/** In pods placed times nodes weighed, shared evenly. Up to about 1,200 nodes, each gets all that a what-if tries. */
const EFFORT_OF_OTHER_ORDERS = 1_500_000_000;

/** It is the what-if of the same loss, so the two differ only where this says that it tried fewer orders. */
function* loseDomain(basis: Basis, { type, name }: Domain, notes: Set<string>, mostEffort: number) {
  const { simulation, pods, workloads, verdict, orders } = yield* worstRun(basis, [{ type: `lose-${type}`, name }], {
    mostEffort,
  });
  for (const note of notesOnAutoscalers(simulation, pods)) notes.add(note);
  const newNodes = newNodesIn(simulation, pods);
  return {
    type,
    name,
    verdict,
    worstCase: worstCaseOf(pods, workloads),
    summary: qualified(basis.before, summarise(basis.before, simulation, pods, workloads, newNodes), orders, verdict),
    orders,
    displaced: sumOf(workloads, ({ displaced }) => displaced),
    stranded: sumOf(workloads, ({ stranded }) => stranded),
    waiting: sumOf(workloads, ({ waiting }) => waiting),
    newNodes: newNodes.length,
    workloadsDown: workloads.filter(({ down }) => down).length,
    workloads: workloads.filter((row) => verdictOn(row) !== 'unharmed').slice(0, MAX_WORKLOADS),
  };
}

function* loseEach(basis: Basis, domains: readonly Domain[], notes: Set<string>, progress: { done: number }) {
  const failures = [];
  for (const domain of domains.toSorted(byName)) {
    failures.push(yield* loseDomain(basis, domain, notes, EFFORT_OF_OTHER_ORDERS / domains.length));
    progress.done++;
  }
  return failures.sort(
    (a, b) =>
      VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
      b.workloadsDown - a.workloadsDown ||
      b.stranded - a.stranded ||
      byName(a, b),
  );
}

/** Each zone and each Ready node, lost on its own. */
export function* failureMatrix(view: ClusterView, scheduler: SchedulerConfig, { autoscalers = true } = {}) {
  const aboutNodes = new Set<string>();
  const [zones, nodes] = [zonesToLose(view), nodesToLose(view)];
  const progress = {
    doing: 'Losing each zone, then each node',
    done: 0,
    total: zones.length + nodes.length,
    unit: 'losses',
  };
  yield progress;
  const basis = yield* basisOf(view, scheduler, autoscalers);
  const items = [
    ...(yield* loseEach(basis, zones, aboutNodes, progress)),
    ...(yield* loseEach(basis, nodes, aboutNodes, progress)),
  ];
  const bounded = items.filter(({ orders }) => orders.bounded).length;
  const sampled = `For ${formatCount(bounded)} of the losses, fewer orders of events were tried than usual, to bound the work. They may end worse.`;
  return { items, unchecked: 0, notes: [...(bounded > 0 ? [sampled] : []), ...aboutNodes] };
}
