import type { Stores } from '../stores';
import { openChannel } from './channel';
import { fromFailure } from './errors';
import type { Request } from './host';
import { describeLocation, type DatabaseLocation } from './location';

export interface Database extends Stores {
  readonly embedded: boolean;
  /** For people, without credentials. */
  readonly description: string;
  close(): Promise<void>;
}

/** Whatever inspects an object for these, such as `await`, must not take a store to have them. */
const isProbe = (name: string) => name === 'then' || name === 'toJSON' || name in Object.prototype;

/** Connects and migrates. Rejects with a UserError where the database cannot be used. */
export async function openDatabase(location: DatabaseLocation): Promise<Database> {
  const description = describeLocation(location);
  const channel = await openChannel();
  const ask = async (request: Request) => {
    const reply = await channel.send(request);
    if ('failure' in reply) throw fromFailure(reply.failure);
    return reply.value;
  };
  let closing: Promise<unknown> | undefined;
  const close = async () => void (await (closing ??= ask({ type: 'close' }).finally(() => channel.end())));
  const remote = (store: string) =>
    new Proxy(
      {},
      {
        get: (_, method) =>
          typeof method === 'string' && !isProbe(method)
            ? (...args: unknown[]) => ask({ type: 'call', store, method, args })
            : undefined,
      },
    );

  try {
    const names = (await ask({ type: 'open', location })) as (keyof Stores)[];
    const stores = Object.fromEntries(names.map((name) => [name, remote(name)])) as Stores;
    return { ...stores, embedded: location === 'memory' || 'dataDir' in location, description, close };
  } catch (error) {
    await close().catch(() => {});
    throw error;
  }
}
