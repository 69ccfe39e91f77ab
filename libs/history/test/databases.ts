import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe } from 'vitest';
import { needs } from '../../../test/support/needs';
import { Postgres } from '../../../test/support/postgres';
import { openDatabase, type Database, type Lease } from '../src';

/** Runs a suite on the embedded database and on a server. Its tests share the database, so each takes a `newLease`. */
export function onBothDatabases(title: string, suite: (database: () => Database) => void): void {
  describe(`${title}, embedded`, () => {
    let database: Database;
    beforeAll(async () => {
      database = await openDatabase('memory');
    });
    afterAll(() => database?.close());
    suite(() => database);
  });
  needs('postgres')(`${title}, on a server`, () => {
    let server: Postgres;
    let database: Database;
    beforeAll(async () => {
      server = await Postgres.start();
      database = await openDatabase({ url: server.url() });
    });
    afterAll(async () => {
      await database?.close();
      await server?.stop();
    });
    suite(() => database);
  });
}

/** The lease of a new cluster. */
export async function newLease(database: Database, name = 'test'): Promise<Lease> {
  const clusterId = await database.leases.register(randomUUID(), name);
  return (await database.leases.acquire({ clusterId, name }))!;
}
