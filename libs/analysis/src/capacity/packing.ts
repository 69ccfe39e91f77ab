import {
  classOf,
  compareText,
  groupBy,
  podRequests,
  sumOf,
  type ClusterView,
  type NodeRecord,
  type PodSpec,
  type Resources,
  type UsageSample,
  type Work,
} from '@bayplan/cluster';
import { belongsToNode } from '../disruption';
import { sumAmounts, type AmountsByResource } from './amounts';
import { packNode, type NodePacking } from './node-packing';

interface Room extends Resources {
  node: string;
  taints: string[];
}

export interface Packing extends AmountsByResource {
  nodes: number;
  schedulableNodes: number;
  largestPod: { byCpu: Room; byMemory: Room } | null;
}

type GroupPacking = Packing & { name: string | null };

export interface ClusterPacking {
  cluster: Packing;
  pools: GroupPacking[];
  zones: GroupPacking[];
  /** By name. */
  nodes: NodePacking[];
  excludedNodes: { virtual: number; fargate: number };
  typicalPod: Resources;
}

export const regularNodes = (view: ClusterView): NodeRecord[] =>
  view.nodes().filter((node) => classOf(node) === 'regular');

/** The lower median among the pods that request the resource at all. */
function medianRequest(podsBySpec: ReadonlyMap<PodSpec, number>, resource: string): number {
  const podsByAmount = new Map<number, number>();
  for (const [spec, pods] of podsBySpec) {
    const amount = podRequests(spec)[resource];
    if (amount) podsByAmount.set(amount, (podsByAmount.get(amount) ?? 0) + pods);
  }
  let remaining = sumOf(podsByAmount.values(), (pods) => pods) / 2;
  return [...podsByAmount].sort(([a], [b]) => a - b).find(([, pods]) => (remaining -= pods) <= 0)?.[0] ?? 0;
}

function* typicalPodOf(view: ClusterView, nodes: readonly NodeRecord[]): Work<Resources> {
  const podsBySpec = new Map<PodSpec, number>();
  for (const node of nodes) {
    for (const pod of view.load(node.name).pods) {
      if (!belongsToNode(pod)) podsBySpec.set(pod.spec, (podsBySpec.get(pod.spec) ?? 0) + 1);
    }
    yield;
  }
  return { cpuMillis: medianRequest(podsBySpec, 'cpu'), memoryBytes: medianRequest(podsBySpec, 'memory') };
}

function largestPod(nodes: readonly NodePacking[]): Packing['largestPod'] {
  const open = nodes.filter(({ cpuMillis, memoryBytes, pods }) => cpuMillis.free && memoryBytes.free && pods.free);
  const untainted = open.filter(({ taints }) => taints.length === 0);
  const rooms = (untainted.length > 0 ? untainted : open).map(({ name, cpuMillis, memoryBytes, taints }) => ({
    node: name,
    cpuMillis: cpuMillis.free,
    memoryBytes: memoryBytes.free,
    taints,
  }));
  const most = (first: keyof Resources, second: keyof Resources) =>
    rooms.reduce((best, room) => ((room[first] - best[first] || room[second] - best[second]) > 0 ? room : best));
  if (rooms.length === 0) return null;
  return { byCpu: most('cpuMillis', 'memoryBytes'), byMemory: most('memoryBytes', 'cpuMillis') };
}

const packingOf = (nodes: readonly NodePacking[]): Packing => ({
  nodes: nodes.length,
  schedulableNodes: nodes.filter(({ schedulable }) => schedulable).length,
  ...sumAmounts(nodes),
  largestPod: largestPod(nodes),
});

function* groupsOf(nodes: readonly NodePacking[], key: 'pool' | 'zone'): Work<GroupPacking[]> {
  const groups: GroupPacking[] = [];
  for (const [name, members] of groupBy(nodes, (node) => node[key])) {
    groups.push({ name, ...packingOf(members) });
    yield;
  }
  return groups.sort((a, b) => Number(!a.name) - Number(!b.name) || compareText(a.name ?? '', b.name ?? ''));
}

export function* packCluster(view: ClusterView, usage?: UsageSample): Work<ClusterPacking> {
  const regular = regularNodes(view);
  const typicalPod = yield* typicalPodOf(view, regular);
  const nodes: NodePacking[] = [];
  for (const node of regular) {
    nodes.push(packNode(node, view.load(node.name), typicalPod, usage?.nodes.get(node.name)));
    yield;
  }
  const virtual = view.nodes().filter((node) => classOf(node) === 'virtual').length;
  return {
    cluster: packingOf(nodes),
    pools: yield* groupsOf(nodes, 'pool'),
    zones: yield* groupsOf(nodes, 'zone'),
    nodes,
    excludedNodes: { virtual, fargate: view.nodes().length - regular.length - virtual },
    typicalPod,
  };
}
