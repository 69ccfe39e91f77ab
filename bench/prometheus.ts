// Two weeks of usage from a real store: by `bayplan usage`, and by a server that fills its rollups.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkloadUsage } from '@bayplan/analysis/usage';
import type { Cluster } from '@bayplan/api/clusters';
import { namespace } from '@bayplan/cluster/testing';
import { DAY_MS, HOUR_MS, MEBIBYTE, sumOf } from '@bayplan/common';
import {
  bayplanJson,
  BayplanServer,
  ControlPlane,
  type KubeObject,
  MetricsStore,
  Postgres,
  scratch,
} from '../test/support';
import { atMost, type Bench, duration, mebibytes, timed, whole } from './harness/bench';
import { resourceUse } from './harness/resource-use';
import { presentObjects, scrapedSeries } from './synthetic/scraped';

const MAX_BYTES = 512 * MEBIBYTE;
const PATIENCE_MS = 1_800_000;

async function queriesOf(store: MetricsStore): Promise<number> {
  const metrics = await (await fetch(`${store.url}/metrics`)).text();
  const counts = metrics.matchAll(/^\w+_http_requests_total\{.*"\/api\/v1\/query(?:_range)?"\} (\d+)/gm);
  return sumOf(counts, ([, count]) => Number(count));
}

/** `read` gives the workloads' usage, all of which must be there for the figure to count. */
async function measure(
  bench: Bench,
  store: MetricsStore,
  name: string,
  days: number,
  read: (env: NodeJS.ProcessEnv) => Promise<WorkloadUsage[]>,
) {
  const [peak, before] = [resourceUse(), await queriesOf(store)];
  const [ms, workloads] = await timed(() => read(peak.env));
  const seconds = workloads.flatMap(({ containers }) => containers.map(({ data }) => data.seconds));
  const least = Math.min(...seconds) * 1000;
  if (!(least >= days * DAY_MS - 2 * HOUR_MS)) throw new Error(`A container has only ${duration(least)} of data`);
  bench.report({
    name: `${name}, ${days} days of ${whole(sumOf(workloads, ({ pods, containers }) => pods * containers.length))} containers: peak memory`,
    ...atMost(peak.peakBytes(), MAX_BYTES, mebibytes),
    baseline: `${duration(ms)}, ${whole((await queriesOf(store)) - before)} queries`,
  });
}

async function command(bench: Bench, store: MetricsStore, objects: KubeObject[], end: number, days: number) {
  const file = join(scratch(), 'cluster.json');
  // A file's present is the latest time in it.
  const dated = objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, creationTimestamp: new Date(end) },
  }));
  writeFileSync(file, JSON.stringify({ kind: 'List', items: dated }));
  const args = ['usage', '-f', file, '--prometheus-url', store.url, '--period', `${days}d`, '-o', 'json'];
  await measure(
    bench,
    store,
    '`usage`',
    days,
    async (env) => (await bayplanJson<{ workloads: WorkloadUsage[] }>(args, { env, timeout: PATIENCE_MS })).workloads,
  );
}

async function server(bench: Bench, store: MetricsStore, objects: KubeObject[], days: number) {
  const [plane, postgres] = await Promise.all([ControlPlane.start(), Postgres.start()]);
  try {
    for (const name of new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? [])))
      await plane.create(namespace(name));
    // No controller runs, so an owner's UID need not be real.
    for (const { metadata, ...object } of objects) {
      const ownerReferences = metadata.ownerReferences?.map((owner) => ({ ...owner, uid: owner.name }));
      await plane.create({ ...object, metadata: { ...metadata, ownerReferences } });
    }
    await measure(bench, store, '`serve`', days, async (env) => {
      const config = { prometheus: { url: store.url }, retention: { maxAge: `${days}d` } };
      const served = await BayplanServer.start({
        kubeconfig: plane.kubeconfig,
        databaseUrl: postgres.url(),
        config,
        env,
      });
      try {
        const isFilled = async () => {
          const { prometheus: progress } = (await served.cluster()) as Cluster;
          return progress && progress.hoursRead === progress.hoursWanted;
        };
        await served.until('the rollups to be filled', isFilled, { timeoutMs: PATIENCE_MS, everyMs: 1000 });
        return await served.all<WorkloadUsage>('usage/workloads', { period: `${days}d` });
      } finally {
        await served.stop();
      }
    });
  } finally {
    await Promise.all([plane.stop(), postgres.stop()]);
  }
}

export async function prometheus(bench: Bench): Promise<void> {
  const { days, store: kind } = bench.options;
  const [containers, end] = [bench.sized(3000), Math.floor(Date.now() / HOUR_MS) * HOUR_MS];
  const store = await MetricsStore.start(scrapedSeries(containers, end - days * DAY_MS, end), kind);
  console.error(`The store is full, at ${Math.round(process.uptime())} s`);
  try {
    await command(bench, store, presentObjects(containers), end, days);
    await server(bench, store, presentObjects(containers), days);
  } finally {
    await store.stop();
  }
}
