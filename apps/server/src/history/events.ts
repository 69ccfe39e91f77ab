import type { Page } from '@bayplan/api/common';
import type { EventsQuery, HistoryEvent } from '@bayplan/api/history';
import { UserError } from '@bayplan/cluster';
import type { HistoryReader } from '@bayplan/history';
import { decodeCursor, encodeCursor } from '../http/paging';
import { describeEvents } from './describe';
import { askedRange } from './range';

/** A cursor is the entry to start at, and how many of its events have been given. */
function startOf(cursor: string | undefined): { seq: number | undefined; given: number } {
  const key = decodeCursor(cursor);
  if (key === undefined) return { seq: undefined, given: 0 };
  const [, seq, given] = /^(\d{1,15})\+(\d{1,2})$/.exec(key) ?? [];
  if (!seq) throw new UserError('cursor: Expected the `next` of an earlier page');
  return { seq: Number(seq), given: Number(given) };
}

export async function pageOfEvents(reader: HistoryReader, query: EventsQuery): Promise<Page<HistoryEvent>> {
  const { type: types, namespace, node, workload, limit } = query;
  const [podNamespace = '', podName] = query.pod?.split('/') ?? [];
  const pod = podName ? { namespace: podNamespace, name: podName } : undefined;
  const newestFirst = query.order === 'newest';
  const start = startOf(query.cursor);
  const { entries, nextSeq } = await reader.find({
    ...askedRange(query),
    types,
    namespace,
    pod,
    node,
    workload,
    newestFirst,
    startSeq: start.seq,
    limit: limit + 1,
  });
  const items: HistoryEvent[] = [];
  for (const entry of entries) {
    const events = describeEvents(entry).filter(({ type }) => !types || types.includes(type));
    for (const [position, event] of (newestFirst ? events.reverse() : events).entries()) {
      if (entry.seq === start.seq && position < start.given) continue;
      if (items.length === limit) return { items, next: encodeCursor(`${entry.seq}+${position}`) };
      items.push(event);
    }
  }
  return { items, next: nextSeq === undefined ? null : encodeCursor(`${nextSeq}+0`) };
}
