// Bayplan beside kube-scheduler, which loads much the same objects, on a real API server. It needs Linux, for /proc.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { needs, pod } from '@bayplan/cluster/testing';
import { BayplanServer, ControlPlane, Postgres, route, syntheticCluster, until } from '../test/support';
import { atMost, type Bench, duration, mebibytes, timed, times, whole } from './harness/bench';
import { PATIENCE } from './harness/rig';
import { asStored } from './synthetic/objects';
import { withProductionBulk } from './synthetic/production';

const WRITERS = 16;

/** As shares of kube-scheduler's time and memory, from this many nodes. On a small cluster, Node's own size decides. */
const TARGETS = [
  { nodes: 5000, time: 0.45, memory: 0.18 },
  { nodes: 1000, time: 1, memory: 0.5 },
];

const peakBytes = (pid?: number) =>
  1024 * Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);

async function fill(plane: ControlPlane, nodes: number): Promise<void> {
  const all = [...syntheticCluster({ nodes })].filter(({ metadata }) => metadata.name !== 'kube-system');
  const uids = new Map<string, string>();
  const create = async (object) => {
    const { kind, metadata } = object;
    const ownerReferences = metadata.ownerReferences?.map((owner) => ({
      ...owner,
      uid: uids.get(`${owner.kind}/${owner.name}`),
    }));
    const stored = await plane.create({
      ...withProductionBulk(asStored(object)),
      metadata: { ...metadata, ownerReferences },
    });
    uids.set(`${kind}/${metadata.name}`, stored.metadata.uid);
  };
  // Owners come before what they own.
  for (const kind of ['Namespace', 'Node', 'DaemonSet', 'Deployment', 'ReplicaSet', 'Pod']) {
    const queue = all.filter((object) => object.kind === kind).values();
    const writer = async () => {
      for (const object of queue) await create(object);
    };
    await Promise.all(Array.from({ length: WRITERS }, writer));
  }
}

async function measureScheduler(plane: ControlPlane) {
  await plane.create(pod('first', needs('1m', '1Mi')));
  const isBound = async () => (await plane.request('GET', route('Pod', 'shop', 'first'))).spec.nodeName;
  const [ms] = await timed(async () => {
    plane.startScheduler();
    await until('the first binding', isBound, PATIENCE);
  });
  const bytes = peakBytes(plane.pid('kube-scheduler'));
  await plane.kill('kube-scheduler');
  return { ms, bytes };
}

export async function startup(bench: Bench): Promise<void> {
  const { nodes } = bench.options;
  const [plane, postgres] = await Promise.all([ControlPlane.start(), Postgres.start()]);
  try {
    await fill(plane, nodes);
    // The API server's caches and its garbage collector are still busy with the fill.
    await sleep(bench.sized(15_000));
    const peer = await measureScheduler(plane);
    const options = { kubeconfig: plane.kubeconfig, databaseUrl: postgres.url(), ...PATIENCE };
    const [ms, server] = await timed(() => BayplanServer.start(options));
    const [findingsMs] = await timed(() => server.get('findings', { limit: 20 }));
    await server.recorded(PATIENCE);
    const bytes = peakBytes(server.pid);
    await server.kill();

    const target = TARGETS.find((from) => nodes >= from.nodes);
    const share = (ratio: number, most?: number) => (most ? atMost(ratio, most, times) : { measured: times(ratio) });
    bench.report({
      name: `Time to live at ${whole(nodes)} nodes, against kube-scheduler's to its first binding`,
      ...share(ms / peer.ms, target?.time),
      baseline: `${duration(ms)} against ${duration(peer.ms)}`,
    });
    bench.report({
      name: "Peak memory, against kube-scheduler's",
      ...share(bytes / peer.bytes, target?.memory),
      baseline: `${mebibytes(bytes)} against ${mebibytes(peer.bytes)}`,
    });
    bench.report({
      name: "The first 20 findings with causes and fixes, against kube-scheduler's time",
      ...share(findingsMs / peer.ms, target && 0.25),
      baseline: `${duration(findingsMs)} against ${duration(peer.ms)}`,
    });
  } finally {
    await Promise.all([plane.stop(), postgres.stop()]);
  }
}
