import { createReadStream, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { importHistory } from '@bayplan/history';
import { MIGRATIONS } from '../libs/history/src/generated/migrations';
import { BayplanServer, Postgres, query, Receiver, runBayplan, scratch } from './support';
import { needs } from './support/needs';

// `npm run record-release` makes these. Once a release is out, its files never change.
const RELEASES = 'test/fixtures/releases';

/** The recorded cluster is gone, so its history is found by name. */
async function kubeconfigOfLostCluster() {
  const nobody = await Receiver.start();
  onTestFinished(() => nobody.stop());
  nobody.refuse('reset');
  const file = join(scratch(), 'kubeconfig');
  const config = {
    clusters: [{ name: 'lab', cluster: { server: nobody.url } }],
    users: [{ name: 'lab', user: {} }],
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
    'current-context': 'lab',
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

needs('postgres')('the history that an earlier release exported', () => {
  let postgres;
  beforeAll(async () => void (postgres = await Postgres.start()));
  afterAll(() => postgres?.stop());

  describe.each(readdirSync(RELEASES))('%s', (release) => {
    const archive = join(RELEASES, release, 'history.jsonl.gz');
    const { pod, empty, stacked, unobserved, last } = JSON.parse(
      readFileSync(join(RELEASES, release, 'landmarks.json'), 'utf8'),
    );

    it('gives its instants, an explanation, alerts and usage', async () => {
      const databaseUrl = await postgres.createDatabase();
      const { status, stderr } = await runBayplan(['import', archive, '--database-url', databaseUrl]);
      expect(status, stderr).toBe(0);
      const server = await BayplanServer.start({
        kubeconfig: await kubeconfigOfLostCluster(),
        databaseUrl,
        config: { retention: { maxAge: '36500d' } },
        waitFor: 'stale',
      });
      onTestFinished(() => server.kill());

      expect(await server.all('pods', { at: empty })).toEqual([]);
      expect(await server.all('pods', { at: stacked })).toMatchObject([{ node: 'shop-a' }, { node: 'shop-a' }]);
      expect(await server.get('pods', { at: unobserved })).toMatchObject({
        items: [],
        gap: { reason: 'Bayplan was not running' },
      });
      expect(await server.get(`pods/shop/${pod}/explanation`, { at: last })).toMatchObject({
        basis: 'recorded',
        nodes: [{ name: 'shop-a', feasible: true }],
      });
      const alerts = await server.all('alerts', { namespace: 'shop' });
      expect(alerts).toMatchObject([{ state: 'resolved', severity: 'critical', finding: { rule: 'node-colocation' } }]);
      expect((await server.get(`alerts/${alerts[0].id}`)).deliveries).toMatchObject([
        { state: 'delivered' },
        { state: 'delivered' },
      ]);
      expect(await server.all('silences')).toMatchObject([{ comment: 'Moving' }]);
      expect(await server.all('exposure', { at: last })).toMatchObject([{ workload: { name: 'web' } }]);
      expect((await server.get('nodes/shop-a', { at: stacked })).used.cpuMillis).toBeGreaterThan(0);
      const usage = await server.get('workloads/shop/Deployment/web/usage', { at: stacked });
      expect(usage.containers).toMatchObject([{ cpuMillis: { p50: 40 }, memoryBytes: { peak: 64 * 2 ** 20 } }]);
    });

    it('is loaded into its own schema, and then migrated', async () => {
      // Loading its rows after this would fail, and so would leaving it out.
      const sql = `ALTER TABLE gaps RENAME reason TO why; UPDATE gaps SET why = upper(why)`;
      MIGRATIONS.push({ name: '9999_later', sql });
      onTestFinished(() => void MIGRATIONS.pop());
      const url = await postgres.createDatabase();
      await importHistory({ url }, { input: createReadStream(archive), name: archive });
      expect(await query(url, 'SELECT why FROM gaps')).toEqual([{ why: 'BAYPLAN WAS NOT RUNNING' }]);
    });
  });
});
