// What the commands that list a part of the history have in common.
import { InvalidArgumentError, type Command } from 'commander';
import { timeSchema, type Page } from '@bayplan/api/common';
import { describeUnmatched } from '@bayplan/api/coverage-wording';
import type { EventsPage } from '@bayplan/api/history';
import { durationSchema } from '@bayplan/api/units';
import { NotFoundError, UserError } from '@bayplan/common';
import { formatTime } from '@bayplan/format';

export interface RangeOptions {
  readonly since?: string;
  readonly until?: string;
}

type Coverage = Pick<EventsPage, 'gaps' | 'keptFrom' | 'unmatched'>;

function timeOrAge(text: string): string {
  if (timeSchema.safeParse(text).success) return text;
  const ageMs = durationSchema.safeParse(text).data;
  if (ageMs !== undefined) return formatTime(Math.max(0, Date.now() - ageMs));
  throw new InvalidArgumentError('Expected a duration such as 30m or 2d, or a time such as 2026-01-31T09:30:00Z.');
}

export const withRangeOptions = (command: Command): Command =>
  command
    .option('--since <when>', 'from this long ago, such as 2h, or from this RFC 3339 time', timeOrAge)
    .option('--until <when>', 'up to this long ago, or this time', timeOrAge);

export function rangeOf({ since: from, until: to }: RangeOptions) {
  if (from && to && Date.parse(from) > Date.parse(to)) throw new UserError('--since is later than --until.');
  return { from, to };
}

/** Several pages as one. It refuses a filter that names nothing. */
export function joinedPages<Item>(
  { items, next, pages }: Page<Item> & { pages: readonly Coverage[] },
  filters: { readonly [Filter in Coverage['unmatched'][number]]?: string | undefined },
): Page<Item> & Coverage {
  const { keptFrom = null, unmatched = [] } = pages[0] ?? {};
  if (unmatched.length > 0) throw new NotFoundError(describeUnmatched({ unmatched, keptFrom }, filters));
  // A gap that spans the end of a page is on the next one too.
  const gaps = [...new Map(pages.flatMap((page) => page.gaps).map((gap) => [gap.from, gap])).values()];
  return { items, next, gaps, keptFrom, unmatched };
}
