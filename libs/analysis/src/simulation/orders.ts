// Finds the worst that the order of events, and ties between nodes, can make of a what-if.
import { unbound, type ClusterView, type NodeRecord, type PodRecord, type WorkloadRef } from '@bayplan/cluster';
import { mapInSteps, sortInSteps, sumOf, type Work } from '@bayplan/common';
import { fitOf, type SchedulerConfig } from '@bayplan/scheduler';
import {
  dependsOnOthers,
  likenessOf,
  orderingAt,
  sequence,
  startingPointOf,
  type Ordering,
  type Simulation,
  type StartingPoint,
} from '@bayplan/simulator';
import { FitProof } from '../fit-proof';
import { harmToWorkloads, overallVerdict, VERDICTS, type Verdict, type WorkloadHarm } from './harm';
import { isLoss, isOneMove, play } from './play';
import { podOutcomesOf, type PodOutcome } from './pod-outcomes';
import type { AdmittedStep } from './step';
import type { ReplacedPool } from './upgrade/replace-pool';

/** How many other orders are tried where pods contend for room, and where only their timing is in doubt. */
const CONTENDED_ORDERS = 24;
const TIMING_ORDERS = 8;

/** For the other orders together, in pods placed times nodes weighed. A node of 30 pods gets them all in 5,000 nodes. */
const MAX_EFFORT = 5_000_000;

/** What all the runs of a what-if share, and all the cases of a failure matrix. */
export interface Basis {
  readonly before: ClusterView;
  readonly start: StartingPoint;
  readonly scheduler: SchedulerConfig;
  readonly autoscalers: boolean;
}

export function* basisOf(before: ClusterView, scheduler: SchedulerConfig, autoscalers = true): Work<Basis> {
  return { before, start: yield* startingPointOf(before, scheduler, autoscalers), scheduler, autoscalers };
}

export interface Run {
  readonly simulation: Simulation;
  readonly replacedPools: readonly ReplacedPool[];
  readonly pods: readonly PodOutcome[];
  readonly workloads: readonly WorkloadHarm[];
  readonly verdict: Verdict;
}

export interface Orders {
  readonly tried: number;
  readonly bounded: boolean;
  readonly bestVerdict: Verdict;
}

/** A pod that may fit in one order and not in another, and the nodes that it needs. */
interface Contender {
  readonly pod: PodRecord;
  readonly couldUse: (node: NodeRecord) => boolean;
}

function* runOnce(
  { before, start, scheduler, autoscalers }: Basis,
  steps: readonly AdmittedStep[],
  ordering?: Ordering,
  notes?: Set<string>,
  doing?: string,
): Work<Run> {
  const { simulation, replacedPools } = yield* play(start, steps, { scheduler, ordering, autoscalers }, notes, doing);
  if (doing) yield { doing: 'Working out the harm to each workload' };
  const pods = yield* podOutcomesOf(before, simulation);
  const workloads = yield* harmToWorkloads(before, simulation, pods, isLoss(steps) ? start.view : undefined);
  return { simulation, replacedPools, pods, workloads, verdict: overallVerdict(pods, workloads) };
}

/** Takes the pods that the scheduler dealt with off their nodes again, and gives those whose lot is not proved. */
function* contendersIn(
  { simulation, pods }: Run,
  steps: readonly AdmittedStep[],
  scheduler: SchedulerConfig,
  matters: (workload: WorkloadRef | undefined) => boolean,
): Work<Contender[]> {
  const state = simulation.view.fork();
  const turns = new Map(
    steps.flatMap((step, turn) => (step.type === 'drain' ? [[step.name, turn] as const] : [])).reverse(),
  );
  const stages = new Map<PodRecord, number>();
  for (const { pod: first, event } of pods) {
    if (event.type !== 'bound' && event.type !== 'refused' && event.type !== 'cannot-start') continue;
    const pod = unbound(event.pod);
    state.put(pod);
    stages.set(pod, turns.get(first.node ?? '') ?? 0);
    yield;
  }
  const proof = new FitProof(state, scheduler);
  yield* proof.allowFor([...state.pendingPods()].filter((pod) => !stages.has(pod)));
  const contenders: PodRecord[] = [];
  // Of pods that are alike the proof names the first, so those that matter come first.
  const isMinor = (pod: PodRecord) => Number(!matters(state.workloadOf(pod)));
  const movers = yield* sortInSteps([...stages.keys()], (a, b) => isMinor(a) - isMinor(b));
  for (const pod of yield* proof.expect(movers, (each) => stages.get(each) ?? 0)) {
    if (isMinor(pod)) continue;
    const fit = fitOf(state, pod, scheduler);
    const mayFit = dependsOnOthers(pod) ? proof.hasRoomFor(pod) : fit.first() !== undefined;
    if (mayFit || fit.canPreempt()) contenders.push(pod);
    yield;
  }
  const mayGoAstray = yield* mapInSteps([...stages.keys()], (pod) =>
    !isMinor(pod) && proof.mayLandOnDownNode(pod) ? pod : [],
  );
  return [...contenders, ...mayGoAstray.flat()].map((pod) => ({
    pod,
    couldUse: ({ name }) => proof.couldUse(pod, name),
  }));
}

/** Where one pod found a node and another just like it did not, no proof can be had, and none need be sought. */
function partsAlikePods({ pods }: Run, matters: (workload: WorkloadRef | undefined) => boolean): boolean {
  const refused = new Set(
    pods.flatMap(({ event, workload }) => (event.type === 'refused' && matters(workload) ? likenessOf(event.pod) : [])),
  );
  return refused.size > 0 && pods.some(({ event }) => event.type === 'bound' && refused.has(likenessOf(event.pod)));
}

/**
 * Three in four work against one contender: it comes last, and ties mostly go to the nodes that it needs. The fourth
 * favours it, to learn whether a bad verdict is only bad luck.
 */
function orderingAgainst(index: number, contenders: readonly Contender[]): Ordering {
  const isKind = index % 4 === 3;
  const target = contenders[(isKind ? Math.floor(index / 4) : index - Math.floor(index / 4)) % contenders.length];
  const next = sequence(index);
  return {
    ...orderingAt(index, (node) => Number(target !== undefined && target.couldUse(node) !== isKind)),
    pickPod(waiting) {
      const goesFirst = ({ spec }: PodRecord) => (spec === target?.pod.spec) === isKind;
      let left = next(sumOf(waiting, (pod) => Number(goesFirst(pod))));
      const index = waiting.findIndex((pod) => goesFirst(pod) && left-- === 0);
      return index < 0 ? next(waiting.length) : index;
    },
  };
}

const rankOf = (verdict: Verdict) => VERDICTS.indexOf(verdict);

interface RunOptions {
  /** Gets what the steps assume. */
  readonly notes?: Set<string>;
  /** Where only some workloads matter, the other orders work against those alone. */
  readonly caresFor?: (workload: WorkloadRef) => boolean;
  /** Hears of every run, since the worst for one workload need not be the worst for the cluster. */
  readonly onRun?: (run: Run) => Work<void>;
  /** For the other orders, where that is less than a what-if's. */
  readonly mostEffort?: number;
  /** Whether the runs so far have shown all that is asked. */
  readonly isSettled?: () => boolean;
  /** For a what-if that is not one of many. */
  readonly showsProgress?: boolean;
}

/** The first run with the worst verdict. Others are tried unless the first one's is proved to be the only one. */
export function* worstRun(
  basis: Basis,
  steps: readonly AdmittedStep[],
  { notes, caresFor, onRun, isSettled, showsProgress, mostEffort = MAX_EFFORT }: RunOptions = {},
): Work<Run & { orders: Orders }> {
  let worst = yield* runOnce(basis, steps, undefined, notes, showsProgress ? 'Simulating' : undefined);
  if (onRun) yield* onRun(worst);
  let bestVerdict = worst.verdict;
  const { attempts, view, events } = worst.simulation;
  const matters = (workload: WorkloadRef | undefined) => !caresFor || (workload !== undefined && caresFor(workload));
  const affordable = Math.floor(Math.min(mostEffort, MAX_EFFORT) / effortOf(attempts, view));
  if (affordable === 0 && partsAlikePods(worst, matters))
    return { ...worst, orders: { tried: 1, bounded: true, bestVerdict } };
  // They serve only to prove one move, or to choose other orders.
  const needsContenders = attempts > 0 && (affordable > 0 || isOneMove(steps));
  const contenders = needsContenders ? yield* contendersIn(worst, steps, basis.scheduler, matters) : [];
  // The proof takes room only to shrink, which is not so where a rollout or preemption frees some on the way.
  const freesRoom = events.some(({ type }) => type === 'deleted' || type === 'preempted');
  const isProved = attempts === 0 || (contenders.length === 0 && isOneMove(steps) && !freesRoom);
  const wanted = isProved ? 0 : contenders.length > 0 ? CONTENDED_ORDERS : TIMING_ORDERS;
  const others = Math.min(wanted, affordable);
  let index = 0;
  for (; index < others && !isSettled?.(); index++) {
    if (showsProgress) yield { doing: 'Trying other orders of events', done: index, total: others, unit: 'orders' };
    const run = yield* runOnce(basis, steps, orderingAgainst(index, contenders));
    if (onRun) yield* onRun(run);
    if (rankOf(run.verdict) < rankOf(worst.verdict)) worst = run;
    if (rankOf(run.verdict) > rankOf(bestVerdict)) bestVerdict = run.verdict;
  }
  return { ...worst, orders: { tried: 1 + index, bounded: others < wanted, bestVerdict } };
}

/** Whether a what-if that places so many pods may try several other orders. */
export const affordsOtherOrders = (pods: number, view: ClusterView): boolean => 2 * effortOf(pods, view) <= MAX_EFFORT;

/** Changing a node costs about as much as placing a few pods. A placement costs no less in a very small cluster. */
const effortOf = (attempts: number, view: ClusterView) => (attempts + 10) * Math.max(200, view.count('Node'));
