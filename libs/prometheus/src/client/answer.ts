import { isFields } from '@bayplan/cluster';
import { SECOND_MS } from '@bayplan/common';
import { describeStatus } from '@bayplan/proxy';
import { PrometheusError, type PrometheusFault } from './errors';
import type { Labels } from './promql';

/** One series of a range query. It has a value for each time, oldest first, and leaves out what is not a number. */
export interface Series {
  readonly labels: Labels;
  /** In milliseconds. */
  readonly times: readonly number[];
  readonly values: readonly number[];
}

export interface Sample {
  readonly labels: Labels;
  readonly value: number;
}

export interface Reply {
  readonly status: number;
  readonly body: string;
}

const MAX_QUOTED = 300;
/** VictoriaMetrics puts the query before the cause. It is long, and names pods that a reader may not be let see. */
const QUOTED_QUERY = /"(?:[^"\\{]|\\.)*\{(?:[^"\\]|\\.)*"|\{[^{}]*\}/g;

/** How Prometheus, Thanos, Mimir and VictoriaMetrics say that a query asks for too much, or takes too long. */
const TOO_LARGE =
  /too many (?:samples|points|series|chunks|bytes)|exceed|cannot select more|not enough memory|err-mimir-max-|limit \d+ violated|ResourceExhausted|timed out|timeout/i;

/** A remark on a query's style, and how Thanos says that it has nothing of that time. */
const HARMLESS = /^PromQL info|No StoreAPIs matched/;

const ADVICE: Readonly<Record<number, string>> = {
  401: 'Check the credentials and the tenant header.',
  403: 'Check the credentials and the tenant header.',
  404: "Check the URL's path prefix.",
  407: "Check the proxy's credentials.",
};

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function faultOf(status: number, reason: string): PrometheusFault {
  if (status === 429) return 'unavailable';
  if (status === 413 || status === 504 || TOO_LARGE.test(reason)) return 'too-large';
  return status >= 500 ? 'unavailable' : 'refused';
}

function seriesOf(result: unknown): Series | undefined {
  if (!isFields(result) || !isFields(result['metric'])) return undefined;
  const points: unknown = result['values'] ?? [result['value']];
  if (!Array.isArray(points)) return undefined;
  const [times, values]: [number[], number[]] = [[], []];
  for (const point of points) {
    if (!Array.isArray(point) || typeof point[0] !== 'number') return undefined;
    const value = Number(point[1]);
    if (!Number.isFinite(value)) continue;
    times.push(Math.round(point[0] * SECOND_MS));
    values.push(value);
  }
  return { labels: result['metric'] as Labels, times, values };
}

/** `server` begins each error's sentence. */
export function readAnswer({ status, body }: Reply, server: string, redact: (text: string) => string): Series[] {
  const quote = (text: string) => redact(text).replaceAll(/\s+/g, ' ').slice(0, MAX_QUOTED);
  const answered = `${server} answered ${describeStatus(status)}`;
  if (status >= 300 && status < 400)
    throw new PrometheusError('refused', `${answered}. Bayplan follows no redirect, so give the final URL.`);
  if (ADVICE[status]) throw new PrometheusError('refused', `${answered}. ${ADVICE[status]}`);

  const parsed = parseJson(body);
  const { error, warnings, isPartial, data } = isFields(parsed) ? parsed : {};
  if (typeof error === 'string') {
    const reason = error.replaceAll(QUOTED_QUERY, '…');
    throw new PrometheusError(faultOf(status, reason), `${answered}: ${quote(reason)}`);
  }
  // Any other text is a gateway's, and may hold anything.
  if (status !== 200) throw new PrometheusError(faultOf(status, body.startsWith('<') ? '' : body), `${answered}.`);

  const warning = (Array.isArray(warnings) ? warnings : []).map(String).find((text) => !HARMLESS.test(text));
  if (warning !== undefined || isPartial === true)
    throw new PrometheusError('partial', `${server} gave a partial answer${warning ? `: ${quote(warning)}` : '.'}`);

  const series = isFields(data) && Array.isArray(data['result']) ? data['result'].map(seriesOf) : [undefined];
  if (series.every((each) => each !== undefined)) return series.filter(({ values }) => values.length > 0);
  throw new PrometheusError('refused', `${server} did not answer as Prometheus does. Check the URL.`);
}
