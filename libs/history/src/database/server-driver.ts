import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Driver } from './driver';

const ignore = () => {};

export function serverDriver(url: string): Driver {
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: 'bayplan',
    max: 8,
    // Open sessions are what tells a standby that a lease's holder is alive.
    idleTimeoutMillis: 0,
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // A connection that breaks fails its next query; without listeners it would end the process.
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  return {
    adapter: new PrismaPg(pool),
    async withSession(use) {
      const client = await pool.connect();
      try {
        return await use({
          run: (script) => client.query(script),
          rows: async <Row extends object>(sql: string, values?: unknown[]) =>
            (await client.query<Row>(sql, values)).rows,
        });
      } finally {
        client.release(true);
      }
    },
    close: () => pool.end(),
  };
}
