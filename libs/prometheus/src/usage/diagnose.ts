import { listed } from '@bayplan/format';
import { PrometheusError } from '../client/errors';
import { clustersIn } from '../client/one-cluster';
import type { Prometheus } from '../client/prometheus';
import { duration, type Matchers } from '../client/promql';
import { nodeQueries } from './present-usage';
import { STEP_MS } from './querier';
import { REAL_CONTAINERS } from './selection';
import { CADVISOR, KUBELET, STATE } from './series-names';

interface Diagnosis {
  readonly name: string;
  readonly status: 'ok' | 'warning' | 'failed';
  readonly detail: string;
}

export interface NeededSeries {
  readonly metric: string;
  /** What is lost without it. */
  readonly without: string;
  readonly matchers?: Matchers;
  /** Another series that does as well. */
  readonly or?: string;
  readonly isEssential?: boolean;
}

const NO_USAGE = {
  matchers: REAL_CONTAINERS,
  isEssential: true,
  without: "usage is unknown; scrape the kubelets' /metrics/cadvisor",
};
const NO_THROTTLING = {
  matchers: REAL_CONTAINERS,
  without: 'throttling is unknown, unless no container has a CPU limit',
};

export const USAGE_SERIES: readonly NeededSeries[] = [
  { metric: CADVISOR.cpu, ...NO_USAGE },
  { metric: CADVISOR.memory, ...NO_USAGE },
  { metric: CADVISOR.periods, ...NO_THROTTLING },
  { metric: CADVISOR.throttledPeriods, ...NO_THROTTLING },
  { metric: CADVISOR.startedAt, or: STATE.startedAt, without: 'peaks at start-up are not told apart' },
  { metric: STATE.podOwner, without: 'pods that are gone are left out; scrape kube-state-metrics' },
  { metric: STATE.replicaSetOwner, without: 'the pods of ReplicaSets that are gone are left out' },
  { metric: STATE.jobOwner, without: 'the pods of Jobs that are gone are left out, if there are any' },
  { metric: STATE.lastEndReason, without: 'past OOM kills are unknown, unless no container has restarted' },
  { metric: STATE.restarts, or: STATE.lastEndedAt, without: "a container's OOM kills count as one" },
  { metric: STATE.limits, without: 'the limit at a past OOM kill is taken to be the peak' },
];

async function checkSeries(prometheus: Prometheus, needed: NeededSeries, at: number): Promise<Diagnosis> {
  const { metric, or, matchers = {}, without, isEssential } = needed;
  const finds = async (selector: string) => (await prometheus.instant(`count(${selector})`, at)).length > 0;
  for (const name of or ? [metric, or] : [metric])
    if (await finds(prometheus.selector(name, matchers))) return { name, status: 'ok', detail: 'in Prometheus' };
  const isElsewhere = prometheus.hasLabels && !(await finds(prometheus.selector(metric))) && (await finds(metric));
  const missing = isElsewhere
    ? 'in Prometheus, but not with prometheus.labels'
    : `not in Prometheus${or ? `, nor is ${or}` : ''}`;
  return { name: metric, status: isEssential ? 'failed' : 'warning', detail: `${missing}, so ${without}` };
}

/** What is wrong although the series are there. */
async function checkScrapes(prometheus: Prometheus, at: number): Promise<Diagnosis[]> {
  const cpu = prometheus.selector(CADVISOR.cpu, REAL_CONTAINERS);
  const clusters = await prometheus.instant(`count by (cluster) (${cpu})`, at);
  if (clusters.length === 0) return [];
  const names = clustersIn(clusters);
  const rates = await prometheus.instant(`count(rate(${cpu}[${duration(STEP_MS)}]))`, at);
  const nodes = await prometheus.instant(`count(${nodeQueries(prometheus).memory})`, at);
  const checks: (Diagnosis | false)[] = [
    names.length > 1 && {
      name: 'prometheus.labels',
      status: 'failed',
      detail: `the series have the cluster labels ${listed(names)}, which would be mixed; choose one`,
    },
    rates.length === 0 && {
      name: 'scrape interval',
      status: 'failed',
      detail: 'no container was scraped twice in the last five minutes, so its CPU is unknown',
    },
    nodes.length === 0 && {
      name: KUBELET.nodeMemory,
      status: 'warning',
      detail: `not in Prometheus, nor is ${CADVISOR.memory}{id="/"}, so the usage of nodes needs the metrics API`,
    },
  ];
  return checks.filter((check) => check !== false);
}

/** Stops at the first query that fails. */
export async function diagnosePrometheus(
  prometheus: Prometheus,
  needed: readonly NeededSeries[],
  at: number,
): Promise<Diagnosis[]> {
  const checks: Diagnosis[] = [];
  try {
    await prometheus.instant('vector(1)', at);
    checks.push({ name: 'Prometheus', status: 'ok', detail: `${prometheus.description} answers` });
    for (const series of needed) checks.push(await checkSeries(prometheus, series, at));
    return [...checks, ...(await checkScrapes(prometheus, at))];
  } catch (error) {
    if (!(error instanceof PrometheusError)) throw error;
    return [...checks, { name: 'Prometheus', status: 'failed', detail: error.message }];
  }
}
