import type { Work } from '@bayplan/common';

/** A filter that takes one of a few values: the one that is wanted or a test of the item, if any, and how to read an item's. */
type Facet<T> = readonly [wanted: string | ((item: T) => boolean) | undefined, valueOf: (item: T) => string | null];

type Counts<Name extends string> = { total: number; unfiltered: number } & Record<Name, Record<string, number>>;

/** Checking an item costs far less than a yield. */
const ITEMS_PER_STEP = 256;

/** The items that pass every filter. A facet's tally says how many there would be with each of its values instead. */
export function* sift<T, Name extends string>(
  items: readonly T[],
  passes: (item: T) => boolean,
  facets: Record<Name, Facet<T>>,
): Work<{ matching: T[]; counts: Counts<Name> }> {
  const tallies = Object.entries<Facet<T>>(facets).map(([name, [wanted, valueOf]]) => ({
    name,
    valueOf,
    refuses: (item: T) =>
      typeof wanted === 'function' ? !wanted(item) : wanted !== undefined && valueOf(item) !== wanted,
    byValue: new Map<string, number>(),
  }));
  const matching: T[] = [];
  for (const [index, item] of items.entries()) {
    if (index % ITEMS_PER_STEP === 0) yield;
    if (!passes(item)) continue;
    const refusing = tallies.filter(({ refuses }) => refuses(item));
    if (refusing.length > 1) continue;
    if (refusing.length === 0) matching.push(item);
    for (const { valueOf, byValue } of refusing.length === 0 ? tallies : refusing) {
      const value = valueOf(item);
      if (value !== null) byValue.set(value, (byValue.get(value) ?? 0) + 1);
    }
  }
  const byFacet = Object.fromEntries(tallies.map(({ name, byValue }) => [name, Object.fromEntries(byValue)]));
  return { matching, counts: { total: matching.length, unfiltered: items.length, ...byFacet } as Counts<Name> };
}
