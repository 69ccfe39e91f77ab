import { distinctWorkloads, workloadKey } from '@bayplan/cluster';
import { sameContent, sumOf } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import type { Miss, ObjectiveResult, Survival } from '../findings';

/** An observed time in which an objective stayed in one state. */
export interface ObjectiveSpan {
  readonly objective: string;
  readonly startedAt: number;
  readonly through: number;
  readonly state: 'held' | 'missed' | 'unknown';
  /** By `workloadKey`, where the change that broke it is known: a sentence that names it. */
  readonly breaches: Readonly<Record<string, string>>;
}

const MAX_MISSES = 20;

/** The last check's result, with the misses that the next has found so far. None goes until that check is over. */
export function withMisses(
  survival: Survival,
  found: readonly Pick<ObjectiveResult, 'objective' | 'covered' | 'misses'>[],
): Survival {
  const objectives = survival.objectives.map((result) => {
    const known = new Set(result.misses.map(({ workload }) => workloadKey(workload)));
    const news = found.find(({ objective }) => sameContent(objective, result.objective));
    const fresh = news?.misses.filter(({ workload }) => !known.has(workloadKey(workload))) ?? [];
    if (!news || fresh.length === 0) return result;
    const misses = [...result.misses, ...fresh];
    return {
      ...result,
      covered: distinctWorkloads([...news.covered, ...misses.map(({ workload }) => workload)]),
      misses,
    };
  });
  return { ...survival, objectives };
}

/** Gives each miss that lacks one the breach that `find` knows of. */
export const withBreaches = (survival: Survival, find: (miss: Miss) => string | undefined): Survival => ({
  ...survival,
  objectives: survival.objectives.map((result) => ({
    ...result,
    misses: result.misses.map((miss) => ({ ...miss, breach: miss.breach ?? find(miss) })),
  })),
});

/** What the last of the objective's spans says of a miss. */
export const recordedBreach = (spans: readonly ObjectiveSpan[], { objective, workload }: Miss): string | undefined =>
  spans.findLast((span) => span.objective === objective.name)?.breaches[workloadKey(workload)];

/** The spans are one objective's, oldest first. */
export function describeHistory(spans: readonly ObjectiveSpan[], from: number, to: number) {
  // The spans of two processes may overlap by as much as their clocks differ.
  let reached = from;
  const clipped = spans.flatMap((span) => {
    const [startedAt, through] = [Math.max(span.startedAt, reached), Math.min(span.through, to)];
    reached = Math.max(reached, through);
    return through >= startedAt ? [{ ...span, startedAt, through }] : [];
  });
  const timeIn = (state: ObjectiveSpan['state']) =>
    sumOf(clipped, (span) => (span.state === state ? span.through - span.startedAt : 0));
  const [held, missed, unknown] = [timeIn('held'), timeIn('missed'), timeIn('unknown')];
  const misses: { from: number; to: number; cause: string | null }[] = [];
  for (const { state, startedAt, through, breaches } of clipped) {
    const [last, [cause = null]] = [misses.at(-1), Object.values(breaches)];
    if (state !== 'missed') continue;
    if (last?.to === startedAt) Object.assign(last, { to: through, cause: last.cause ?? cause });
    else misses.push({ from: startedAt, to: through, cause });
  }
  const minutes = (ms: number) => Math.round(ms / 600) / 100;
  return {
    from: formatTime(from),
    to: formatTime(to),
    heldShare: held + missed > 0 ? held / (held + missed) : null,
    heldMinutes: minutes(held),
    missedMinutes: minutes(missed),
    unknownMinutes: minutes(unknown),
    unobservedMinutes: minutes(to - from - held - missed - unknown),
    misses: misses
      .slice(-MAX_MISSES)
      .reverse()
      .map((miss) => ({ ...miss, from: formatTime(miss.from), to: formatTime(miss.to) })),
  };
}
