import { formatCount } from './numbers';

/** As in "1,240 of 5,003 losses". Empty where nothing is counted. */
export function formatHowFar({ done, total, unit = '' }: { done?: number; total?: number; unit?: string }): string {
  if (done === undefined) return '';
  return total === undefined ? `${formatCount(done)} ${unit}` : `${formatCount(done)} of ${formatCount(total)} ${unit}`;
}
