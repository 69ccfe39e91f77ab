import { isActive, workloadKey, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { byName, groupBy, sumOf } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { isStatefulPod } from '@bayplan/simulator';
import { formatCount } from '@bayplan/format';
import { effortOfMoving, movablePods, nodesToLose, zonesToLose, type Domain } from './domains';
import { verdictOn, VERDICTS, worstCaseOf } from './harm';
import { newNodesIn, notesOnAutoscalers } from './new-nodes';
import { qualified } from './order-wording';
import { basisOf, worstRun, type Basis } from './orders';
import { summarise } from './wording';

const MAX_WORKLOADS = 5;

/** In pods placed times nodes weighed: enough for every node of 600 with 30 pods each. Zones get three times as much. */
const MAX_EFFORT = 15_000_000;

const isBare = (pod: PodRecord) => isActive(pod) && !pod.owner && !pod.mirror;

/** A cheap guess at the harm of losing these pods, to decide what is simulated first. */
function riskOf(view: ClusterView, pods: readonly PodRecord[]): number {
  const workloads = groupBy(pods, (pod) => {
    const workload = view.workloadOf(pod);
    return workload && workloadKey(workload);
  });
  const wholeWorkloads = sumOf(workloads.values(), (own) => {
    const workload = own[0] && view.workloadOf(own[0]);
    return Number(workload !== undefined && view.podsOf(workload).size === own.length);
  });
  const choosy = pods.filter(
    (pod) => isStatefulPod(pod) || (pod.spec.claims ?? pod.spec.affinity ?? pod.spec.nodeSelector),
  );
  return wholeWorkloads * 10 + choosy.length;
}

/** It is the what-if of the same loss, so the two cannot disagree. */
function* loseDomain(basis: Basis, { type, name }: Domain, notes: Set<string>) {
  const { simulation, pods, workloads, verdict, orders } = yield* worstRun(basis, [{ type: `lose-${type}`, name }]);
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

function* loseEach(basis: Basis, domains: readonly Domain[], mostEffort: number, notes: Set<string>) {
  const view = basis.before;
  const ranked = [];
  for (const domain of domains) {
    const pods = movablePods(view, domain);
    const bare = sumOf(domain.nodes, ({ name }) => view.load(name).pods.filter(isBare).length);
    ranked.push({ ...domain, risk: riskOf(view, pods) + bare * 10, effort: effortOfMoving(view, pods) });
    yield;
  }
  const failures = [];
  let left = mostEffort;
  for (const domain of ranked.sort((a, b) => b.risk - a.risk || byName(a, b))) {
    if (domain.effort > left) continue;
    const failure = yield* loseDomain(basis, domain, notes);
    left -= domain.effort * failure.orders.tried;
    failures.push(failure);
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
export function* failureMatrix(
  view: ClusterView,
  scheduler: SchedulerConfig,
  { mostEffort = MAX_EFFORT, autoscalers = true } = {},
) {
  const basis = yield* basisOf(view, scheduler, autoscalers);
  const aboutNodes = new Set<string>();
  const [zones, nodes] = [zonesToLose(view), nodesToLose(view)];
  const items = [
    ...(yield* loseEach(basis, zones, mostEffort * 3, aboutNodes)),
    ...(yield* loseEach(basis, nodes, mostEffort, aboutNodes)),
  ];
  const unchecked = zones.length + nodes.length - items.length;
  const skipped = `${formatCount(unchecked)} of the zones and nodes were not simulated, to bound the work. Simulate any of them on its own.`;
  const bounded = items.filter(({ orders }) => orders.bounded).length;
  const sampled = `For ${formatCount(bounded)} of the losses, fewer orders of events were tried than usual, to bound the work. They may end worse.`;
  const notes = [unchecked > 0 && skipped, bounded > 0 && sampled, ...aboutNodes];
  return { items, unchecked, notes: notes.filter((note) => note !== false) };
}
