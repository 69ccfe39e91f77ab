import { ForkableMap } from './forkable-map';

interface Bucket<T, Summary> {
  readonly members: Set<T>;
  summary: Summary | undefined;
}

const NOBODY: ReadonlySet<never> = new Set();

/** Forkable sets of records by key, each with a summary that is kept until the set changes. */
export class MultiIndex<T, Summary = never> {
  readonly #buckets: ForkableMap<Bucket<T, Summary>>;

  constructor(origin?: MultiIndex<T, Summary>) {
    this.#buckets = origin ? origin.#buckets.fork() : new ForkableMap();
  }

  get(key: string): ReadonlySet<T> {
    return this.#buckets.get(key)?.members ?? NOBODY;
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
    const bucket = this.#buckets.edit(key, copyBucket<T, Summary>);
    bucket.summary = undefined;
    if (present) bucket.members.add(member);
    else if (bucket.members.delete(member) && bucket.members.size === 0) this.#buckets.set(key, undefined);
  }
}

function copyBucket<T, Summary>(shared: Bucket<T, Summary> | undefined): Bucket<T, Summary> {
  return { members: new Set(shared?.members), summary: undefined };
}
