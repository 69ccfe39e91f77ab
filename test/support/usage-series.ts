// What cAdvisor and kube-state-metrics would say of made-up pods, for a `MetricsStore`.
import { samplesOf, type StoredSeries } from './metrics-store';

type Labels = Record<string, string>;
type Amount = number | ((time: number) => number);

export interface Life {
  from: number;
  to: number;
  /** Between scrapes. */
  stepMs?: number;
}

export interface ContainerLife extends Life {
  cores?: Amount;
  bytes?: Amount;
  /** The share of CFS periods. Without it, the container has no CPU limit. */
  throttled?: Amount;
  /** When its counters go back to zero. */
  resetAt?: number;
}

export const gauge = (name: string, labels: Labels, { from, to, stepMs }: Life, value: Amount = 1): StoredSeries => ({
  name,
  labels,
  samples: samplesOf(from, to, value, stepMs),
});

const amountAt = (amount: Amount, time: number) => (typeof amount === 'number' ? amount : amount(time));

/** An amount at a time is that of the step that ends then. */
export function containerSeries(labels: Labels, life: ContainerLife): StoredSeries[] {
  const { cores = 0.1, bytes = 1e8, throttled, resetAt, stepMs = 60_000 } = life;
  const counter = (name: string, perSecond: (time: number) => number) => {
    let total = 0;
    return gauge(
      name,
      labels,
      life,
      (time) => (total = time === resetAt ? 0 : total + (perSecond(time) * stepMs) / 1000),
    );
  };
  const usage = [
    counter('container_cpu_usage_seconds_total', (time) => amountAt(cores, time)),
    gauge('container_memory_working_set_bytes', labels, life, bytes),
  ];
  if (throttled === undefined) return usage;
  return [
    ...usage,
    counter('container_cpu_cfs_periods_total', () => 10),
    counter('container_cpu_cfs_throttled_periods_total', (time) => 10 * amountAt(throttled, time)),
  ];
}

const OWNER_METRICS = { pod: 'kube_pod_owner', replicaset: 'kube_replicaset_owner', job_name: 'kube_job_owner' };

/** As in `ownerSeries({ namespace: 'shop', replicaset: 'web-1' }, 'Deployment/web', life)`. */
export function ownerSeries(labels: Labels, owner: string, life: Life): StoredSeries {
  const [kind = '', name = ''] = owner.split('/');
  const [, metric = OWNER_METRICS.pod] = Object.entries(OWNER_METRICS).findLast(([label]) => labels[label]) ?? [];
  return gauge(metric, { owner_is_controller: 'true', ...labels, owner_kind: kind, owner_name: name }, life);
}

/** A pod of `shop` with one container, `main`. */
export const podSeries = (pod: string, owner: string, life: ContainerLife): StoredSeries[] => [
  ...containerSeries({ namespace: 'shop', pod, container: 'main' }, life),
  ownerSeries({ namespace: 'shop', pod }, owner, life),
];

/** Of a container that is OOM-killed at those times, and restarts 20 seconds after each. */
export function killSeries(
  labels: Labels,
  life: Life,
  kills: number[],
  { dated = true, limitBytes = 5e8 } = {},
): StoredSeries[] {
  const { from, stepMs = 60_000 } = life;
  const since = { ...life, from: Math.max(from, Math.ceil((kills[0] ?? 0) / stepMs) * stepMs) };
  const lastAt = (time: number) => (kills.findLast((at) => at <= time) ?? 0) / 1000;
  return [
    gauge(
      'kube_pod_container_status_restarts_total',
      labels,
      life,
      (time) => kills.filter((at) => at + 20_000 <= time).length,
    ),
    gauge('kube_pod_container_resource_limits', { ...labels, resource: 'memory' }, life, limitBytes),
    gauge('kube_pod_container_status_last_terminated_reason', { ...labels, reason: 'OOMKilled' }, since),
    ...(dated ? [gauge('kube_pod_container_status_last_terminated_timestamp', labels, since, lastAt)] : []),
  ];
}
