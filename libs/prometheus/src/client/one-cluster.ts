import { listed } from '@bayplan/format';
import { PrometheusError } from './errors';
import type { Prometheus } from './prometheus';
import type { Labels } from './promql';

export const clustersIn = (series: readonly { readonly labels: Labels }[]): string[] =>
  [...new Set(series.flatMap(({ labels }) => labels['cluster'] ?? []))].sort();

/**
 * Pods and nodes of another cluster would be taken for this one's. The series must be of one time, since a cluster may
 * have been renamed. Whoever has set labels has chosen, and may use `cluster` for something else.
 */
export function requireOneCluster(prometheus: Prometheus, series: readonly { readonly labels: Labels }[]): void {
  const names = clustersIn(series);
  if (prometheus.hasLabels || names.length < 2) return;
  throw new PrometheusError(
    'refused',
    `${prometheus.description} holds the clusters ${listed(names)}, whose series would be mixed. ` +
      "Set prometheus.labels in the configuration to this cluster's, as in { cluster: NAME }.",
  );
}
