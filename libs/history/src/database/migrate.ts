import { createHash, randomUUID } from 'node:crypto';
import { UserError } from '@bayplan/cluster';
import { MIGRATIONS } from '../generated/migrations';
import type { Session } from './driver';

// The lock and the table are Prisma's own, so that its tools still understand the database.
const LOCK_KEY = 72_707_369;
const CREATE_LEDGER = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id VARCHAR(36) PRIMARY KEY,
  checksum VARCHAR(64) NOT NULL,
  finished_at TIMESTAMPTZ,
  migration_name VARCHAR(255) NOT NULL,
  logs TEXT,
  rolled_back_at TIMESTAMPTZ,
  started_at TIMESTAMPTZ NOT NULL DEFAULT now(),
  applied_steps_count INTEGER NOT NULL DEFAULT 0
)`;

const checksumOf = (sql: string) => createHash('sha256').update(sql.replaceAll('\r\n', '\n')).digest('hex');

async function applyMissing(session: Session, description: string): Promise<void> {
  await session.run(CREATE_LEDGER);
  const applied = await session.rows<{ name: string; checksum: string }>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL',
  );
  for (const { name, checksum } of applied) {
    const known = MIGRATIONS.find((migration) => migration.name === name);
    if (known && checksumOf(known.sql) === checksum) continue;
    const cause = known
      ? `its migration ${name} is not the one in this build of Bayplan`
      : `it has the migration ${name}, so it belongs to a newer Bayplan or to another program`;
    throw new UserError(`Cannot use ${description}: ${cause}. Nothing in it was changed.`);
  }
  for (const { name, sql } of MIGRATIONS) {
    if (applied.some((migration) => migration.name === name)) continue;
    await session.run(sql);
    await session.rows(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), checksumOf(sql), name],
    );
  }
}

/** All or nothing, and one process at a time. */
export async function migrate(session: Session, description: string): Promise<void> {
  await session.run('BEGIN');
  try {
    await session.run(
      `SET LOCAL idle_in_transaction_session_timeout = '10s'; SELECT pg_advisory_xact_lock(${LOCK_KEY})`,
    );
    await applyMissing(session, description);
    await session.run('COMMIT');
  } catch (error) {
    await session.run('ROLLBACK').catch(() => {});
    throw error;
  }
}
