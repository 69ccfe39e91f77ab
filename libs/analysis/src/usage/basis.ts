import type { Resources, UsageSample } from '@bayplan/cluster';
import { DAY_MS, HOUR_MS } from '@bayplan/common';
import { counted, formatTime } from '@bayplan/format';
import { ORIGIN, startOf } from '../rollups';

/** What the usage figures of an answer rest on. */
export interface UsageBasis {
  source: 'reading' | 'rollups' | 'none';
  from: string | null;
  to: string | null;
  resolutionSeconds: number | null;
  note: string;
}

/** The time that a report's rollups span. */
export interface Period {
  readonly from: number;
  readonly to: number;
}

/** A period this long begins at midnight UTC, so that it is read from a few daily rows. */
const MIN_DAILY_PERIOD_MS = 3 * DAY_MS;

/** What the rollups can answer for a period that ends at `at`: it is widened to whole hours, but not beyond now. */
export function periodOf(lengthMs: number, at: number | undefined, now: number): Period {
  const from = startOf((at ?? now) - lengthMs, lengthMs >= MIN_DAILY_PERIOD_MS ? DAY_MS : HOUR_MS);
  return { from, to: Math.min(now, startOf(at ?? now, HOUR_MS) + HOUR_MS) };
}

/** Where the rollups of a report come from. */
export interface Provenance {
  /** Their `ORIGIN` bits. */
  origins: number;
  /** The metrics API's past was not looked at, since no server has kept it. */
  readonly onlyPrometheus?: boolean;
  /** A sentence on what is still to be read. */
  readonly pending?: string | undefined;
}

const NO_USAGE: UsageBasis = {
  source: 'none',
  from: null,
  to: null,
  resolutionSeconds: null,
  note: 'Usage is unknown: there is no reading of the metrics API for this moment.',
};

export function basisOfSample(usage: UsageSample | undefined): UsageBasis {
  if (!usage) return NO_USAGE;
  const { time, resolutionMs, pods } = usage;
  if (resolutionMs === undefined || pods.size > 0) {
    const note = `Usage is a single reading${usage.origin ? ' from Prometheus' : ''}, so it says nothing of peaks or of other times.`;
    return { source: 'reading', from: formatTime(time), to: formatTime(time), resolutionSeconds: null, note };
  }
  return {
    source: 'rollups',
    from: formatTime(time),
    to: formatTime(time + resolutionMs),
    resolutionSeconds: resolutionMs / 1000,
    note: `Nodes' usage is the mean over ${counted(resolutionMs / 60_000, 'minute')}. A single pod's is not kept.`,
  };
}

function describeOrigins(origins: number): string {
  if (origins & ORIGIN.prometheus)
    return origins & ORIGIN.metricsApi ? 'from the metrics API and from Prometheus' : 'from Prometheus';
  return origins & ORIGIN.prometheusDetail ? 'from the metrics API, with peaks from Prometheus' : '';
}

/** Of a report on these workloads. */
export function basisOf(
  { period, usage }: { readonly period: Period | undefined; readonly usage: UsageSample | undefined },
  reports: readonly { readonly waste: Resources | null }[],
  { origins, onlyPrometheus, pending }: Provenance = { origins: 0 },
): UsageBasis {
  if (!period) return basisOfSample(usage);
  const [from, to] = [formatTime(period.from), formatTime(period.to)];
  const minute = (time: string) => time.slice(0, 16).replace('T', ' ');
  const span = `from ${minute(from)} to ${minute(to)} UTC`;
  if (reports.every(({ waste }) => waste === null)) {
    const unknown = onlyPrometheus
      ? `Usage is unknown: Prometheus has none ${span}. \`bayplan doctor\` names the series that it lacks.`
      : `Usage is unknown: there is no reading of the metrics API ${span}.`;
    return { ...NO_USAGE, from, to, note: [unknown, pending].filter(Boolean).join(' ') };
  }
  const origin = describeOrigins(origins);
  const sentences = [
    origin
      ? `Usage comes ${origin}. It is rolled up by the hour, ${span}.`
      : `Usage is rolled up by the hour, ${span}.`,
    origins & ORIGIN.withoutOwners &&
      'Pods that are gone may be left out, since kube_pod_owner is missing for some of that time.',
    pending,
  ];
  return {
    source: 'rollups',
    from,
    to,
    resolutionSeconds: HOUR_MS / 1000,
    note: sentences.filter(Boolean).join(' '),
  };
}
