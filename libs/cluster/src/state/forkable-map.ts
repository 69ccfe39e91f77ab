/** The values that a map had before the writes of one stretch of time. Undefined stands for no entry. */
interface Epoch<V> {
  readonly saved: Map<string, V | undefined>;
  next?: Epoch<V>;
}

// Only forks hold on to finished epochs, so this bounds what a map keeps for forks that are gone.
const EPOCH_SIZE = 4096;

/** A map that forks in constant time. Neither side of a fork sees the other's later writes. */
export class ForkableMap<V extends object> {
  readonly #own = new Map<string, V | undefined>();
  #origin?: { readonly map: ForkableMap<V>; readonly epoch: Epoch<V> };
  #epoch?: Epoch<V>;
  #size = 0;

  get size(): number {
    return this.#size;
  }

  fork(): ForkableMap<V> {
    const fork = new ForkableMap<V>();
    fork.#origin = { map: this, epoch: this.#epoch?.saved.size === 0 ? this.#epoch : this.#beginEpoch() };
    fork.#size = this.#size;
    return fork;
  }

  get(key: string): V | undefined {
    const value = this.#own.get(key);
    if (value || !this.#origin || this.#own.has(key)) return value;
    for (let epoch: Epoch<V> | undefined = this.#origin.epoch; epoch; epoch = epoch.next) {
      if (epoch.saved.has(key)) return epoch.saved.get(key);
    }
    return this.#origin.map.get(key);
  }

  /** Undefined deletes. */
  set(key: string, value: V | undefined): void {
    const old = this.get(key);
    if (this.#epoch && !this.#epoch.saved.has(key)) {
      const epoch = this.#epoch.saved.size < EPOCH_SIZE ? this.#epoch : this.#beginEpoch();
      epoch.saved.set(key, old);
    }
    this.#size += Number(value !== undefined) - Number(old !== undefined);
    if (value || this.#origin) this.#own.set(key, value);
    else this.#own.delete(key);
  }

  /** The key's value, to be changed in place: `copy` makes a new one where there is none, or a fork may see it. */
  edit(key: string, copy: (shared: V | undefined) => V): V {
    const own = this.#own.get(key);
    if (own && (!this.#epoch || this.#epoch.saved.has(key))) return own;
    const fresh = copy(this.get(key));
    this.set(key, fresh);
    return fresh;
  }

  /** In no particular order. */
  forEach(visit: (value: V, key: string) => void): void {
    if (!this.#origin) return this.#own.forEach((value, key) => value && visit(value, key));
    const overridden = new Set(this.#own.keys());
    for (let epoch: Epoch<V> | undefined = this.#origin.epoch; epoch; epoch = epoch.next) {
      for (const key of epoch.saved.keys()) overridden.add(key);
    }
    this.#origin.map.forEach((value, key) => overridden.has(key) || visit(value, key));
    for (const key of overridden) {
      const value = this.get(key);
      if (value) visit(value, key);
    }
  }

  #beginEpoch(): Epoch<V> {
    const epoch: Epoch<V> = { saved: new Map() };
    if (this.#epoch) this.#epoch.next = epoch;
    return (this.#epoch = epoch);
  }
}
