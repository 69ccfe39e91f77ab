import { LRUCache } from 'lru-cache';
import { SharedWork } from '@bayplan/slices';

interface Entry<T, State> {
  readonly work: SharedWork<T>;
  readonly state: State;
  /** Undefined while it runs. */
  timing?: { readonly finishedAt: number; readonly costMs: number };
}

/** What is known of a finished answer when it is wanted again. */
export interface Finished<State> {
  readonly ageMs: number;
  readonly costMs: number;
  /** What was stored beside it. */
  readonly state: State;
}

interface Lookup<T, State> {
  readonly state: State;
  readonly isFresh: (finished: Finished<State>) => boolean;
  /** Its signal aborts when the last caller has left. */
  readonly compute: (signal: AbortSignal) => Promise<T>;
  readonly signal: AbortSignal | undefined;
}

/** Shares answers among callers, both while they are worked out and afterwards. A failure is never kept. */
export class AnswerCache<T, State = undefined> {
  readonly #entries: LRUCache<string, Entry<T, State>>;

  constructor(maxAnswers: number) {
    this.#entries = new LRUCache({ max: maxAnswers });
  }

  /** Rejects as soon as the signal aborts. The work goes on while another caller waits for it. */
  async get(key: string, { state, isFresh, compute, signal }: Lookup<T, State>): Promise<T> {
    signal?.throwIfAborted();
    const startedAt = performance.now();
    const known = this.#entries.get(key);
    if (known && !known.work.isAbandoned) {
      const { timing } = known;
      if (!timing || isFresh({ ageMs: startedAt - timing.finishedAt, costMs: timing.costMs, state: known.state }))
        return known.work.wait(signal);
    }
    const work = new SharedWork(async (abandoned) => compute(abandoned));
    const entry: Entry<T, State> = { work, state };
    this.#entries.set(key, entry);
    work.result.then(
      () => (entry.timing = { finishedAt: performance.now(), costMs: performance.now() - startedAt }),
      () => this.#entries.peek(key) === entry && this.#entries.delete(key),
    );
    return work.wait(signal);
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }
}

/** An answer outlives changes by this many times what it took, which bounds the share of time spent on it. */
const LIFE_PER_COST = 10;
const MAX_LIFE_MS = 5 * 60_000;
/** One that took less is simply worked out again. */
const MIN_COST_MS = 200;

/** Keeps answers always fresh in a small cluster, and a little behind in a large one. */
export const isTooCostlyToRepeat = ({ ageMs, costMs }: Finished<unknown>): boolean =>
  costMs >= MIN_COST_MS && ageMs < Math.min(costMs * LIFE_PER_COST, MAX_LIFE_MS);
