// What one of Karpenter's NodePools can add.
import {
  addInto,
  CAPACITY_TYPE_LABEL,
  INSTANCE_TYPE_LABEL,
  instanceTypeOf,
  KARPENTER_POOL_LABEL,
  labelOf,
  meetsRequirement,
  ZONE_LABEL,
  type AutoscaledPool,
  type ClusterView,
  type Labels,
  type NodePoolRecord,
  type PoolRequirement,
} from '@bayplan/cluster';
import { filterLabels, inUnknownZones, inZone, shapesOf, unseenZones, zonesHolding } from './shapes';
import { chargeOf, type Offering, type PoolStop, type Supply } from './supply';
import type { Wishes } from './wishes';

/** The labels that follow from an instance type, on AWS, in EKS Auto Mode, on Azure and elsewhere. */
export const isInstanceLabel = (key: string): boolean =>
  /^(beta\.|node\.)?kubernetes\.io\/(arch|os|instance-type|windows-build)$|^(karpenter\.[^/]+|eks\.amazonaws\.com)\/(instance|sku)-|^kubernetes\.azure\.com\/sku-/.test(
    key,
  );

/** Karpenter knows only these and what a pool declares, whatever else its nodes may have. */
const isWellKnown = (key: string) =>
  isInstanceLabel(key) ||
  /^(topology\.[^/]+|failure-domain\.beta\.kubernetes\.io)\/|^karpenter\.sh\/(registered|initialized)$/.test(key);

/** The cloud's provider puts these on all of a pool's nodes. */
const isProvidersLabel = (key: string) =>
  /^(karpenter\.(?!sh\/)[^/]+|kubernetes\.azure\.com)\/|^eks\.amazonaws\.com\/(compute-type|nodeclass)$/.test(key);

/** The cloud takes the first that the pool and the pods allow. */
const CAPACITY_TYPES = ['spot', 'on-demand'];

/** Bounds the product of a pool's own labels that have several values. */
const MAX_VARIANTS = 32;

function meets(requirement: PoolRequirement, value: string | undefined): boolean {
  const { operator, values } = requirement;
  if (operator !== 'Gte' && operator !== 'Lte') return meetsRequirement(requirement, value);
  return value === values?.[0] || meetsRequirement({ ...requirement, operator: operator.slice(0, 2) }, value);
}

const allows = ({ requirements }: NodePoolRecord, key: string, value: string | undefined) =>
  requirements.every((requirement) => requirement.key !== key || meets(requirement, value));

const listedValues = ({ requirements }: NodePoolRecord, key: string) =>
  requirements.find((requirement) => requirement.key === key && requirement.operator === 'In')?.values;

/** A requirement on a label of the pool's own makes Karpenter give each node the value that its pods ask for. */
function variantsOf(nodePool: NodePoolRecord, wishes: Wishes): Labels[] {
  const keys = new Set(nodePool.requirements.map(({ key }) => key));
  let variants: Labels[] = [{}];
  for (const key of keys) {
    if (isWellKnown(key) || key === CAPACITY_TYPE_LABEL || key === KARPENTER_POOL_LABEL) continue;
    const all = [...(wishes.get(key) ?? []), ...(listedValues(nodePool, key) ?? ['any'])];
    const allowed = [...new Set(all)].filter((value) => allows(nodePool, key, value));
    const values = wishes.has(key) ? allowed : allowed.slice(0, 1);
    if (values.length === 0) continue;
    variants = variants.flatMap((labels) => values.map((value) => ({ ...labels, [key]: value })));
    variants = variants.slice(0, MAX_VARIANTS);
  }
  return variants;
}

export const claimsOfPool = (view: ClusterView, pool: string) =>
  view.list('NodeClaim').filter(({ labels }) => labelOf(labels, KARPENTER_POOL_LABEL) === pool);

/** Every shape that the cluster has seen, whichever pool it was in. */
export function allShapesIn(view: ClusterView): Offering[] {
  const launched = view
    .list('NodeClaim')
    .flatMap(({ labels, allocatable, capacity }) => (allocatable ? { labels, allocatable, capacity, taints: [] } : []));
  return shapesOf(view, view.nodes(), [...launched, ...view.list('PastNode')]);
}

/** Its own shapes come first, since what is left for pods depends on the node class. */
function allowedShapes(view: ClusterView, pool: AutoscaledPool, nodePool: NodePoolRecord, all: readonly Offering[]) {
  const rules = nodePool.requirements.filter(({ key }) => isInstanceLabel(key));
  const hasLabel = ({ labels }: Offering, { key }: PoolRequirement) => labelOf(labels, key) !== undefined;
  const obeys = ({ labels }: Offering, rule: PoolRequirement) => meets(rule, labelOf(labels, rule.key));
  // A trimmed file may lack labels that its nodes had.
  const own = shapesOf(view, pool.members, pool.pastMembers).filter((shape) =>
    rules.every((rule) => !hasLabel(shape, rule) || obeys(shape, rule)),
  );
  const ownTypes = new Set(own.map(instanceTypeOf));
  const borrowed = all
    .filter((shape) => instanceTypeOf(shape) && !ownTypes.has(instanceTypeOf(shape)))
    .filter((shape) =>
      rules.every((rule) => obeys(shape, rule) && (rule.operator !== 'NotIn' || hasLabel(shape, rule))),
    );
  // In this pool a borrowed shape may have other labels, and another disk.
  const isAllSeen = listedValues(nodePool, INSTANCE_TYPE_LABEL)?.every((type) => ownTypes.has(type)) ?? false;
  return { shapes: [...own, ...borrowed], isAllSeen };
}

/** Without a list, the node class's subnets decide. They are not read, and mostly cover the zones that have nodes. */
function zonesFor(view: ClusterView, pool: AutoscaledPool, nodePool: NodePoolRecord, wishes: Wishes) {
  const given = listedValues(nodePool, ZONE_LABEL) ?? pool.configured?.zones;
  const zones = given ?? zonesHolding(view.nodes(), pool.pastMembers);
  const unknown = given ? [] : unseenZones(view, wishes).filter((zone) => !zones.includes(zone));
  return { zones: zones.length > 0 ? zones : [undefined], unknown };
}

const isInAllowedPlace = (nodePool: NodePoolRecord, { labels }: Offering) =>
  Object.entries(labels).every(([key, value]) => !key.startsWith('topology.') || allows(nodePool, key, value));

function providersLabels({ members, pastMembers }: AutoscaledPool, { nodeClass }: NodePoolRecord): Labels {
  const seen = [...members, ...pastMembers][0]?.labels ?? {};
  const isAutoMode = nodeClass?.group === 'eks.amazonaws.com';
  return {
    ...(isAutoMode && { 'eks.amazonaws.com/compute-type': 'auto', 'eks.amazonaws.com/nodeclass': nodeClass.name }),
    ...filterLabels(seen, (key) => isProvidersLabel(key) && !isInstanceLabel(key)),
  };
}

function capacityTypesFor(pool: AutoscaledPool, nodePool: NodePoolRecord): string[] {
  const isRuled = nodePool.requirements.some(({ key }) => key === CAPACITY_TYPE_LABEL);
  const seen = new Set([...pool.members, ...pool.pastMembers].map(({ labels }) => labels[CAPACITY_TYPE_LABEL]));
  const types = [...CAPACITY_TYPES, ...(listedValues(nodePool, CAPACITY_TYPE_LABEL) ?? [])];
  const allowed = [...new Set(types)].filter((type) => allows(nodePool, CAPACITY_TYPE_LABEL, type));
  return isRuled ? allowed : allowed.sort((a, b) => Number(seen.has(b)) - Number(seen.has(a)));
}

function stopOf(view: ClusterView, nodePool: NodePoolRecord): PoolStop | undefined {
  const { name, replicas, notReadyReason, deletionAt, nodesFailToRegister } = nodePool;
  if (replicas !== undefined) return { why: 'static' };
  const reason = deletionAt === undefined ? notReadyReason : 'Deleting';
  if (reason) return { why: 'not-ready', reason };
  const failure = claimsOfPool(view, name).find(({ launchFailure }) => launchFailure)?.launchFailure;
  const trouble = failure ?? (nodesFailToRegister && 'NodeRegistrationHealthy=False');
  return trouble ? { why: 'launches-fail', reason: trouble } : undefined;
}

/** Cordoned and lost nodes count, and so do claims that have no node yet. Those that are being deleted do not. */
function usedBy(view: ClusterView, pool: AutoscaledPool) {
  const coming = claimsOfPool(view, pool.name).filter(({ node, name }) => !node && !view.node(name));
  const used = {};
  for (const each of [...pool.members, ...coming]) {
    if (each.deletionAt === undefined && each.allocatable) addInto(used, chargeOf({ allocatable: {}, ...each }));
  }
  return used;
}

export function nodePoolSupply(
  view: ClusterView,
  pool: AutoscaledPool & { source: 'node-pool' },
  all: readonly Offering[],
  wishes: Wishes,
): Supply {
  const { nodePool, name, members, pastMembers, configured } = pool;
  const { shapes, isAllSeen } = allowedShapes(view, pool, nodePool, all);
  const sample = [...members, ...pastMembers, ...all][0]?.labels ?? {};
  const common = filterLabels(sample, (key) => isWellKnown(key) && !isInstanceLabel(key));
  if (configured?.shape)
    shapes.push({ ...configured.shape, labels: { ...common, ...configured.shape.labels }, taints: [] });
  if (!isAllSeen) shapes.push({ labels: common, taints: [], allocatable: undefined });
  const [{ zones, unknown }, variants] = [zonesFor(view, pool, nodePool, wishes), variantsOf(nodePool, wishes)];
  const declared = { ...nodePool.nodeLabels, [KARPENTER_POOL_LABEL]: name };
  const provider = providersLabels(pool, nodePool);
  const kinds = capacityTypesFor(pool, nodePool).flatMap((capacityType) =>
    variants.flatMap((variant) =>
      shapes.map((shape) => {
        const own = { ...provider, ...variant, ...declared, [CAPACITY_TYPE_LABEL]: capacityType };
        return { ...shape, labels: { ...filterLabels(shape.labels, isWellKnown), ...own }, taints: nodePool.taints };
      }),
    ),
  );
  const offerings = [
    ...kinds.flatMap((kind) => zones.map((zone) => inZone(view, kind, zone))),
    ...inUnknownZones(view, kinds, unknown),
  ].filter((offering) => isInAllowedPlace(nodePool, offering));
  return {
    pool: name,
    autoscaler: 'karpenter',
    stop: stopOf(view, nodePool),
    weight: nodePool.weight,
    offerings,
    variety: nodePool.requirements.filter(({ minValues = 0 }) => minValues > 1),
    limits: nodePool.limits ?? {},
    used: usedBy(view, pool),
    mayOffer: (key, values) =>
      (isInstanceLabel(key) || (isProvidersLabel(key) && !(key in provider))) &&
      !(key in declared) &&
      (values?.some((value) => allows(nodePool, key, value)) ?? true),
  };
}
