/** Runs tasks one at a time, in order. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    // The result is dropped, or it would be kept until the next task.
    this.#last = result.then(
      () => {},
      () => {},
    );
    return result;
  }
}
