import type { ClusterState } from '@bayplan/cluster';
import { UserError } from '@bayplan/common';
import type { Prometheus } from '@bayplan/prometheus';
import type { pricingOf } from '../config/prices';
import { printWarning } from '../output/terminal';

/** An answer is still worth having without its money, so a Prometheus that is down is only a warning. */
export async function putPrices(
  view: ClusterState,
  { prices, priceMetrics }: ReturnType<typeof pricingOf>,
  prometheus: Prometheus | undefined,
): Promise<void> {
  if (prices) view.put(prices);
  if (!priceMetrics || !prometheus) return;
  try {
    const read = await (await import('@bayplan/prometheus')).readPrices(prometheus, view, priceMetrics);
    if (read) view.put(read);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    printWarning(`Prices could not be read. ${error.message}`);
  }
}
