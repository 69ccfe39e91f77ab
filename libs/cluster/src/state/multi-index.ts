import { ForkableMap } from './forkable-map';

/**
 * A smaller set is simply copied. The live view's differences would keep removed records alive for long, while a
 * simulation's fork is soon gone, and changes a few members each of many sets.
 */
const MIN_SHARED = { origin: 64, fork: 8 };
const MIN_DIFFERENCES = 6;
/** In a longer list, a member takes too long to find. */
const MAX_SEARCHED = 128;
const NOBODY: ReadonlySet<never> = new Set();

/**
 * A set whose copies cost little: a copy notes how it differs from the original, until somebody reads it whole.
 * A bucket that has been copied is never written to again.
 */
class Bucket<T, Summary> {
  summary: Summary | undefined;

  private constructor(
    /** Members that came in bulk stay in a list, which is far cheaper to fill, until somebody needs the set. */
    private held: Set<T> | T[],
    private base?: {
      readonly original: Bucket<T, Summary>;
      readonly members: ReadonlySet<T>;
      readonly removed: Set<T>;
    },
  ) {}

  static listing<T, Summary>(this: void): Bucket<T, Summary> {
    return new Bucket([]);
  }

  private get own(): Set<T> {
    return Array.isArray(this.held) ? (this.held = new Set(this.held)) : this.held;
  }

  static copyOf<T, Summary>(shared: Bucket<T, Summary> | undefined, minShared: number): Bucket<T, Summary> {
    if (!shared) return new Bucket(new Set());
    const { own, base } = shared;
    const copy =
      !base && own.size >= minShared
        ? new Bucket<T, Summary>(new Set(), { original: shared, members: own, removed: new Set() })
        : new Bucket<T, Summary>(new Set(own), base && { ...base, removed: new Set(base.removed) });
    copy.summary = shared.summary;
    return copy;
  }

  /** Where it can, it summarises the original, for all its copies to start from. */
  summarise(summarise: Summarise<T, Summary>, derive?: DeriveSummary<T, Summary>): Summary {
    const { base } = this;
    return (this.summary ??=
      base && derive
        ? derive(base.original.summarise(summarise), base.removed, this.held)
        : summarise(base ? this.members : this.held));
  }

  get size(): number {
    const { held, base } = this;
    return (Array.isArray(held) ? held.length : held.size) + (base ? base.members.size - base.removed.size : 0);
  }

  get members(): ReadonlySet<T> {
    this.#merge();
    return this.own;
  }

  /** It must not be a member yet. */
  add(member: T): void {
    if (Array.isArray(this.held)) this.held.push(member);
    else this.update(member, true);
  }

  update(member: T, present: boolean): void {
    const { held, base } = this;
    if (Array.isArray(held) && held.length <= MAX_SEARCHED) {
      const at = held.indexOf(member);
      if (present && at < 0) held.push(member);
      if (!present && at >= 0) held.splice(at, 1);
      return;
    }
    const isInBase = base?.members.has(member) && !base.removed.has(member);
    if (present && !isInBase) this.own.add(member);
    if (!present && isInBase) base?.removed.add(member);
    else if (!present) this.own.delete(member);
    // The differences are copied in their turn, and keep removed records alive.
    if (base && this.own.size + base.removed.size > Math.max(MIN_DIFFERENCES, base.members.size / 8)) this.#merge();
  }

  #merge(): void {
    if (!this.base) return;
    const all = new Set(this.base.members);
    for (const member of this.base.removed) all.delete(member);
    for (const member of this.own) all.add(member);
    [this.held, this.base] = [all, undefined];
  }
}

type Summarise<T, Summary> = (members: Iterable<T>) => Summary;
type DeriveSummary<T, Summary> = (summary: Summary, removed: Iterable<T>, added: Iterable<T>) => Summary;

/** The summary of a set once one member has given way to another; undefined where it has to be made anew. */
type UpdateSummary<T, Summary> = (summary: Summary, before: T | undefined, after: T | undefined) => Summary | undefined;

const copyInOrigin = <T, Summary>(shared?: Bucket<T, Summary>) => Bucket.copyOf(shared, MIN_SHARED.origin);
const copyInFork = <T, Summary>(shared?: Bucket<T, Summary>) => Bucket.copyOf(shared, MIN_SHARED.fork);

/** Forkable sets of records by key, each with a summary that is made when it is first read. */
export class MultiIndex<T, Summary = never> {
  readonly #buckets: ForkableMap<Bucket<T, Summary>>;
  readonly #copy: (shared: Bucket<T, Summary> | undefined) => Bucket<T, Summary>;
  readonly #copyOrList = (shared?: Bucket<T, Summary>) => (shared ? this.#copy(shared) : Bucket.listing<T, Summary>());

  constructor(origin?: MultiIndex<T, Summary>) {
    this.#copy = origin ? copyInFork : copyInOrigin;
    this.#buckets = origin ? origin.#buckets.fork() : new ForkableMap();
  }

  get(key: string): ReadonlySet<T> {
    return this.#buckets.get('', key)?.members ?? NOBODY;
  }

  /** Cheaper than the size of what `get` returns. */
  count(key: string): number {
    return this.#buckets.get('', key)?.size ?? 0;
  }

  keys(): string[] {
    const keys: string[] = [];
    this.#buckets.forEach((_, __, key) => keys.push(key));
    return keys;
  }

  summary(key: string, summarise: Summarise<T, Summary>, derive?: DeriveSummary<T, Summary>): Summary | undefined {
    return this.#buckets.get('', key)?.summarise(summarise, derive);
  }

  /** Takes out `before` and puts in `after`. Gives the set's new size. */
  replace(key: string, before: T | undefined, after: T | undefined, updateSummary?: UpdateSummary<T, Summary>): number {
    const bucket = this.#buckets.edit('', key, this.#copy);
    if (before !== undefined) bucket.update(before, false);
    if (after !== undefined) bucket.update(after, true);
    bucket.summary &&= updateSummary?.(bucket.summary, before, after);
    const { size } = bucket;
    if (size === 0) this.#buckets.replace('', key, bucket, undefined);
    return size;
  }

  /** Puts in several that it does not have. Gives the set's new size. */
  add(key: string, members: readonly T[]): number {
    const bucket = this.#buckets.edit('', key, this.#copyOrList);
    for (const member of members) bucket.add(member);
    bucket.summary = undefined;
    return bucket.size;
  }

  /** `replace`, where the two may belong under different keys, or under none. */
  move(
    before: T | undefined,
    after: T | undefined,
    keyOf: (member: T) => string | undefined,
    updateSummary?: UpdateSummary<T, Summary>,
  ) {
    const from = before === undefined ? undefined : keyOf(before);
    const to = after === undefined ? undefined : keyOf(after);
    if (from !== undefined) this.replace(from, before, from === to ? after : undefined, updateSummary);
    if (to !== undefined && to !== from) this.replace(to, undefined, after, updateSummary);
  }
}
