import pLimit from 'p-limit';

/** Numbered reads, made one at a time from now on, and up to `ahead` of them before they are asked for. */
export class ReadAhead<T> implements AsyncIterable<T> {
  readonly #oneAtATime = pLimit(1);
  readonly #begun: Promise<T>[] = [];
  #next = 0;

  constructor(
    private readonly count: number,
    private readonly ahead: number,
    private readonly read: (index: number) => Promise<T>,
  ) {
    this.#fill();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<T> {
    try {
      for (let result = this.#begun.shift(); result; result = this.#begun.shift()) {
        this.#fill();
        yield await result;
      }
    } finally {
      this.stop();
    }
  }

  stop(): void {
    this.#oneAtATime.clearQueue();
  }

  #fill(): void {
    while (this.#next < this.count && this.#begun.length < this.ahead) {
      const result = this.#oneAtATime(this.read, this.#next++);
      // A failure is told when its turn comes, if it ever does.
      result.catch(() => {});
      this.#begun.push(result);
    }
  }
}
