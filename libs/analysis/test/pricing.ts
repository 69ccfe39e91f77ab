import { priceList } from '@bayplan/cluster';

export const hourly = (monthly) => monthly / 730;

/** Takes monthly prices, by instance type or by `TYPE spot`. */
export const priced = (monthly = { small: 70, medium: 140, large: 280 }, more?) =>
  priceList({
    source: 'configuration',
    currency: 'USD',
    nodePrices: Object.entries(monthly).map(([kind, price]) => {
      const [instanceType, capacityType = 'on-demand'] = kind.split(' ');
      return { instanceType, capacityType, hourly: hourly(price) };
    }),
    ...more,
  });
