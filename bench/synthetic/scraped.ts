// A cluster of Deployments that are rolled out every few days, and what a scraper would have stored of it.
import { container, deployed, node } from '@bayplan/cluster/testing';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@bayplan/common';
import { Dice, type KubeObject, type StoredSeries } from '../../test/support';
import { containerSeries, gauge, killSeries, ownerSeries } from '../../test/support/usage-series';

const REPLICAS = 3;
const CONTAINERS = ['main', 'proxy'];
const PODS_PER_NODE = 30;
const ROLLOUT_MS = 4 * DAY_MS;
/** Its series hardly change, and would double the time that the store takes to fill. */
const STATE_STEP_MS = 4 * MINUTE_MS;

const workloadsOf = (containers: number) =>
  Array.from({ length: Math.ceil(containers / REPLICAS / CONTAINERS.length) }, (_, i) => ({
    i,
    name: `app-${i}`,
    namespace: `team-${i % 25}`,
  }));

export function presentObjects(containers: number): KubeObject[] {
  const workloads = workloadsOf(containers);
  const nodes = Math.ceil((workloads.length * REPLICAS) / PODS_PER_NODE);
  const podSpec = { containers: CONTAINERS.map((name) => container({ cpu: '500m', memory: '1Gi' }, { name })) };
  return [
    ...Array.from({ length: nodes }, (_, i) => node(`node-${i}`, { cpu: '48', memory: '96Gi' })),
    ...workloads.flatMap(({ i, name, namespace }) => {
      const homes = Array.from({ length: REPLICAS }, (_, replica) => `node-${(i * REPLICAS + replica) % nodes}`);
      return deployed(name, homes, { namespace, podSpec, hash: 'rev0' });
    }),
  ];
}

/** A quarter of the containers have a CPU limit, and one pod in a hundred is OOM-killed. */
export function* scrapedSeries(containers: number, start: number, end: number): Generator<StoredSeries> {
  const dice = new Dice(1);
  for (const { i, name, namespace } of workloadsOf(containers)) {
    let [from, to] = [end - dice.int(1, ROLLOUT_MS / HOUR_MS) * HOUR_MS, end];
    for (let revision = 0; to > start; revision++, to = from, from -= ROLLOUT_MS) {
      const [life, replicaset] = [{ from: Math.max(start, from), to }, `${name}-rev${revision}`];
      const state = { ...life, stepMs: STATE_STEP_MS };
      yield ownerSeries({ namespace, replicaset }, `Deployment/${name}`, state);
      for (let replica = 0; replica < REPLICAS; replica++) {
        const ids = { namespace, pod: `${replicaset}-${replica}` };
        yield ownerSeries(ids, `ReplicaSet/${replicaset}`, state);
        if (dice.next() < 0.01) yield* killSeries({ ...ids, container: 'main' }, state, [(life.from + to) / 2]);
        for (const part of CONTAINERS) {
          const labels = { ...ids, container: part };
          yield gauge('kube_pod_container_state_started', labels, state, from / 1000);
          yield* containerSeries(labels, {
            ...life,
            cores: (time) => Math.round((1.2 + Math.sin((time / DAY_MS) * 2 * Math.PI)) * (5 + 20 * dice.next())) / 240,
            bytes: () => 2e8 + dice.int(0, 2000) * 65_536,
            throttled: part === 'main' && i % 2 === 0 ? () => dice.int(0, 10) / 100 : undefined,
          });
        }
      }
    }
  }
}
