import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Work } from '@bayplan/cluster';

const SLICE_MS = 8;

/** Runs work while other requests are served. It must read a fork, since the live view changes between slices. */
export async function runInSlices<T>(work: Work<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    signal?.throwIfAborted();
    const end = performance.now() + SLICE_MS;
    do {
      const step = work.next();
      if (step.done) return step.value;
    } while (performance.now() < end);
    await nextTurn();
  }
}
