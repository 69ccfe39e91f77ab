import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Bytes } from '../files/bytes';

const SLICE_MS = 10;

/** Lets the event loop run once the reader has been busy for a while. A full socket would otherwise hold it for megabytes. */
export async function* paced(body: Bytes): Bytes {
  let busyMs = 0;
  for await (const chunk of body) {
    const start = performance.now();
    yield chunk;
    busyMs += performance.now() - start;
    if (busyMs < SLICE_MS) continue;
    busyMs = 0;
    await nextTurn();
  }
}
