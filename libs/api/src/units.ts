import { z } from 'zod';

const MS_PER_UNIT: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const BYTES_PER_UNIT: Readonly<Record<string, number>> = {
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};

function sumSchema(shape: RegExp, units: Readonly<Record<string, number>>, error: string) {
  const total = (text: string) =>
    [...text.matchAll(/([\d.]+)([a-z]+)/gi)].reduce((sum, [, n, unit = '']) => sum + Number(n) * (units[unit] ?? 0), 0);
  return z
    .string({ error })
    .regex(shape, error)
    .transform((text) => Math.round(total(text)));
}

/** Gives milliseconds. */
export const durationSchema = sumSchema(
  /^(\d+(\.\d+)?(ms|s|m|h|d))+$/,
  MS_PER_UNIT,
  'Expected a duration such as 30s, 2m, 1h30m or 30d',
);

/** Gives milliseconds. The bounds are durations too. */
export function durationBetween(least: string, most: string) {
  const [leastMs, mostMs] = [durationSchema.parse(least), durationSchema.parse(most)];
  return durationSchema.refine((ms) => ms >= leastMs && ms <= mostMs, `Expected a duration from ${least} to ${most}`);
}

/** The time that ends at `at`. */
export const periodUpTo = (most: string) =>
  durationBetween('1m', most).describe('How far to look back, such as 12h or 7d');

/** Gives bytes. */
export const sizeSchema = sumSchema(
  /^\d+(\.\d+)?(k|Ki|[MGT]i?)$/,
  BYTES_PER_UNIT,
  'Expected a size such as 500Mi or 5Gi',
);
