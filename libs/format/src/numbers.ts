/** Stands in for a figure that is not known, which is never shown as zero. */
export const UNKNOWN = '–';

export type Figure = number | null | undefined;

/** "1,200". */
export function formatCount(count: Figure): string {
  if (count == null) return UNKNOWN;
  const text = String(count);
  // The locale's formatter is slow, above all to load, and is needed only to round.
  return /^-?\d+(\.\d{1,3})?$/.test(text) ? text.replaceAll(/\B(?=(\d{3})+\b)/g, ',') : count.toLocaleString('en-US');
}

export const shareOf = (part: Figure, whole: number): number | null =>
  part == null || whole <= 0 ? null : part / whole;

/** "42%" for 0.42. A small share is "<1%", so that it is not taken for none. */
export function formatPercent(share: Figure): string {
  if (share == null) return UNKNOWN;
  return share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`;
}
