import { UserError } from '@bayplan/common';
import type { Session } from '../database/driver';
import { requireUsable, type MigrationId } from '../database/migrate';
import { quoted, tablesOf } from './archive';

const FETCH_BYTES = 2 ** 21;
const MIN_ROWS_PER_FETCH = 8;
const MAX_ROWS_PER_FETCH = 5000;

/** The migrations come first, and then each table, followed by its rows in JSON. */
export type SnapshotPart =
  { readonly migrations: readonly MigrationId[] } | { readonly table: string } | { readonly rows: readonly string[] };

/** All of Bayplan's tables at one instant. */
export type Snapshot = AsyncGenerator<SnapshotPart, void>;

export const noHistoryIn = (description: string): UserError => new UserError(`There is no history in ${description}.`);

/** Fetches until no row is left. Rows differ a thousandfold in size, so each batch goes by the longest of the last. */
export async function* inBatches(fetch: (count: number) => Promise<{ json: string }[]>): Snapshot {
  for (let count = MIN_ROWS_PER_FETCH; ;) {
    const rows = (await fetch(count)).map(({ json }) => json);
    if (rows.length === 0) return;
    yield { rows };
    const longest = Math.max(...rows.map((row) => row.length));
    count = Math.max(MIN_ROWS_PER_FETCH, Math.min(count * 2, MAX_ROWS_PER_FETCH, Math.floor(FETCH_BYTES / longest)));
  }
}

/** For a session that nobody else uses. */
export async function* snapshotInTransaction(session: Session, description: string): Snapshot {
  await session.run('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
  const migrations = await requireUsable(session, description);
  const tables = await tablesOf(session);
  if (!tables.includes('histories')) throw noHistoryIn(description);
  yield { migrations };
  for (const table of tables) {
    yield { table };
    // Through jsonb, which has no line breaks even where a json column does.
    await session.run(
      `DECLARE archive NO SCROLL CURSOR FOR SELECT to_jsonb(t.*)::text AS json FROM ${quoted(table)} t`,
    );
    yield* inBatches((count) => session.rows(`FETCH ${count} FROM archive`));
    await session.run('CLOSE archive');
  }
  await session.run('COMMIT');
}
