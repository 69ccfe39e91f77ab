import { setImmediate as nextTurn } from 'node:timers/promises';
import { Slices, type Urgency } from '@bayplan/slices';
import type { Bytes } from '../files/bytes';

const WATCH_TURN_MS = 15;

/** A watch waits for no slice, so that the live view stays fresh. A full socket must still not hold the event loop. */
export async function* pacedWatch(body: Bytes): Bytes {
  let busyMs = 0;
  for await (const chunk of body) {
    const start = performance.now();
    yield chunk;
    busyMs += performance.now() - start;
    if (busyMs < WATCH_TURN_MS) continue;
    busyMs = 0;
    await nextTurn();
  }
}

export async function* sliced(body: Bytes, urgency: Urgency): Bytes {
  const slices = new Slices(urgency);
  for await (const chunk of body) {
    if (slices.isOver) await slices.next();
    yield chunk;
  }
}
