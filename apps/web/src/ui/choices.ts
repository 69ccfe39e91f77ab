/** A select's options: one that filters nothing, and then each value that occurs. */
export function choicesOf(values: readonly (string | null)[]): { value: string; label: string }[] {
  const distinct = [...new Set(values)].filter((value) => value !== null).sort();
  return [{ value: '', label: 'All' }, ...distinct.map((value) => ({ value, label: value }))];
}
