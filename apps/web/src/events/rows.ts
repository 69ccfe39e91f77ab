import type { EventsPage, Gap, HistoryEvent } from '@bayplan/api/history';
import { addToGroup } from '@bayplan/common';
import { formatDate } from '../local-time';

/** An event, or the gaps between two events, newest first. */
export type Row = { readonly time: string } & (
  { readonly event: HistoryEvent; readonly gaps?: undefined } | { readonly event?: undefined; readonly gaps: Gap[] }
);

/** Newest first, by day. Gaps that follow each other share a row, so that many restarts cannot bury the events. */
export function rowsByDay({ items, gaps }: Pick<EventsPage, 'items' | 'gaps'>, joinGaps: boolean): Map<string, Row[]> {
  const all: Row[] = [
    ...gaps.map((gap) => ({ time: gap.from, gaps: [gap] })),
    ...items.filter(({ type }) => type !== 'gap').map((event) => ({ time: event.time, event })),
  ];
  const days = new Map<string, Row[]>();
  let last: Row | undefined;
  for (const row of all.sort((a, b) => Date.parse(b.time) - Date.parse(a.time))) {
    if (joinGaps && last?.gaps && row.gaps) {
      last.gaps.push(...row.gaps);
      continue;
    }
    last = row;
    addToGroup(days, formatDate(row.time), row);
  }
  return days;
}
