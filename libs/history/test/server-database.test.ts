import { Readable, Writable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { deployed, node, pod } from '@bayplan/cluster/testing';
import { needs } from '../../../test/support/needs';
import { freePort } from '../../../test/support/ports';
import { Postgres, query } from '../../../test/support/postgres';
import { until } from '../../../test/support/until';
import { exportHistory, importHistory, openDatabase } from '../src';
import { WRITERS_LOCK } from '../src/leases/fence';
import { contentOf, Rig } from './rig';

async function open(url) {
  const database = await openDatabase({ url });
  onTestFinished(() => database.close());
  return database;
}

const tablesIn = (url) => query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");

it.each(['postgresql://me:hunter2@127.0.0.1:PORT/db', 'postgresql://me:PORT/hunter2@127.0.0.1/db', 'me:hunter2@db'])(
  'keeps the password out of the error for %s',
  async (url) => {
    const error = await openDatabase({ url: url.replace('PORT', String(await freePort())) }).catch((error) => error);
    expect(error.message).toMatch(/^Cannot open PostgreSQL at 127.0.0.1:\d+\/db: .*ECONNREFUSED|is not of the form/);
    expect(error.message).not.toContain('hunter2');
  },
);

needs('postgres')('on a PostgreSQL server', () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await Postgres.start();
  });
  afterAll(() => server?.stop());

  it('migrates once when several processes start together', async () => {
    const url = await server.createDatabase();
    await Promise.all([open(url), open(url), open(url)]);
    const names = await query(url, 'SELECT migration_name FROM _prisma_migrations GROUP BY 1 HAVING count(*) = 1');
    expect(names).toContainEqual({ migration_name: '0001_initial' });
  });

  it('refuses a database from a newer version, untouched', async () => {
    const url = await server.createDatabase();
    await query(url, 'CREATE TABLE _prisma_migrations (migration_name text, checksum text, finished_at timestamptz)');
    await query(url, "INSERT INTO _prisma_migrations VALUES ('9999_later', '', now())");
    await expect(openDatabase({ url })).rejects.toThrow('9999_later, so it belongs to a newer Bayplan');
    expect(await tablesIn(url)).toEqual([{ tablename: '_prisma_migrations' }]);
  });

  describe('a lease', () => {
    async function rivals() {
      const url = await server.createDatabase();
      const [first, second] = [await open(url), await open(url)];
      const claim = { clusterId: await first.leases.register('uid', 'prod'), name: 'prod', termMs: 600_000 };
      const lease = await first.leases.acquire({ ...claim, publicUrl: 'https://first.example' });
      return { url, first, second, claim, lease };
    }

    it('stays with a living holder until that gives it up', async () => {
      const { first, second, claim, lease } = await rivals();
      expect(await second.leases.acquire(claim)).toBeUndefined();
      expect(await second.leases.clusters()).toMatchObject([{ collected: true, publicUrl: 'https://first.example' }]);
      await first.leases.release(lease);
      expect(await second.leases.acquire(claim)).toBeDefined();
      expect(await first.leases.renew(lease)).toBe(false);
    });

    it("passes on when its holder's connections close, long before it runs out", async () => {
      const { first, second, claim, lease } = await rivals();
      await first.close();
      expect(await until('the lease', () => second.leases.acquire(claim))).toMatchObject({ epoch: lease.epoch + 1 });
    });

    it('passes on from a holder that froze inside a transaction, which then cannot commit', async () => {
      const { url, first, second, claim, lease } = await rivals();
      const frozen = new pg.Client(url).on('error', () => {});
      await frozen.connect();
      onTestFinished(() => frozen.end());
      await frozen.query(`BEGIN; SELECT pg_advisory_xact_lock_shared(${WRITERS_LOCK}, ${claim.clusterId})`);
      await frozen.query("UPDATE clusters SET name = 'stale'");
      await first.leases.renew(lease, 0);

      expect(await second.leases.acquire(claim)).toBeDefined();
      await expect(frozen.query('COMMIT')).rejects.toThrow(/terminat|not queryable/);
      expect(await second.leases.clusters()).toMatchObject([{ name: 'prod' }]);
    });

    it('can be had by name while a cluster cannot be reached', async () => {
      const { first, claim } = await rivals();
      expect(await first.leases.registerByName('prod')).toBe(claim.clusterId);
      const unseen = await first.leases.registerByName('staging');
      expect(await first.leases.register('its uid', 'staging')).toBe(unseen);
      expect(await first.leases.register('a namesake', 'staging')).not.toBe(unseen);
    });
  });

  describe('an export', () => {
    let source: string;
    let rig: Rig;
    let archive: Buffer;
    const load = (url, bytes) => importHistory({ url }, { input: Readable.from([bytes]), name: 'old.gz' });
    const edited = (edit) => gzipSync(edit(gunzipSync(archive).toString()));

    async function save(url) {
      const chunks = [];
      await exportHistory({ url }, new Writable({ write: (chunk, _, done) => done(void chunks.push(chunk)) }));
      return Buffer.concat(chunks);
    }

    beforeAll(async () => {
      source = await server.createDatabase();
      rig = await Rig.start(await openDatabase({ url: source }), [node('a'), deployed('web', ['a'])]);
      for (let i = 0; i < 300; i++) rig.put(pod(`p${i}`, { nodeName: 'a' }));
      rig.recorder.lost(rig.now, 'a "quoted"\nreason \u2028 é');
      await rig.flush();
      archive = await save(source);
    });
    afterAll(() => rig?.database.close());

    it('carries every row to a database that can go on from there', async () => {
      const url = await server.createDatabase();
      expect(await load(url, archive)).toMatchObject({ clusters: 1 });
      expect(gunzipSync(await save(url)).toString()).toBe(gunzipSync(archive).toString());
      const target = await open(url);
      expect(contentOf(await rig.outsider(target).at(rig.now, rig.now))).toEqual(contentOf(rig.view));
      expect(await target.leases.register('another', 'another')).toBeGreaterThan(rig.lease.clusterId);
    });

    it('is refused by a database that is not empty', async () => {
      await expect(load(source, archive)).rejects.toThrow('it is not empty');
    });

    it.each([
      ['cut short', () => archive.subarray(0, -20), 'damaged or cut short'],
      ['without its last line', () => edited((text) => text.replace(/.*\n$/, '')), 'damaged or cut short'],
      ['altered', () => edited((text) => text.replace('"test"', '"best"')), 'damaged or cut short'],
      ['from a newer schema', () => edited((text) => text.replace('0001_initial', '9999_later')), 'newer Bayplan'],
      ['of a newer format', () => edited((text) => text.replace('"version":1', '"version":2')), 'newer Bayplan'],
      ['something else', () => Buffer.from('kind: Pod\n'), 'not a file that `bayplan export` wrote'],
    ])('leaves nothing behind where it is %s', async (_, bytes, cause) => {
      const url = await server.createDatabase();
      await expect(load(url, bytes())).rejects.toThrow(new RegExp(`^Cannot import old.gz: .*${cause}`));
      expect(await tablesIn(url)).toEqual([]);
    });
  });
});
