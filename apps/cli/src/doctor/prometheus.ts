import type { Config } from '@bayplan/api/config';
import {
  diagnosePrometheus,
  PLACEMENT_SERIES,
  PRICE_SERIES,
  USAGE_SERIES,
  type NeededSeries,
} from '@bayplan/prometheus';
import type { Diagnosis } from '@bayplan/sources/live';
import { pricingOf } from '../config/prices';
import { openPrometheus, type PrometheusOptions } from '../prometheus-options';

function priceSeries(config: Config, cluster: string): NeededSeries[] {
  const [metric, or] = pricingOf(config, cluster).priceMetrics?.sources.map((source) => PRICE_SERIES[source]) ?? [];
  return metric ? [{ metric, or, without: 'no money is shown unless the configuration has prices' }] : [];
}

/** Nothing where the cluster has no Prometheus. */
export async function checkPrometheus(config: Config, name: string, options: PrometheusOptions): Promise<Diagnosis[]> {
  const prometheus = await openPrometheus(config, { name, origin: 'cluster' }, options);
  return prometheus
    ? diagnosePrometheus(prometheus, [...USAGE_SERIES, ...PLACEMENT_SERIES, ...priceSeries(config, name)], Date.now())
    : [];
}
