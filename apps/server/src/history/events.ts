import type { EventsPage, EventsQuery, HistoryEvent } from '@bayplan/api/history';
import { formatTime } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import type { Extent, HistoryReader, Numbered, Search } from '@bayplan/history';
import { steadyNow } from '../clock';
import { decodeCursor, encodeCursor } from '@bayplan/answers';
import type { Read } from '../clusters/read';
import { describeEvents, describeGap } from './describe';
import { resolveFilters } from './event-filters';
import { askedRange } from './range';

export const NO_HISTORY = { items: [], next: null, gaps: [], keptFrom: null, unmatched: [] };

/** The entry to start at, how many of its events have been given, and the time that the pages so far have reached. */
export function startOf(cursor: string | undefined): { seq?: number; given: number; time?: number | undefined } {
  const key = decodeCursor(cursor);
  if (key === undefined) return { given: 0 };
  const [, seq, given, time] = /^(\d{1,15})\+(\d{1,2})(?:@(\d{1,14}))?$/.exec(key) ?? [];
  if (!seq) throw new UserError('cursor: Expected the `next` of an earlier page');
  return { seq: Number(seq), given: Number(given), time: time === undefined ? undefined : Number(time) };
}

/** A node's Event is free text, and may name any team's pod or process. */
const withoutNodesWords = (entry: Numbered): Numbered =>
  entry.type === 'event' && (entry.event.about.kind === 'Node' || !entry.event.about.namespace)
    ? { ...entry, event: { ...entry.event, message: '' } }
    : entry;

async function itemsOf(reader: HistoryReader, search: Search, given: number, { visible, signal }: Read) {
  const { types, limit, newestFirst, startSeq } = search;
  const { entries, nextSeq } = await reader.timeline({ ...search, limit: limit + 1 }, signal);
  const items: HistoryEvent[] = [];
  for (const entry of entries) {
    const events = describeEvents(visible.isAll ? entry : withoutNodesWords(entry)).filter(
      ({ type }) => !types || types.includes(type),
    );
    for (const [position, event] of (newestFirst ? events.reverse() : events).entries()) {
      if (entry.seq === startSeq && position < given) continue;
      if (items.length === limit) return { items, next: `${entry.seq}+${position}` };
      items.push(event);
    }
  }
  return { items, next: nextSeq === undefined ? undefined : `${nextSeq}+0` };
}

/** Each page covers the time from the last item of the page before it to its own last. */
export async function pageWithGaps<Item extends { time: string }>(
  reader: HistoryReader,
  extent: Extent,
  asked: Pick<Search, 'from' | 'to' | 'newestFirst'> & { began: number | undefined },
  items: Item[],
  next: string | undefined,
) {
  const now = Math.max(steadyNow(), extent.lastTime);
  const [from, to] = [asked.from ?? 0, Math.min(asked.to ?? now, now)];
  const began = asked.began ?? (asked.newestFirst ? to : from);
  const last = items.at(-1);
  const reached = !next ? (asked.newestFirst ? from : to) : last ? Date.parse(last.time) : began;
  const gaps = from > to ? [] : await reader.gaps(extent, Math.min(began, reached), Math.max(began, reached));
  return {
    items,
    next: next ? encodeCursor(`${next}@${reached}`) : null,
    gaps: gaps.map(describeGap),
    keptFrom: formatTime(extent.keptFrom),
  };
}

export async function pageOfEvents(reader: HistoryReader, read: Read, query: EventsQuery): Promise<EventsPage> {
  const [range, start, newestFirst] = [askedRange(query), startOf(query.cursor), query.order === 'newest'];
  const { subjects, unmatched } = await resolveFilters(reader, read, query);
  const extent = await reader.extent();
  if (!extent) return { ...NO_HISTORY, unmatched };
  const asksForNodes = query.node !== undefined || query.type?.some((type) => type.startsWith('node-'));
  const keepsNodes = asksForNodes && query.namespace === undefined;
  const search = {
    ...range,
    ...subjects,
    keepsNodes,
    types: query.type,
    newestFirst,
    startSeq: start.seq,
    limit: query.limit,
  };
  const { items, next } = await itemsOf(reader, search, start.given, read);
  return {
    ...(await pageWithGaps(reader, extent, { ...range, newestFirst, began: start.time }, items, next)),
    unmatched,
  };
}
