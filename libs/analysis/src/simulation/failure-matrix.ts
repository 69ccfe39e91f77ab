import type { ClusterView } from '@bayplan/cluster';
import { byName, groupBy, sumOf, type NamespaceSet } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { formatCount } from '@bayplan/format';
import { partialDumpWarnings } from '../wording';
import { nodesToLose, zonesToLose, type Domain } from './domains';
import { overallVerdict, verdictOn, VERDICTS, worstCaseOf, type Verdict, type WorkloadHarm } from './harm';
import { newNodesIn, notesOnAutoscalers } from './new-nodes';
import { qualified } from './order-wording';
import { basisOf, worstRun, type Basis, type Orders } from './orders';
import { describeOwnHarm } from './own-harm';
import type { PodOutcome } from './pod-outcomes';
import { summarise } from './wording';

const MAX_WORKLOADS = 5;

/** In pods placed times nodes weighed, shared evenly. Up to about 1,200 nodes, each gets all that a what-if tries. */
const EFFORT_OF_OTHER_ORDERS = 1_500_000_000;

const harmOf = (pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[]) => ({
  worstCase: worstCaseOf(pods, workloads),
  displaced: sumOf(workloads, ({ displaced }) => displaced),
  stranded: sumOf(workloads, ({ stranded }) => stranded),
  waiting: sumOf(workloads, ({ waiting }) => waiting),
  workloadsDown: workloads.filter(({ down }) => down).length,
  workloads: workloads.filter((row) => verdictOn(row) !== 'unharmed').slice(0, MAX_WORKLOADS),
});

type Harm = ReturnType<typeof harmOf> & { readonly verdict: Verdict };
type Failure = Harm & Pick<Domain, 'type' | 'name'> & { summary: string; orders: Orders; newNodes: number };

/** What a loss does to one namespace. */
type Share = Harm & { readonly namespace: string };

function sharesOf(pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[]): Share[] {
  const rows = groupBy(workloads, ({ namespace }) => namespace);
  return [...groupBy(pods, ({ pod }) => pod.namespace)].map(([namespace, own]) => {
    const harmed = rows.get(namespace) ?? [];
    return { namespace, verdict: overallVerdict(own, harmed), ...harmOf(own, harmed) };
  });
}

const byVerdict = (a: Verdict, b: Verdict) => VERDICTS.indexOf(a) - VERDICTS.indexOf(b);

const worstFirst = (a: Failure, b: Failure) =>
  byVerdict(a.verdict, b.verdict) || b.workloadsDown - a.workloadsDown || b.stranded - a.stranded || byName(a, b);

/** What is gathered over all the losses. */
interface Gathered {
  readonly notes: Set<string>;
  readonly shares: Map<Failure, readonly Share[]>;
}

/** It is the what-if of the same loss, so the two differ only where this says that it tried fewer orders. */
function* loseDomain(basis: Basis, { type, name }: Domain, { notes, shares }: Gathered, mostEffort: number) {
  const { simulation, pods, workloads, verdict, orders } = yield* worstRun(basis, [{ type: `lose-${type}`, name }], {
    mostEffort,
  });
  for (const note of notesOnAutoscalers(simulation, pods)) notes.add(note);
  const newNodes = newNodesIn(simulation, pods);
  const failure: Failure = {
    type,
    name,
    verdict,
    summary: qualified(basis.before, summarise(basis.before, simulation, pods, workloads, newNodes), orders, verdict),
    orders,
    newNodes: newNodes.length,
    ...harmOf(pods, workloads),
  };
  shares.set(failure, sharesOf(pods, workloads));
  return failure;
}

function* loseEach(basis: Basis, domains: readonly Domain[], gathered: Gathered, progress: { done: number }) {
  const failures = [];
  for (const domain of domains.toSorted(byName)) {
    failures.push(yield* loseDomain(basis, domain, gathered, EFFORT_OF_OTHER_ORDERS / domains.length));
    progress.done++;
  }
  return failures.sort(worstFirst);
}

/** Each zone and each Ready node, lost on its own. */
export function* failureMatrix(view: ClusterView, scheduler: SchedulerConfig, { autoscalers = true } = {}) {
  const gathered: Gathered = { notes: new Set(), shares: new Map() };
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
    ...(yield* loseEach(basis, zones, gathered, progress)),
    ...(yield* loseEach(basis, nodes, gathered, progress)),
  ];
  const bounded = items.filter(({ orders }) => orders.bounded).length;
  const sampled = `For ${formatCount(bounded)} of the losses, fewer orders of events were tried than usual, to bound the work. They may end worse.`;
  return {
    items,
    unchecked: 0,
    notes: [...(bounded > 0 ? [sampled] : []), ...gathered.notes],
    shares: gathered.shares,
  };
}

function failureWithin(failure: Failure, own: readonly Share[], caveats: readonly string[]): Failure {
  const verdict = own.map((share) => share.verdict).sort(byVerdict)[0] ?? 'unharmed';
  const workloads = own.flatMap((share) => share.workloads).sort((a, b) => byVerdict(verdictOn(a), verdictOn(b)));
  return {
    ...failure,
    verdict,
    worstCase: own.map(({ worstCase }) => worstCase).sort(byVerdict)[0] ?? 'unharmed',
    summary: [describeOwnHarm(verdict, workloads), ...caveats].join(' '),
    orders: {
      ...failure.orders,
      bestVerdict: byVerdict(verdict, failure.orders.bestVerdict) > 0 ? verdict : failure.orders.bestVerdict,
    },
    displaced: sumOf(own, ({ displaced }) => displaced),
    stranded: sumOf(own, ({ stranded }) => stranded),
    waiting: sumOf(own, ({ waiting }) => waiting),
    workloadsDown: sumOf(own, ({ workloadsDown }) => workloadsDown),
    workloads: workloads.slice(0, MAX_WORKLOADS),
  };
}

/** The same losses, judged by what they do to some namespaces alone. */
export function matrixWithin(
  { items, notes, shares }: { items: Failure[]; notes: string[] } & Pick<Gathered, 'shares'>,
  visible: NamespaceSet,
  view: ClusterView,
) {
  const caveats = partialDumpWarnings(view);
  const isOwn = ({ namespace }: Share) => visible.has(namespace);
  return {
    items: items
      .map((failure) => failureWithin(failure, shares.get(failure)?.filter(isOwn) ?? [], caveats))
      .sort((a, b) => Number(a.type === 'node') - Number(b.type === 'node') || worstFirst(a, b)),
    notes: ["Each verdict is for your namespaces alone. Other teams' pods compete for the room.", ...notes],
  };
}
