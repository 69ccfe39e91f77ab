// What advice rests on, and what it could not allow for.
import { DAY_MS } from '@bayplan/common';
import { counted, formatCount, formatDuration, listed } from '@bayplan/format';
import type { ContainerRollup } from '../rollups';
import type { Subject } from './recommend';

/** A restart of a server or a scraper leaves a small gap, which changes nothing. */
const NEARLY_ALL = 0.9;

export interface DataBasis {
  seconds: number;
  coversWeek: boolean;
  note: string;
}

export function dataBasisOf({ coveredMs, hasEveryWeekday }: ContainerRollup): DataBasis {
  const coversWeek = hasEveryWeekday && coveredMs >= 7 * DAY_MS * NEARLY_ALL;
  const cycle = coversWeek ? "which covers a week's cycle" : "which does not cover a week's cycle";
  // Whole days would make a week with a short gap read as six.
  const amount = coveredMs < 2 * DAY_MS ? formatDuration(coveredMs) : `${Number((coveredMs / DAY_MS).toFixed(1))} days`;
  return { seconds: Math.round(coveredMs / 1000), coversWeek, note: `${amount} of data, ${cycle}` };
}

const UNREAD = {
  throttling: 'CPU throttling',
  'oom-kills': 'OOM kills',
  'vertical-autoscalers': 'VerticalPodAutoscalers',
};

export type Unknown = keyof typeof UNREAD | 'start-up';

/** Of the containers for which a change is advised. */
export function unknownsOf(subjects: readonly Subject[]): Unknown[] {
  const tests: [Unknown, (subject: Subject) => boolean][] = [
    [
      'throttling',
      ({ container, seen }) => Boolean(container.limits['cpu']) && seen.throttling.readMs < seen.coveredMs * NEARLY_ALL,
    ],
    ['oom-kills', ({ seen }) => seen.killsUnreadMs > seen.coveredMs * (1 - NEARLY_ALL)],
    ['vertical-autoscalers', ({ view }) => !view.wasRead('VerticalPodAutoscaler')],
    ['start-up', ({ seen }) => !seen.startup],
  ];
  return tests.filter(([, applies]) => subjects.some(applies)).map(([unknown]) => unknown);
}

export function caveatOf(unknowns: readonly Unknown[]): string | null {
  const unread = Object.entries(UNREAD).filter(([name]) => unknowns.some((unknown) => unknown === name));
  const sentences = [
    unread.length > 0 && `${listed(unread.map(([, words]) => words))} could not be read, so the advice may miss some.`,
    unknowns.includes('start-up') && 'No start was seen in the period, so a peak at start-up would be missed.',
  ];
  return sentences.filter(Boolean).join(' ') || null;
}

/** Of a sum over workloads. It is null where none is measured, since there is no sum then. */
export function caveatOfSum(measured: number, all: number): string | null {
  if (measured === 0 || measured === all) return null;
  return `The waste counts only the ${formatCount(measured)} of ${counted(all, 'workload')} whose usage is known.`;
}
