import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { toFailure } from '../database/errors';
import type { Host, Reply, Request } from './host';

export interface Channel {
  send(request: Request): Promise<Reply>;
  end(): Promise<unknown>;
}

/** A quarter of V8's default. The worker keeps little from one request to the next. */
const YOUNG_GENERATION_MIB = 12;

/** Every query of PGlite blocks its thread, and Prisma's own work is not small either. */
function workerChannel(embedded: boolean): Channel {
  // Optimising Prisma's WebAssembly takes a second and 70 MiB, and gains little. PGlite's does need it.
  if (!embedded) setFlagsFromString('--liftoff-only');
  const resourceLimits = embedded ? {} : { maxYoungGenerationSizeMb: YOUNG_GENERATION_MIB };
  const worker = new Worker(new URL('./database.worker.js', import.meta.url), { resourceLimits });
  const host = createBirpc<Pick<Host, 'answer'>>(
    {},
    { post: (message) => worker.postMessage(message), on: (listener) => worker.on('message', listener), timeout: -1 },
  );
  let ended: Reply | undefined;
  const endWith = (error: unknown) => {
    ended ??= { failure: toFailure(error), isFatal: true };
    host.$close();
  };
  worker.on('error', endWith).on('exit', () => endWith(new Error('its thread has ended')));
  return {
    send: (request) => host.answer(request).catch((error: Error) => ended ?? Promise.reject(error)),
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
export const openChannel = async (embedded: boolean): Promise<Channel> =>
  import.meta.url.endsWith('.ts') ? sameThreadChannel() : workerChannel(embedded);
