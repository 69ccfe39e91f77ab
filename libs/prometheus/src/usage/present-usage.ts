import type { ClusterView, ContainerUsage, Resources, UsageSample } from '@bayplan/cluster';
import { entryOf, SECOND_MS } from '@bayplan/common';
import type { Sample } from '../client/answer';
import { PrometheusError } from '../client/errors';
import type { Prometheus } from '../client/prometheus';
import { duration, type Labels } from '../client/promql';
import { Querier, STEP_MS } from './querier';
import { containerOf, perContainer, podKeyOf, REAL_CONTAINERS, Selection, withoutTotals } from './selection';
import { CADVISOR, KUBELET } from './series-names';
import { refuseMixedClusters } from './survey';

/** Scrape configurations put a node's name in one of these. */
const NODE_LABELS = ['node', 'kubernetes_io_hostname', 'instance'];

const PATIENCE_MS = 20 * SECOND_MS;

/** Between the last two scrapes, as the metrics API has it. */
const latestRate = (selector: string) => `irate(${selector}[${duration(STEP_MS)}])`;

/** The root cgroup is the whole node. */
export const nodeQueries = (prometheus: Prometheus): { cpu: string; memory: string } => {
  const [root, by] = [{ id: '/' }, `max by (${NODE_LABELS.join(',')})`];
  return {
    cpu: `${by} (${latestRate(prometheus.selector(CADVISOR.cpu, root))} or ${latestRate(prometheus.selector(KUBELET.nodeCpu))})`,
    memory: `${by} (${prometheus.selector(CADVISOR.memory, root)} or ${prometheus.selector(KUBELET.nodeMemory)})`,
  };
};

/** Leaves out what has only one of the two. */
function paired(cpu: readonly Sample[], memory: readonly Sample[], keyOf: (labels: Labels) => string | undefined) {
  const highest = (samples: readonly Sample[]) =>
    new Map(samples.toSorted((a, b) => a.value - b.value).map((sample) => [keyOf(sample.labels), sample]));
  const bytes = highest(memory);
  return [...highest(cpu)].flatMap(([key, { labels, value }]) => {
    const memoryBytes = bytes.get(key)?.value;
    return key === undefined || memoryBytes === undefined ? [] : { key, labels, cpuMillis: value * 1000, memoryBytes };
  });
}

async function read(
  prometheus: Prometheus,
  view: ClusterView,
  time: number,
  signal: AbortSignal,
): Promise<UsageSample | undefined> {
  // The next reading comes soon enough, so nothing waits to be tried again.
  const querier = new Querier(prometheus, signal, 0);
  const names = [...new Set(view.list('Pod').map(({ namespace }) => namespace))];
  await refuseMixedClusters(querier, names, { from: time - STEP_MS, to: time });
  const ofContainers = (metric: string, around?: typeof latestRate) =>
    querier.over({
      kind: metric,
      names,
      period: { from: time - STEP_MS, to: time },
      query: (some) => perContainer(Selection.ofNamespaces(prometheus, some).of(metric, REAL_CONTAINERS, around)),
    });
  const pods = new Map<string, ContainerUsage[]>();
  const [rates, sizes] = await Promise.all([ofContainers(CADVISOR.cpu, latestRate), ofContainers(CADVISOR.memory)]);
  for (const { labels, cpuMillis, memoryBytes } of paired(
    withoutTotals(rates),
    withoutTotals(sizes),
    (of) => `${podKeyOf(of)}/${containerOf(of)}`,
  ))
    entryOf(pods, podKeyOf(labels), () => []).push({ name: containerOf(labels), cpuMillis, memoryBytes });

  const { cpu, memory } = nodeQueries(prometheus);
  const machines = await Promise.all([prometheus.instant(cpu, time, signal), prometheus.instant(memory, time, signal)]);
  const nodeOf = (labels: Labels) => NODE_LABELS.map((label) => labels[label]).find((name) => name && view.node(name));
  const nodes = new Map<string, Resources>();
  for (const { key, cpuMillis, memoryBytes } of paired(...machines, nodeOf))
    nodes.set(key, { cpuMillis: Math.round(cpuMillis), memoryBytes: Math.round(memoryBytes) });
  return pods.size + nodes.size > 0 ? { time, nodes, pods, origin: 'prometheus' } : undefined;
}

/** What the metrics API would have given at that time. Undefined where Prometheus has nothing for it. */
export async function readPresentUsage(
  prometheus: Prometheus,
  view: ClusterView,
  time: number,
  signal?: AbortSignal,
): Promise<UsageSample | undefined> {
  const stop = new AbortController();
  const abort = () =>
    stop.abort(
      new PrometheusError(
        'unavailable',
        `${prometheus.description} gave no usage within ${PATIENCE_MS / SECOND_MS} s.`,
      ),
    );
  const timer = setTimeout(abort, PATIENCE_MS);
  signal?.addEventListener('abort', abort);
  try {
    return await read(prometheus, view, time, stop.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
    abort();
  }
}
