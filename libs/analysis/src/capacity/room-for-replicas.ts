// Two ways to count the further replicas that fit. A property test holds the quick one to the simulator.
import {
  hasHostPorts,
  podRequests,
  priorityOf,
  requestedBy,
  updatedNode,
  type ClusterState,
  type ClusterView,
  type PodRecord,
} from '@bayplan/cluster';
import { groupBy, sumOf, type Work } from '@bayplan/common';
import { fitOf, type SchedulerConfig } from '@bayplan/scheduler';
import { bestAmong, bindingsIn, Simulation } from '@bayplan/simulator';
import { allocatableOf, requestedOf } from './node-packing';

const NODES_PER_STEP = 64;

/** Replicas by node. */
export type Counts = Map<string, number>;

export interface Filling {
  /** The pod that the workload would create next. */
  readonly next: () => PodRecord;
  readonly among: ReadonlySet<string>;
  readonly config: SchedulerConfig;
  /** Whether replicas take room from pods of lower priority too. */
  readonly preemption: boolean;
}

const repels = ({ spec }: PodRecord) => spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution;

/** Whether room is all that one replica takes from another, and all that preemption could give it. */
export function canDivide(view: ClusterView, pod: PodRecord, preemption: boolean): boolean {
  const { spec } = pod;
  const mayFreeMore = (others: readonly PodRecord[]) =>
    others.some((other) => repels(other) && priorityOf(other) < priorityOf(pod));
  return !(
    spec.claims ||
    spec.ephemeralVolumes ||
    repels(pod) ||
    spec.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ||
    spec.topologySpreadConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule') ||
    hasHostPorts(spec) ||
    (preemption && view.podsWithAffinityToward(pod.namespace).some(mayFreeMore))
  );
}

/** Divides each node's room, which is exact at any size, and takes the room away as the replicas would. */
export function* fillByDivision(state: ClusterState, { next, among, config, preemption }: Filling): Work<Counts> {
  const pod = next();
  const view = state.fork();
  const fit = fitOf(view, pod, config);
  const stays = (other: PodRecord) => priorityOf(other) >= priorityOf(pod);
  const nominees = groupBy([...view.nominatedPods()].filter(stays), ({ nominatedNode }) => nominatedNode);
  const requests = Object.entries({ ...podRequests(pod.spec), pods: 1 }).filter(([, amount]) => amount > 0);
  const isOnlyFull = (name: string) =>
    fit.refusals(name).every((refusal) => refusal.kind === 'resource' && refusal.asked <= refusal.allocatable);
  const counts: Counts = new Map();
  const loads = view.loads();
  for (const [row, node] of view.nodes().entries()) {
    if (row % NODES_PER_STEP === 0) yield;
    const { name } = node;
    if (!among.has(name) || !(fit.admits(name) || (preemption && isOnlyFull(name)))) continue;
    const load = loads[row] ?? view.load(name);
    // A feasible node can lack a resource only where the scheduler is set to ignore it.
    const counted = requests.filter(([resource]) => allocatableOf(node, resource) > 0);
    let fitting = Number.MAX_SAFE_INTEGER;
    for (const [resource, amount] of counted) {
      const bound = preemption ? requestedBy(load.pods.filter(stays), resource) : requestedOf(load, resource);
      const taken = requestedBy(nominees.get(name) ?? [], resource) + bound;
      fitting = Math.min(fitting, (allocatableOf(node, resource) - taken) / amount);
    }
    const count = Math.max(0, Math.floor(fitting));
    const allocatable = { ...node.allocatable };
    for (const [resource, amount] of counted) allocatable[resource] = allocatableOf(node, resource) - count * amount;
    state.put(updatedNode(node, { allocatable }));
    counts.set(name, count);
  }
  return counts;
}

/** Places one replica after another, up to `limit`. The one that fits nowhere is taken out again. */
export function* fillOneByOne(state: ClusterState, filling: Filling, limit: number): Work<Counts> {
  const { next, among, config, preemption } = filling;
  const simulation = new Simulation(state, {
    scheduler: config,
    preemption,
    autoscalers: false,
    candidates: (fit) => bestAmong(fit, among),
  });
  const counts: Counts = new Map();
  for (let placed = 0; placed < limit; placed++) {
    const pod = next();
    const node = bindingsIn(yield* simulation.run({ type: 'create-pods', pods: [pod] })).get(pod.uid);
    if (node === undefined) {
      state.remove(pod);
      break;
    }
    counts.set(node, (counts.get(node) ?? 0) + 1);
  }
  return counts;
}

export const totalOf = (counts: Counts): number => sumOf(counts.values(), (count) => count);
