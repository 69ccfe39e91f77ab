import {
  isActive,
  podRequests,
  unbound,
  type ClusterState,
  type ClusterView,
  type PodRecord,
  type PodSpec,
  type Resources,
} from '@bayplan/cluster';
import { EVERY_NAMESPACE, memoise, type Work } from '@bayplan/common';
import { counted } from '@bayplan/format';
import { DEFAULT_SCHEDULER_CONFIG, type SchedulerConfig } from '@bayplan/scheduler';
import { bindingsIn, Simulation } from '@bayplan/simulator';
import { consolidate, schedulableNodes } from '../capacity/consolidation';
import { podsToMove } from '../capacity/movable';
import { lowerBound } from '../capacity/lower-bound';
import { allocatableOf } from '../capacity/node-packing';
import { resized } from '../edits';
import { inChosen, type ChosenNamespaces } from '../inventory';
import { priceRightSizing, priceRightSizingBySums, type Money } from '../money';
import { partialDumpWarnings } from '../wording';
import { changesOf } from './patch';
import type { WorkloadUsage } from './workload-usage';

/** In a larger cluster the search for nodes to empty would stop at its bound, before and after alike. */
const MAX_PODS_PLACED = 10_000;

export interface Savings {
  workloads: number;
  released: Resources;
  nodesFreed: number;
  nodesFreeToday: number;
  unplacedPods: number;
  method: 'placement' | 'sums';
  note: string;
  money?: Money;
}

/** Gives every bound pod its recommended requests, where it stands. */
function* resize(state: ClusterState, reports: readonly WorkloadUsage[]): Work<Resources> {
  const released = { cpuMillis: 0, memoryBytes: 0 };
  for (const report of reports) {
    const changes = changesOf(report.containers);
    const changed = memoise((spec: PodSpec) => resized(spec, changes));
    for (const pod of [...state.podsOf(report)].filter((own) => isActive(own) && own.node !== undefined)) {
      const [before, after] = [podRequests(pod.spec), podRequests(changed(pod.spec))];
      released.cpuMillis += (before['cpu'] ?? 0) - (after['cpu'] ?? 0);
      released.memoryBytes += (before['memory'] ?? 0) - (after['memory'] ?? 0);
      state.put({ ...pod, spec: changed(pod.spec) });
      yield;
    }
  }
  return released;
}

/** Moves pods off the nodes that their raised requests overfill, and counts those that fit nowhere. */
function* relieve(before: ClusterView, state: ClusterState, config: SchedulerConfig): Work<number> {
  const displaced: PodRecord[] = [];
  for (const node of schedulableNodes(state)) {
    const isOverfull = () =>
      ['cpu', 'memory'].some((name) => {
        const had = before.load(node.name).requested[name] ?? 0;
        return (state.load(node.name).requested[name] ?? 0) > Math.max(had, allocatableOf(node, name));
      });
    const resized = podsToMove(state, node).filter((pod) => pod !== before.get('Pod', pod.namespace, pod.name));
    for (const pod of resized) {
      if (!isOverfull()) break;
      state.remove(pod);
      displaced.push(pod);
    }
    yield;
  }
  const simulation = new Simulation(state, { scheduler: config, preemption: false, autoscalers: false });
  const events = yield* simulation.run({ type: 'create-pods', pods: displaced.map(unbound) });
  return displaced.length - bindingsIn(events).size;
}

function* byPlacement(
  view: ClusterView,
  resized: ClusterState,
  config: SchedulerConfig,
  hasChanges: boolean,
  taken: string,
) {
  const today = yield* consolidate(view, { config });
  const unplacedPods = yield* relieve(view, resized, config);
  const after = hasChanges ? yield* consolidate(resized, { config }) : today;
  if (!today.complete || !after.complete) return undefined;
  const [free, then] = [today.emptied.length, after.emptied.length];
  const note = `With ${taken} applied, ${counted(then, 'node')} could be emptied in the cluster, against ${free} today.`;
  const money = priceRightSizing(view, today.emptied, after.emptied, unplacedPods);
  return { nodesFreed: then - free, nodesFreeToday: free, unplacedPods, method: 'placement', note, money } as const;
}

function* bySums(view: ClusterView, resized: ClusterView) {
  const nodes = schedulableNodes(view);
  const [today, then] = [(yield* lowerBound(view, nodes)).nodes, (yield* lowerBound(resized, nodes)).nodes];
  const note =
    `By sums alone, the cluster's requests would need ${counted(then, 'node')}, against ${today} today. ` +
    'The cluster is too large to place every pod again, so placement rules are left out.';
  return {
    nodesFreed: today - then,
    nodesFreeToday: nodes.length - today,
    unplacedPods: 0,
    method: 'sums',
    note,
    money: priceRightSizingBySums(view, nodes, today - then),
  } as const;
}

/** What taking every recommendation, or every one in some namespaces, comes to in nodes. */
export function* savingsOf(
  view: ClusterView,
  reports: readonly WorkloadUsage[],
  config = DEFAULT_SCHEDULER_CONFIG,
  chosen: ChosenNamespaces = EVERY_NAMESPACE,
): Work<Savings> {
  const changed = reports.filter((report) => chosen.has(report.namespace) && changesOf(report.containers).size > 0);
  const taken = `every recommendation${inChosen(chosen)}`;
  const state = view.fork();
  const released = yield* resize(state, changed);
  const isAffordable = view.count('Pod') <= MAX_PODS_PLACED;
  const placed = isAffordable ? yield* byPlacement(view, state.fork(), config, changed.length > 0, taken) : undefined;
  const savings = placed ?? (yield* bySums(view, state));
  return {
    workloads: changed.length,
    released,
    ...savings,
    note: [savings.note, ...partialDumpWarnings(view)].join(' '),
  };
}
