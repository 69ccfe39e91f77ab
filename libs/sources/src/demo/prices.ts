import { ON_DEMAND, priceList } from '@bayplan/cluster';

/** Round numbers that are no cloud's. Their source marks them as made up wherever they show. */
export const DEMO_PRICES = priceList({
  source: 'demo',
  currency: 'USD',
  nodePrices: [],
  resourcePrices: [
    { capacityType: ON_DEMAND, core: 0.03, gib: 0.005 },
    { capacityType: 'spot', core: 0.012, gib: 0.002 },
  ],
});
