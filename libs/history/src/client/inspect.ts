import { constants, existsSync } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { counted } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import { MIGRATIONS } from '../generated/migrations';
import { SELECT_REACHES, toReach, type Reach, type ReachRow } from '../retention/reach';
import type { Driver, Session } from '../database/driver';
import { causeOf } from '../database/errors';
import { lockFolder } from '../database/folder-lock';
import { describeLocation, type DatabaseLocation } from '../database/location';
import { migrate, requireUsable } from '../database/migrate';

interface Inspection {
  readonly standing: string;
  /** Of each cluster whose limits are known, where the schema is up to date. */
  readonly reaches?: readonly Reach[];
}

async function inspectSchema(session: Session, description: string): Promise<Inspection> {
  const applied = (await requireUsable(session, description)).length;
  // Rehearsing a migration of tables that are in use would lock them.
  if (applied > 0 && applied < MIGRATIONS.length)
    return { standing: `needs ${counted(MIGRATIONS.length - applied, 'migration')} at start` };
  await migrate({ ...session, run: (script) => session.run(script === 'COMMIT' ? 'ROLLBACK' : script) }, description);
  if (applied === 0) return { standing: 'is empty, and its tables can be created' };
  const rows = await session.rows<ReachRow>(
    `${SELECT_REACHES} WHERE kept_from IS NOT NULL AND history_retentions.cluster_id IS NOT NULL ORDER BY name`,
  );
  return { standing: 'is up to date', reaches: rows.map(toReach) };
}

const inspectWith = (driver: Driver, description: string) =>
  driver.withSession((session) => inspectSchema(session, description)).finally(() => driver.close());

async function inspectFolder(folder: string, description: string): Promise<Inspection> {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  if (!(await stat(existing)).isDirectory()) throw new Error(`${existing} is not a folder`);
  await access(existing, constants.W_OK);
  if (!existsSync(join(folder, 'postgres'))) return { standing: 'will be created at start' };
  try {
    const { unlock } = await lockFolder(folder);
    await unlock();
  } catch (error) {
    if (error instanceof UserError) return { standing: 'is in use by a running Bayplan' };
    throw error;
  }
  return inspectWith(await (await import('../database/embedded-driver')).folderDriver(folder), description);
}

/** Says how the database stands, without creating or migrating it. Rejects with a UserError where it cannot be used. */
export async function inspectDatabase(location: DatabaseLocation): Promise<Inspection> {
  const description = describeLocation(location);
  if (location === 'memory') return { standing: description };
  try {
    const { standing, reaches } =
      'url' in location
        ? await inspectWith((await import('../database/server-driver')).serverDriver(location.url), description)
        : await inspectFolder(resolve(location.dataDir), description);
    return { standing: `${description} ${standing}`, reaches };
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`Cannot use ${description}: ${causeOf(error)}`);
  }
}
