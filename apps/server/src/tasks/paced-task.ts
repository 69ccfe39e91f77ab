import pLimit from 'p-limit';

interface Pace {
  /** How long requests are gathered, at least. */
  readonly minPauseMs: number;
  readonly maxPauseMs: number;
  /** It pauses this many times as long as it last ran, which bounds its share of the processor. */
  readonly pauseFactor: number;
}

/** Runs a task some time after it is requested, once for any number of requests, and never twice at once. */
export class PacedTask {
  #timer?: NodeJS.Timeout;
  readonly #runs = pLimit(1);
  #requested = false;
  #busy = false;
  #stopped = false;
  #lastRunMs = 0;

  /** The task must not reject. */
  constructor(
    private readonly task: () => Promise<void>,
    private readonly pace: Pace,
  ) {}

  request(): void {
    this.#requested = true;
    if (this.#busy || this.#stopped) return;
    const { minPauseMs, maxPauseMs, pauseFactor } = this.pace;
    const pauseMs = Math.min(maxPauseMs, Math.max(minPauseMs, pauseFactor * this.#lastRunMs));
    this.#timer ??= setTimeout(() => void this.flush(), pauseMs).unref();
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
    this.#lastRunMs = performance.now() - start;
    this.#busy = false;
    if (this.#requested) this.request();
  }
}
