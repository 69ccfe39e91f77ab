// What a pool can add where no NodePool describes it: new nodes are like its own, or as the configuration says.
import {
  CAPACITY_TYPE_LABEL,
  KARPENTER_POOL_LABEL,
  labelOf,
  NODE_GROUP,
  poolOf,
  type AutoscaledPool,
  type Autoscaler,
  type AutoscalerStatus,
  type ClusterView,
  type Labels,
  type NodeGroupStatus,
  type NodeRecord,
} from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { isInstanceLabel } from './node-pool-supply';
import {
  bestFirst,
  filterLabels,
  inUnknownZones,
  inZone,
  offeringLike,
  offeringLikePast,
  shapesOf,
  unseenZones,
  zonesHolding,
  zonesOf,
} from './shapes';
import { NODES, type Offering, type PoolStop, type Supply } from './supply';
import type { Wishes } from './wishes';

type Group = Pick<AutoscaledPool, 'name' | 'autoscaler' | 'members' | 'pastMembers' | 'configured'>;

/** cluster-autoscaler's defaults: with more nodes than both of these not Ready, it stops. */
const UNREADY = { count: 3, share: 0.45 };
const DEFAULT_MAX_PODS = 110;

function isUnhealthy(nodes: readonly NodeRecord[]): boolean {
  const unready = nodes.filter(({ ready, deletionAt }) => !ready && deletionAt === undefined).length;
  return unready > UNREADY.count && unready > UNREADY.share * nodes.length;
}

function stopOf(view: ClusterView, pool: Group, status?: AutoscalerStatus, group?: NodeGroupStatus) {
  if (pool.autoscaler === 'karpenter') return undefined;
  const stops: (PoolStop | false | undefined)[] = [
    (status?.unhealthy ?? isUnhealthy(view.nodes())) && { why: 'cluster-unhealthy' },
    (group?.unhealthy ?? isUnhealthy(pool.members)) && { why: 'unhealthy' },
    group?.backoff !== undefined && { why: 'backoff', reason: group.backoff },
  ];
  return stops.find((stop) => stop !== false && stop !== undefined);
}

/** The label by which this cluster's nodes name their pool. */
function poolLabelFor(view: ClusterView, autoscaler: Autoscaler): string {
  if (autoscaler === 'karpenter') return KARPENTER_POOL_LABEL;
  const sample = view.nodes().find((node) => poolOf(node) && !labelOf(node.labels, KARPENTER_POOL_LABEL));
  return Object.keys(sample?.labels ?? {}).find((key) => poolOf({ labels: { [key]: 'any' } })) ?? 'agentpool';
}

/** cluster-autoscaler copies one member. Karpenter chooses among all that it has launched. */
function seenShapes(view: ClusterView, { autoscaler, members, pastMembers }: Group): Offering[] {
  if (autoscaler === 'karpenter') return shapesOf(view, members, pastMembers);
  const member = members.toSorted(bestFirst).find(({ allocatable }) => allocatable['cpu']);
  if (member) return [offeringLike(view, member)];
  const [latest] = pastMembers.toSorted((a, b) => b.goneAt - a.goneAt);
  return latest ? [offeringLikePast(latest)] : [];
}

/** Karpenter may launch other shapes than those seen, and cluster-autoscaler may not. */
const unseenBeside = ({ autoscaler }: Group, { labels, taints }: Offering): Offering[] =>
  autoscaler === 'karpenter'
    ? [{ labels: filterLabels(labels, (key) => !isInstanceLabel(key)), taints, allocatable: undefined }]
    : [];

const mayVary = (key: string) => isInstanceLabel(key) || key === CAPACITY_TYPE_LABEL;

function shapesFor(view: ClusterView, pool: Group): Offering[] {
  const [seen, given] = [seenShapes(view, pool), pool.configured?.shape];
  const [like] = seen;
  if (like && !given) return [...seen, ...unseenBeside(pool, like)];
  const isCommon = (key: string) => /kubernetes\.io\/(os|arch|region)$/.test(key);
  const own: Labels = { [poolLabelFor(view, pool.autoscaler)]: pool.name };
  if (!given) return [{ labels: own, taints: [], allocatable: undefined }];
  const labels = like
    ? filterLabels(like.labels, (key) => isCommon(key) || !isInstanceLabel(key))
    : { ...filterLabels(view.nodes()[0]?.labels ?? {}, isCommon), ...own };
  const allocatable = { pods: like?.allocatable?.['pods'] ?? DEFAULT_MAX_PODS, ...given.allocatable };
  const taints = given.taints ?? like?.taints ?? [];
  return [{ ...like, labels: { ...labels, ...given.labels }, taints, allocatable, capacity: undefined }];
}

function offeringsOf(view: ClusterView, pool: Group, isOneGroup: boolean, wishes: Wishes): Offering[] {
  const seen = [...pool.members, ...pool.pastMembers];
  const { zones: listed, shape } = pool.configured ?? {};
  const labelled = zonesOf([{ labels: shape?.labels ?? {} }]);
  // A pool of the configuration may span several of cluster-autoscaler's groups, each in a zone of its own.
  const given = isOneGroup && seen.length > 0 ? undefined : (listed ?? (labelled.length > 0 ? labelled : undefined));
  const zones = given ?? (seen.length > 0 ? zonesHolding(pool.members, pool.pastMembers) : zonesHolding(view.nodes()));
  const isOpen = !given && (seen.length === 0 || pool.autoscaler === 'karpenter');
  const unknown = isOpen ? [...zonesHolding(view.nodes()), ...unseenZones(view, wishes)] : [];
  const types = [...groupBy(seen, ({ labels }) => labelOf(labels, CAPACITY_TYPE_LABEL)).keys()].sort().reverse();
  const variants = types.length > 0 ? types.map((type) => ({ [CAPACITY_TYPE_LABEL]: type })) : [{}];
  const shapes = shapesFor(view, pool);
  const kinds = variants.flatMap((variant) =>
    shapes.map((each) => ({ ...each, labels: { ...each.labels, ...variant } })),
  );
  return [
    ...kinds.flatMap((kind) => (zones.length > 0 ? zones.map((zone) => inZone(view, kind, zone)) : kind)),
    ...inUnknownZones(
      view,
      kinds,
      unknown.filter((zone) => !zones.includes(zone)),
    ),
  ];
}

/** How many nodes the cloud has been asked for that have not registered, and have not arrived in the simulation. */
export function awaitedIn({ members }: Group, { target, maxSize, registered }: NodeGroupStatus): number {
  const simulated = members.filter(({ owner }) => owner?.kind === NODE_GROUP).length;
  return Math.max(0, Math.min(target, maxSize) - Math.max(registered, members.length - simulated) - simulated);
}

export function groupSupply(
  view: ClusterView,
  pool: AutoscaledPool & { source: 'status' | 'configuration' },
  status: AutoscalerStatus | undefined,
  wishes: Wishes,
): Supply {
  const group = pool.source === 'status' ? pool.group : undefined;
  const awaited = group ? awaitedIn(pool, group) : 0;
  const size = pool.members.filter(({ deletionAt }) => deletionAt === undefined).length + awaited;
  return {
    pool: pool.name,
    autoscaler: pool.autoscaler,
    group: group?.name,
    stop: stopOf(view, pool, status, group),
    weight: 0,
    offerings: offeringsOf(view, pool, group !== undefined, wishes),
    limits: { [NODES]: pool.source === 'status' ? pool.group.maxSize : pool.configured.maxSize },
    used: { [NODES]: pool.members.length > 0 ? size : Math.max(size, group?.target ?? 0) },
    // Of a pool that has never had a node, only the name is known.
    mayOffer: (key) =>
      pool.members.length + pool.pastMembers.length > 0 ? mayVary(key) : !poolOf({ labels: { [key]: 'any' } }),
  };
}

export function unreadSupply(
  view: ClusterView,
  pool: Pick<Group, 'name' | 'autoscaler' | 'members'>,
  wishes: Wishes,
): Supply {
  return {
    pool: pool.name,
    autoscaler: pool.autoscaler,
    isUnread: true,
    weight: 0,
    offerings: offeringsOf(view, { ...pool, pastMembers: [] }, false, wishes),
    limits: {},
    used: {},
    mayOffer: mayVary,
  };
}
