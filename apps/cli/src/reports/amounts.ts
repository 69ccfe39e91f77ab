import { counted, formatAmount } from '@bayplan/cluster';

export const MOST_ROWS = 30;

/** CPU as kubectl writes it, but in cores from one core up. Unknown stays unknown. */
export function amount(resource: string, value: number | null | undefined): string | undefined {
  if (value === null || value === undefined) return undefined;
  if (resource !== 'cpu') return formatAmount(resource, value);
  if (value >= 1000) return String(Number((value / 1000).toFixed(value >= 10_000 ? 1 : 2)));
  return value === 0 ? '0' : value < 1 ? '<1m' : formatAmount(resource, value);
}

export const cpuAndMemory = ({ cpuMillis, memoryBytes }: { cpuMillis: number; memoryBytes: number }): string =>
  `${amount('cpu', cpuMillis)} CPU and ${amount('memory', memoryBytes)} of memory`;

/** The line under a table that was cut to `MOST_ROWS`. */
export const remainder = (total: number, noun: string): string =>
  total > MOST_ROWS ? `\n… and ${counted(total - MOST_ROWS, `more ${noun}`)}. -o json has all.` : '';
