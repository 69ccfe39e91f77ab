import { pause } from '@bayplan/slices';

/** A wait that is shorter than this is not counted, so that a quick store answers for any number of findings. */
const FREE_MS = 200;

/** A bound on the time that a series of waits takes in all. */
export class Patience {
  #leftMs: number;
  #lastSpentAt = -Infinity;

  constructor(
    private readonly totalMs: number,
    private readonly renewedAfterMs = Infinity,
  ) {
    this.#leftMs = totalMs;
  }

  /** Undefined where the answer did not come in time. */
  async wait<T>(answer: Promise<T>): Promise<T | undefined> {
    const start = performance.now();
    if (start - this.#lastSpentAt > this.renewedAfterMs) this.#leftMs = this.totalMs;
    const over = new AbortController();
    const limitMs = this.#leftMs > 0 ? this.#leftMs + FREE_MS : 0;
    try {
      return await Promise.race([answer, pause(limitMs, over.signal).then(() => undefined)]);
    } finally {
      over.abort();
      const spentMs = performance.now() - start - FREE_MS;
      if (spentMs > 0 && limitMs > 0) {
        // A timer may fire a little early, and what that leaves is not worth another wait.
        this.#leftMs = this.#leftMs - spentMs < FREE_MS ? 0 : this.#leftMs - spentMs;
        this.#lastSpentAt = performance.now();
      }
    }
  }
}
