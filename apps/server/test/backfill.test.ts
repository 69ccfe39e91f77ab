import { pino } from 'pino';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { oomKillId } from '@bayplan/analysis/rollups';
import { basisOf } from '@bayplan/analysis/usage';
import { deployed, node, viewOf } from '@bayplan/cluster/testing';
import { DAY_MS, MINUTE_MS } from '@bayplan/common';
import { openDatabase } from '@bayplan/history';
import { Prometheus, PrometheusError } from '@bayplan/prometheus';
import { newLease } from '../../../libs/history/test/databases';
import { Dice } from '../../../test/support/dice';
import { MetricsStore } from '../../../test/support/metrics-store';
import { needs } from '../../../test/support/needs';
import { Postgres } from '../../../test/support/postgres';
import { killSeries, podSeries } from '../../../test/support/usage-series';
import { Backfill } from '../src/rollups/backfill';
import { ClusterRollups } from '../src/rollups/cluster-rollups';
import { Collector } from '../src/rollups/collector';

// Six hours, three on each side of a midnight. Prometheus says 500m, and the metrics API 100m.
const MIDNIGHT = Math.floor(Date.now() / DAY_MS - 1) * DAY_MS;
const at = (minutes) => MIDNIGHT + (minutes - 180) * MINUTE_MS;
const [WEB, END] = ['shop/Deployment/web', at(365)];
const LIFE = {
  from: at(-10),
  to: at(480),
  cores: 0.5,
  throttled: 0.5,
  bytes: (time) => (time === at(250) ? 9e8 : 1e8),
};
const KILLS = [at(70), at(200), at(239) + 50_000];
const SERIES = [
  ...podSeries('web-abc12-0', 'ReplicaSet/web-abc12', LIFE),
  ...killSeries({ namespace: 'shop', pod: 'web-abc12-0', container: 'main', uid: 'gone' }, LIFE, KILLS, {
    dated: false,
  }),
];

needs(
  'prometheus',
  'promtool',
  'postgres',
)('filling rollups from Prometheus', () => {
  let [store, postgres, database] = [];
  beforeAll(async () => {
    [store, postgres] = await Promise.all([MetricsStore.start(SERIES), Postgres.start()]);
    database = await openDatabase({ url: postgres.url() });
  });
  afterAll(async () => {
    await database?.close();
    await Promise.all([store?.stop(), postgres?.stop()]);
  });

  /** What one run of a server has. Its retention begins at minute 0. */
  function run(lease, { labels, ...more } = {}) {
    const cluster = {
      view: viewOf(node('a'), deployed('web', ['a'])),
      log: pino({ level: 'silent' }),
      hasSynced: true,
    };
    const history = {
      database,
      clusterId: lease.clusterId,
      lease,
      cluster,
      reach: { maxAgeMs: DAY_MS, rollupsCutTo: at(0) },
      ...more,
    };
    const rollups = new ClusterRollups(history, { warn: expect.unreachable });
    const prometheus = new Prometheus({ url: store.url, labels });
    const [backfill, collector] = [
      new Backfill(history, rollups, prometheus),
      new Collector(cluster, rollups, MINUTE_MS),
    ];
    const step = (now = END) => backfill.step(now, new AbortController().signal);
    async function fill(now) {
      for (let before; before !== prometheus.queries; await step(now)) before = prometheus.queries;
    }
    async function watch(from, to) {
      const pods = new Map([['shop/web-abc12-0', [{ name: 'main', cpuMillis: 100, memoryBytes: 1e8 }]]]);
      for (let minute = from; minute < to; minute++)
        collector.usage({ time: at(minute) + 30_000, nodes: new Map(), pods });
      await collector.settle();
    }
    const over = async (from, to) => (await rollups.workloadsOver({ from, to }, [WEB], false)).get(WEB);
    /** From the days' rows, which must say what the hours' do. */
    async function total() {
      const [days, hours] = [await over(MIDNIGHT - DAY_MS, MIDNIGHT + DAY_MS), await over(at(0), at(480))];
      const [byDay, byHour] = [days, hours].map(({ containers }) => {
        const { coveredMs, cpuMillis, memoryBytes, oomKills, throttling } = containers.get('main');
        const [minutes, weight, throttled] = [coveredMs, cpuMillis.weight * 1000, throttling.throttledMs].map(
          (ms) => ms / MINUTE_MS,
        );
        return { minutes, weight, throttled, kills: oomKills.size, peak: memoryBytes.peak };
      });
      expect(byDay).toEqual(byHour);
      return byDay;
    }
    const medians = async () =>
      [...(await rollups.workloadByHour({ from: at(0), to: at(480) }, WEB)).values()].map(
        ({ containers }) => Math.round(containers.get('main').cpuMillis.quantile(0.5) / 100) * 100,
      );
    const seeKill = (time) =>
      rollups.workloads.at(time, WEB).addOomKill({ id: oomKillId('gone', time), container: 'main', limitBytes: 5e8 });
    return { rollups, prometheus, backfill, step, fill, watch, over, total, medians, seeKill };
  }
  const SIX_HOURS = { minutes: 360, weight: 360, throttled: 360, kills: 3, peak: 9e8 };

  it('goes newest first, shows how far it is, and goes on from there after a restart', async () => {
    const lease = await newLease(database);
    const first = run(lease);
    await first.step();
    expect(first.backfill.progress).toEqual({ hoursWanted: 6, hoursRead: 3, hoursEmpty: 0, fault: null });
    expect(first.backfill.pendingIn({ from: at(0), to: END })).toBe(
      'Prometheus has been read for 3 of these 6 hours so far.',
    );
    expect(first.backfill.pendingIn({ from: MIDNIGHT, to: END })).toBeUndefined();

    const standby = run(lease, { lease: undefined });
    await standby.fill();
    expect([standby.backfill.progress.hoursRead, standby.prometheus.queries]).toEqual([3, 0]);
    const second = run(lease);
    await second.fill();
    expect(await second.total()).toEqual(SIX_HOURS);
    const third = run(lease);
    await third.fill();
    expect([third.backfill.progress.hoursRead, third.prometheus.queries]).toEqual([6, 0]);
  });

  it('keeps the readings of hours that were watched, adds what they lack, and fills the gaps', async () => {
    const lease = await newLease(database);
    const before = run(lease);
    await before.watch(60, 90);
    before.seeKill(KILLS[0]);
    await before.rollups.flush();
    const server = run(lease);
    await server.watch(180, 300);
    // Prometheus sees the last of them only in the next hour.
    for (const time of KILLS.slice(1)) server.seeKill(time);
    await server.fill();
    expect(await server.medians()).toEqual([500, 500, 500, 100, 100, 500]);
    expect(await server.total()).toEqual(SIX_HOURS);
    const noteOver = async (from, to) =>
      basisOf({ period: { from, to } }, [{ waste: {} }], await server.over(from, to)).note;
    expect(await noteOver(at(0), at(180))).toContain('Usage comes from Prometheus.');
    expect(await noteOver(at(180), at(300))).toContain('from the metrics API, with peaks from Prometheus.');
    expect(await noteOver(at(0), at(300))).toContain('from the metrics API and from Prometheus.');
  });

  it('fills the present hour up to its start, and keeps up as hours end', async () => {
    const server = run(await newLease(database));
    await server.fill(at(400));
    await server.watch(400, 480);
    expect(await server.total()).toMatchObject({ minutes: 475, weight: 475, throttled: 395 });
    await server.fill(at(485));
    expect(await server.total()).toMatchObject({ minutes: 475, weight: 475, throttled: 480 });
  });

  it.each([1, 2])('counts no time twice, whenever it watches, restarts or fails to write (seed %i)', async (seed) => {
    const [dice, lease] = [new Dice(seed), await newLease(database)];
    const write = (...rows) =>
      dice.next() < 0.15 ? Promise.reject(new Error('down')) : database.rollups.write(...rows);
    const ignoreOutage = (error) => error.message === 'down' || Promise.reject(error);
    const flaky = { rollups: { write, read: (...key) => database.rollups.read(...key) } };
    for (let minute = 0; minute < 360; minute += dice.int(0, 50)) {
      const [server, to] = [run(lease, { database: flaky }), Math.min(360, minute + dice.int(5, 90))];
      await server.step(at(minute)).catch(ignoreOutage);
      await server.watch(minute, (minute = to));
      await server.rollups.flush().catch(ignoreOutage);
      await server.step(at(minute)).catch(ignoreOutage);
    }
    const server = run(lease);
    await server.fill();
    const { minutes, weight, throttled } = await server.total();
    expect(throttled).toBe(360);
    for (const counted of [minutes, weight]) expect(counted).toSatisfy((value) => value > 324 && value <= 360);
  });

  it('shows a failure, stores none of a partial answer, and lets older days pass a bad one', async () => {
    const server = run(await newLease(database));
    const range = server.prometheus.range.bind(server.prometheus);
    server.prometheus.range = (query, times) =>
      times.from > MIDNIGHT && query.includes('cfs')
        ? Promise.reject(new PrometheusError('too-large', 'Too much.'))
        : range(query, times);
    await server.fill();
    expect(server.backfill.progress).toMatchObject({ hoursRead: 3, fault: 'Too much.' });
    expect(await server.total()).toMatchObject({ minutes: 180 });
    server.prometheus.range = range;
    await server.fill(END + 15 * MINUTE_MS);
    expect(server.backfill.progress).toMatchObject({ hoursRead: 6, fault: null });
  });

  it('takes an empty answer for unknown, and reads again once the labels are right', async () => {
    const lease = await newLease(database);
    const wrong = run(lease, { labels: { cluster: 'other' } });
    await wrong.fill();
    expect(wrong.backfill.progress).toMatchObject({ hoursRead: 6, hoursEmpty: 6 });
    expect(await wrong.over(at(0), END)).toBeUndefined();
    const right = run(lease);
    await right.fill();
    expect(await right.total()).toEqual(SIX_HOURS);
  });
});
