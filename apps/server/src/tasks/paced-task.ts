import pLimit from 'p-limit';

interface Pace {
  /** How long requests are gathered, at least. */
  readonly minPauseMs: number;
  readonly maxPauseMs: number;
  /** After a run it rests this many times as long as that took, which bounds its share of the processor. */
  readonly pauseFactor: number;
  /** So many rests may be put off, for a task that has long been idle. Its share in the long run stays the same. */
  readonly restsOwed?: number;
}

/** Runs a task some time after it is requested, once for any number of requests, and never twice at once. */
export class PacedTask {
  #timer?: NodeJS.Timeout;
  readonly #runs = pLimit(1);
  #requested = false;
  #busy = false;
  #stopped = false;
  #restsUntil = 0;
  /** When it will have had all its rests, if it does not run again. */
  #restedAt = 0;

  /** The task must not reject. */
  constructor(
    private readonly task: () => Promise<void>,
    public pace: Pace,
  ) {}

  request(): void {
    this.#requested = true;
    if (this.#busy || this.#stopped) return;
    this.#timer ??= setTimeout(
      () => void this.flush(),
      Math.max(this.pace.minPauseMs, this.#restsUntil - performance.now()),
    ).unref();
  }

  /** Resolves once every request so far has been served. */
  flush(): Promise<void> {
    return this.#runs(() => this.#run());
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#requested || this.#stopped) return;
    this.#requested = false;
    this.#busy = true;
    const start = performance.now();
    await this.task();
    const end = performance.now();
    const { maxPauseMs, pauseFactor, restsOwed = 0 } = this.pace;
    const restMs = Math.min(maxPauseMs, pauseFactor * (end - start));
    const owedMs = Math.min(Math.max(0, this.#restedAt - start), restsOwed * restMs);
    this.#restedAt = end + owedMs + restMs;
    this.#restsUntil = this.#restedAt - restsOwed * restMs;
    this.#busy = false;
    if (this.#requested) this.request();
  }
}
