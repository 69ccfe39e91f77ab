import { setTimeout as sleep } from 'node:timers/promises';
import type { Stores } from '../stores';
import { cannotOpen } from '../database/connect';
import { Connection } from './connection';
import { fromFailure } from '../database/errors';
import type { Reply } from './host';
import { describeLocation, isEmbedded, type DatabaseLocation } from '../database/location';

export interface Database extends Stores {
  readonly embedded: boolean;
  /** For people, without credentials. */
  readonly description: string;
  /** Settles with the first attempt to open it, and gives the cause where a server is down. Calls then fail at once. */
  readonly tried: Promise<string | undefined>;
  /** Waits for a server that is down. Both reject with a UserError where the database cannot be used. */
  readonly opened: Promise<void>;
  close(): Promise<void>;
}

/** Whatever inspects an object for these, such as `await`, must not take a store to have them. */
const isProbe = (name: string) => name === 'then' || name === 'toJSON';

/** A server that has stopped answering must not hold up an exit. The embedded database is always waited for. */
const SERVER_CLOSE_MS = 2000;

/** An object whose other members are made on demand. */
const withMembers = <T extends object>(known: T, make: (name: string) => unknown): T =>
  new Proxy(known, {
    get: (target, name): unknown =>
      typeof name !== 'string' || name in target || isProbe(name) ? Reflect.get(target, name) : make(name),
  });

function valueOf(reply: Reply): unknown {
  if ('failure' in reply) throw fromFailure(reply.failure);
  return reply.value;
}

/** Begins to connect and migrate. Calls wait for that. */
export function connectDatabase(location: DatabaseLocation): Database {
  const description = describeLocation(location);
  const embedded = isEmbedded(location);
  const connection = new Connection(location);
  const tried = connection.tried.then((reply) =>
    'failure' in reply && reply.isDown ? reply.failure.message : void valueOf(reply),
  );
  const opened = connection.opened.then((reply) => void valueOf(reply));
  // Not every caller looks at them.
  void Promise.allSettled([tried, opened]);

  const shutDown = async () => {
    const closed = connection.close();
    await (embedded ? closed : Promise.race([closed, sleep(SERVER_CLOSE_MS, undefined, { ref: false })]));
    await connection.end();
  };
  let closing: Promise<void> | undefined;
  const own = { embedded, description, tried, opened, close: () => (closing ??= shutDown()) };
  return withMembers(own, (store) =>
    withMembers(
      {},
      (method) =>
        (...args: unknown[]) =>
          connection.send({ type: 'call', store, method, args }).then(valueOf),
    ),
  ) as Database;
}

/** Does not wait for a server that is down. */
export async function openDatabase(location: DatabaseLocation): Promise<Database> {
  const database = connectDatabase(location);
  try {
    const outage = await database.tried;
    if (outage !== undefined) throw cannotOpen(location, outage);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
