// What a simulation's events come to for each pod, through all its replacements.
import {
  hasAutoscaledPools,
  isDaemonPod,
  isFinished,
  unbound,
  type ClusterView,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { hasPodRules } from '@bayplan/scheduler';
import {
  bestExcept,
  isDisruption,
  isReplaced,
  launchesIn,
  nodeOutlooksFor,
  simulate,
  type NodeOutlook,
  type PodEvent,
  type Policy,
  type Simulation,
  type SimulationEvent,
  type Unchecked,
} from '@bayplan/simulator';

export type Outcome = 'placed' | 'stranded' | 'waiting' | 'blocked' | 'removed' | 'unknown';

export interface PodOutcome {
  /** As it was first met. */
  readonly pod: PodRecord;
  readonly workload: WorkloadRef | undefined;
  /** It had to leave its node, and a controller replaces it. */
  displaced: boolean;
  preemptedBy?: { readonly pod: PodRecord; readonly workload: WorkloadRef | undefined };
  outcome: Outcome;
  /** The last word on it, or on its replacement. */
  event: PodEvent;
  /** For one that is waiting: the last word once the lost nodes have been deleted. */
  later?: PodEvent;
  /** What could not be checked. With any, a pod that finds a node is `unknown`. */
  doubts: readonly Unchecked[];
  /** It was evicted, and a budget that was not read may refuse that. */
  mayBeRefused: boolean;
  /** It is placed, and fails as it did before, or as the other pods of its revision do. */
  staysUnready: boolean;
  /** It lands on a node that an autoscaler adds, and so runs only once that has come. */
  onNewNode?: boolean;
  /** For one that is refused in the end, where the cluster shows an autoscaler. */
  outlook?: NodeOutlook;
}

/** It fits nowhere, and it is open whether a node comes for it. */
export const mayGetNode = ({ outcome, outlook }: PodOutcome): boolean =>
  outcome === 'stranded' && outlook !== undefined && outlook.answer !== 'none';

/** It is gone, and no controller or kubelet brings it back. */
export const isLostForGood = ({ outcome, pod }: PodOutcome): boolean =>
  outcome === 'removed' && !pod.owner && !pod.mirror;

/** A rollout removed it, to put a new pod in its place. */
export const isRolled = ({ event }: PodOutcome): boolean => event.type === 'deleted' && event.by === 'rollout';

/** Its Job fails, and does not run it again. */
export const failsJob = ({ event }: PodOutcome): boolean => event.type === 'job-failed' && event.why !== undefined;

/** It is bound, and another node has its ReadWriteOnce volume. */
export const waitsForVolume = ({ event }: PodOutcome): boolean =>
  event.type === 'cannot-start' && event.hold !== undefined;

/** Where it lands, or for one that is waiting, where it would. */
export function destinationOf({ event, later = event, doubts }: PodOutcome): string | undefined {
  return later.type === 'bound' && doubts.length === 0 ? later.node : undefined;
}

function outcomeOf(event: Exclude<PodEvent, { type: 'unchecked' }>): Outcome {
  switch (event.type) {
    case 'bound':
      return 'placed';
    case 'created':
    case 'not-created':
    case 'refused':
    case 'cannot-start':
      return 'stranded';
    case 'unknown':
      return 'unknown';
    case 'job-failed':
      return 'removed';
    case 'eviction-refused':
      return 'blocked';
    case 'left-on-lost-node':
      return isReplaced(event.pod) ? 'waiting' : 'removed';
    case 'evicted':
    case 'preempted':
    case 'deleted': {
      const comesBack = isReplaced(event.pod) || (isDaemonPod(event.pod) && event.type === 'preempted');
      return comesBack && isDisruption(event) ? 'waiting' : 'removed';
    }
  }
}

const NO_DOUBTS: readonly Unchecked[] = [];

function addDoubt(entry: PodOutcome | undefined, doubt: Unchecked): void {
  if (!entry || entry.doubts.some(({ message }) => message === doubt.message)) return;
  entry.doubts = [...entry.doubts, doubt];
}

const mayBeRefused = (view: ClusterView, event: PodEvent) =>
  event.type === 'evicted' &&
  event.by === 'eviction-api' &&
  event.pod.phase !== 'Pending' &&
  !view.wasRead('PodDisruptionBudget');

/** By the UID of the pod that now stands for each. */
function* follow(before: ClusterView, after: ClusterView, events: readonly SimulationEvent[]) {
  const outcomes = new Map<string, PodOutcome>();
  for (const [i, event] of events.entries()) {
    if (i % 64 === 0) yield;
    if (!('pod' in event)) continue;
    const { pod } = event;
    if (event.type === 'unchecked') {
      addDoubt(outcomes.get(pod.uid), event.what);
      continue;
    }
    const replaces = 'replaces' in event ? event.replaces : undefined;
    const known = outcomes.get(pod.uid) ?? (replaces && outcomes.get(replaces.uid));
    // A pod that was pending already is news only if it lands.
    if (!known && (event.type === 'refused' || event.type === 'unknown')) continue;
    const first = replaces ?? (event.type === 'created' && pod.node !== undefined ? unbound(pod) : pod);
    const outcome = outcomeOf(event);
    const entry: PodOutcome = known ?? {
      pod: first,
      workload: after.workloadOf(first),
      outcome,
      event,
      displaced: false,
      doubts: NO_DOUBTS,
      mayBeRefused: false,
      staysUnready: false,
      preemptedBy: undefined,
      later: undefined,
      onNewNode: undefined,
      outlook: undefined,
    };
    entry.outcome = outcome;
    entry.event = event;
    entry.displaced ||= outcome === 'waiting' || replaces !== undefined;
    if (event.type === 'job-failed') entry.displaced = false;
    entry.mayBeRefused ||= mayBeRefused(before, event);
    if (replaces) outcomes.delete(replaces.uid);
    if (event.type === 'preempted') entry.preemptedBy ??= { pod: event.by, workload: after.workloadOf(event.by) };
    outcomes.set(pod.uid, entry);
    // Nor is one that came and went within the simulation.
    const isOriginal = () => before.get('Pod', entry.pod.namespace, entry.pod.name)?.uid === entry.pod.uid;
    if (event.type === 'deleted' && outcome === 'removed' && !isOriginal() && !isLostForGood(entry))
      outcomes.delete(pod.uid);
  }
  return outcomes;
}

function mayBeKeptOut(view: ClusterView, outcome: PodOutcome): boolean {
  const { event } = outcome;
  if (waitsForVolume(outcome)) return true;
  return event.type === 'refused' && (event.pod.spec.claims !== undefined || hasPodRules(view, event.pod));
}

/** Tells the pods that only the lost nodes' remains hold up from those that fit nowhere at all. */
function* tryWithoutRemains(
  view: ClusterView,
  outcomes: ReadonlyMap<string, PodOutcome>,
  { scheduler, autoscalers, poolsBeingReplaced }: Policy,
): Work<void> {
  const all = [...outcomes.values()];
  const stranded = all.filter((each) => mayBeKeptOut(view, each)).map(({ event }) => event.pod);
  if (stranded.length === 0 && all.every(({ outcome }) => outcome !== 'waiting')) return;
  const lost = view.nodes().filter(({ ready }) => !ready);
  const remains = lost.flatMap(({ name }) => [...view.podsOn(name)]).filter((pod) => !isFinished(pod));
  if (remains.length === 0) return;
  const down = new Set(lost.map(({ name }) => name));
  const later = yield* simulate(
    view,
    [
      { type: 'delete-pods', pods: remains, force: true },
      { type: 'schedule-pending', pods: stranded.filter(({ node }) => node === undefined) },
    ],
    { scheduler, autoscalers, poolsBeingReplaced, candidates: (fit) => bestExcept(fit, down) },
  );
  for (const { pod, event, doubts } of (yield* follow(view, later.view, later.events)).values()) {
    const own = outcomes.get(pod.uid);
    if (!own || !(own.outcome === 'waiting' || (mayBeKeptOut(view, own) && event.type === 'bound'))) continue;
    own.outcome = 'waiting';
    own.later = event;
    own.doubts = doubts;
  }
}

function* addOutlooks(view: ClusterView, outcomes: ReadonlyMap<string, PodOutcome>, policy: Policy): Work<void> {
  if (policy.autoscalers === false) return;
  const refused = [...outcomes.values()].flatMap((each) => {
    const last = each.later ?? each.event;
    return last.type === 'refused' ? { each, pod: last.pod } : [];
  });
  const outlooks = yield* nodeOutlooksFor(
    view,
    refused.map(({ pod }) => pod),
    policy,
  );
  for (const { each, pod } of refused) each.outlook = outlooks.get(pod.uid);
}

export function* podOutcomesOf(before: ClusterView, { view, events, policy }: Simulation): Work<PodOutcome[]> {
  const outcomes = yield* follow(before, view, events);
  const launched = new Set(launchesIn(events).map(({ node }) => node.name));
  yield;
  const joined = new Set<string>();
  for (const event of events) if (event.type === 'node-added') joined.add(event.node.name);
  // The starting point may have let it come, for a pod that was Pending already.
  const cameEarly = (name: string) => !joined.has(name) && !before.node(name)?.ready && view.node(name)?.ready === true;
  for (const [uid, each] of hasAutoscaledPools(view) ? outcomes : []) {
    each.onNewNode = each.event.type === 'bound' && (launched.has(each.event.node) || cameEarly(each.event.node));
    // Nobody waits for a new node's own pods.
    if (each.onNewNode && isDaemonPod(each.pod)) outcomes.delete(uid);
  }
  if (events.some(({ type }) => type === 'node-lost' || type === 'node-drained'))
    yield* tryWithoutRemains(view, outcomes, policy);
  yield* addOutlooks(view, outcomes, policy);
  const all = [...outcomes.values()];
  for (const [i, each] of all.entries()) {
    if (i % 512 === 0) yield;
    if (each.outcome !== 'placed') continue;
    const { namespace, name } = each.event.pod;
    if (each.doubts.length > 0) each.outcome = 'unknown';
    else each.staysUnready = view.get('Pod', namespace, name)?.ready === false;
  }
  return all;
}
