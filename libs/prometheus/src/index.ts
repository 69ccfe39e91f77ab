export type { Sample, Series } from './client/answer';
export type { PrometheusSettings } from './client/credentials';
export { PrometheusError } from './client/errors';
export { Prometheus, type Range } from './client/prometheus';
export { duration, ownLabel, withExported, type Labels, type Matchers } from './client/promql';
export { PRICE_SERIES, readPrices, type PriceMetrics } from './prices/read-prices';
export { PastUsage } from './usage/past-usage';
export { readPresentUsage } from './usage/present-usage';
export { PlacementSeries } from './placement/placement-series';
