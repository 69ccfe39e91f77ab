/** Work that several callers may wait for. It is stopped when the last of them has left. */
export class SharedWork<T> {
  readonly #stop = new AbortController();
  readonly result: Promise<T>;
  #waiting = 0;

  constructor(start: (signal: AbortSignal) => Promise<T>) {
    this.result = start(this.#stop.signal);
    // Nobody is left to hear that abandoned work has stopped.
    this.result.catch(() => {});
  }

  /** It will give no result, so a new caller has to start again. */
  get isAbandoned(): boolean {
    return this.#stop.signal.aborted;
  }

  /** Rejects as soon as the signal aborts. A caller without one never leaves. */
  wait(signal?: AbortSignal): Promise<T> {
    this.#waiting++;
    return new Promise((resolve, reject) => {
      const leave = () => {
        if (--this.#waiting === 0) this.#stop.abort();
        reject(signal?.reason);
      };
      if (signal?.aborted) return leave();
      signal?.addEventListener('abort', leave, { once: true });
      void this.result.then(resolve, reject).finally(() => signal?.removeEventListener('abort', leave));
    });
  }
}
