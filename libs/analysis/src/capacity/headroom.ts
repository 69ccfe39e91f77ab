import {
  claimsOf,
  imaginedPod,
  isActive,
  podRequests,
  share,
  toResources,
  workloadKey,
  zoneOf,
  type ClusterState,
  type ClusterView,
  type PodRecord,
  type Resources,
  type WorkloadRef,
} from '@bayplan/cluster';
import { UserError, type Work } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG, fitOf, schedule } from '@bayplan/scheduler';
import { admittanceOf, cordoned, extraPod, ordinalOf, ordinalPod, revisionToScale } from '@bayplan/simulator';
import { heldClaimOf, type AttachedClaim } from '../spread';
import { describeAdmissionRefusal, MAY_LACK_CAPACITY, partialDumpWarnings } from '../wording';
import { regularNodes } from './packing';
import { canDivide, fillByDivision, fillOneByOne, totalOf, type Counts, type Filling } from './room-for-replicas';
import { roomOnNewNodes, type RoomOnNewNodes } from './room-on-new-nodes';

const MAX_PLACED = 2000;
/** Choosing victims costs far more than a placement. */
const MAX_PREEMPTING = 200;

export interface Headroom {
  workload: WorkloadRef;
  replicas: number;
  pendingPods: number;
  requested: Resources;
  fits: number;
  atLeast: boolean;
  byPreemption: { fits: number; atLeast: boolean };
  onNewNodes: RoomOnNewNodes | null;
  byZone: Record<string, number>;
  stoppedBy: string | null;
  warnings: string[];
  notes: string[];
}

/** Gives the pod that the workload would create next in this state. */
function podMaker(state: ClusterState, workload: WorkloadRef): () => PodRecord {
  if (workload.kind === 'DaemonSet')
    throw new UserError(`${workloadKey(workload)} has one pod a node, and no replicas to add.`);
  const newest = revisionToScale(state, workload);
  if (!newest) throw new UserError(`${workloadKey(workload)} has no pod or template to copy.`);
  // A gate only delays a pod.
  const ungated = share({ ...newest.spec, schedulingGates: undefined });
  const revision = {
    ...newest,
    spec: admittanceOf(state, imaginedPod(workload.namespace, '', { ...newest, spec: ungated })).spec,
  };
  if (workload.kind !== 'StatefulSet') return () => extraPod(state, workload, revision);
  let ordinal = [...state.podsOf(workload)].reduce((next, pod) => Math.max(next, ordinalOf(pod) + 1), 0);
  return () => {
    if (state.get('Pod', workload.namespace, `${workload.name}-${ordinal}`)) ordinal++;
    return ordinalPod(state, workload, revision, ordinal);
  };
}

const whyNotElsewhere = (held: AttachedClaim | undefined) =>
  held
    ? `No replica starts off ${held.node}, which has the volume of the ReadWriteOnce claim ${held.claim}.`
    : 'Only nodes that are virtual, Fargate or not Ready have room.';

/** For a state whose free room is used up. */
function* roomOfOthers(state: ClusterState, free: Filling, wasDivided: boolean): Work<Headroom['byPreemption']> {
  const filling = { ...free, preemption: true };
  if (wasDivided && canDivide(state, filling.next(), true)) {
    return { fits: totalOf(yield* fillByDivision(state, filling)), atLeast: false };
  }
  const fits = totalOf(yield* fillOneByOne(state, filling, MAX_PREEMPTING));
  return { fits, atLeast: fits === MAX_PREEMPTING };
}

/** Which nodes the admitted replicas would go to is not worked out, so each keeps its share. */
function cutTo(counts: Counts, most: number): Counts {
  const total = totalOf(counts);
  if (total <= most) return counts;
  let [seen, kept] = [0, 0];
  return new Map(
    [...counts].map(([node, count]) => {
      const own = Math.round(((seen += count) * most) / total) - kept;
      kept += own;
      return [node, own];
    }),
  );
}

/** Division shrinks the nodes, and autoscalers would copy that. For such a pod a cordoned node is as good as full. */
function allCordoned(view: ClusterView): ClusterState {
  const state = view.fork();
  for (const node of view.nodes()) state.put(cordoned(node));
  return state;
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
  const usable = regularNodes(view)
    .filter(({ ready }) => ready)
    .map(({ name }) => name);
  const held = heldClaimOf(view, first);
  const among = new Set(held ? usable.filter((name) => name === held.node) : usable);
  const filling = { next, among, config, preemption: false };
  const divides = canDivide(view, first, false);
  const admitted = admittanceOf(view, first);
  const counts = cutTo(
    yield* divides ? fillByDivision(state, filling) : fillOneByOne(state, filling, MAX_PLACED),
    admitted.pods,
  );
  const left = admitted.pods - totalOf(counts);
  const refusal =
    left === 0 &&
    admitted.refusal &&
    `The API server refuses the next, because ${describeAdmissionRefusal(admitted.refusal, first)}.`;

  const byZone = new Map<string, number>();
  for (const node of view.nodes()) {
    const [zone, count] = [zoneOf(node), counts.get(node.name)];
    if (zone !== undefined && count) byZone.set(zone, (byZone.get(zone) ?? 0) + count);
  }
  yield;
  const last = fitOf(state, next(), config);
  const isFull = !refusal && last.first() === undefined;
  const atLeast = !refusal && !isFull && last.first(among) !== undefined;
  const stoppedBy = refusal || (atLeast ? null : (last.message() ?? whyNotElsewhere(held)));
  const full = isFull && !held && (divides ? allCordoned(view) : state.fork());
  const onNewNodes = full ? yield* roomOnNewNodes(full, podMaker(full, workload), config, left) : null;
  // The scheduler preempts only for a pod that fits nowhere at all.
  const preempts = isFull && last.canPreempt();
  const byPreemption = preempts ? yield* roomOfOthers(state, filling, divides) : { fits: 0, atLeast: false };
  const pods = [...view.podsOf(workload)].filter(isActive);
  // Only what is not known of a volume depends on the node that the pod would get.
  const unmodelled =
    claimsOf(first).length > 0 ? schedule(view, first, config).unmodelled : fitOf(view, first, config).unmodelled();
  const notes = unmodelled.map(({ message }) => message);
  yield;
  return {
    workload,
    replicas: pods.length,
    pendingPods: pods.filter(({ node }) => node === undefined).length,
    requested: toResources(podRequests(first.spec)),
    fits: totalOf(counts),
    atLeast,
    byPreemption: byPreemption.fits < left ? byPreemption : { fits: left, atLeast: false },
    onNewNodes,
    byZone: Object.fromEntries(byZone),
    stoppedBy,
    warnings: partialDumpWarnings(view),
    notes: [
      ...notes,
      ...(view.wasRead('ResourceQuota') ? [] : ['Resource quotas were not read, and may allow fewer.']),
      ...(onNewNodes?.nodes ? [MAY_LACK_CAPACITY] : []),
    ],
  };
}
