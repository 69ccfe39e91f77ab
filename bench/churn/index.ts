// One long run of churn on the large cluster, with a dashboard open. The feed's clients are there for the first half.
// After five sixths, which by default is a million changes, the rate drops to a tenth and the past is asked about.
import { setTimeout as sleep } from 'node:timers/promises';
import { query } from '../../test/support';
import { atMost, type Bench, duration, mebibytes, percentile, times, whole } from '../harness/bench';
import type { Rig } from '../harness/rig';
import { openDashboard } from './dashboard';
import { listen } from './listeners';
import { askAboutPast, landmarkOf } from './past';

const SAMPLES = 120;
const MAX_BACKLOG_MS = 5000;
const MAX_RESIDENT_BYTES = 900 * 2 ** 20;

async function databaseBytes({ postgres }: Rig): Promise<number> {
  const sql = 'SELECT sum(pg_total_relation_size(relid))::float8 AS bytes FROM pg_stat_user_tables';
  const [{ bytes }] = await query<{ bytes: number }>(postgres.url(), sql);
  return bytes;
}

export async function churn(bench: Bench): Promise<void> {
  const { rate, seconds, clients, browser } = bench.options;
  const rig = await bench.large();
  const dashboard = browser ? await bench.attempt('The dashboard', () => openDashboard(bench, rig)) : undefined;
  const idle = await rig.stretch('idle', () => sleep(2000));
  const before = { bytes: await databaseBytes(rig), changes: await rig.caughtUp() };
  const listeners = await listen(rig, clients);

  const start = performance.now();
  const churning = rig.api
    .order({ do: 'churn', rate, changes: (rate * seconds * 5) / 6 })
    .then(() => rig.api.order({ do: 'churn', rate: rate / 10, changes: (rate * seconds) / 60 }));
  const reach = (share: number) => sleep(Math.max(0, start + share * seconds * 1000 - performance.now()));
  const samples: { backlogMs: number; residentBytes: number }[] = [];
  const sampleUpTo = async (share: number) => {
    while (samples.length < share * SAMPLES) {
      await reach((samples.length + 1) / SAMPLES);
      samples.push({ backlogMs: await rig.backlogMs(), ...(await rig.probe('read')) });
    }
    return landmarkOf(rig);
  };

  let old, earlyPageBytes, firstFeedMs;
  const busy = await rig.stretch('churn', async () => {
    await sampleUpTo(1 / SAMPLES);
    firstFeedMs = listeners.feedMsSoFar();
    const first = await sampleUpTo(0.1);
    earlyPageBytes = await dashboard?.heapBytes();
    old = [first, await sampleUpTo(0.3)];
    await sampleUpTo(0.5);
  });
  const { feedMs, watchMs, resyncs } = listeners.stop();
  const title = `${whole(rate)} pod changes a second for ${seconds / 2} s`;
  bench.report({
    name: `Event-loop delay, p99, at ${title}`,
    ...atMost(busy.delayP99Ms, 50, duration),
    baseline: `idle: ${duration(idle.delayP99Ms)}`,
  });
  bench.report({ name: 'The longest delay meanwhile', measured: duration(busy.delayMaxMs) });
  bench.report({ name: 'Processor time meanwhile', measured: `${(busy.cpuMs / busy.wallMs).toFixed(2)} cores` });
  bench.report({
    name: `Watch event to each of ${clients} socket clients, p99 (${resyncs} resynchronised)`,
    ...atMost(percentile(feedMs, 0.99), 250, duration),
    baseline: `a bare watch: ${duration(percentile(watchMs, 0.99))}; the first ${whole(seconds / SAMPLES)} s alone: ${duration(percentile(firstFeedMs, 0.99))}`,
  });

  const recent = [await sampleUpTo(0.75), await sampleUpTo(5 / 6)];
  const fifth = Math.floor(samples.length / 5);
  const [early, late] = [samples.slice(fifth, 2 * fifth), samples.slice(-fifth)];
  const most = (some: typeof samples, field: keyof (typeof samples)[0]) =>
    Math.max(...some.map((sample) => sample[field]));
  bench.report({
    name: `Backlog of the history, at worst, in the last fifth of ${whole((seconds * 5) / 6)} s`,
    ...atMost(most(late, 'backlogMs'), MAX_BACKLOG_MS, duration),
    baseline: `in the second fifth: ${duration(most(early, 'backlogMs'))}`,
  });
  const [earlyBytes, lateBytes] = [most(early, 'residentBytes'), most(late, 'residentBytes')];
  bench.report({
    name: 'Resident memory, at most',
    ...atMost(most(samples, 'residentBytes'), MAX_RESIDENT_BYTES, mebibytes),
    baseline: `idle: ${mebibytes(idle.residentBytes)}`,
  });
  bench.report({
    name: 'Resident memory, at most, in the last fifth',
    ...atMost(lateBytes / earlyBytes, 1.15, times),
    baseline: `${mebibytes(lateBytes)}, against ${mebibytes(earlyBytes)} in the second fifth`,
  });
  await rig.caughtUp();
  await bench.attempt('The past', () => askAboutPast(bench, rig, { old, recent }));

  await churning;
  await rig.requireNothingLost();
  const sent = await rig.api.order({ do: 'count' });
  const changes = sent.changes - before.changes;
  bench.report({
    name: `On disk for a pod change, with indexes, checkpoints, alerts and usage, over ${whole(changes)}`,
    ...atMost(((await databaseBytes(rig)) - before.bytes) / changes, 500, (bytes) => `${whole(bytes)} B`),
    baseline: `its watch event: ${whole(sent.bytes / sent.changes)} B`,
  });
  await dashboard?.close(earlyPageBytes);
}
