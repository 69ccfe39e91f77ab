import { cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { node, pod } from '@bayplan/cluster/testing';
import { applyRetention, exportHistory, openDatabase } from '@bayplan/history';
import { folderDriver } from '../libs/history/src/database/embedded-driver';
import { lockFolder, visitHolder } from '../libs/history/src/database/folder-lock';
import { withDatabase } from '../libs/history/src/transfer/archive';
import { snapshotFrom } from '../libs/history/src/transfer/export-socket';
import { sharedSnapshot } from '../libs/history/src/transfer/shared-snapshot';
import { snapshotInTransaction } from '../libs/history/src/transfer/snapshot';
import { Rig, START } from '../libs/history/test/rig';
import { Dice, Postgres, scratch } from './support';
import { needs } from './support/needs';

const HOUR = 3_600_000;
const HOURLY = { series: 'workload', hours: 1 };

/** Each table's rows, in order. `meanwhile` is run after each part. */
async function contentOf(snapshot, meanwhile = () => {}) {
  const tables = {};
  let rows;
  for await (const part of snapshot) {
    if (part.table) tables[part.table] = rows = [];
    if (part.rows) rows.push(...part.rows);
    await meanwhile();
  }
  return Object.fromEntries(Object.entries(tables).map(([table, own]) => [table, own.sort()]));
}

/** Recording, checkpoints, rollups and retention, each committed before it returns. */
async function startWork(database) {
  const rig = await Rig.start(database, [node('a')]);
  let round = 0;
  const work = async (maxAgeMs) => {
    round++;
    for (let index = 0; index < 50; index++)
      rig.put(pod(`web-${index}`, { nodeName: 'a', labels: { round: `${round}` } }));
    await rig.flush();
    const rows = ['a', 'b'].flatMap((subject) =>
      [0, 1].map((back) => ({ start: START + (round - back) * HOUR, subject, data: Uint8Array.of(round) })),
    );
    await database.rollups.write(rig.lease, HOURLY, rows);
    await database.rollups.prune(rig.lease, HOURLY, START + (round - 10) * HOUR);
    await applyRetention(rig, { maxAgeMs, maxSizeBytes: 2 ** 40 }, rig.now);
  };
  for (let before = 0; before < 12; before++) await work(Infinity);
  return () => work(300_000);
}

async function beforeDuringAndAfter(database, read) {
  const work = await startWork(database);
  const [before, during, after] = [await read(), await read(work), await read()];
  const deleted = Object.keys(before).filter((table) => before[table].some((row) => !after[table].includes(row)));
  return { before, during, deleted };
}
const CHANGED = expect.arrayContaining(['histories', 'log_blocks', 'checkpoints', 'rollups']);

needs('postgres')('an export of a PostgreSQL server', () => {
  it('is one instant, while recording, retention and rollups go on', async () => {
    const postgres = await Postgres.start();
    const location = { url: postgres.url() };
    const database = await openDatabase(location);
    onTestFinished(async () => void (await database.close().finally(() => postgres.stop())));
    const { before, during, deleted } = await beforeDuringAndAfter(database, (work) =>
      withDatabase(location, (session) => contentOf(snapshotInTransaction(session, ''), work)),
    );
    expect([during, deleted]).toEqual([before, CHANGED]);
  });
});

describe('an export of the embedded database, while it is open', () => {
  const dataDir = scratch();
  let database;
  beforeAll(async () => {
    cpSync(process.env.BAYPLAN_TEST_EMPTY_DATABASE, dataDir, { recursive: true });
    database = await openDatabase({ dataDir });
  });
  afterAll(() => database?.close());

  async function begin() {
    const holder = await visitHolder(dataDir);
    onTestFinished(() => void holder.destroy());
    return { holder, snapshot: snapshotFrom(holder, dataDir) };
  }
  async function exportAll() {
    const output = new PassThrough();
    const [result] = await Promise.all([exportHistory({ dataDir }, output), buffer(output).catch(() => {})]);
    return result;
  }

  it('is one instant, while recording, retention and rollups go on', async () => {
    const read = async (work) => contentOf((await begin()).snapshot, work);
    const { before, during, deleted } = await beforeDuringAndAfter(database, read);
    expect([during, deleted]).toEqual([before, CHANGED]);
  });

  it('is asked for on a socket that other accounts cannot open', () => {
    const sockets = readdirSync(dataDir)
      .map((name) => statSync(join(dataDir, name)))
      .filter((stats) => stats.isSocket());
    expect(sockets.map(({ mode }) => mode & 0o777)).toEqual([0o600]);
  });

  it('refuses a second one, and makes way when its client leaves', async () => {
    const { holder, snapshot } = await begin();
    await snapshot.next();
    await expect(exportAll()).rejects.toThrow('another export of it is under way');
    holder.destroy();
    await expect.poll(exportAll).toMatchObject({ clusters: 1 });
  });

  it('fails when the server stops, and does not hold it up', async () => {
    const { snapshot } = await begin();
    await snapshot.next();
    await database.close();
    await expect(contentOf(snapshot)).rejects.toThrow('has stopped');
  });

  it('is refused by a holder that does not serve', async () => {
    onTestFinished((await lockFolder(dataDir)).unlock);
    await expect(exportAll()).rejects.toThrow(/Another Bayplan process is using .* gives no export/);
  });

  it('misses no row that is moved, vacuumed or written over, and leaves nothing after a crash', async () => {
    const driver = await folderDriver(dataDir);
    const dice = new Dice(1);
    const add = (name, count) =>
      `INSERT INTO rollups (cluster_id, series, hours, start, subject, data)
       SELECT 1, '${name}', 1, '2026-01-01', n, repeat('x', 500)::bytea FROM generate_series(1, ${count}) n`;
    await driver.withSession(async (session) => {
      await session.run(add('old', 2500));
      const before = await contentOf(snapshotInTransaction(session, ''));
      let round = 0;
      const during = await contentOf(sharedSnapshot(session), async () => {
        const some = () => `series = 'old' AND subject LIKE '%${dice.int(10, 99)}'`;
        await session.run(`UPDATE rollups SET data = '${++round}' WHERE ${some()}`);
        await session.run(`BEGIN; DELETE FROM rollups WHERE ${some()}; ROLLBACK`);
        await session.run(`DELETE FROM rollups WHERE ${some()} OR ${round === 2} AND ctid > '(100,0)'`);
        await session.run('VACUUM (FREEZE) rollups');
        await session.run(add(round, 10));
      });
      expect(during).toEqual(before);
      await sharedSnapshot(session).next();
    });
    await driver.close();

    await (await openDatabase({ dataDir })).close();
    const leftOver = `SELECT tgname FROM pg_trigger WHERE NOT tgisinternal UNION SELECT nspname FROM pg_namespace WHERE nspname ~ 'bayplan'`;
    expect(await withDatabase({ dataDir }, (session) => session.rows(leftOver))).toEqual([]);
  });
});
