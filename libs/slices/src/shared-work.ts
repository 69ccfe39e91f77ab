import { progressOf, trackProgress } from './progress';
import { unlessAborted } from './waiting';

/** Work that several callers may wait for. It is stopped when the last of them has left. */
export class SharedWork<T> {
  readonly #stop = new AbortController();
  readonly result: Promise<T>;
  #waiting = 0;
  #isUnderWay = true;

  constructor(start: (signal: AbortSignal) => Promise<T>) {
    this.result = start(this.#stop.signal);
    const end = () => (this.#isUnderWay = false);
    // This also takes the rejection of abandoned work, which nobody is left to hear.
    this.result.then(end, end);
  }

  /** It will give no result, so a new caller has to start again. */
  get isAbandoned(): boolean {
    return this.#stop.signal.aborted;
  }

  /** Rejects as soon as the signal aborts. A caller without one never leaves. */
  wait(signal?: AbortSignal): Promise<T> {
    this.#waiting++;
    if (this.#isUnderWay) trackProgress(signal, () => (this.#isUnderWay ? progressOf(this.#stop.signal) : undefined));
    return unlessAborted(this.result, signal, () => {
      if (--this.#waiting === 0) this.#stop.abort();
    });
  }
}
