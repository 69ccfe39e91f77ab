import type { Config } from '@bayplan/api/config';
import { priceList, type PriceListRecord } from '@bayplan/cluster';
import type { PriceMetrics } from '@bayplan/prometheus';

/** A cluster's prices, or else the metrics to read them from. Its own part takes the place of the general one. */
export function pricingOf(config: Config, cluster: string): { prices?: PriceListRecord; priceMetrics?: PriceMetrics } {
  const own = config.clusters.find(({ name }) => name === cluster)?.prices;
  const { currency = 'USD', instanceTypes, resources, metrics } = own ?? config.prices;
  if (instanceTypes.length + resources.length === 0)
    return metrics === 'off'
      ? {}
      : { priceMetrics: { sources: metrics ? [metrics] : ['opencost', 'karpenter'], currency } };
  const prices = priceList({
    source: 'configuration',
    currency,
    nodePrices: instanceTypes.map(({ name, capacityType, hourly }) => ({ instanceType: name, capacityType, hourly })),
    resourcePrices: resources.map(({ capacityType, coreHourly, gibHourly, gpuHourly }) => ({
      capacityType,
      core: coreHourly,
      gib: gibHourly,
      gpu: gpuHourly,
    })),
  });
  return { prices };
}
