import { distinctWorkloads, objectKey, type ClusterView, type WorkloadRef, type PodRecord } from '@bayplan/cluster';
import { sumOf, type Work } from '@bayplan/common';
import {
  bindingsIn,
  EXTREMES_OF_TIMING,
  failingPeers,
  ominousFailuresIn,
  refusedCreationsIn,
  Simulation,
  victimsIn,
  type Action,
  type SimulationEvent,
  type Unchecked,
} from '@bayplan/simulator';
import { actionsOf, editOfType, patchesWorkload, replacesPods, restart, type Change } from '../edits';
import { WorkloadFacts } from '../spread';
import { lacksPods, partialDumpWarnings } from '../wording';
import { nodesNeededIn, type Afterwards, type PoolNode } from './afterwards';
import type { Durability } from './durability';
import { hasRelapsed, judgeOutcome, leavesAsManyPending, worseOf, type Judgement } from './judgement';
import { MAX_REPLICAS, orderingsFor, sizeOf, unluckyOrdering } from './orderings';
import { rivalsFor, roomOf } from './rivals';
import { FixSubject, type PolicyMaker } from './subject';

/** A change that helped in every ordering that was tried. */
export interface Success {
  readonly outcome: 'works';
  readonly change: Change;
  readonly worst: Judgement;
  /** What the rollout after it does at worst. */
  readonly next: 'holds' | 'relapses' | 'hangs';
  readonly orderings: number;
  readonly fewestReady: number;
  /** Where the subject's pods were placed, in any ordering. */
  readonly nodes: readonly string[];
  /** How many of them were, in the ordering that placed fewest. */
  readonly placed: number;
  /** How many Pending pods of others take some of the room that it brings, in the ordering where most do. */
  readonly overtaken: number;
  /** The pods that it preempts, in the ordering that preempts most. */
  readonly victims: readonly PodRecord[];
  /** How many victims' replacements find no node, in the ordering where most do. */
  readonly stranded: number;
  /** What bears on the pods that were placed, and could not be checked. The outcome is then not sure. */
  readonly unchecked: readonly Unchecked[];
  /** The nodes that an autoscaler has to add first, in the ordering that needs most. */
  readonly launched: readonly PoolNode[];
  /** Once these have been tried. */
  readonly durability?: Durability;
  readonly afterwards?: Afterwards;
}

export const isUndone = ({ afterwards }: Success): boolean => afterwards?.outcome === 'undone';

export type Trial = Success | { readonly outcome: 'hangs' | 'no-better' };

/** Lower is better, and 0 is flawless. What remains of the finding outweighs all else. */
export const flawsIn = ({ worst, next, victims, durability, afterwards }: Success): number =>
  worst.extent * 100 +
  worst.sideEffects.length +
  (victims.length > 0 ? 3 : 0) +
  (durability?.drain.relapses ? 6 : 0) +
  // The others take a rollout or a drain, and this one happens by itself.
  (afterwards?.outcome === 'undone' ? 30 : 0) +
  { holds: 0, relapses: 5, hangs: 10 }[next];

export const isTooLarge = (subject: FixSubject, change: Change): boolean =>
  (patchesWorkload(change) || replacesPods(change)) && sizeOf(subject) > MAX_REPLICAS;

/** A pod of the subject is not created, or is bound and never starts, or its rollout never ends. */
export function hangs(subject: FixSubject, { events, view }: Simulation): boolean {
  const end = events.findLast((event) => event.type === 'rollout-rested');
  const cannotStart = (event: SimulationEvent) =>
    event.type === 'cannot-start' &&
    subject.podsIn(view).some(({ uid, phase }) => uid === event.pod.uid && phase !== 'Running');
  return (
    (end !== undefined && (!end.finished || end.mayStall)) ||
    events.some(cannotStart) ||
    refusedCreationsIn(events).some(({ pod }) => subject.owns(pod))
  );
}

/** Moving another workload's pod is no fix if that one is then Pending, refused, or fails its Job. Victims of preemption are told as a cost. */
function strandsOthers(subject: FixSubject, { events, view }: Simulation): boolean {
  const moved = new Set(
    events.flatMap((event) => (event.type === 'deleted' && !subject.owns(event.pod) ? event.pod.uid : [])),
  );
  if (refusedCreationsIn(events).some(({ replaces }) => replaces && moved.has(replaces.uid))) return true;
  return events.some((event) => {
    if (event.type === 'job-failed') return moved.has(event.pod.uid) || subject.owns(event.pod);
    if (event.type !== 'created' || !event.replaces || !moved.has(event.replaces.uid) || !event.replaces.ready)
      return false;
    const wasOnReadyNode = subject.view.node(event.replaces.node ?? '')?.ready;
    return wasOnReadyNode && view.get('Pod', event.pod.namespace, event.pod.name)?.phase !== 'Running';
  });
}

/** A placeholder is there to give up its room, so it does not count. */
function strandedAmong(victims: readonly PodRecord[], before: ClusterView, after: ClusterView): number {
  const pendingIn = (view: ClusterView, workload: WorkloadRef) =>
    sumOf(view.podsOf(workload), ({ node }) => Number(node === undefined));
  return sumOf(distinctWorkloads(victims.flatMap((pod) => before.workloadOf(pod) ?? [])), (workload) =>
    new WorkloadFacts(before, workload).isPlaceholder
      ? 0
      : Math.max(0, pendingIn(after, workload) - pendingIn(before, workload)),
  );
}

/** The doubt's own words name claims and pods as if they were in the subject's namespace. */
const doubtOnNeighbour = ({ view }: FixSubject, pod: PodRecord, { code }: Unchecked): Unchecked => ({
  code,
  message: `Whether ${objectKey(view.workloadOf(pod) ?? pod)} runs again is not known (${code}).`,
});

/** What no simulation of this change can settle. */
function doubtsFromTheStart({ view, facts }: FixSubject, change: Change): Map<string, Unchecked> {
  const doubts = new Map<string, Unchecked>();
  if (lacksPods(view)) {
    doubts.set('partial-dump', { code: 'unread-objects', message: partialDumpWarnings(view).join(' ') });
  }
  // The simulator takes a new revision to be well, but a change of placement mends no crash.
  const failing = replacesPods(change) ? ominousFailuresIn(view, facts.placement.revision?.pods ?? []) : [];
  if (failing.length > 0) doubts.set('failing-pods', failingPeers(failing));
  return doubts;
}

/** Equal for simulations that leave the subject's pods, and all that were placed, on the same nodes. */
function layoutOf(subject: FixSubject, { view, events }: Simulation): string {
  const placeOf = ({ owner, node }: PodRecord) => `${owner?.name} ${node}`;
  const bound = events.flatMap(
    (event) => (event.type === 'bound' && view.get('Pod', event.pod.namespace, event.pod.name)) || [],
  );
  return [...new Set([...subject.podsIn(view), ...bound])].map(placeOf).sort().join();
}

/** The UIDs of the subject's pods, and of the replacements of any others that the change deletes. */
export function podsMovedBy(subject: FixSubject, change: Change, { view, events }: Simulation): string[] {
  const deleted = editOfType(change, 'delete-pods')?.pods ?? [];
  const replacements = events.flatMap((event) =>
    event.type === 'created' && deleted.some(({ uid }) => uid === event.replaces?.uid) ? event.pod : [],
  );
  return [...new Set([...subject.podsIn(view), ...replacements].map(({ uid }) => uid))];
}

function* tryNextRollout(subject: FixSubject, first: Judgement, rivalsWait: Action, policy: PolicyMaker) {
  const simulation = yield* subject.simulate(first.view, [[rivalsWait, ...restart(subject, first.view)]], policy);
  const fewestReady = simulation.fewestReplicas(subject.workload).ready;
  if (hangs(subject, simulation)) return { next: 'hangs' as const, fewestReady };
  const relapses = hasRelapsed(subject, first, simulation.view);
  return { next: relapses ? ('relapses' as const) : undefined, fewestReady };
}

export interface TrialOptions {
  /** The trial ends as soon as it has shown this many flaws. */
  readonly toBeat?: number;
  readonly orderings?: readonly PolicyMaker[];
}

/**
 * Carries out the change in the simulator, in many orderings, and stops at the first that goes wrong. A patch is
 * followed by a plain restart: a rule that works only because of where the old pods happen to be would not last.
 */
export function* tryChange(
  subject: FixSubject,
  change: Change,
  { toBeat = Infinity, orderings = orderingsFor(subject, change) }: TrialOptions = {},
): Work<Trial> {
  const { facts, finding, workload } = subject;
  const rollsAgain =
    facts.placement.hasSpread && facts.controller?.strategy && (patchesWorkload(change) || replacesPods(change));
  // Such a finding is about the next rollout, so there it is part of the fix.
  const isNextWanted = finding?.traits.includes('rollout') === true;
  const rivals = rivalsFor(subject, change);
  const rivalUids = new Set(rivals.map(({ uid }) => uid));
  const rivalsWait: Action = { type: 'schedule-pending', pods: rivals };
  const actions = [rivalsWait, ...actionsOf(subject, change)];
  const unchecked = doubtsFromTheStart(subject, change);
  const nodes = new Set<string>();
  /** Many orderings end alike. Each layout is judged once, and the next rollout is tried from each. */
  const judged = new Map<string, Judgement>();
  let success: Success | undefined;
  for (const [index, ordering] of orderings.entries()) {
    const simulation = yield* subject.simulate(subject.view, [actions], ordering);
    if (hangs(subject, simulation)) return { outcome: 'hangs' };
    if (leavesAsManyPending(subject, simulation.view)) return { outcome: 'no-better' };
    const bindings = bindingsIn(simulation.events);
    const layout = orderings.length > 1 ? layoutOf(subject, simulation) : '';
    const known = judged.get(layout);
    const judgement = known ?? judgeOutcome(subject, simulation.view);
    judged.set(layout, judgement);
    if (judgement.result === 'no-better' || strandsOthers(subject, simulation)) return { outcome: 'no-better' };
    if (!known && subject.requirement && !(yield* subject.requirement.isMetIn(simulation.view)))
      return { outcome: 'no-better' };

    const launched = nodesNeededIn(simulation.events, rivalUids);
    if (launched.length > 0 && subject.mustRunAtOnce) return { outcome: 'no-better' };
    const placed = podsMovedBy(subject, change, simulation).flatMap((uid) => bindings.get(uid) ?? []);
    for (const node of placed) nodes.add(node);
    for (const event of simulation.events) {
      if (event.type !== 'unchecked' || rivalUids.has(event.pod.uid)) continue;
      const { pod, what } = event;
      if (pod.namespace === subject.workload.namespace) unchecked.set(what.code, what);
      else if (!unchecked.has(what.code)) unchecked.set(what.code, doubtOnNeighbour(subject, pod, what));
    }
    const isWorthRolling = isNextWanted || index < EXTREMES_OF_TIMING || !known;
    const again =
      rollsAgain && isWorthRolling && success?.next !== 'hangs'
        ? yield* tryNextRollout(subject, judgement, rivalsWait, unluckyOrdering(subject, index, true))
        : undefined;
    const room = rivals.length > 0 ? roomOf(subject, change, simulation.events) : undefined;
    const isRivalsOwn = (event: SimulationEvent) =>
      event.type === 'preempted' && rivalUids.has(event.by.uid) && !room?.has(event.pod.node);
    const victims = victimsIn(simulation.events.filter((event) => !isRivalsOwn(event)));
    success = {
      outcome: 'works',
      change,
      worst: worseOf(success?.worst, judgement),
      next: again?.next ?? success?.next ?? 'holds',
      orderings: orderings.length,
      fewestReady: Math.min(
        success?.fewestReady ?? Infinity,
        simulation.fewestReplicas(workload).ready,
        (isNextWanted ? again?.fewestReady : undefined) ?? Infinity,
      ),
      nodes: [...nodes].sort(),
      placed: Math.min(success?.placed ?? Infinity, placed.length),
      overtaken: Math.max(
        success?.overtaken ?? 0,
        sumOf(rivals, ({ uid }) => Number(room?.has(bindings.get(uid)))),
      ),
      victims: success && success.victims.length >= victims.length ? success.victims : victims,
      stranded: Math.max(success?.stranded ?? 0, strandedAmong(victims, subject.view, simulation.view)),
      unchecked: [...unchecked.values()],
      launched: success && success.launched.length >= launched.length ? success.launched : launched,
    };
    if (success.next === 'hangs' && (isNextWanted || flawsIn(success) >= toBeat)) return { outcome: 'hangs' };
    if (flawsIn(success) >= toBeat) return { outcome: 'no-better' };
  }
  return success ?? { outcome: 'no-better' };
}
