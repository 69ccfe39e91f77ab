// Which scrapes bear on a binding. The pod's own series says when they were taken, and how they are labelled.
import type { NoScrapes, PastBinding } from '@bayplan/analysis/reconstruction';
import { groupBy, MINUTE_MS, SECOND_MS } from '@bayplan/common';
import type { Series } from '../client/answer';
import { clustersIn } from '../client/one-cluster';
import type { Prometheus } from '../client/prometheus';
import { duration, ownLabel, type Labels, type Matchers } from '../client/promql';

/** Room for two scrapes at the longest interval that Prometheus can work with. */
const SEARCH_MS = 11 * MINUTE_MS;
/** A scrape may be a little late. */
const LATENESS = 1.1;
/** As a pod starts, its series gets other values for these. */
const CHANGING_LABEL = /^(exported_)?(node|host_ip|pod_ip)$/;

export interface Period {
  readonly from: number;
  readonly to: number;
  readonly intervalMs: number;
  /** A stretch of this length holds a scrape of each shard. It is in whole seconds. */
  readonly reachMs: number;
  readonly isInStep: boolean;
  /** What kube-state-metrics' own labels are called here. */
  readonly names: Readonly<Record<'node' | 'namespace' | 'pod', string>>;
  /** Keeps to the pod's own cluster, and to one job where jobs name those labels differently. */
  readonly exporter: Matchers;
}

/** It may be known at a later try. */
export const TOO_RECENT: NoScrapes = { why: 'Prometheus has too few scrapes of the pod so far' };

const namesIn = (labels: Labels): Period['names'] => {
  const nameOf = (name: string) => (labels[`exported_${name}`] === undefined ? name : `exported_${name}`);
  return { node: nameOf('node'), namespace: nameOf('namespace'), pod: nameOf('pod') };
};

const timesOf = (series: readonly Series[]) => [...new Set(series.flatMap(({ times }) => times))].sort((a, b) => a - b);

/** The usual one of the exporter that is scraped most often. Infinity where none was scraped twice. */
function intervalOf(series: readonly Series[]): number {
  const exporterOf = ({ labels }: Series) =>
    String(Object.entries(labels).filter(([key]) => !CHANGING_LABEL.test(key)));
  const medians = [...groupBy(series, exporterOf).values()].map(timesOf).map((times) => {
    const gaps = times.slice(1).map((time, i) => time - (times[i] ?? 0));
    return gaps.sort((a, b) => a - b)[Math.floor((gaps.length - 1) / 2)] ?? Infinity;
  });
  return Math.min(...medians);
}

export async function periodOf(
  prometheus: Prometheus,
  { pod, from, to }: PastBinding,
  signal: AbortSignal,
): Promise<Period | NoScrapes> {
  const selector = prometheus.selector('kube_pod_info', { uid: pod.uid });
  const all = await prometheus.stored(`${selector}[${duration(to - from + 2 * SEARCH_MS)}]`, to + SEARCH_MS, signal);
  const bound = all.filter(({ labels }) => ownLabel(labels, 'node') === pod.node);
  const times = timesOf(bound);
  const [first, last = 0] = [times[0], times.at(-1)];
  const isRecent = Date.now() < to + SEARCH_MS;
  const unseen = isRecent ? TOO_RECENT : { why: 'Prometheus has no kube_pod_info of the pod from that time' };
  const intervalMs = intervalOf(all);
  const reachMs = Math.ceil((intervalMs * LATENESS) / SECOND_MS) * SECOND_MS;
  if (!bound[0] || first === undefined || last < to + reachMs) return unseen;
  if (first > to + reachMs) return { why: 'Prometheus has no scrape of the pod from the time of its binding' };
  if (first < from - reachMs) return { why: "Prometheus' clock and the cluster's disagree on when it was bound" };

  const { labels } = bound[0];
  const isMixed = new Set(bound.map((each) => JSON.stringify(namesIn(each.labels)))).size > 1;
  const cluster = clustersIn(bound).length === 1 ? labels['cluster'] : undefined;
  const isInStep = first > from && first <= to + intervalMs;
  return {
    from,
    to,
    intervalMs,
    reachMs,
    isInStep,
    names: namesIn(labels),
    exporter: { ...(cluster && { cluster }), ...(isMixed && { job: labels['job'] ?? '' }) },
  };
}
