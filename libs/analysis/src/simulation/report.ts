import { classOf, runsOnReadyNode, podRequests, poolOf, toResources, zoneOf, type ClusterView } from '@bayplan/cluster';
import { byName, groupBy, mapInSteps, sortInSteps, sumOf, type NamespaceSet } from '@bayplan/common';
import type { NodeEvent, Simulation } from '@bayplan/simulator';
import { totalOf } from '../inventory';
import { overallVerdict, worstCaseOf } from './harm';
import { newNodesIn, nodesAddedIn } from './new-nodes';
import type { Run } from './orders';
import { ownFirst } from './own-harm';
import { destinationOf, failsJob, isLostForGood, isRolled, type Outcome, type PodOutcome } from './pod-outcomes';
import { reasonFor, summarise } from './wording';

const WORST_FIRST: readonly Outcome[] = ['stranded', 'blocked', 'waiting', 'unknown', 'placed', 'removed'];

/** The node of a new pod that is bound and never starts. */
const stuckOn = ({ event }: PodOutcome) => (event.type === 'cannot-start' && !event.refusal ? event.node : undefined);

/** A pod whose fate is unknown does not count as running, and one that is bound and never starts counts as pending. */
function* totalsOf(view: ClusterView, outcomes: readonly PodOutcome[] = []) {
  const runsUnsurely = ({ outcome, event: { pod } }: PodOutcome) =>
    outcome === 'unknown' && view.get('Pod', pod.namespace, pod.name)?.phase === 'Running';
  const usable = view.nodes().filter((node) => node.ready && !node.cordoned && classOf(node) === 'regular');
  let runningPods = 0;
  for (const { name } of view.nodes()) {
    runningPods += sumOf(view.load(name).pods, (pod) => Number(runsOnReadyNode(view, pod)));
    yield;
  }
  return {
    nodes: usable.length,
    runningPods: runningPods - outcomes.filter(runsUnsurely).length,
    pendingPods: view.pendingPods().size + outcomes.filter(stuckOn).length,
    allocatable: totalOf(usable.map((node) => toResources(node.allocatable))),
    requested: totalOf(usable.map((node) => toResources(view.load(node.name).requested))),
  };
}

const NODE_CHANGES = { 'node-added': 'added', 'node-lost': 'lost', 'node-drained': 'drained' } as const;

function* describeNodes(base: ClusterView, { view: state, events }: Simulation, pods: readonly PodOutcome[]) {
  const changedNodes = new Map<string, (typeof NODE_CHANGES)[NodeEvent['type']]>();
  for (const event of events) {
    if ('pod' in event || 'workload' in event || changedNodes.get(event.node.name) === 'lost') continue;
    if (event.type !== 'node-removed') changedNodes.set(event.node.name, NODE_CHANGES[event.type]);
  }
  yield;
  const touched = new Set(
    pods.flatMap((each) => [each.pod.node, each.outcome === 'placed' ? destinationOf(each) : stuckOn(each)]),
  );
  yield;
  const requestedIn = (view: ClusterView, name: string) => {
    const { requested, pods } = view.load(name);
    return { ...toResources(requested), pods: pods.length };
  };
  const deleted = base.nodes().filter(({ name }) => !state.node(name));
  const changed = [...state.nodes(), ...deleted]
    .sort(byName)
    .filter(({ name }) => changedNodes.has(name) || touched.has(name));
  yield;
  return yield* mapInSteps(changed, (node) => ({
    name: node.name,
    zone: zoneOf(node) ?? null,
    pool: poolOf(node) ?? null,
    change: changedNodes.get(node.name) ?? ('pods' as const),
    allocatable: { ...toResources(node.allocatable), pods: node.allocatable['pods'] ?? 0 },
    requestedBefore: requestedIn(base, node.name),
    requestedAfter:
      changedNodes.get(node.name) === 'lost'
        ? { cpuMillis: 0, memoryBytes: 0, pods: 0 }
        : requestedIn(state, node.name),
  }));
}

function describeBudgets(pods: readonly PodOutcome[]) {
  const blocks = pods.flatMap(({ pod, event }) => {
    if (event.type !== 'eviction-refused') return [];
    const { refusal } = event;
    return (refusal.outcome === 'refused' ? [refusal.status.budget] : refusal.budgets).map(({ name }) => ({
      name,
      pod,
    }));
  });
  return [...groupBy(blocks, ({ name, pod }) => `${pod.namespace}/${name}`)]
    .map(([key, own]) => ({
      namespace: key.slice(0, key.indexOf('/')),
      name: key.slice(key.indexOf('/') + 1),
      blockedPods: own.length,
      nodes: [...new Set(own.flatMap(({ pod }) => pod.node ?? []))].sort(),
    }))
    .sort(byName);
}

function describePod(each: PodOutcome) {
  const { pod, workload, outcome, preemptedBy } = each;
  return {
    namespace: pod.namespace,
    name: pod.name,
    workload: workload ?? null,
    outcome,
    replaced: isRolled(each),
    lostForGood: isLostForGood(each),
    failsJob: failsJob(each),
    preempted: preemptedBy !== undefined,
    onNewNode: each.onNewNode === true,
    fromNode: pod.node ?? null,
    toNode: destinationOf(each) ?? null,
    requested: toResources(podRequests(pod.spec)),
    reason: reasonFor(each),
  };
}

export function* report(
  before: ClusterView,
  { simulation, pods: outcomes, workloads: harmed }: Run,
  visible: NamespaceSet,
) {
  const worstFirst = yield* sortInSteps(
    outcomes,
    (a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome) || byName(a.pod, b.pod),
  );
  const pods = ownFirst(worstFirst, ({ pod }) => pod.namespace, visible);
  const workloads = ownFirst(harmed, ({ namespace }) => namespace, visible);
  yield;
  const newNodes = newNodesIn(simulation, pods);
  const [verdict, worstCase] = [overallVerdict(pods, workloads), worstCaseOf(pods, workloads)];
  yield;
  return {
    verdict,
    worstCase,
    summary: summarise(before, simulation, pods, workloads, newNodes, visible),
    ...nodesAddedIn(before, newNodes),
    before: yield* totalsOf(before),
    after: yield* totalsOf(simulation.view, pods),
    workloads,
    pods: yield* mapInSteps(pods, describePod),
    nodes: yield* describeNodes(before, simulation, pods),
    budgets: describeBudgets(pods),
  };
}
