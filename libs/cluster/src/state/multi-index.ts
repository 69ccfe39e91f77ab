import { ForkableMap } from './forkable-map';

/** A smaller set is simply copied. */
const LEAST_SHARED = 64;
const NOBODY: ReadonlySet<never> = new Set();

/**
 * A set whose copies cost little: a copy notes how it differs from the original, until somebody reads it whole.
 * A bucket that has been copied is never written to again.
 */
class Bucket<T, Summary> {
  summary: Summary | undefined;
  /** All the members, or where there is a base, those beyond it. */
  #own = new Set<T>();
  #base: { readonly members: ReadonlySet<T>; readonly removed: Set<T> } | undefined;

  static copyOf<T, Summary>(this: void, shared: Bucket<T, Summary> | undefined): Bucket<T, Summary> {
    const copy = new Bucket<T, Summary>();
    if (!shared) return copy;
    const base = shared.#base;
    if (!base && shared.#own.size >= LEAST_SHARED) {
      copy.#base = { members: shared.#own, removed: new Set() };
    } else {
      copy.#own = new Set(shared.#own);
      copy.#base = base && { members: base.members, removed: new Set(base.removed) };
    }
    return copy;
  }

  get size(): number {
    return this.#own.size + (this.#base ? this.#base.members.size - this.#base.removed.size : 0);
  }

  get members(): ReadonlySet<T> {
    this.#merge();
    return this.#own;
  }

  update(member: T, present: boolean): void {
    const base = this.#base;
    const isInBase = base?.members.has(member) && !base.removed.has(member);
    this.summary = undefined;
    if (present && !isInBase) this.#own.add(member);
    if (!present && isInBase) base?.removed.add(member);
    else if (!present) this.#own.delete(member);
    // The differences are copied in their turn, and keep removed records alive.
    if (base && this.#own.size + base.removed.size > base.members.size / 8) this.#merge();
  }

  #merge(): void {
    if (!this.#base) return;
    const all = new Set(this.#base.members);
    for (const member of this.#base.removed) all.delete(member);
    for (const member of this.#own) all.add(member);
    [this.#own, this.#base] = [all, undefined];
  }
}

/** Forkable sets of records by key, each with a summary that is kept until the set changes. */
export class MultiIndex<T, Summary = never> {
  readonly #buckets: ForkableMap<Bucket<T, Summary>>;

  constructor(origin?: MultiIndex<T, Summary>) {
    this.#buckets = origin ? origin.#buckets.fork() : new ForkableMap();
  }

  get(key: string): ReadonlySet<T> {
    return this.#buckets.get(key)?.members ?? NOBODY;
  }

  /** Cheaper than the size of what `get` returns. */
  count(key: string): number {
    return this.#buckets.get(key)?.size ?? 0;
  }

  keys(): string[] {
    const keys: string[] = [];
    this.#buckets.forEach((_, key) => keys.push(key));
    return keys;
  }

  summary(key: string, summarise: (members: ReadonlySet<T>) => Summary): Summary | undefined {
    const bucket = this.#buckets.get(key);
    return bucket && (bucket.summary ??= summarise(bucket.members));
  }

  update(key: string, member: T, present: boolean): void {
    const bucket = this.#buckets.edit(key, Bucket.copyOf<T, Summary>);
    bucket.update(member, present);
    if (bucket.size === 0) this.#buckets.set(key, undefined);
  }
}
