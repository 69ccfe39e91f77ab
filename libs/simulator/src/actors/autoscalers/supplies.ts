import {
  autoscalingOf,
  poolOf,
  type Autoscaler,
  type Autoscaling,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { compareText, groupBy, memoise } from '@bayplan/common';
import type { Policy } from '../../core/policy';
import { groupSupply, unreadSupply } from './group-supply';
import { allShapesIn, nodePoolSupply } from './node-pool-supply';
import { nodeFrom, OWN_NAME, type Offering, type Supply } from './supply';
import { wishesOf } from './wishes';

export type SupplyPolicy = Pick<Policy, 'scheduler' | 'poolsBeingReplaced'>;

/** A pool that is being replaced under its own name goes on growing, by nodes of the new kind. */
function asReplaced(supply: Supply, { poolsBeingReplaced }: SupplyPolicy): Supply {
  const change = poolsBeingReplaced?.get(supply.pool);
  if (!change) return supply;
  if (change === 'renamed') return { ...supply, stop: { why: 'being-replaced' } };
  const offerings = supply.offerings.flatMap((offering): Offering[] => {
    const { labels, taints, allocatable, capacity, kubeletVersion } = change(nodeFrom(offering, OWN_NAME));
    if (offering.allocatable) return [{ ...offering, labels, taints, allocatable, capacity, kubeletVersion }];
    // Where the change gives a size, there is no other.
    return Object.keys(allocatable).length > 0 ? [] : [{ ...offering, labels, taints }];
  });
  const isChanged = (key: string) => offerings.some(({ allocatable, labels }) => !allocatable && key in labels);
  return { ...supply, offerings, mayOffer: (key, values) => !isChanged(key) && supply.mayOffer(key, values) };
}

/** Karpenter's order: the heaviest first, and among equals the last by name. */
const byWeight = (a: Supply, b: Supply) =>
  b.weight - a.weight || (a.autoscaler === 'karpenter' ? compareText(b.pool, a.pool) : compareText(a.pool, b.pool));

/** The pools that were read or configured, Karpenter's first. */
export function suppliesIn(view: ClusterView, pods: readonly PodRecord[], policy: SupplyPolicy): Supply[] {
  const { pools, status } = autoscalingOf(view);
  const wishes = wishesOf(view, pods);
  let all: Offering[] | undefined;
  return pools
    .map((pool) =>
      pool.source === 'node-pool'
        ? nodePoolSupply(view, pool, (all ??= allShapesIn(view)), wishes)
        : groupSupply(view, pool, status, wishes),
    )
    .map((supply) => asReplaced(supply, policy))
    .sort((a, b) => compareText(b.autoscaler, a.autoscaler) || byWeight(a, b));
}

/** cluster-autoscaler's own image. A Deployment's name proves nothing. */
const CLUSTER_AUTOSCALER_IMAGE = /(^|\/)cluster-autoscaler(:|@|$)/;

export function clusterAutoscalerImageIn(view: ClusterView): string | undefined {
  for (const { template, replicas } of view.list('Deployment')) {
    const found = template?.spec.containers.find(({ image }) => CLUSTER_AUTOSCALER_IMAGE.test(image));
    if (found && replicas !== 0) return found.image;
  }
  return undefined;
}

/** `others` owns the nodes that show no autoscaler. */
function unreadPoolsAmong(
  nodes: readonly NodeRecord[],
  { unread, poolOfNode }: Autoscaling,
  others: Autoscaler | undefined,
) {
  const ownerOf = ({ name }: NodeRecord) => unread.get(name) ?? (poolOfNode.has(name) ? undefined : others);
  return [...groupBy(nodes, ownerOf)].flatMap(([autoscaler, own]) =>
    Array.from(
      groupBy(own, (node) => poolOf(node) ?? ''),
      ([name, members]) => ({ name, autoscaler, members }),
    ),
  );
}

/** By `others`. What is worked out for a pool's members lasts as long as their array. */
const unreadPoolsOf = memoise(
  (_: Autoscaling) => new Map<Autoscaler | undefined, ReturnType<typeof unreadPoolsAmong>>(),
);

/** The pools that show an autoscaler, whose objects were not read. A managed one may leave no trace at all. */
export function unreadSuppliesIn(view: ClusterView, pods: readonly PodRecord[], policy: SupplyPolicy): Supply[] {
  const autoscaling = autoscalingOf(view);
  const { unread, poolOfNode, status, pools } = autoscaling;
  const isDescribed = status !== undefined || pools.some(({ autoscaler }) => autoscaler === 'cluster-autoscaler');
  // Looking for its image takes a pass over all Deployments.
  const hasOthers = !isDescribed && unread.size + poolOfNode.size < view.count('Node');
  const others = hasOthers && clusterAutoscalerImageIn(view) ? 'cluster-autoscaler' : undefined;
  if (unread.size === 0 && !others) return [];
  const known = unreadPoolsOf(autoscaling);
  const found = known.get(others) ?? unreadPoolsAmong(view.nodes(), autoscaling, others);
  known.set(others, found);
  const wishes = wishesOf(view, pods);
  return found.map((pool) => asReplaced(unreadSupply(view, pool, wishes), policy));
}
