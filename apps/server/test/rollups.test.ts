import { pino } from 'pino';
import { expect, it } from 'vitest';
import { DAY_MS, HOUR_MS } from '@bayplan/common';
import { deployed, needs, node, recordOf, viewOf } from '@bayplan/cluster/testing';
import { LeaseLostError } from '@bayplan/history';
import { newLease, onBothDatabases } from '../../../libs/history/test/databases';
import { Dice } from '../../../test/support/dice';
import { periodOf } from '@bayplan/analysis/usage';
import { ClusterRollups } from '../src/rollups/cluster-rollups';
import { Collector } from '../src/rollups/collector';

const log = pino({ level: 'silent' });
const MINUTE_MS = 60_000;
const START = Date.UTC(2026, 0, 5, 21);
const WEB = 'shop/Deployment/web';
const objects = deployed('web', ['a', 'a', 'a'], { podSpec: needs('500m') });

/** What one run of a server has. */
function run(database, lease, intervalMs = MINUTE_MS) {
  const warnings = [];
  const view = viewOf(node('a', { zone: 'x' }), objects);
  const storage = { database, clusterId: lease.clusterId, lease };
  const rollups = new ClusterRollups(storage, { warn: (message) => warnings.push(message) });
  const collector = new Collector({ view, log }, rollups, intervalMs);
  const read = (time, readings = [{ cpuMillis: 100, memoryBytes: 1000 }], rest = {}) => {
    const pods = new Map(readings.map((reading, i) => [`shop/web-abc12-${i}`, [{ name: 'main', ...reading }]]));
    collector.usage({ time, nodes: new Map([['a', readings[0]]]), pods, ...rest });
  };
  const flush = () => collector.settle().then(() => rollups.flush());
  const total = async (from = START, to = START + DAY_MS) => {
    await collector.settle();
    return (await rollups.workloadsOver({ from, to }, [WEB], false)).get(WEB)?.containers.get('main');
  };
  return { view, storage, rollups, collector, read, flush, total, warnings };
}

onBothDatabases('rollups', (database) => {
  it('mark the packing of a step anew with each reading, until the step is over', async () => {
    const { collector, rollups, read } = run(database(), await newLease(database()), MINUTE_MS);
    const seen = [];
    for (const [minute, cpuMillis] of [
      [1, 100],
      [2, 300],
      [5, 900],
      [6, 900],
    ]) {
      read(START + minute * MINUTE_MS, [{ cpuMillis, memoryBytes: 1000 }]);
      const mark = await collector.settlePacking(START + 5 * MINUTE_MS);
      seen.push([(mark - START) / MINUTE_MS, (await rollups.usageAt(START, ['a'])).nodes.get('a').cpuMillis]);
    }
    expect(seen).toEqual([
      [1, 100],
      [2, 200],
      [5, 200],
      [5, 200],
    ]);
  });

  it('give percentiles within 2% of the exact ones, across restarts, hours and days', async () => {
    const lease = await newLease(database());
    const dice = new Dice(5);
    const stepMs = 4 * MINUTE_MS;
    const end = START + 30 * HOUR_MS;
    const seen = [];
    let server = run(database(), lease, stepMs);
    for (let time = START, i = 1; time < end; time += stepMs, i++) {
      const daily = 1.5 + Math.sin((2 * Math.PI * time) / DAY_MS);
      const readings = [0, 1, 2].map(() => ({
        cpuMillis: daily * Math.exp(dice.next() * 9 - 2),
        memoryBytes: Math.round(2e8 * daily + dice.next() ** 8 * 3e9),
      }));
      seen.push(...readings.map((reading) => ({ time, ...reading })));
      server.read(time, readings);
      if (i % 37 === 0) await server.flush();
      if (i % 111 === 0) server = run(database(), lease, stepMs);
    }

    // The first spans a whole day, hours on both sides of it, and readings that are not written yet.
    for (const [from, to] of [
      [START, end],
      [START + 2 * HOUR_MS, START + 9 * HOUR_MS],
    ]) {
      const total = await server.total(from, to);
      expect(total.coveredMs).toBe(to - from);
      for (const field of ['cpuMillis', 'memoryBytes']) {
        const sorted = seen
          .filter(({ time }) => time >= from && time < to)
          .map((it) => it[field])
          .sort((a, b) => a - b);
        for (const share of [0.5, 0.95]) {
          expect(
            Math.abs(total[field].quantile(share) / sorted[Math.ceil(share * sorted.length) - 1] - 1),
          ).toBeLessThan(0.02);
        }
        expect(total[field].peak).toBeCloseTo(sorted.at(-1), 2);
      }
    }
  });

  it('lose nothing and count nothing twice where a write fails, whether or not it was committed', async () => {
    const lease = await newLease(database());
    const { rollups: store } = database();
    let writes = 0;
    const write = async (...args) => {
      if (++writes !== 1) await store.write(...args);
      if (writes === 1 || writes === 3) throw new Error('connection reset');
    };
    const server = run({ rollups: { read: store.read, write } }, lease);
    for (const minute of [0, 1]) {
      server.read(START + minute * MINUTE_MS);
      await expect(server.flush()).rejects.toThrow('connection reset');
      expect((await server.total()).coveredMs).toBe((minute + 1) * MINUTE_MS);
    }
    await server.flush();
    const { total } = run(database(), lease);
    expect((await total()).coveredMs).toBe(2 * MINUTE_MS);
    expect((await total(Date.UTC(2026, 0, 5), Date.UTC(2026, 0, 6))).coveredMs).toBe(2 * MINUTE_MS);
  });

  it('are written by the holder of the lease alone, and once where two collectors overlapped', async () => {
    const lease = await newLease(database());
    const [old, standby] = [run(database(), lease), run(database(), lease)];
    for (const minute of [0, 1, 2]) [old, standby].forEach(({ read }, i) => read(START + minute * MINUTE_MS + i));
    await old.flush();
    await database().leases.release(lease);
    standby.storage.lease = await database().leases.acquire({ clusterId: lease.clusterId, name: 'test' });
    await standby.flush();
    old.read(START + 3 * MINUTE_MS, [{ cpuMillis: 9000, memoryBytes: 1 }]);
    await expect(old.flush()).rejects.toThrow(LeaseLostError);
    standby.read(START + 3 * MINUTE_MS + 1);
    await standby.flush();
    const total = await run(database(), lease).total();
    expect([total.coveredMs, total.cpuMillis.peak]).toEqual([4 * MINUTE_MS, 100]);
  });

  it('count each OOM kill once, after restarts and after its pod has gone', async () => {
    const lease = await newLease(database());
    const killedAt = (time) => {
      const terminated = { reason: 'OOMKilled', finishedAt: new Date(time).toISOString() };
      return recordOf({
        ...objects[2],
        status: { phase: 'Running', containerStatuses: [{ name: 'main', lastState: { terminated } }] },
      });
    };
    const first = run(database(), lease);
    for (const time of [START, START, START + HOUR_MS]) {
      for (const transition of first.view.put(killedAt(time))) first.collector.changed({ ...transition, time });
    }
    await first.flush();
    const second = run(database(), lease);
    second.view.put(killedAt(START + HOUR_MS));
    second.collector.synced(START + 5 * HOUR_MS);
    await second.flush();
    expect((await run(database(), lease).total()).oomKills.size).toBe(2);
  });

  it('leave a gap uncovered, and take a back-dated reading for the time that it stands for', async () => {
    const server = run(database(), await newLease(database()));
    for (const minute of [10, 25, 40])
      server.read(START + minute * MINUTE_MS, undefined, { resolutionMs: 15 * MINUTE_MS });
    for (const minute of [41, 55, 56]) server.read(START + minute * MINUTE_MS, [{ cpuMillis: 900, memoryBytes: 1 }]);
    const total = await server.total();
    expect([total.coveredMs / MINUTE_MS, Math.round(total.cpuMillis.quantile(0.9))]).toEqual([
      48,
      expect.closeTo(100, -1),
    ]);
    expect((await server.rollups.usageAt(START + 16 * MINUTE_MS, ['a'])).nodes.get('a').cpuMillis).toBe(100);
  });

  it("keep packing without a metrics API, and nodes' usage by the five minutes", async () => {
    const lease = await newLease(database());
    const server = run(database(), lease);
    server.collector.contact(START);
    server.view.remove({ kind: 'Pod', namespace: 'shop', name: 'web-abc12-2' });
    server.read(START + 10 * MINUTE_MS, [{ cpuMillis: 100, memoryBytes: 10 }]);
    server.read(START + 11 * MINUTE_MS, [{ cpuMillis: 300, memoryBytes: 30 }]);
    await server.flush();

    const { rollups } = run(database(), lease);
    const { points } = await rollups.packingOver({ from: START, to: START + HOUR_MS }, 'zone/x');
    expect(points).toMatchObject([
      { time: '2026-01-05T21:00:00.000Z', nodes: 1, cpuMillis: { requested: 1500, used: null } },
      { time: '2026-01-05T21:10:00.000Z', nodes: 1, cpuMillis: { requested: 1000, used: 200 } },
    ]);
    expect(await rollups.usageAt(START + MINUTE_MS, ['a'])).toBeUndefined();
    expect(await rollups.usageAt(START + 12 * MINUTE_MS, ['a', 'gone'])).toEqual({
      time: START + 10 * MINUTE_MS,
      resolutionMs: 5 * MINUTE_MS,
      nodes: new Map([['a', { cpuMillis: 200, memoryBytes: 20 }]]),
      pods: new Map(),
    });
  });

  it('set aside a row that cannot be stored, say so, and go on', async () => {
    const lease = await newLease(database());
    const server = run(database(), lease);
    const kill = { id: 1, container: 'main', limitBytes: 0 };
    server.rollups.workloads.at(Date.parse('0000-01-01T00:00:00Z'), 'shop/Deployment/early').addOomKill(kill);
    server.rollups.workloads.at(START, 'shop/Thing/a\0b').addOomKill(kill);
    server.read(START);
    await server.flush();
    expect(server.rollups.unwritten).toBe(0);
    expect((await run(database(), lease).total()).coveredMs).toBe(MINUTE_MS);
    expect([...new Set(server.warnings.map((warning) => warning.split(':')[0]))]).toEqual([
      'The usage of shop/Deployment/early could not be stored, and was set aside',
      'The usage of shop/Thing/a\uFFFDb could not be stored, and was set aside',
    ]);
  });

  it('are pruned once they have ended', async () => {
    const lease = await newLease(database());
    const server = run(database(), lease);
    for (const hour of [0, 3, 4]) server.read(START + hour * HOUR_MS);
    await server.flush();
    await server.rollups.prune(lease, START + 4.5 * HOUR_MS);
    const period = periodOf(7 * DAY_MS, undefined, START + 5 * HOUR_MS);
    expect([...(await server.rollups.workloadByHour(period, WEB)).keys()]).toEqual([START + 4 * HOUR_MS]);
    const totals = await server.rollups.workloadsOver(period, [WEB], true);
    expect(totals.get(WEB).containers.get('main').coveredMs).toBe(2 * MINUTE_MS);
    expect((await server.rollups.packingOver(period, 'cluster')).points).toHaveLength(1);
  });
});
