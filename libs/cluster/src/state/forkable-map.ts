import { PairMap } from './pair-map';

/** The values that a map had before the writes of one stretch of time. Null stands for no entry. */
interface Epoch<V> {
  readonly saved: PairMap<V | null>;
  next: Epoch<V> | undefined;
}

// Only forks hold on to finished epochs, so this bounds what a map keeps for forks that are gone.
const EPOCH_SIZE = 4096;

/** A map by group and key that forks in constant time. Neither side of a fork sees the other's later writes. */
export class ForkableMap<V extends object> {
  /** Null hides what the origin has. */
  readonly #own = new PairMap<V | null>();
  #origin?: { readonly map: ForkableMap<V>; epoch: Epoch<V> };
  /** What the origin's epochs before that one saved. It is shared with the origin, so it is not `#own`. */
  #kept?: PairMap<V | null>;
  /** How many of the origin's finished epochs have been searched since one was last taken in. */
  #searched = 0;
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

  get(group: string, key: string): V | undefined {
    const value = this.#own.get(group, key);
    return value === undefined ? this.#inherited(group, key) : (value ?? undefined);
  }

  #inherited(group: string, key: string): V | undefined {
    const origin = this.#origin;
    if (!origin) return undefined;
    let epoch = origin.epoch;
    let saved = this.#kept?.get(group, key);
    if (saved === undefined) saved = epoch.saved.get(group, key);
    for (; saved === undefined && epoch.next; this.#searched++) saved = (epoch = epoch.next).saved.get(group, key);
    if (this.#searched > 0) this.#takeInEpochs(origin);
    return saved === undefined ? origin.map.get(group, key) : (saved ?? undefined);
  }

  /**
   * The live view begins an epoch for each fork, so long work on an old fork would search ever more of them. Once the
   * searching has cost as much as a copy would, the fork takes the oldest for its own.
   */
  #takeInEpochs(origin: { epoch: Epoch<V> }): void {
    for (let { epoch } = origin; epoch.next && this.#searched > epoch.saved.size; origin.epoch = epoch = epoch.next) {
      this.#searched -= epoch.saved.size + 1;
      const kept = (this.#kept ??= new PairMap());
      epoch.saved.forEach((value, group, key) => {
        if (kept.get(group, key) === undefined) kept.set(group, key, value);
      });
    }
  }

  /** `old` is what `get` gives. An undefined value deletes. */
  replace(group: string, key: string, old: V | undefined, value: V | undefined): void {
    if (this.#epoch && this.#epoch.saved.get(group, key) === undefined) {
      const epoch = this.#epoch.saved.size < EPOCH_SIZE ? this.#epoch : this.#beginEpoch();
      epoch.saved.set(group, key, old ?? null);
    }
    this.#size += Number(value !== undefined) - Number(old !== undefined);
    if (value || this.#origin) this.#own.set(group, key, value ?? null);
    else this.#own.delete(group, key);
  }

  /** The key's value, to be changed in place: `copy` makes a new one where there is none, or a fork may see it. */
  edit(group: string, key: string, copy: (shared: V | undefined) => V): V {
    const own = this.#own.get(group, key);
    if (own && (!this.#epoch || this.#epoch.saved.get(group, key) !== undefined)) return own;
    const shared = own === undefined ? this.#inherited(group, key) : (own ?? undefined);
    const fresh = copy(shared);
    this.replace(group, key, shared, fresh);
    return fresh;
  }

  /** In no particular order. */
  forEach(visit: (value: V, group: string, key: string) => void): void {
    if (!this.#origin) return this.#own.forEach((value, group, key) => value && visit(value, group, key));
    const overridden = new PairMap<true>();
    const note = (_: unknown, group: string, key: string) => overridden.set(group, key, true);
    this.#own.forEach(note);
    this.#kept?.forEach(note);
    for (let epoch: Epoch<V> | undefined = this.#origin.epoch; epoch; epoch = epoch.next) epoch.saved.forEach(note);
    this.#origin.map.forEach((value, group, key) => overridden.get(group, key) ?? visit(value, group, key));
    overridden.forEach((_, group, key) => {
      const value = this.get(group, key);
      if (value) visit(value, group, key);
    });
  }

  #beginEpoch(): Epoch<V> {
    const epoch: Epoch<V> = { saved: new PairMap(), next: undefined };
    if (this.#epoch) this.#epoch.next = epoch;
    return (this.#epoch = epoch);
  }
}
