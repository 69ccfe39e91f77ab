import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { UserError } from '@bayplan/common';
import { causeOf } from '../database/errors';
import { visitHolder } from '../database/folder-lock';
import { describeLocation, filesIn, type DatabaseLocation } from '../database/location';
import { ARCHIVE_FORMAT, ARCHIVE_VERSION, withDatabase, type ArchiveMarker, type Transferred } from './archive';
import { snapshotFrom } from './export-socket';
import { noHistoryIn, snapshotInTransaction, type Snapshot } from './snapshot';

const line = (mark: ArchiveMarker) => `${JSON.stringify(mark)}\n`;

/** From the process that holds the embedded database, or else from the database itself. */
async function withSnapshot(location: DatabaseLocation, use: (snapshot: Snapshot) => Promise<void>): Promise<void> {
  const description = describeLocation(location);
  if (location !== 'memory' && 'dataDir' in location) {
    if (!existsSync(filesIn(location.dataDir))) throw noHistoryIn(description);
    const holder = await visitHolder(location.dataDir);
    if (holder) return use(snapshotFrom(holder, location.dataDir)).finally(() => holder.destroy());
  }
  return withDatabase(location, (session) => use(snapshotInTransaction(session, description)));
}

/** Writes one consistent snapshot, while collectors may go on. An older database is not migrated first. */
export async function exportHistory(
  location: DatabaseLocation,
  output: Writable,
  progress?: (rows: number) => void,
): Promise<Transferred> {
  const done = { clusters: 0, rows: 0 };

  async function* lines(snapshot: Snapshot): AsyncGenerator<string> {
    const hash = createHash('sha256');
    const hashed = (text: string) => (hash.update(text), text);
    let table: string | undefined;
    for await (const part of snapshot) {
      if ('migrations' in part) {
        yield hashed(line(['header', { format: ARCHIVE_FORMAT, version: ARCHIVE_VERSION, ...part }]));
      } else if ('table' in part) {
        yield hashed(line(['table', (table = part.table)]));
      } else {
        yield hashed(`${part.rows.join('\n')}\n`);
        if (table === 'clusters') done.clusters += part.rows.length;
        done.rows += part.rows.length;
        progress?.(done.rows);
      }
    }
    yield line(['trailer', { rows: done.rows, sha256: hash.digest('hex') }]);
  }

  try {
    await withSnapshot(location, (snapshot) => pipeline(lines(snapshot), createGzip({ level: 3 }), output));
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`The export failed: ${causeOf(error)}`);
  }
  return done;
}
