/** Options that are shown as they are. */
export const optionsOf = <T extends string>(values: readonly T[]) => values.map((value) => ({ value, label: value }));

/** A select's options: one that filters nothing, and then each value that occurs. */
export function choicesOf(values: readonly (string | null)[]): { value: string; label: string }[] {
  const distinct = [...new Set(values)].filter((value) => value !== null).sort();
  return [{ value: '', label: 'All' }, ...optionsOf(distinct)];
}
