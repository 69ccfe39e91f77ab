import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 8;
const ITEMS_PER_LOOK_AT_CLOCK = 64;

/** Lets the event loop run between slices. */
export async function forEachInSlices<T>(items: Iterable<T>, visit: (item: T) => unknown): Promise<void> {
  let deadline = performance.now() + SLICE_MS;
  let visited = 0;
  for (const item of items) {
    visit(item);
    if (++visited % ITEMS_PER_LOOK_AT_CLOCK > 0 || performance.now() < deadline) continue;
    await setImmediate();
    deadline = performance.now() + SLICE_MS;
  }
}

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
