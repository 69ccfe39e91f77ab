// Amounts are added up in whole hundredths of the currency, so that no sum is off by a rounding.
import { hourlyPriceOf, type Machine, type PriceListRecord } from '@bayplan/cluster';
import { sumOf } from '@bayplan/common';
import type { PriceBasis } from '@bayplan/format';

/** A year's, divided by twelve. */
const HOURS_IN_A_MONTH = 730;

export function monthlyCentsOf(prices: PriceListRecord, machine: Machine): number | undefined {
  const hourly = hourlyPriceOf(prices, machine);
  return hourly === undefined ? undefined : Math.round(hourly * HOURS_IN_A_MONTH * 100);
}

export const fromCents = (cents: number): number => cents / 100 + 0;

export function monthlyPriceOf(prices: PriceListRecord, machine: Machine): number | null {
  const cents = monthlyCentsOf(prices, machine);
  return cents === undefined ? null : fromCents(cents);
}

export const basisOfPrices = ({ source, currency }: PriceBasis): PriceBasis => ({ source, currency });

/** Whole numbers in the proportions of `amounts` that add up to `total`. The largest remainders are rounded up. */
export function apportion(total: number, amounts: readonly number[]): number[] {
  const sum = sumOf(amounts, (amount) => amount);
  const exact = amounts.map((amount) => (sum > 0 ? (total * amount) / sum : 0));
  const whole = exact.map(Math.floor);
  const missing = total - sumOf(whole, (amount) => amount);
  const byRemainder = exact
    .map((amount, i) => ({ i, remainder: amount % 1 }))
    .sort((a, b) => b.remainder - a.remainder);
  const raised = new Set(byRemainder.slice(0, missing).map(({ i }) => i));
  return whole.map((amount, i) => amount + Number(raised.has(i)));
}
