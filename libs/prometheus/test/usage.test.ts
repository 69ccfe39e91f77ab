import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { oomKillId, oomKillsOf, ORIGIN } from '@bayplan/analysis/rollups';
import { controller, deployed, node, pod, stateful, viewOf } from '@bayplan/cluster/testing';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@bayplan/common';
import { Dice } from '../../../test/support/dice';
import { MetricsStore, STORES } from '../../../test/support/metrics-store';
import { needs } from '../../../test/support/needs';
import { containerSeries, gauge, killSeries, ownerSeries, podSeries } from '../../../test/support/usage-series';
import {
  diagnosePrometheus,
  PastUsage,
  Prometheus,
  PrometheusError,
  Querier,
  readPresentUsage,
  USAGE_SERIES,
} from '../src';

// Four hours around a midnight.
const START = Math.floor(Date.now() / DAY_MS - 1) * DAY_MS - 2 * HOUR_MS;
const at = (minutes) => START + minutes * MINUTE_MS;
const span = (from, to) => ({ from: at(from), to: at(to) });
const [ALL, PERIOD] = [span(-30, 260), span(0, 240)];
const ids = (name, more) => ({ namespace: 'shop', pod: name, container: 'main', ...more });
const setOf = (replicaset, owner) => ownerSeries({ namespace: 'shop', replicaset }, owner, ALL);
const exported = ({ labels: { namespace, pod: name, container, ...rest }, ...series }) => ({
  ...series,
  labels: {
    ...rest,
    namespace: 'monitoring',
    pod: 'scraper',
    container: 'scraper',
    exported_namespace: namespace,
    ...(name && { exported_pod: name }),
    ...(container && { exported_container: container }),
  },
});

const withId = (id) => (series) => ({ ...series, labels: { ...series.labels, id } });

const dice = new Dice(3);
const NOISE = Array.from({ length: 291 }, () => 0.1 + 2 * dice.next() ** 4);
const noisy = (time) => NOISE[(time - ALL.from) / MINUTE_MS];
const SHOWN_AT = at(200) + 13_000;
const KILLS = [at(-20), at(31) + 5000, at(119) + 50_000, SHOWN_AT];
const steady = { ...ALL, cores: 0.5, bytes: 4e8 };

const SERIES = [
  // Scraped twice, with its total and its pause container, a reset and a spike.
  ...['kubelet', 'cadvisor'].flatMap((job) => [
    ...containerSeries(ids('web-old-1', { job }), {
      ...span(-30, 120),
      cores: 0.5,
      resetAt: at(50),
      bytes: (time) => (time === at(77) ? 9e8 : 4e8),
    }),
    ...containerSeries({ namespace: 'shop', pod: 'web-old-1', job }, { ...span(-30, 120), cores: 7, bytes: 7e9 }),
    ...containerSeries(ids('web-old-1', { job, container: 'POD' }), span(-30, 120)),
  ]),
  ownerSeries({ namespace: 'shop', pod: 'web-old-1' }, 'ReplicaSet/web-old', span(-30, 120)),
  ownerSeries({ namespace: 'shop', pod: 'web-old-1', owner_is_controller: 'false' }, 'Tenant/a', span(-30, 120)),
  setOf('web-old', 'Deployment/web'),
  // It restarts, and so has two series for a while.
  ...containerSeries(ids('web-abc12-0', { id: 'first' }), { ...steady, ...span(120, 180) }),
  ...containerSeries(ids('web-abc12-0', { id: 'second' }), { ...steady, ...span(180, 260) }),
  ownerSeries({ namespace: 'shop', pod: 'web-abc12-0' }, 'ReplicaSet/web-abc12', span(120, 260)),
  // They only share the start of its name.
  ...podSeries('web-admin-1-a', 'ReplicaSet/web-admin-1', { ...ALL, cores: 3 }),
  setOf('web-admin-1', 'Deployment/web-admin'),
  ...podSeries('web-zzz-1', 'ReplicaSet/web-zzz', { ...ALL, cores: 4 }),
  ...podSeries('web-bare', '<none>/<none>', { ...ALL, cores: 5 }),
  ...containerSeries(ids('web-abc12-unowned'), { ...ALL, cores: 6 }),
  ...podSeries('etcd-a', 'Node/a', ALL),

  // One name, for a bare pod and then for two workloads in turn.
  ...podSeries('twice-0', '<none>/<none>', { ...span(-30, 30), bytes: 9e9 }).map(withId('bare')),
  ...podSeries('twice-0', 'StatefulSet/twice', { ...span(32, 120), bytes: 2e8 }).map(withId('set')),
  ...killSeries(ids('twice-0', { uid: 'set' }), span(32, 120), [at(70)]),
  ...podSeries('twice-0', 'Kafka/twice', { ...span(122, 260), bytes: 7e8 }).map(withId('kafka')),

  ...podSeries('canary-1-a', 'ReplicaSet/canary-1', ALL),
  setOf('canary-1', 'Rollout/canary'),
  ...podSeries('nightly-1-a', 'Job/nightly-1', { ...span(11, 13), cores: 2 }),
  ownerSeries({ namespace: 'shop', job_name: 'nightly-1' }, 'CronJob/nightly', ALL),
  ...podSeries('agent-a', 'DaemonSet/agent', ALL),
  ...podSeries('pg-1', 'Cluster/pg', ALL),
  ...podSeries('noisy-0', 'StatefulSet/noisy', { ...ALL, cores: noisy }),
  ...podSeries('slow-0', 'StatefulSet/slow', {
    ...span(60, 260),
    cores: (time) => (time <= at(63) ? 2 : 0.1),
    throttled: (time) => (time > at(100) && time <= at(130) ? 0.6 : 0),
  }),
  gauge('kube_pod_container_state_started', ids('slow-0'), span(60, 260), at(60) / 1000),
  ...[
    ...podSeries('moved-1-a', 'ReplicaSet/moved-1', steady),
    ...containerSeries(ids('moved-1-a', { container: 'POD' }), ALL),
    ...containerSeries({ namespace: 'shop', pod: 'moved-1-a' }, ALL),
    setOf('moved-1', 'Deployment/moved'),
    ...killSeries(ids('moved-1-a', { uid: 'moved' }), ALL, [at(40)]),
  ].map(exported),

  ...['dated', 'undated'].flatMap((name) => [
    ...podSeries(`${name}-0`, `StatefulSet/${name}`, ALL),
    ...killSeries(ids(`${name}-0`, { uid: name }), ALL, KILLS, { dated: name === 'dated' }),
  ]),
  ...podSeries('long-ago-0', 'StatefulSet/long-ago', ALL),
  ...killSeries(ids('long-ago-0', { uid: 'ago' }), ALL, [at(-5000)], { dated: false }),
  ...podSeries('once-a', 'Job/once', span(20, 30)),
  gauge('kube_pod_container_status_terminated_reason', ids('once-a', { reason: 'OOMKilled' }), span(30, 260)),

  ...containerSeries({ id: '/', instance: '10.0.0.1:10250', node: 'a' }, { ...ALL, cores: 3, bytes: 8e9 }),
].map((series) => ({ ...series, labels: { ...series.labels, cluster: 'prod' } }));
SERIES.push(...containerSeries(ids('web-old-1', { cluster: 'staging' }), { ...ALL, cores: 9, bytes: 9e9 }));

const [undatedSet, undatedPod] = stateful('undated', ['a']).filter(({ kind }) => ['StatefulSet', 'Pod'].includes(kind));
const lastState = { terminated: { reason: 'OOMKilled', finishedAt: new Date(SHOWN_AT).toISOString() } };
const view = viewOf(node('a'), deployed('web', ['a']), controller('StatefulSet', 'noisy'), pod('other'), undatedSet, {
  ...undatedPod,
  metadata: { ...undatedPod.metadata, uid: 'undated' },
  status: { phase: 'Running', containerStatuses: [{ name: 'main', lastState }] },
});

const readAll = (client) => new PastUsage(client, view, PERIOD).totalsOf(['all', 'of them']);
const encoded = (totals) => Object.fromEntries([...totals].map(([key, total]) => [key, total.encode().join()]));

for (const kind of STORES) {
  needs(kind, 'promtool')(`usage from a real ${kind}`, () => {
    let [store, client, totals] = [];
    const main = (workload) => totals.get(`shop/${workload}`).containers.get('main');
    beforeAll(async () => {
      store = await MetricsStore.start(SERIES, kind);
      client = new Prometheus({ url: store.url, labels: { cluster: 'prod' } });
      totals = await readAll(client);
    });
    afterAll(() => store?.stop());

    it('gives each pod to the workload that owned it, and to no other', () => {
      const sets = ['dated', 'long-ago', 'noisy', 'slow', 'twice', 'undated'].map((name) => `StatefulSet/${name}`);
      const deployments = ['moved', 'web', 'web-admin'].map((name) => `Deployment/${name}`);
      const others = ['Job/once', 'Kafka/twice', 'ReplicaSet/web-zzz', 'Rollout/canary'];
      expect([...totals.keys()].sort()).toEqual(
        ['Cluster/pg', 'CronJob/nightly', 'DaemonSet/agent', ...deployments, ...others, ...sets].map(
          (key) => `shop/${key}`,
        ),
      );
    });

    it.each(['web', 'moved'])('is not misled by duplicates, totals, resets, restarts or renamed labels: %s', (name) => {
      const { cpuMillis, memoryBytes, coveredMs } = main(`Deployment/${name}`);
      expect([...totals.get(`shop/Deployment/${name}`).containers.keys()]).toEqual(['main']);
      for (const value of [cpuMillis.quantile(0.5), cpuMillis.quantile(0.95)]) expect(value / 500).toBeCloseTo(1, 1);
      expect(cpuMillis.peak / 500).toBeCloseTo(1, 1);
      expect([memoryBytes.peak, coveredMs]).toEqual([name === 'web' ? 9e8 : 4e8, 4 * HOUR_MS]);
    });

    it('gives a name that was used again to each owner for its own time', () => {
      const seen = ['StatefulSet/twice', 'Kafka/twice'].map(main);
      expect(seen.map(({ memoryBytes, oomKills }) => [memoryBytes.peak, oomKills.size])).toEqual([
        [2e8, 1],
        [7e8, 0],
      ]);
      // Less the steps around each change of hands.
      expect(seen[0].coveredMs).toBeGreaterThanOrEqual(75 * MINUTE_MS);
      expect(seen[1].coveredMs).toBeGreaterThanOrEqual(105 * MINUTE_MS);
    });

    it('gives no usage from a store whose clusters would be mixed', async () => {
      const mixed = new Prometheus({ url: store.url });
      await expect(readAll(mixed)).rejects.toThrow('holds the clusters prod and staging');
      await expect(readPresentUsage(mixed, view, at(181))).rejects.toThrow('Set prometheus.labels');
    });

    it('has the p95 of minutes, which means over five would hide, and that of a short Job', () => {
      const minutes = NOISE.slice(31, 271).sort((a, b) => a - b);
      const { cpuMillis } = main('StatefulSet/noisy');
      expect(cpuMillis.quantile(0.95) / (1000 * minutes[227])).toBeCloseTo(1, 1);
      expect(cpuMillis.peak).toBeCloseTo(1000 * minutes.at(-1), 1);
      expect(main('CronJob/nightly').cpuMillis.quantile(0.95) / 2000).toBeCloseTo(1, 1);
    });

    it('brings throttling and the peak at start-up, and leaves them unknown where there are no series', () => {
      const { throttling, startup } = main('StatefulSet/slow');
      expect([throttling.throttledMs, startup.cpuMillis]).toEqual([30 * MINUTE_MS, 2000]);
      expect(main('Deployment/web')).toMatchObject({ throttling: { readMs: 0 }, startup: undefined, killsUnreadMs: 0 });
    });

    it('counts each kill of the period once, under the ID that watching gives it where it can', () => {
      const kills = (workload) => [...main(workload).oomKills];
      expect(kills('StatefulSet/dated')).toEqual(KILLS.slice(1).map((time) => [oomKillId('dated', time), 5e8]));
      expect(kills('StatefulSet/undated')).toHaveLength(3);
      expect(kills('StatefulSet/undated')).toContainEqual([
        oomKillsOf(view.get('Pod', 'shop', 'undated-0'))[0].id,
        5e8,
      ]);
      expect(['Job/once', 'Deployment/moved', 'StatefulSet/long-ago'].map((key) => kills(key).length)).toEqual([
        1, 1, 0,
      ]);
    });

    it('gives one workload the same alone, by the hour', async () => {
      const [past, key] = [new PastUsage(client, view, PERIOD), 'shop/Deployment/web'];
      expect((await past.totalsOf([key])).get(key).encode()).toEqual(totals.get(key).encode());
      expect([...(await past.hoursOf(key)).keys()]).toEqual([0, 60, 120, 180].map(at));
      expect(past.provenance.origins).toBe(ORIGIN.prometheus);
    });

    it('has only the present pods without kube-state-metrics, and says so', async () => {
      const staging = new Prometheus({ url: store.url, labels: { cluster: 'staging' } });
      expect((await readAll(staging)).size).toBe(0);
      const old = viewOf(deployed('web', ['a', 'a'], { hash: 'old' }));
      const total = (await new PastUsage(staging, old, PERIOD).totalsOf(['a', 'b'])).get('shop/Deployment/web');
      expect(total.origins).toBe(ORIGIN.prometheus | ORIGIN.withoutOwners);
      expect(total.containers.get('main')).toMatchObject({ coveredMs: 4 * HOUR_MS, killsUnreadMs: 4 * HOUR_MS });
    });

    it('stands in for the metrics API', async () => {
      const { pods, nodes } = await readPresentUsage(client, view, at(181));
      for (const name of ['web-abc12-0', 'moved-1-a'])
        expect(pods.get(`shop/${name}`)).toEqual([{ name: 'main', cpuMillis: 500, memoryBytes: 4e8 }]);
      expect(pods.get('shop/web-old-1')).toBeUndefined();
      expect([...nodes]).toEqual([['a', { cpuMillis: 3000, memoryBytes: 8e9 }]]);
      expect(await readPresentUsage(client, view, at(-600))).toBeUndefined();
    });

    it('names each series that is missing, and a store whose clusters would be mixed', async () => {
      const faults = async (labels) =>
        (await diagnosePrometheus(new Prometheus({ url: store.url, labels }), USAGE_SERIES, at(100))).filter(
          ({ status }) => status !== 'ok',
        );
      expect(await faults({ cluster: 'prod' })).toEqual([]);
      expect(await faults({})).toMatchObject([
        { status: 'failed', detail: expect.stringContaining('prod and staging') },
      ]);
      const elsewhere = await faults({ cluster: 'dev' });
      expect(elsewhere.map(({ name }) => name)).toEqual(USAGE_SERIES.map(({ metric }) => metric));
      expect(elsewhere[0]).toMatchObject({
        status: 'failed',
        detail: expect.stringContaining('not with prometheus.labels'),
      });
    });

    it('gives the same when the store refuses large queries', async () => {
      const before = client.queries;
      await readAll(client);
      const whole = client.queries - before;
      await store.restart(kind === 'prometheus' ? '--query.max-samples=600' : '-search.maxPointsPerTimeseries=20');
      expect(encoded(await readAll(client))).toEqual(encoded(totals));
      expect(client.queries - before - whole).toBeGreaterThan(whole);
    });
  });
}

describe('asking in parts', () => {
  const question = { kind: 'any', names: [...'abcdefg'], period: PERIOD, query: (names) => names.join('') };
  const failing = (fault, when) => {
    const asked = [];
    async function range(query, { from, to, stepMs }) {
      const times = Array.from({ length: (to - from) / stepMs + 1 }, (_, i) => from + i * stepMs);
      if (when(asked.push(query), query.length * times.length)) throw new PrometheusError(fault, fault);
      return [...query].flatMap((name) => times.map((time) => name + time));
    }
    return { asked, querier: new Querier({ range }, undefined, 0) };
  };

  it.each([1, 5, 47, 48, 100, 336])('asks for each point once, where a store takes %i', async (most) => {
    const points = await failing('too-large', (_, size) => size > most).querier.range(question);
    expect([points.length, new Set(points).size]).toEqual([7 * 48, 7 * 48]);
  });

  it.each([
    ['too-large', 10],
    ['unavailable', 3],
    ['partial', 3],
    ['refused', 1],
  ])('gives up on what is always %s after %i queries', async (fault, queries) => {
    const { querier, asked } = failing(fault, () => true);
    await expect(querier.range(question)).rejects.toThrow(fault);
    expect(asked).toHaveLength(queries);
  });

  it('goes on after a failure that passes, and keeps a query short', async () => {
    const { querier, asked } = failing('unavailable', (count) => count === 1);
    const names = ['x', 'y', 'z'].map((letter) => letter.repeat(7000));
    expect(await querier.range({ ...question, names, period: span(0, 5) })).toHaveLength(21_000);
    expect(asked.map(({ length }) => length)).toEqual([14_000, 14_000, 7000]);
  });
});
