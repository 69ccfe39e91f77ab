import type { Past, PodMove, PodRecord, WorkloadRef } from '@bayplan/cluster';
import { byName } from '@bayplan/common';
import { recordedDecisionOf } from '../explain';
import { deduceBinding } from './from-objects';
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

async function obstaclesTo(pod: PodRecord, question: Question, context: CauseContext) {
  const { view, past, scheduler, run } = context;
  const simulated = context.stateAtBinding?.(pod);
  if (simulated) return run(replayBinding(simulated, pod, question, scheduler));
  const replay = await recordedDecisionOf(pod, past, scheduler, context.signal);
  if (!replay) {
    context.onUnrecorded?.();
    return run(deduceBinding(view, pod, question.alternatives, scheduler));
  }
  const { cluster, binding, reconstruction } = await run(replay);
  const obstacles = await run(replayBinding(cluster, binding.pod, question, scheduler));
  const isGuess = reconstruction.type !== 'queue-order';
  return isGuess ? obstacles.map((obstacle) => ({ ...obstacle, inferred: true })) : obstacles;
}

/** Why these pods, in the order in which they were placed, went to none of the alternatives. */
export async function bindingReasons(
  pods: readonly PodRecord[],
  question: Question,
  context: CauseContext,
  surplus?: PlacedPods['surplus'],
): Promise<Reason[]> {
  if (question.alternatives.length === 0) return [];
  const sample = sampleOf(pods, MAX_REPLAYS);
  let obstacles: (Obstacle & { readonly pod: string })[] = [];
  for (const pod of sample) {
    obstacles = obstacles.concat(
      (await obstaclesTo(pod, question, context)).map((obstacle) => ({ ...obstacle, pod: pod.name })),
    );
  }
  return byCause(obstacles).map((cause) => ({
    ...cause,
    type: 'obstacles-then',
    pods: [...new Set(cause.obstacles.map(({ pod }) => pod))],
    among: { count: pods.length, surplus },
  }));
}
