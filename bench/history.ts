// The history's size on disk, and the time to reach its past, on a throwaway PostgreSQL server.
// usage: npx tsx bench/history.ts [NODES] [CHANGES]
import { randomUUID } from 'node:crypto';
import { ClusterState, type PodRecord, type Transition } from '@bayplan/cluster';
import { container, deployed, node, recordOf } from '@bayplan/cluster/testing';
import { HistoryReader, openDatabase, RecordedPast, Recorder } from '@bayplan/history';
import { Dice, Postgres, query } from '../test/support';

const [nodes = 5000, changes = 1_000_000] = process.argv.slice(2).map(Number);
const PODS_PER_NODE = 30;
const REPLICAS = [1, 2, 2, 2, 3, 3, 3, 5, 6, 10, 20, 60];
const CHANGES_PER_SECOND = 2000;
const CHANGES_PER_FLUSH = 1000;

const dice = new Dice(1);
const view = new ClusterState();
const anyNode = () => `node-${dice.int(0, nodes - 1)}`;
let now = Date.UTC(2026, 0, 1);

function fill(): PodRecord[] {
  for (let i = 0; i < nodes; i++) {
    const images = Array.from({ length: 30 }, () => dice.int(0, 400)).map((app) => ({
      names: [`registry.example/app-${app}@sha256:${String(app).padStart(64, 'a')}`, `registry.example/app-${app}:1`],
      sizeBytes: 4e7 + app,
    }));
    view.put(recordOf(node(`node-${i}`, { zone: `zone-${i % 3}`, images, metadata: { uid: randomUUID() } })));
  }
  for (let app = 0; view.count('Pod') < nodes * PODS_PER_NODE; app++) {
    const requests = { cpu: `${dice.int(1, 20) * 50}m`, memory: `${dice.int(1, 16) * 128}Mi` };
    const podSpec = { containers: [container(requests, { image: `registry.example/app-${app}:1.4.2` })] };
    const hosts = Array.from({ length: dice.pick(REPLICAS) }, anyNode);
    for (const object of deployed(`app-${app}`, hosts, { namespace: `team-${app % 100}`, podSpec })) {
      view.put({ ...recordOf(object), uid: randomUUID(), createdAt: now });
    }
  }
  return view.list('Pod');
}

/** Replaces a pod of a workload chosen at random, which is the worst case for sharing and for the index. */
function* replacement(pods: PodRecord[]): Generator<Transition> {
  const index = dice.int(0, pods.length - 1);
  const old = pods[index]!;
  const uid = randomUUID();
  const created = { ...old, uid, name: `${old.owner?.name}-${uid.slice(0, 8)}`, createdAt: now, ready: false };
  const bound = { ...created, phase: 'Pending' as const, node: anyNode(), scheduledAt: now };
  yield* view.put({ ...old, deletionAt: now });
  yield* view.put({ ...bound, node: undefined, scheduledAt: undefined });
  yield* view.put(bound);
  yield* view.put((pods[index] = { ...bound, phase: 'Running', ready: true }));
  yield* view.remove(old);
}

async function timed<T>(title: string, task: () => Promise<T>): Promise<T> {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await task();
  const { user, system } = process.cpuUsage(cpu);
  console.log(`${title}: ${Math.round(performance.now() - start)} ms, ${Math.round((user + system) / 1000)} ms of CPU`);
  return result;
}

const postgres = await Postgres.start();
const database = await openDatabase({ url: postgres.url() });
const clusterId = await database.leases.register('bench', 'bench');
const recorder = new Recorder({ database, view, now: () => now });
const pods = await timed('Building the live view', async () => fill());
recorder.live(now);
recorder.setLease(await database.leases.acquire({ clusterId, name: 'bench' }));
await timed('The first checkpoint', () => recorder.flush());

const start = now;
await timed(`Making and recording ${changes} changes`, async () => {
  for (let made = 0; made < changes;) {
    for (const change of replacement(pods)) {
      now = start + Math.floor((++made * 1000) / CHANGES_PER_SECOND);
      recorder.changed({ ...change, time: now, inferred: false });
    }
    if (recorder.waiting.length < CHANGES_PER_FLUSH) continue;
    await recorder.flush();
    await recorder.checkpoint();
  }
  await recorder.flush();
});

const tables = await query<{ name: string; bytes: number }>(
  postgres.url(),
  `SELECT relname AS name, pg_total_relation_size(relid)::float8 AS bytes FROM pg_stat_user_tables ORDER BY 2 DESC`,
);
const perChange = (bytes: number) => Math.round(bytes / changes);
const largest = tables.slice(0, 3).map(({ name, bytes }) => `${name} ${perChange(bytes)}`);
console.log(
  `Bytes a change on disk: ${perChange(tables.reduce((sum, { bytes }) => sum + bytes, 0))} (${largest.join(', ')})`,
);
console.log(`Bytes a change as retention counts them: ${perChange((await database.retention.sizes()).logBytes)}`);

// A new reader each time, so that nothing is cached.
const newReader = () => new HistoryReader(database, clusterId, recorder);
for (const share of [0.999, 0.9, 0.5, 0.17, 0]) {
  await timed(`The instant ${share * 100}% through`, () =>
    newReader().at(Math.round(start + (now - start) * share), now),
  );
}
const past = new RecordedPast(newReader(), view);
await timed('100 bindings looked up', async () => {
  for (const pod of pods.slice(0, 100)) await past.bindingOf(pod);
});
await timed('The whole range counted', () => newReader().changeCounts(start, (now - start) / 120, 120));
console.log(`Peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`);

await database.close();
await postgres.stop();
