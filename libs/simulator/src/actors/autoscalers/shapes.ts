// No Kubernetes object lists a cloud's instance types, so shapes come from the nodes and claims that have been seen.
import {
  classOf,
  instanceTypeOf,
  isMachineLabel,
  updatedNode,
  ZONE_LABEL,
  zoneOf,
  type ClusterView,
  type Labels,
  type NodeRecord,
  type PastNodeRecord,
} from '@bayplan/cluster';
import { groupBy, memoise } from '@bayplan/common';
import { nodesLike } from '../../objects/nodes';
import { lastingTaints } from '../../objects/taints';
import { nodeFrom, OWN_NAME, type Offering } from './supply';
import { zonesWishedFor, type Wishes } from './wishes';

export const filterLabels = (labels: Labels, keeps: (key: string) => boolean): Labels =>
  Object.fromEntries(Object.entries(labels).filter(([key]) => keeps(key)));

export function offeringLike(view: ClusterView, like: NodeRecord): Offering {
  const [copy = like] = nodesLike(view, like, 1);
  const labels = Object.entries(copy.labels).map(([key, value]) => [key, value === copy.name ? OWN_NAME : value]);
  const { taints, allocatable, capacity, kubeletVersion } = copy;
  return { labels: Object.fromEntries(labels) as Labels, taints, allocatable, capacity, kubeletVersion, like };
}

export function offeringLikePast(past: PastNodeRecord): Offering {
  const node = { ...nodeFrom(past, past.node), labels: past.labels };
  const { allocatable, capacity, kubeletVersion } = past;
  const labels = filterLabels(past.labels, (key) => !isMachineLabel(node, key));
  return { labels, taints: lastingTaints(node), allocatable, capacity, kubeletVersion };
}

const isImagined = ({ uid }: NodeRecord) => uid.startsWith('imagined/');

/** A node that a what-if's own step adds is the newest of all. A copy that an autoscaler made has nothing new. */
const bornAt = (node: NodeRecord) => node.createdAt ?? (isImagined(node) && !node.owner ? Number.MAX_SAFE_INTEGER : 0);

/** The newest that is well first, since a pool's template may have changed since the others were made. */
export const bestFirst = (a: NodeRecord, b: NodeRecord): number =>
  Number(b.ready && !b.cordoned) - Number(a.ready && !a.cordoned) || bornAt(b) - bornAt(a);

const keyOf = (node: Pick<Offering, 'labels' | 'allocatable'>) =>
  instanceTypeOf(node) ?? JSON.stringify(node.allocatable);

const bestOfEachShape = memoise((nodes: readonly NodeRecord[]): readonly NodeRecord[] => {
  const usable = nodes.filter((node) => classOf(node) === 'regular' && node.allocatable['cpu']);
  // An imagined node has no static pods to copy.
  const order = (a: NodeRecord, b: NodeRecord) => Number(isImagined(a)) - Number(isImagined(b)) || bestFirst(a, b);
  return Array.from(groupBy(usable, keyOf).values(), (alike) => alike.reduce((a, b) => (order(a, b) <= 0 ? a : b)));
});

/** One for each instance type, or for each size where nodes do not say their type. */
export function shapesOf(
  view: ClusterView,
  nodes: readonly NodeRecord[],
  past: readonly (PastNodeRecord | Offering)[],
): Offering[] {
  const shapes = new Map(bestOfEachShape(nodes).map((best) => [keyOf(best), offeringLike(view, best)]));
  for (const each of past) {
    if (!shapes.has(keyOf(each))) shapes.set(keyOf(each), 'kind' in each ? offeringLikePast(each) : each);
  }
  return [...shapes.values()];
}

export const zonesOf = (nodes: readonly Pick<NodeRecord, 'labels'>[]): string[] =>
  [...groupBy(nodes, zoneOf).keys()].sort();

export const nodesByZone = memoise((nodes: readonly NodeRecord[]) => groupBy(nodes, zoneOf));

/** The same as `zonesOf` all of them, for nodes that are many, and are asked about again. */
export const zonesHolding = (nodes: readonly NodeRecord[], past: readonly PastNodeRecord[] = []): string[] =>
  [...new Set([...nodesByZone(nodes).keys(), ...zonesOf(past)])].sort();

const isZoneLabel = (key: string) => /zone/i.test(key);

/** Storage drivers and clouds have labels of their own for a zone, which a node that is there shows. */
export function inZone(view: ClusterView, offering: Offering, zone: string | undefined): Offering {
  if (zone === undefined) return offering;
  const sample = nodesByZone(view.nodes()).get(zone)?.[0] ?? view.nodes().find(zoneOf);
  const labels: Record<string, string> = {};
  for (const source of sample ? [sample, offering] : [offering]) {
    const home = zoneOf(source);
    for (const [key, value] of Object.entries(source.labels)) {
      if (isZoneLabel(key) && (home === zone || value === home)) labels[key] = home === zone ? value : zone;
    }
  }
  const others = filterLabels(offering.labels, (key) => !isZoneLabel(key));
  return { ...offering, labels: { ...others, ...labels, [ZONE_LABEL]: zone } };
}

/** Stands for a zone of which the cluster shows nothing. */
const ANOTHER_ZONE = 'another zone';

/** The zones without any node that a pool may reach all the same: those that pods need, or any where all else is down. */
export function unseenZones(view: ClusterView, wishes: Wishes): string[] {
  const seen = nodesByZone(view.nodes());
  const isAllDown = seen.size > 0 && zonesDownIn(view.nodes()).size === seen.size;
  return [...zonesWishedFor(wishes).filter((zone) => !seen.has(zone)), ...(isAllDown ? [ANOTHER_ZONE] : [])];
}

export const inUnknownZones = (
  view: ClusterView,
  offerings: readonly Offering[],
  zones: readonly string[],
): Offering[] =>
  offerings.flatMap((offering) => zones.map((zone) => inZone(view, { ...offering, hasUnknownZone: true }, zone)));

const ZONE_IS_LOST = 'Its zone is lost';

/** The mark is on the node, so that a later simulation of the same state knows it too. */
export const withZoneLost = (node: NodeRecord, zones: readonly string[] = []): NodeRecord =>
  zones.includes(zoneOf(node) ?? '') ? updatedNode(node, { notReadyReason: ZONE_IS_LOST }) : node;

/** A zone whose only node is not Ready may well be sound, so that takes the word of whoever lost it. */
export const zonesDownIn = memoise(
  (nodes: readonly NodeRecord[]): ReadonlySet<string | undefined> =>
    new Set(
      [...nodesByZone(nodes)]
        .filter(
          ([, own]) =>
            own.some(({ notReadyReason }) => notReadyReason === ZONE_IS_LOST) ||
            (own.length > 1 && own.every(({ ready }) => !ready)),
        )
        .map(([zone]) => zone),
    ),
);
