import {
  controllerOf,
  isActive,
  newestRevision,
  podRequests,
  runningOn,
  sumOf,
  toResources,
  UserError,
  workloadKey,
  zoneOf,
  type ClusterState,
  type ClusterView,
  type PodRecord,
  type Resources,
  type Work,
  type WorkloadRef,
} from '@bayplan/cluster';
import { DEFAULT_SCHEDULER_CONFIG, fitOf, schedule, type SchedulerConfig } from '@bayplan/scheduler';
import { freshSpec, ordinalOf } from '../disruption';
import { extraPod, ordinalPod } from '../rollout';
import { bestAmong } from './best-among';
import { allocatableOf, requestedOf } from './node-packing';
import { regularNodes } from './packing';

const MOST_PLACED = 2000;

export interface Headroom {
  workload: WorkloadRef;
  replicas: number;
  pendingPods: number;
  requested: Resources;
  fits: number;
  atLeast: boolean;
  byZone: Record<string, number>;
  stoppedBy: string | null;
  notes: string[];
}

/** Replicas by node. */
type Counts = Map<string, number>;

/** Whether one replica can keep another off a node by more than the room that it takes. */
function replicasInteract({ spec }: PodRecord): boolean {
  const { podAffinity, podAntiAffinity } = spec.affinity ?? {};
  return Boolean(
    spec.claims ||
    spec.topologySpreadConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule') ||
    [podAffinity, podAntiAffinity].some((rules) => rules?.requiredDuringSchedulingIgnoredDuringExecution?.length) ||
    [...spec.containers, ...(spec.initContainers ?? [])].some(({ hostPorts }) => hostPorts),
  );
}

/** Divides each node's room, which is exact at any size, and takes the room away as the replicas would. */
function* fillByDivision(
  state: ClusterState,
  pod: PodRecord,
  among: ReadonlySet<string>,
  config: SchedulerConfig,
): Work<Counts> {
  const counts: Counts = new Map();
  const requests = Object.entries({ ...podRequests(pod.spec), pods: 1 });
  for (const node of fitOf(state, pod, config)
    .feasible(among)
    .flatMap((name) => state.node(name) ?? [])) {
    const load = state.load(node.name);
    // A feasible node can lack a resource only where the scheduler is set to ignore it.
    const counted = requests.filter(([name, amount]) => amount > 0 && allocatableOf(node, name) > 0);
    const fitting = counted.map(([name, amount]) => (allocatableOf(node, name) - requestedOf(load, name)) / amount);
    const count = Math.max(0, Math.floor(Math.min(...fitting, Number.MAX_SAFE_INTEGER)));
    const left = counted.map(([name, amount]) => [name, allocatableOf(node, name) - count * amount] as const);
    state.put({ ...node, allocatable: { ...node.allocatable, ...Object.fromEntries(left) } });
    counts.set(node.name, count);
    yield;
  }
  return counts;
}

function* fillOneByOne(
  state: ClusterState,
  next: () => PodRecord,
  among: ReadonlySet<string>,
  config: SchedulerConfig,
): Work<Counts> {
  const counts: Counts = new Map();
  for (let placed = 0; placed < MOST_PLACED; placed++) {
    const pod = next();
    const [node] = bestAmong(fitOf(state, pod, config), among);
    if (node === undefined) break;
    state.put(runningOn(pod, node));
    counts.set(node, (counts.get(node) ?? 0) + 1);
    yield;
  }
  return counts;
}

/** Gives the pod that the workload would create next in this state. */
function podMaker(state: ClusterState, workload: WorkloadRef): () => PodRecord {
  if (workload.kind === 'DaemonSet')
    throw new UserError(`${workloadKey(workload)} has one pod a node, and no replicas to add.`);
  const newest = newestRevision(state, workload);
  if (!newest) throw new UserError(`${workloadKey(workload)} has no pod or template to copy.`);
  const revision = { ...newest, spec: freshSpec(newest.spec) };
  if (workload.kind !== 'StatefulSet') return () => extraPod(state, workload, revision);
  let ordinal = [...state.podsOf(workload)].reduce((next, pod) => Math.max(next, ordinalOf(pod) + 1), 0);
  return () => {
    if (state.get('Pod', workload.namespace, `${workload.name}-${ordinal}`)) ordinal++;
    return ordinalPod(state, workload, revision, ordinal);
  };
}

/** How many more replicas of a workload's newest revision fit on the regular nodes, and what stops the next. */
export function* headroomOf(
  view: ClusterView,
  workload: WorkloadRef,
  config = DEFAULT_SCHEDULER_CONFIG,
): Work<Headroom> {
  const state = view.fork();
  const next = podMaker(state, workload);
  const first = next();
  // A pod may tolerate a failed node, but does not start there.
  const among = new Set(regularNodes(view).flatMap(({ name, ready }) => (ready ? name : [])));
  const hasOwnClaims = controllerOf(view, workload)?.claimTemplates !== undefined;
  const counts = yield* hasOwnClaims || replicasInteract(first)
    ? fillOneByOne(state, next, among, config)
    : fillByDivision(state, first, among, config);

  const byZone = new Map<string, number>();
  for (const node of view.nodes()) {
    const [zone, count] = [zoneOf(node), counts.get(node.name)];
    if (zone !== undefined && count) byZone.set(zone, (byZone.get(zone) ?? 0) + count);
  }
  yield;
  const last = fitOf(state, next(), config);
  const atLeast = last.first(among) !== undefined;
  yield;
  const pods = [...view.podsOf(workload)].filter(isActive);
  const notes = schedule(view, first, config).unmodelled.map(({ message }) => message);
  yield;
  if (hasOwnClaims) notes.push("Each new replica's volume is taken to be provisioned wherever it lands.");
  return {
    workload,
    replicas: pods.length,
    pendingPods: pods.filter(({ node }) => node === undefined).length,
    requested: toResources(podRequests(first.spec)),
    fits: sumOf(counts.values(), (count) => count),
    atLeast,
    byZone: Object.fromEntries(byZone),
    stoppedBy: atLeast ? null : (last.message() ?? 'Only nodes that are virtual, Fargate or not Ready have room.'),
    notes: [...notes, 'Autoscalers and resource quotas are left out.'],
  };
}
