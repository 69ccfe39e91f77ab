import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { PrismaPGlite } from 'pglite-prisma-adapter';
import { codeOf, messageOf } from '@bayplan/common';
import type { Driver } from './driver';
import { DurableFS } from './durable-fs';
import { lockFolder, type FolderLock } from './folder-lock';
import { GuardedPGlite } from './guarded-pglite';
import { filesIn } from './location';
import { secureTree, syncFolder } from './private-files';

/** That of the pinned PGlite. */
const POSTGRES_MAJOR = '19';
const RESTORE = 'Import an export into a new folder, or start afresh in one.';
const SETTINGS = ['shared_buffers=32MB', 'timezone=UTC', 'min_wal_size=32MB', 'max_wal_size=128MB'];
/** They outrank PGlite's `-F`. PostgreSQL would choose `fdatasync`, which does nothing in PGlite. */
const DURABLE_SETTINGS = ['fsync=on', 'wal_sync_method=fsync'];
const CHECKPOINT_EVERY_MS = 60_000;
const CHECKPOINTS_PER_VACUUM = 5;

/** In memory, unless it is given a folder. */
async function start(files?: string): Promise<GuardedPGlite> {
  const settings = files ? [...SETTINGS, ...DURABLE_SETTINGS] : SETTINGS;
  const startParams = [...GuardedPGlite.defaultStartParams, ...settings.flatMap((line) => ['-c', line])];
  const database = new GuardedPGlite({ fs: files ? new DurableFS(files) : undefined, startParams });
  await database.waitReady;
  return database;
}

/** PGlite would fail without saying why, or make a new database on top of what is there. */
async function checkMajor(files: string): Promise<void> {
  const versionFile = join(files, 'PG_VERSION');
  const major = existsSync(versionFile) ? (await readFile(versionFile, 'utf8')).trim() : '';
  if (!/^\d+$/.test(major)) throw new Error(`${files} is damaged, or is not Bayplan's. ${RESTORE}`);
  if (major === POSTGRES_MAJOR) return;
  throw new Error(
    `another version of Bayplan made it, with PostgreSQL ${major} and not ${POSTGRES_MAJOR}. Nothing in it was changed.`,
  );
}

function explainAbort(error: unknown): never {
  if (!/^Aborted\(|failed to initialize/.test(messageOf(error))) throw error;
  throw new Error(`its files are damaged, unless the disk is full. ${RESTORE}`, { cause: error });
}

function explainRefusal(error: unknown): never {
  if (codeOf(error) !== 'EPERM') throw error;
  throw new Error(
    `its files belong to another account. Run Bayplan as their owner, or chown them. ${messageOf(error)}`,
  );
}

/** Only PostgreSQL's own folder is closed to other accounts: the one around it may hold other people's files. */
async function startIn(folder: string): Promise<GuardedPGlite> {
  const files = filesIn(folder);
  // A first start that was cut short leaves files that PostgreSQL cannot open, and that hold nothing yet.
  const unfinished = join(folder, 'initialising');
  if (existsSync(unfinished)) await rm(files, { recursive: true, force: true });
  if (existsSync(files)) {
    await checkMajor(files);
    // PostgreSQL takes what it finds to be on the disk, which is not so after a copy, or a run of Bayplan 0.1.0.
    await secureTree(files).catch(explainRefusal);
    await syncFolder(folder);
    return start(files).catch(explainAbort);
  }
  await writeFile(unfinished, '', { mode: 0o600 });
  await syncFolder(folder);
  await mkdir(files, { mode: 0o700 });
  const database = await start(files);
  await secureTree(files);
  await rm(unfinished);
  // If the mark came back after a power cut, the next start would delete all that had been recorded.
  await syncFolder(folder);
  return database;
}

async function makeFolder(folder: string): Promise<void> {
  const outermost = await mkdir(folder, { recursive: true, mode: 0o700 });
  if (!outermost) return;
  for (let made = folder; made.length >= outermost.length; made = dirname(made)) await syncFolder(dirname(made));
}

/** PGlite has no autovacuum and no checkpointer. */
function keepTidy(database: GuardedPGlite): NodeJS.Timeout {
  let rounds = 0;
  const tidy = async () => {
    if (++rounds % CHECKPOINTS_PER_VACUUM === 0) await database.exec('VACUUM (ANALYZE)');
    await database.exec('CHECKPOINT');
  };
  // Whatever stops these, such as a full disk, also fails the next write, which reports it.
  return setInterval(() => void tidy().catch(() => {}), CHECKPOINT_EVERY_MS).unref();
}

function driverFor(database: GuardedPGlite, lock?: FolderLock): Driver {
  const timer = keepTidy(database);
  return {
    adapter: new PrismaPGlite(database),
    receive: lock?.receive,
    get hasCrashed() {
      return database.hasCrashed;
    },
    withSession: (use) =>
      use({
        run: (script) => database.exec(script),
        rows: async <Row>(sql: string, values?: unknown[]) => (await database.query<Row>(sql, values)).rows,
      }),
    async close() {
      clearInterval(timer);
      await (database.hasCrashed ? lock?.unlock() : database.close().finally(lock?.unlock));
    },
  };
}

export const memoryDriver = async (): Promise<Driver> => driverFor(await start());

export async function folderDriver(dataDir: string): Promise<Driver> {
  const folder = resolve(dataDir);
  await makeFolder(folder);
  const lock = await lockFolder(folder);
  try {
    return driverFor(await startIn(folder), lock);
  } catch (error) {
    await lock.unlock();
    throw error;
  }
}
