// What a simulation does to each workload, and the verdict on all of it.
import {
  controllerOf,
  desiredReplicas,
  hasSpread,
  isTemplateOnly,
  priorityOf,
  untilChanged,
  workloadKey,
  type ClusterView,
  type WorkloadRef,
} from '@bayplan/cluster';
import { addToGroup, byName, entryOf, sortInSteps, sumOf, type Work } from '@bayplan/common';
import { isServing, type Simulation } from '@bayplan/simulator';
import { hasLostMajority } from '../spread';
import { failsJob, isLostForGood, mayGetNode, type Outcome, type PodOutcome } from './pod-outcomes';

/** Worst first. `unknown` may hide any harm, so only a sure outage comes before it. */
export const VERDICTS = ['outage', 'unknown', 'blocked', 'degraded', 'interrupted', 'unharmed'] as const;
export type Verdict = (typeof VERDICTS)[number];
export type SureVerdict = Exclude<Verdict, 'unknown'>;

/** Its replicas are the pods that surely serve. */
export interface WorkloadHarm extends WorkloadRef {
  readonly replicasBefore: number;
  readonly replicasAtWorst: number;
  readonly replicasAfter: number;
  readonly down: boolean;
  readonly displaced: number;
  readonly preempted: number;
  readonly stranded: number;
  /** Of the stranded pods. */
  readonly mayGetNode: number;
  readonly onNewNodes: number;
  readonly waiting: number;
  readonly blocked: number;
  readonly unknown: number;
  /** New pods that fail as the others of their revision do. */
  readonly unready: number;
  readonly rolloutHangs: boolean;
  readonly jobFails: boolean;
  /** If all that could not be checked goes wrong. */
  readonly worstCase: SureVerdict;
}

export const countOf = (pods: readonly PodOutcome[], outcome: Outcome): number =>
  sumOf(pods, (pod) => Number(pod.outcome === outcome));

const countReplicas = (view: ClusterView, workload: WorkloadRef): number =>
  sumOf(view.podsOf(workload), (pod) => Number(pod.phase === 'Running' && isServing(view, pod)));

/** The cases of a matrix ask about the same workloads again and again. */
const replicaCounterIn = untilChanged((view: ClusterView) => {
  const counts = new Map<string, number>();
  return (workload: WorkloadRef) => entryOf(counts, workloadKey(workload), () => countReplicas(view, workload));
});

/** Those that serve at the end, and at the low point. `start` is the view that the simulation was forked from. */
function replicasIn(simulation: Simulation, workload: WorkloadRef, start: ClusterView | undefined) {
  if (!start)
    return { atEnd: countReplicas(simulation.view, workload), fewest: simulation.fewestReplicas(workload).ready };
  const [atStart, { now, lowest }] = [replicaCounterIn(start)(workload), simulation.gainInReplicas(workload)];
  return { atEnd: atStart + now, fewest: atStart + lowest };
}

const worstOf = (verdicts: readonly SureVerdict[]): SureVerdict =>
  verdicts.reduce((a, b) => (VERDICTS.indexOf(b) < VERDICTS.indexOf(a) ? b : a), 'unharmed');

/** If this many of its stranded pods get a node, and all else that could not be checked goes well. */
function harmWith(row: WorkloadHarm, rescued: number): SureVerdict {
  const missing = row.stranded - rescued + row.waiting + row.unready;
  if (row.down && row.replicasAfter + row.unknown + rescued === 0 && missing > 0) return 'outage';
  // A budget, or a rollout, may be waiting only for the pod that a new node would take.
  if ((row.blocked > 0 || row.rolloutHangs) && rescued === 0) return 'blocked';
  if (missing > 0 || row.jobFails) return 'degraded';
  return row.down ? 'interrupted' : 'unharmed';
}

const sureHarm = (row: WorkloadHarm) => harmWith(row, row.mayGetNode);

export const verdictOn = (row: WorkloadHarm): Verdict => (row.worstCase === sureHarm(row) ? row.worstCase : 'unknown');

/** Replacing a pod that did not serve by another that does not is no loss. */
const isNewlyUnready = ({ staysUnready, pod }: PodOutcome) => staysUnready && (pod.ready || pod.node === undefined);

/** By workload: whether its rollout finished. */
function rolloutsIn({ events, view }: Simulation, touched: Map<string, WorkloadRef>): Map<string, boolean> {
  const rollouts = new Map<string, boolean>();
  for (const event of events) {
    if (event.type !== 'scaled' && event.type !== 'rollout-rested') continue;
    if (event.type === 'rollout-rested' && isTemplateOnly(view, event.workload)) continue;
    touched.set(workloadKey(event.workload), event.workload);
    if (event.type === 'rollout-rested') rollouts.set(workloadKey(event.workload), event.finished);
  }
  return rollouts;
}

function harmTo(
  before: ClusterView,
  simulation: Simulation,
  workload: WorkloadRef,
  own: readonly PodOutcome[],
  rolloutFinished: boolean | undefined,
  start: ClusterView | undefined,
): WorkloadHarm {
  const { view } = simulation;
  const { namespace, kind, name } = workload;
  const unknown = own.filter(({ outcome }) => outcome === 'unknown');
  const unsure = sumOf(unknown, ({ event }) => Number(view.get('Pod', namespace, event.pod.name)?.ready === true));
  const replicasBefore = replicaCounterIn(before)(workload);
  const { atEnd, fewest } = replicasIn(simulation, workload, start);
  const replicasAfter = atEnd - unsure;
  const replicasAtWorst = Math.min(replicasBefore, fewest);
  // A placeholder serves nobody, and is meant to give way.
  const hasServers = own.some(({ pod }) => hasSpread(pod) && priorityOf(pod) >= 0);
  const serves = replicasBefore > 0 && hasServers && controllerOf(view, workload)?.replicas !== 0;
  const stranded = countOf(own, 'stranded');
  // The simulation opens no gate, and starts no node for Fargate.
  const isHeld = stranded === 0 && unknown.some(({ event }) => event.type === 'unknown');
  const row: { -readonly [Field in keyof WorkloadHarm]: WorkloadHarm[Field] } = {
    namespace,
    kind,
    name,
    replicasBefore,
    replicasAtWorst: Math.min(replicasAtWorst, replicasAfter),
    replicasAfter,
    down: serves && replicasAtWorst === 0,
    displaced: sumOf(own, ({ displaced }) => Number(displaced)),
    preempted: sumOf(own, ({ preemptedBy }) => Number(preemptedBy !== undefined)),
    stranded,
    mayGetNode: own.filter(mayGetNode).length,
    onNewNodes: own.filter(({ onNewNode }) => onNewNode).length,
    waiting: countOf(own, 'waiting'),
    blocked: countOf(own, 'blocked'),
    unknown: unknown.length,
    unready: own.filter(isNewlyUnready).length,
    rolloutHangs: rolloutFinished === false && !isHeld,
    jobFails: own.some(failsJob),
    worstCase: 'unharmed',
  };
  // A rollout whose new pods do not start keeps the old ones that it has not yet removed.
  const rolls = rolloutFinished !== undefined;
  const staysDown = serves && replicasAfter === 0 && (row.down || !rolls);
  const atWorst = unknown.length === 0 ? 'unharmed' : staysDown ? 'outage' : rolls ? 'blocked' : 'degraded';
  row.worstCase = worstOf([harmWith(row, 0), atWorst]);
  return row;
}

/**
 * Worst first: one that stops serving, however briefly, comes before any that is only short of a pod. With the view
 * that it started from, replicas are counted by their differences, which holds where no pod changes its workload.
 */
export function* harmToWorkloads(
  before: ClusterView,
  simulation: Simulation,
  pods: readonly PodOutcome[],
  start?: ClusterView,
): Work<WorkloadHarm[]> {
  const byWorkload = new Map<string, PodOutcome[]>();
  const touched = new Map<string, WorkloadRef>();
  for (const [i, pod] of pods.entries()) {
    if (i % 512 === 0) yield;
    if (!pod.workload) continue;
    const key = workloadKey(pod.workload);
    addToGroup(byWorkload, key, pod);
    touched.set(key, pod.workload);
  }
  const rollouts = rolloutsIn(simulation, touched);
  const rows: WorkloadHarm[] = [];
  for (const [key, workload] of touched) {
    rows.push(harmTo(before, simulation, workload, byWorkload.get(key) ?? [], rollouts.get(key), start));
    yield;
  }
  const rank = (row: WorkloadHarm) => VERDICTS.indexOf(verdictOn(row));
  return yield* sortInSteps(
    rows,
    (a, b) => Number(b.down) - Number(a.down) || rank(a) - rank(b) || b.displaced - a.displaced || byName(a, b),
  );
}

/** Those that keep a replica, and too few for a majority. Whether one needs that is not known, so no verdict rests on it. */
export const withoutMajority = (after: ClusterView, rows: readonly WorkloadHarm[]): WorkloadHarm[] =>
  rows.filter((row) => {
    const lacks = (serving: number) => hasLostMajority(row, serving, desiredReplicas(after, row) ?? row.replicasBefore);
    return (
      row.replicasAfter > 0 && lacks(row.replicasAfter + row.unknown + row.mayGetNode) && !lacks(row.replicasBefore)
    );
  });

/** Bare pods belong to no workload, and count too. */
function sureVerdict(pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[]): SureVerdict {
  const verdicts = workloads.map(sureHarm);
  const bare = pods.filter(({ workload }) => !workload);
  if (countOf(bare, 'blocked') > 0) verdicts.push('blocked');
  const isMissed = (pod: PodOutcome) => pod.outcome === 'waiting' || (pod.outcome === 'stranded' && !mayGetNode(pod));
  if (pods.some(isMissed) || pods.some(isLostForGood)) verdicts.push('degraded');
  return worstOf(verdicts);
}

const worstForPods = (pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[]): SureVerdict =>
  worstOf([
    sureVerdict(pods, workloads),
    countOf(pods, 'unknown') > 0 || pods.some(mayGetNode) ? 'degraded' : 'unharmed',
    ...workloads.map(({ worstCase }) => worstCase),
  ]);

const mayBeBlocked = (pods: readonly PodOutcome[]) => pods.some(({ mayBeRefused }) => mayBeRefused);

/** The verdict if all that could not be checked goes wrong. */
export const worstCaseOf = (pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[]): SureVerdict =>
  worstOf([worstForPods(pods, workloads), mayBeBlocked(pods) ? 'blocked' : 'unharmed']);

/** It is `unknown` wherever the truth may be worse than the harm that is sure. */
export function overallVerdict(pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[]): Verdict {
  const sure = sureVerdict(pods, workloads);
  // A budget could only hold lasting harm back, so there the harm is what to tell.
  const mayNotEnd = (sure === 'unharmed' || sure === 'interrupted') && mayBeBlocked(pods);
  return mayNotEnd || worstForPods(pods, workloads) !== sure ? 'unknown' : sure;
}
