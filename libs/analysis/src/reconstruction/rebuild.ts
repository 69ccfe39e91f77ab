// The likeliest cluster at a binding, as a view that the scheduler model can judge.
import {
  ClusterState,
  HOSTNAME_LABEL,
  requestedBy,
  unbound,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type ResourceList,
} from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import type { KnownNode } from './known-nodes';
import { siblingsOf } from './past-binding';
import type { Peer } from './peers';

const NODES_PER_STEP = 256;

const nameOnly = (name: string) => ({ uid: `past/${name}`, namespace: '', name });

/** Labels and images are today's. A node that has gone has none. */
function nodeThen({ name, today, cordoned, notReady, taints }: KnownNode, allocatable: ResourceList): NodeRecord {
  return {
    ...(today ?? { kind: 'Node', ...nameOnly(name), labels: { [HOSTNAME_LABEL]: name }, images: [] }),
    allocatable,
    cordoned: cordoned !== undefined,
    ready: notReady === undefined,
    taints: taints.map(({ taint }) => taint),
  };
}

/** Stands for all the pods of other workloads on a node. */
const otherPods = (node: string, requests: ResourceList): PodRecord => ({
  kind: 'Pod',
  ...nameOnly(node),
  labels: {},
  spec: { containers: [{ name: '', image: '', requests, limits: {} }] },
  node,
  phase: 'Running',
  ready: true,
});

export interface Parts {
  readonly pod: PodRecord;
  readonly nodes: readonly KnownNode[];
  readonly peers: readonly Peer[];
  /** Those that the series tell of. A node has room for any amount of another. */
  readonly resources: readonly string[];
}

export function* rebuild(view: ClusterView, { pod, nodes, peers, resources }: Parts): Work<ClusterView> {
  const { namespace } = pod;
  const surroundings = [view.info, view.get('Namespace', '', namespace)].filter((record) => record !== undefined);
  const { controllers } = siblingsOf(view, pod);
  const then = ClusterState.of([...surroundings, ...view.list('Service', namespace), ...controllers], pod.scheduledAt);
  const scraped = groupBy([pod, ...peers.flatMap((peer) => (peer.isScraped ? peer.pod : []))], ({ node }) => node);
  for (const peer of peers) if (peer.wasActive === 'surely' || peer.wasActive === 'likely') then.put(peer.pod);
  then.put(unbound(pod));

  for (const [i, node] of nodes.entries()) {
    if (i % NODES_PER_STEP === 0) yield;
    const own = scraped.get(node.name) ?? [];
    const amounts = (amountOf: (resource: string) => number) =>
      Object.fromEntries(resources.map((resource) => [resource, amountOf(resource)]));
    const { pods: taken = 0, ...requests } = amounts((resource) =>
      Math.max(0, (node.likelyRequested[resource] ?? 0) - requestedBy(own, resource)),
    );
    const offered = { ...node.today?.allocatable, ...amounts((resource) => node.allocatable[resource] ?? 0) };
    // One pod stands for many, so the slots of the rest are taken from the node.
    then.put(nodeThen(node, { ...offered, pods: (offered['pods'] ?? Infinity) - Math.max(0, taken - 1) }));
    if (taken > 0) then.put(otherPods(node.name, requests));
  }
  return then;
}
