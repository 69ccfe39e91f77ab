import type { Past, PodMove, PodRecord, WorkloadRef } from '@bayplan/cluster';
import { byName } from '@bayplan/common';
import { recordedDecisionOf } from '../explain';
import { attemptReconstruction, type OnlyNode } from '../reconstruction';
import { deduceBinding } from './from-objects';
import { reconstructedObstacles } from './from-scrapes';
import type { Obstacle } from './obstacle';
import { byCause, type CauseContext, type PlacedPods, type Reason } from './reason';
import { replayBinding, type Question } from './replay';

/** Each one rebuilds the cluster as it was. */
const MAX_REPLAYS = 6;

/**
 * By UID: numbers that put a workload's recorded bindings in the order in which they were decided. That is the order in
 * which the pods arrived, except for those that had to wait outside the scheduler's queue.
 */
export async function decisionOrderOf(workload: WorkloadRef, moves: readonly PodMove[], past: Past | undefined) {
  const order = new Map(moves.filter(({ type }) => type === 'bound').map(({ pod, seq }) => [pod.uid, seq]));
  if (!past || order.size < 2) return order;
  const types = ['pod-created', 'pod-unschedulable'] as const;
  const changes = await past.podChanges({
    types,
    workload,
    toSeq: moves.at(-1)?.seq,
    newestFirst: true,
    limit: 2 * order.size,
  });
  const refused = new Set(changes.flatMap(({ after }) => (after?.refusal ? after.uid : [])));
  for (const { seq, inferred, after: pod } of changes) {
    if (pod && !inferred && order.has(pod.uid) && !refused.has(pod.uid) && !pod.spec.schedulingGates)
      order.set(pod.uid, seq);
  }
  return order;
}

/** Oldest first. What was bound before the history began comes before all that is in it. */
export function inDecisionOrder(
  pods: readonly PodRecord[],
  seqs: ReadonlyMap<string, number> = new Map(),
): PodRecord[] {
  const timeOf = (pod: PodRecord) => pod.scheduledAt ?? pod.createdAt ?? 0;
  return pods.toSorted((a, b) => {
    const [first, second] = [seqs.get(a.uid), seqs.get(b.uid)];
    if (first !== undefined && second !== undefined) return first - second;
    return timeOf(a) - timeOf(b) || (first ?? 0) - (second ?? 0) || byName(a, b);
  });
}

/** Evenly spaced, with the first and the last. */
function sampleOf<T>(items: readonly T[], most: number): T[] {
  const chosen = new Set(Array.from({ length: most }, (_, i) => Math.round((i * (items.length - 1)) / (most - 1))));
  return items.filter((_, i) => chosen.has(i));
}

/** Undefined where the binding was not recorded. */
async function replayedObstacles(pod: PodRecord, question: Question, context: CauseContext) {
  const { past, scheduler, run } = context;
  const simulated = context.stateAtBinding?.(pod);
  if (simulated) return run(replayBinding(simulated, pod, question, scheduler));
  const replay = await recordedDecisionOf(pod, past, scheduler, context.signal);
  if (!replay) return undefined;
  const { cluster, binding, reconstruction } = await run(replay);
  const obstacles = await run(replayBinding(cluster, binding.pod, question, scheduler));
  const isGuess = reconstruction.type !== 'queue-order';
  return isGuess ? obstacles.map((obstacle) => ({ ...obstacle, inferred: true })) : obstacles;
}

/** What is known of one binding. */
interface Account {
  readonly pod: string;
  /** From the history, or from today's objects. */
  readonly obstacles: readonly Obstacle[];
  readonly reconstructed?: readonly Obstacle[];
  readonly onlyNode?: OnlyNode | undefined;
  readonly note?: string | undefined;
}

async function unrecordedAccount(pod: PodRecord, question: Question, context: CauseContext): Promise<Account> {
  const { view, scraped, scheduler, run } = context;
  context.onUnrecorded?.();
  const deduced = await run(deduceBinding(view, pod, question.alternatives, scheduler));
  const newer = deduced.filter(({ type, inferred }) => type === 'joined-later' && !inferred);
  if (!scraped || newer.length === question.alternatives.length) return { pod: pod.name, obstacles: deduced };
  const { reconstruction, note } = await run(await attemptReconstruction(view, pod, scraped, context));
  if (!reconstruction) return { pod: pod.name, obstacles: deduced, note };
  // That a node's Ready condition dates from later is only a hint, and its series say more.
  const isSettled = ({ type, node }: Obstacle) =>
    type === 'ready-later' && reconstruction.isComplete && reconstruction.hindrances.has(node);
  return {
    pod: pod.name,
    obstacles: deduced.filter((obstacle) => !isSettled(obstacle)),
    reconstructed: await run(reconstructedObstacles(view, reconstruction, question, deduced, scheduler)),
    onlyNode: reconstruction.onlyNode,
    note,
  };
}

function reasonsIn(accounts: readonly Account[], part: 'obstacles' | 'reconstructed', among: PlacedPods) {
  const obstacles = accounts.flatMap(({ pod, [part]: found = [] }) => found.map((obstacle) => ({ ...obstacle, pod })));
  return byCause(obstacles).map((cause) => {
    const pods = [...new Set(cause.obstacles.map(({ pod }) => pod))];
    return { ...cause, type: 'obstacles-then' as const, pods, among };
  });
}

/** Why these pods, in the order in which they were placed, went to none of the alternatives. */
export async function bindingReasons(
  pods: readonly PodRecord[],
  question: Question,
  context: CauseContext,
  surplus?: PlacedPods['surplus'],
): Promise<Reason[]> {
  if (question.alternatives.length === 0) return [];
  const accounts: Account[] = [];
  for (const pod of sampleOf(pods, MAX_REPLAYS)) {
    const obstacles = await replayedObstacles(pod, question, context);
    accounts.push(obstacles ? { pod: pod.name, obstacles } : await unrecordedAccount(pod, question, context));
  }
  const among = { count: pods.length, surplus };
  const known = reasonsIn(accounts, 'obstacles', among);
  // What is proven is not mixed with what is inferred.
  const reconstructed = reasonsIn(accounts, 'reconstructed', among)
    .filter(({ code, certain }) => certain || !known.some((reason) => reason.code === code && reason.certain))
    .map((reason): Reason => {
      const { onlyNode } = accounts.findLast(({ pod }) => reason.pods.includes(pod)) ?? {};
      return { ...reason, reconstructed: { onlyNode: reason.certain ? onlyNode : undefined } };
    });
  const text = accounts.findLast(({ note }) => note)?.note;
  const notes: Reason[] = text ? [{ type: 'note', code: 'unknown', certain: false, text }] : [];
  return [...known, ...reconstructed, ...notes];
}
