import { Worker } from 'node:worker_threads';
import { toFailure } from './errors';
import type { Reply, Request } from './host';

export interface Channel {
  send(request: Request): Promise<Reply>;
  end(): Promise<unknown>;
}

/** Every query of PGlite blocks its thread, and Prisma's own work is not small either. */
function workerChannel(): Channel {
  const worker = new Worker(new URL('./database.worker.js', import.meta.url));
  const waiting = new Map<number, (reply: Reply) => void>();
  let lastId = 0;
  let ended: Reply | undefined;
  const endWith = (error: unknown) => {
    ended ??= { failure: toFailure(error), isFatal: true };
    for (const resolve of waiting.values()) resolve(ended);
    waiting.clear();
  };
  worker.on('error', endWith).on('exit', () => endWith(new Error('its thread has ended')));
  worker.on('message', ({ id, reply }: { id: number; reply: Reply }) => {
    waiting.get(id)?.(reply);
    waiting.delete(id);
  });
  return {
    send: (request) =>
      new Promise((resolve) => {
        if (ended) return resolve(ended);
        worker.postMessage({ id: ++lastId, request });
        waiting.set(lastId, resolve);
      }),
    end: () => worker.terminate(),
  };
}

/** It copies what passes, as a worker would. */
async function sameThreadChannel(): Promise<Channel> {
  const host = new (await import('./host')).Host();
  return {
    send: async (request) => structuredClone(await host.answer(structuredClone(request))),
    end: () => Promise.resolve(),
  };
}

/** Only the bundle has the worker's script; tests run the source. */
export const openChannel = async (): Promise<Channel> =>
  import.meta.url.endsWith('.ts') ? sameThreadChannel() : workerChannel();
