import {
  desiredReplicas,
  formatSelector,
  isActive,
  workloadKey,
  type ClusterView,
  type LabelSelector,
  type PodAffinity,
  type PodSpec,
  type WorkloadRef,
} from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { BY_NODE, BY_ZONE, countsOf, placementOf, spreadOf, type Placement, type Spread } from '../spread';
import { argoNoteOn } from './argo-note';
import { UnknownNameError } from './unknown-name';

function describeSpread({ skew, evenShare, eligibleDomains, worst }: Spread, { hasSpread, replicas }: Placement) {
  if (!hasSpread || !worst) return null;
  return {
    skew,
    evenShare,
    eligibleDomains: eligibleDomains.size,
    worstDomain: worst.domain,
    shareLost: worst.replicas.length / replicas.length,
  };
}

function measure(view: ClusterView, workload: WorkloadRef) {
  const placement = placementOf(view, workload);
  return {
    placement,
    nodes: spreadOf(view, placement, BY_NODE),
    zones: spreadOf(view, placement, BY_ZONE),
    ready: placement.replicas.filter((replica) => replica.ready).length,
    pending: [...view.podsOf(workload)].filter((pod) => !pod.node && isActive(pod)).length,
  };
}

/** The numbers that workloads are sorted by, under the names of those orders. */
export function figuresOf(view: ClusterView, workload: WorkloadRef) {
  const { placement, nodes, zones, ready, pending } = measure(view, workload);
  const [byNode, byZone] = [describeSpread(nodes, placement), describeSpread(zones, placement)];
  return {
    replicas: placement.replicas.length,
    ready,
    pending,
    nodes: nodes.byDomain.size,
    'node-skew': byNode?.skew ?? null,
    'node-loss': byNode?.shareLost ?? null,
    zones: zones.byDomain.size,
    'zone-skew': byZone?.skew ?? null,
    'zone-loss': byZone?.shareLost ?? null,
  };
}

type Figures = ReturnType<typeof figuresOf>;

/** By `workloadKey`. */
export function* figuresOfAll(view: ClusterView): Work<ReadonlyMap<string, Figures>> {
  const figures = new Map<string, Figures>();
  for (const workload of view.workloads()) {
    yield;
    figures.set(workloadKey(workload), figuresOf(view, workload));
  }
  return figures;
}

export function describeWorkload(view: ClusterView, workload: WorkloadRef) {
  const { placement, nodes, zones, ready, pending } = measure(view, workload);
  return {
    namespace: workload.namespace,
    kind: workload.kind,
    name: workload.name,
    replicas: placement.replicas.length,
    readyReplicas: ready,
    desiredReplicas: desiredReplicas(view, workload) ?? null,
    pendingPods: pending,
    byNode: countsOf(nodes),
    byZone: countsOf(zones),
    eligibleZones: [...zones.eligibleDomains].sort(),
    nodeSpread: describeSpread(nodes, placement),
    zoneSpread: describeSpread(zones, placement),
    placementRules: placement.revision ? describeRules(placement.revision.spec) : [],
    note: argoNoteOn(view, workload),
  };
}

function describeRules({ affinity, topologySpreadConstraints = [] }: PodSpec) {
  const rule = (
    type: 'spread' | 'anti-affinity' | 'affinity',
    hard: boolean,
    { topologyKey, labelSelector, maxSkew }: { topologyKey: string; labelSelector?: LabelSelector; maxSkew?: number },
  ) => ({
    type,
    hard,
    topologyKey,
    selector: labelSelector ? formatSelector(labelSelector) : null,
    maxSkew: maxSkew ?? null,
  });
  const terms = (type: 'anti-affinity' | 'affinity', rules: PodAffinity = {}) => [
    ...(rules.requiredDuringSchedulingIgnoredDuringExecution ?? []).map((term) => rule(type, true, term)),
    ...(rules.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((term) =>
      rule(type, false, term.podAffinityTerm),
    ),
  ];
  return [
    ...topologySpreadConstraints.map((spread) => rule('spread', spread.whenUnsatisfiable === 'DoNotSchedule', spread)),
    ...terms('anti-affinity', affinity?.podAntiAffinity),
    ...terms('affinity', affinity?.podAffinity),
  ];
}

/** Throws a NotFoundError with the nearest names. */
export function requireWorkload(view: ClusterView, workload: WorkloadRef): WorkloadRef {
  if (view.podsOf(workload).size > 0 || view.controllersOf(workload).size > 0) return workload;
  throw new UnknownNameError('workload', workloadKey(workload), view.workloads().map(workloadKey));
}
