import type { EventType, Timeline, TimelineQuery } from '@bayplan/api/history';
import { formatTime } from '@bayplan/format';
import type { HistoryReader } from '@bayplan/history';
import type { Read } from '../clusters/read';
import { describeEvents, describeGap } from './describe';
import { keptRange } from './range';

const MARKED: readonly EventType[] = [
  'rollout',
  'node-added',
  'node-deleted',
  'node-ready',
  'node-not-ready',
  'node-cordoned',
  'node-uncordoned',
];
const MAX_MARKS = 200;

export async function timelineOf(
  reader: HistoryReader,
  { visible, signal }: Read,
  query: TimelineQuery,
): Promise<Timeline> {
  const { extent, from, to } = await keptRange(reader, query);
  signal.throwIfAborted();
  const stepMs = (to - from + 1) / query.buckets;
  const [changes, gaps, { entries, nextSeq }] = await Promise.all([
    reader.changeCounts(from, stepMs, query.buckets),
    reader.gaps(extent, from, to),
    reader.find({
      types: MARKED,
      namespaces: visible.lists,
      keepsNodes: true,
      from,
      to,
      newestFirst: true,
      limit: MAX_MARKS,
    }),
  ]);
  entries.reverse();
  return {
    keptFrom: formatTime(extent.keptFrom),
    from: formatTime(from),
    to: formatTime(to),
    resolutionSeconds: stepMs / 1000,
    changes,
    gaps: gaps.map(describeGap),
    marks: entries.flatMap(describeEvents).filter(({ type }) => MARKED.includes(type)),
    marksFrom: formatTime(nextSeq === undefined ? from : (entries[0]?.time ?? to)),
  };
}
