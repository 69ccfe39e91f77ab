// The embedded database has one session, so a transaction that lasted for an export would stop all recording. This
// snapshot is read in short statements instead, between the server's own. It leaves out the rows that later transactions
// wrote, and triggers keep a copy of each older row that is changed or deleted. A row stays at its place (ctid) for as
// long as it lives, so each one is found exactly once: there, or among the copies.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Session } from '../database/driver';
import { appliedMigrations } from '../database/migrate';
import { quoted, tablesOf } from './archive';
import { inBatches, type Snapshot } from './snapshot';

const PAGES_PER_LOOK = 64;
/** Far more than an export lasts for. A row has only the low 32 bits of its transaction's ID, which wrap around. */
const MAX_LATER_TRANSACTIONS = 2 ** 26;

const isOlder = (row: string) =>
  `(${row}.xmin::text::bigint - bayplan_export.instant()) & 4294967295 > ${MAX_LATER_TRANSACTIONS}`;

/** It takes the triggers with it. After a crash it is done at the next start. */
export const dropSharedSnapshot = (session: Session): Promise<unknown> =>
  session.run('DROP SCHEMA IF EXISTS bayplan_export CASCADE');

/** One script is one transaction, so nothing is written between the instant and the triggers. */
const beginning = (tables: readonly string[]) => `
  CREATE SCHEMA bayplan_export;
  CREATE UNLOGGED TABLE bayplan_export.copies (relation text, place tid, json text, PRIMARY KEY (relation, place));
  DO $do$ BEGIN
    EXECUTE format('CREATE FUNCTION bayplan_export.instant() RETURNS bigint IMMUTABLE RETURN %s', pg_current_xact_id());
  END $do$;
  CREATE FUNCTION bayplan_export.keep_copy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO bayplan_export.copies VALUES (TG_TABLE_NAME, OLD.ctid, to_jsonb(OLD)::text);
    RETURN NULL;
  END $$;
  ${tables
    .map(
      (table) => `CREATE TRIGGER keep_copy AFTER UPDATE OR DELETE ON ${quoted(table)} FOR EACH ROW
      WHEN (${isOlder('OLD')}) EXECUTE FUNCTION bayplan_export.keep_copy();`,
    )
    .join('\n')}`;

/** The places that the table's rows had at the instant, a few pages at a time. */
async function* placesIn(session: Session, table: string): AsyncGenerator<string[], void> {
  // A vacuum may have cut off pages whose rows are among the copies.
  const [extent] = await session.rows<{ pages: number }>(
    `SELECT greatest(
       pg_relation_size($1::text::regclass) / current_setting('block_size')::int,
       (SELECT (max(place)::text::point)[0] + 1 FROM bayplan_export.copies WHERE relation = $2))::int AS pages`,
    [quoted(table), table],
  );
  for (let page = 0; page < (extent?.pages ?? 0); page += PAGES_PER_LOOK) {
    const places = await session.rows<{ place: string }>(
      `SELECT ctid::text AS place FROM ${quoted(table)} t WHERE ctid >= $2::text::tid AND ctid < $3::text::tid AND ${isOlder('t')}
       UNION ALL
       SELECT place::text FROM bayplan_export.copies WHERE relation = $1 AND place >= $2::text::tid AND place < $3::text::tid`,
      [table, `(${page},0)`, `(${page + PAGES_PER_LOOK},0)`],
    );
    yield places.map(({ place }) => place);
  }
}

function rowsOf(session: Session, table: string): Snapshot {
  const pages = placesIn(session, table);
  let places: string[] = [];
  return inBatches(async (count) => {
    while (places.length === 0) {
      // Queries do not turn the event loop, and the server's own calls arrive through it.
      await nextTurn();
      const { done, value } = await pages.next();
      if (done) return [];
      places = value;
    }
    return session.rows(
      `SELECT to_jsonb(t.*)::text AS json FROM ${quoted(table)} t WHERE ctid = ANY($2::text[]::tid[]) AND ${isOlder('t')}
       UNION ALL
       SELECT json FROM bayplan_export.copies WHERE relation = $1 AND place = ANY($2::text[]::tid[])`,
      [table, places.splice(0, count)],
    );
  });
}

/** Only one can be read at a time. */
export async function* sharedSnapshot(session: Session): Snapshot {
  const [migrations, tables] = [await appliedMigrations(session), await tablesOf(session)];
  await dropSharedSnapshot(session);
  await session.run(beginning(tables));
  try {
    yield { migrations };
    for (const table of tables) {
      yield { table };
      yield* rowsOf(session, table);
      await session.run(`DROP TRIGGER keep_copy ON ${quoted(table)}`);
    }
  } finally {
    await dropSharedSnapshot(session);
  }
}
