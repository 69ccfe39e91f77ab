import {
  requestedBy,
  selectsNode,
  share,
  unbound,
  type ClusterView,
  type PodRecord,
  type ResourceList,
} from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { fitOf, type Refusal, type SchedulerConfig } from '@bayplan/scheduler';
import { knownNodes, type KnownNode } from './known-nodes';
import { peersThen, type Peer } from './peers';
import { rebuild } from './rebuild';
import type { PastBinding, Scrapes } from './scraped-past';

const NODES_PER_STEP = 256;

/** What kept a pod off a node, as far as series can show. */
export interface Hindrance {
  readonly refusal: Extract<Refusal, { kind: 'cordoned' | 'taint' | 'resource' }> | { readonly kind: 'not-ready' };
  readonly certain: boolean;
}

/** Where every other node is proven to have been closed to the pod. */
export interface OnlyNode {
  readonly node: string;
  readonly at: number;
  /** Some nodes are ruled out only by the labels that they have today. */
  readonly amongSelected: boolean;
}

export interface Reconstruction {
  /** The likeliest. It has the pods of this workload, and only the requests of the others. */
  readonly cluster: ClusterView;
  /** Without its claims, which today's objects tell more of. */
  readonly pod: PodRecord;
  readonly peers: readonly Peer[];
  /** By name, for each of today's nodes that the series show. */
  readonly hindrances: ReadonlyMap<string, readonly Hindrance[]>;
  readonly onlyNode: OnlyNode | undefined;
  /** Nothing that is read is missing, so that a node without a hindrance was likely open to the pod. */
  readonly isComplete: boolean;
}

/** Where a pod has grown since, it is not known what it asked for. */
function hasGrown({ spec }: PodRecord, asked: ResourceList, resource: string): boolean {
  const then = asked[resource];
  return then !== undefined && then < requestedBy([{ spec: { containers: spec.containers } }], resource);
}

function shortageOn(node: KnownNode, refusal: Refusal & { kind: 'resource' }): Hindrance | undefined {
  const { resource, asked } = refusal;
  const [allocatable, least] = [node.allocatable[resource] ?? 0, node.surelyRequested[resource] ?? 0];
  // Requests beyond the node's size may be a resize that its kubelet refused, which the scheduler does not count.
  const isProven = node.isCovered && (asked > allocatable || (least + asked > allocatable && least <= allocatable));
  const requested = isProven ? least : (node.likelyRequested[resource] ?? 0);
  if (requested + asked <= allocatable) return undefined;
  return { refusal: { ...refusal, requested, allocatable }, certain: isProven };
}

function hindranceOf(node: KnownNode, refusal: Refusal, resources: readonly string[]): Hindrance | undefined {
  switch (refusal.kind) {
    case 'cordoned':
      return { refusal, certain: node.cordoned === 'throughout' };
    case 'taint':
      return {
        refusal,
        certain: node.taints.some(({ taint, held }) => taint === refusal.taint && held === 'throughout'),
      };
    case 'resource':
      return resources.includes(refusal.resource) && node.allocatable['pods'] ? shortageOn(node, refusal) : undefined;
    default:
      // It rests on labels or on other workloads' pods, and the series have neither.
      return undefined;
  }
}

function onlyNodeFor(
  view: ClusterView,
  { pod, to }: PastBinding,
  nodes: readonly KnownNode[],
  isClosed: (name: string) => boolean,
): OnlyNode | undefined {
  const { node, scheduledAt: at } = pod;
  const existed = view.nodes().filter(({ createdAt = 0 }) => createdAt < to);
  const open = existed.filter(({ name }) => name !== node && !isClosed(name));
  const isGoneOpen = nodes.some(({ name, today }) => !today && name !== node && !isClosed(name));
  if (!node || at === undefined || isGoneOpen || open.some((other) => selectsNode(pod.spec, other))) return undefined;
  return { node, at, amongSelected: open.length > 0 };
}

/** Undefined where the series lack the pod's own node, and so cannot be trusted on the others. */
export function* reconstruct(
  view: ClusterView,
  binding: PastBinding,
  scrapes: Scrapes,
  scheduler?: SchedulerConfig,
): Work<Reconstruction | undefined> {
  const { spec, node: chosen } = binding.pod;
  const nodes = knownNodes(view, binding, scrapes);
  const own = nodes.find(({ name }) => name === chosen);
  if (!own) return undefined;
  const pod = { ...binding.pod, spec: share({ ...spec, claims: undefined, ephemeralVolumes: undefined }) };
  // The pod's own node had all that it asks for. What that node lacks in the series is not exported.
  const resources = binding.resources.filter((name) => own.allocatable[name] && !hasGrown(pod, scrapes.asked, name));
  const peers = peersThen(view, binding, scrapes);
  const cluster = yield* rebuild(view, { pod, nodes, peers, resources });
  const fit = fitOf(cluster, unbound(pod), scheduler);
  const refusalsOn = (node: KnownNode) =>
    (fit.admits(node.name) ? [] : fit.refusals(node.name)).flatMap((each) => hindranceOf(node, each, resources) ?? []);
  // Series by which the pod could not have gone where it went prove nothing.
  const isTrusted = scrapes.isInStep && !refusalsOn(own).some(({ certain }) => certain);

  const hindrances = new Map<string, Hindrance[]>();
  const closed = new Set<string>();
  for (const [i, node] of nodes.entries()) {
    if (i % NODES_PER_STEP === 0) yield;
    if (node === own) continue;
    const found = refusalsOn(node);
    if (node.notReady) found.push({ refusal: { kind: 'not-ready' }, certain: node.notReady === 'throughout' });
    if (isTrusted && found.some(({ certain }) => certain)) closed.add(node.name);
    if (node.today) hindrances.set(node.name, isTrusted ? found : found.map((each) => ({ ...each, certain: false })));
  }
  return {
    cluster,
    pod,
    peers,
    hindrances,
    onlyNode: isTrusted ? onlyNodeFor(view, binding, nodes, (name) => closed.has(name)) : undefined,
    isComplete: !scrapes.lack && resources.length === binding.resources.length,
  };
}
