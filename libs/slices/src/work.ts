import type { Work } from '@bayplan/common';
import { trackProgress } from './progress';
import { Slices } from './slices';

const ITEMS_PER_LOOK_AT_CLOCK = 32;

async function run<T>(work: Work<T>, slices: Slices, signal?: AbortSignal): Promise<T> {
  for (;;) {
    await slices.next();
    signal?.throwIfAborted();
    do {
      const { done, value } = work.next();
      if (done) return value;
      if (value) trackProgress(signal, () => value);
    } while (!slices.isOver);
  }
}

/** Runs work while other requests are served. It begins in a later turn, so it must read a fork of the live view. */
export const runInSlices = <T>(work: Work<T>, signal?: AbortSignal): Promise<T> =>
  run(work, new Slices('asked'), signal);

/** The same for work that nobody is waiting for. */
export const runInBackground = <T>(work: Work<T>, signal?: AbortSignal): Promise<T> =>
  run(work, new Slices('background'), signal);

export async function forEachInSlices<T>(items: Iterable<T>, slices: Slices, visit: (item: T) => unknown) {
  let visited = 0;
  for (const item of items) {
    if (visited++ % ITEMS_PER_LOOK_AT_CLOCK === 0 && slices.isOver) await slices.next();
    visit(item);
  }
}
