import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Work } from '@bayplan/cluster';

/** Of each turn of the event loop, for all running work together. */
const TURN_MS = 8;

let running = 0;

/** Runs work while other requests are served. It must read a fork, since the live view changes between slices. */
export async function runInSlices<T>(work: Work<T>, signal?: AbortSignal): Promise<T> {
  running++;
  try {
    for (;;) {
      signal?.throwIfAborted();
      const end = performance.now() + TURN_MS / running;
      do {
        const step = work.next();
        if (step.done) return step.value;
      } while (performance.now() < end);
      await nextTurn();
    }
  } finally {
    running--;
  }
}
