/**
 * A map by a group and a key, such as a namespace and a name. Joining the two would make a new string, and hash it, at
 * each look-up.
 */
export class PairMap<V> {
  readonly #groups = new Map<string, Map<string, V>>();
  #size = 0;
  /** Look-ups come in runs, and many maps have only one group. */
  #lastGroup: string | undefined;
  #last: Map<string, V> | undefined;

  get size(): number {
    return this.#size;
  }

  get(group: string, key: string): V | undefined {
    // Most maps of a fork are empty.
    return this.#size === 0 ? undefined : this.#entriesOf(group)?.get(key);
  }

  set(group: string, key: string, value: V): void {
    let entries = this.#entriesOf(group);
    if (!entries) this.#groups.set(group, (entries = this.#last = new Map<string, V>()));
    const { size } = entries;
    this.#size += entries.set(key, value).size - size;
  }

  delete(group: string, key: string): void {
    const entries = this.#entriesOf(group);
    if (!entries?.delete(key)) return;
    this.#size--;
    if (entries.size > 0) return;
    this.#groups.delete(group);
    this.#last = undefined;
  }

  forEach(visit: (value: V, group: string, key: string) => void): void {
    this.#groups.forEach((entries, group) => entries.forEach((value, key) => visit(value, group, key)));
  }

  #entriesOf(group: string): Map<string, V> | undefined {
    if (group === this.#lastGroup) return this.#last;
    this.#lastGroup = group;
    return (this.#last = this.#groups.get(group));
  }
}
