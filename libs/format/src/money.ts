import { UNKNOWN, type Figure } from './numbers';

/** Making one takes far longer than using it. */
const formatters = new Map<string, Intl.NumberFormat>();

/** "$1,234.50". With `whole`, as a sentence has it: "$1,235", though a small amount keeps its cents. */
export function formatMoney(amount: Figure, currency: string, precision: 'exact' | 'whole' = 'exact'): string {
  if (amount == null) return UNKNOWN;
  const digits = precision === 'whole' && Math.abs(amount) >= 10 ? 0 : 2;
  const key = `${currency} ${digits}`;
  const formatter =
    formatters.get(key) ??
    new Intl.NumberFormat('en-US', {
      style: 'currency',
      currency,
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
  formatters.set(key, formatter);
  return formatter.format(amount);
}

const PRICE_SOURCES = {
  configuration: 'the configured prices',
  opencost: "OpenCost's prices",
  karpenter: "Karpenter's prices",
  demo: 'made-up prices',
};

export interface PriceBasis {
  readonly source: keyof typeof PRICE_SOURCES;
  readonly currency: string;
}

/** "at OpenCost's prices". Every amount that is shown has this near it. */
export const atPrices = ({ source }: PriceBasis): string => `at ${PRICE_SOURCES[source]}`;

/** "USD a month, at OpenCost's prices", for a table or a column. */
export const describeMoneyUnit = (prices: PriceBasis): string => `${prices.currency} a month, ${atPrices(prices)}`;
