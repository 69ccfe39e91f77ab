import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Bytes } from '../files/bytes';

/** A watch comes before all other work, so that the live view stays fresh. */
const SLICE_MS = { watch: 25, list: 6 };

/** Lets the event loop run once the reader has been busy for a while. A full socket would otherwise hold it for megabytes. */
export async function* paced(body: Bytes, verb: keyof typeof SLICE_MS): Bytes {
  let busyMs = 0;
  for await (const chunk of body) {
    const start = performance.now();
    yield chunk;
    busyMs += performance.now() - start;
    if (busyMs < SLICE_MS[verb]) continue;
    busyMs = 0;
    await nextTurn();
  }
}
