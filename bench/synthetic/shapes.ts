import { deployed, hardAntiAffinity, needs, ownedBy, pod, term, ZONE } from '@bayplan/cluster/testing';
import { asStored, bound, now, refused, running } from './objects';
import type { Store, WatchEvent } from './store';

const CRON_JOBS = 200;
const REPLICAS_PENDING = 10;

const created = (object) => asStored(object, now());
const nodesOf = (store: Store) => [...store.all('Node').keys()].map((key) => store.get('Node', key));
const workingNodes = (store: Store) =>
  nodesOf(store).filter(({ spec, status }) => !spec.unschedulable && status.conditions[0].status === 'True');

/** Takes a new pod to Running on the node, or has it refused where there is none. */
function* arrival(replica, node?: string): Generator<WatchEvent> {
  const pending = created(replica);
  yield ['ADDED', pending];
  if (!node) return yield ['MODIFIED', refused(pending)];
  const placed = bound(pending, node);
  yield ['MODIFIED', placed];
  yield ['MODIFIED', running(placed)];
}

function* deployment(name: string, replicas: number, podSpec: object, nodes: string[] = []): Generator<WatchEvent> {
  const [owner, set, ...pods] = deployed(name, Array(replicas).fill(undefined), { namespace: 'data', podSpec });
  yield ['ADDED', created(owner)];
  yield ['ADDED', created(set)];
  for (const [index, replica] of pods.entries()) yield* arrival(replica, nodes[index]);
}

/** One to a node, so the last few are left Pending by the nodes that are down or cordoned. */
function antiAffinity(store: Store, replicas: number): Generator<WatchEvent> {
  const nodes = workingNodes(store).map(({ metadata }) => metadata.name);
  return deployment('edge', replicas, { ...needs('1m', '1Mi'), affinity: hardAntiAffinity(term('edge')) }, nodes);
}

/** In the zone whose name comes last, since that is the last to be simulated. */
function oneZone(store: Store, replicas: number): Generator<WatchEvent> {
  const nodes = workingNodes(store).map(({ metadata }) => metadata);
  const zone = nodes
    .map(({ labels }) => labels[ZONE])
    .sort()
    .at(-1);
  const hosts = nodes.filter(({ labels }) => labels[ZONE] === zone).map(({ name }) => name);
  return deployment('huddled', replicas, needs('1m', '1Mi'), hosts);
}

function* pending(_store: Store, pods: number): Generator<WatchEvent> {
  for (let index = 0; index * REPLICAS_PENDING < pods; index++) {
    yield* deployment(`hungry-${index}`, REPLICAS_PENDING, needs(`${33_000 + index}m`));
  }
}

/** Each run is a Job and its pod, which succeeds. Both go when the CronJob next runs. */
function* cronJobs(store: Store, runs: number): Generator<WatchEvent> {
  const nodes = workingNodes(store);
  const template = { spec: { ...needs('1m', '1Mi'), restartPolicy: 'Never' } };
  const batch = (kind: string, name: string, spec: object, metadata?: object) =>
    created({ apiVersion: 'batch/v1', kind, metadata: { namespace: 'data', name, ...metadata }, spec });
  const owners = Array.from({ length: CRON_JOBS }, (_, index) =>
    batch('CronJob', `report-${index}`, { schedule: '* * * * *', jobTemplate: { spec: { template } } }),
  );
  for (const owner of owners) yield ['ADDED', owner];
  const leftovers: object[][] = [];
  for (let run = 0; run < runs; run++) {
    const owner = owners[run % CRON_JOBS];
    const job = batch('Job', `${owner.metadata.name}-${29_000_000 + run}`, { template }, ownedBy(owner));
    const labels = { 'job-name': job.metadata.name, 'batch.kubernetes.io/controller-uid': job.metadata.uid };
    const worker = pod(`${job.metadata.name}-x7k2p`, {
      namespace: 'data',
      labels,
      metadata: ownedBy(job),
      ...template.spec,
    });
    const steps = [...arrival(worker, nodes[run % nodes.length].metadata.name)];
    const [, started] = steps.at(-1);
    const done = { ...started, status: { ...started.status, phase: 'Succeeded' } };
    yield* [['ADDED', job], ...steps, ['MODIFIED', done]] satisfies WatchEvent[];
    for (const object of leftovers[run % CRON_JOBS] ?? []) yield ['DELETED', object];
    leftovers[run % CRON_JOBS] = [done, job];
  }
}

/** The first zone's nodes become unreachable, and then their pods are marked as not ready. */
function* zoneLoss(store: Store): Generator<WatchEvent> {
  const nodes = workingNodes(store);
  const lost = nodes.filter(({ metadata }) => metadata.labels[ZONE] === nodes[0].metadata.labels[ZONE]);
  const taints = ['NoSchedule', 'NoExecute'].map((effect) => ({
    key: 'node.kubernetes.io/unreachable',
    effect,
    timeAdded: now(),
  }));
  const ready = (status: string) => ({ type: 'Ready', status, lastTransitionTime: now() });
  for (const node of lost) {
    yield ['MODIFIED', { ...node, spec: { taints }, status: { ...node.status, conditions: [ready('Unknown')] } }];
  }
  const names = new Set(lost.map(({ metadata }) => metadata.name));
  for (const text of store.all('Pod').values()) {
    if (!names.has(/"nodeName":"(.*?)"/.exec(text)?.[1]) || !text.includes('"Running"')) continue;
    const victim = JSON.parse(text);
    const conditions = victim.status.conditions.map((known) => (known.type === 'Ready' ? ready('False') : known));
    yield ['MODIFIED', { ...victim, status: { ...victim.status, conditions } }];
  }
}

export const SHAPES = { antiAffinity, oneZone, pending, cronJobs, zoneLoss };
export type Shape = keyof typeof SHAPES;
