import type { ClusterState } from '@bayplan/cluster';
import { SECOND_MS, UserError } from '@bayplan/common';
import type { Prometheus } from '@bayplan/prometheus';
import type { pricingOf } from '../config/prices';
import { printWarning } from '../output/terminal';

const PATIENCE_SECONDS = 10;

/** An answer is still worth having without its money, so a Prometheus that is down is only a warning. */
export async function putPrices(
  view: ClusterState,
  { prices, priceMetrics }: ReturnType<typeof pricingOf>,
  prometheus: Prometheus | undefined,
): Promise<void> {
  if (prices) view.put(prices);
  if (!priceMetrics || !prometheus) return;
  const patience = AbortSignal.timeout(PATIENCE_SECONDS * SECOND_MS);
  try {
    const read = await (await import('@bayplan/prometheus')).readPrices(prometheus, view, priceMetrics, patience);
    if (read) view.put(read);
  } catch (error) {
    if (error instanceof UserError) printWarning(`Prices could not be read. ${error.message}`);
    else if (patience.aborted) printWarning(`${prometheus.description} gave no prices within ${PATIENCE_SECONDS} s.`);
    else throw error;
  }
}
