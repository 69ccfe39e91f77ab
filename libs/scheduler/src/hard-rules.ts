// A pod's hard rules as data, for arguments about many placements at once. Rows are places in `view.nodes()`.
import {
  isEmptySelector,
  isFinished,
  isTerminating,
  matchesSelector,
  type ClusterView,
  type PodRecord,
  type SpreadConstraint,
} from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import {
  finderAmong,
  opinionatedGroups,
  podsMatchingTerm,
  requiredTerms,
  termMatches,
  type TermOwner,
} from './framework/affinity-terms';
import { claimStatuses } from './framework/claims';
import type { SchedulerConfig } from './framework/config';
import { Cycle } from './framework/cycle';
import { tableOf, type Topology } from './framework/node-table';
import { Filtering } from './filtering';
import { hasEveryKey, includedNodes } from './plugins/pod-topology-spread';
import { spreadConstraintsOf } from './framework/spread-constraints';
import { wantedVolumes } from './storage/attached-volumes';
import { provisions, reportsCapacity } from './storage/binder';

/** The pods that it is about may be bound or pending. */
export interface PodRule {
  readonly topology: Topology;
  readonly pods: readonly PodRecord[];
}

export interface SpreadRule extends PodRule {
  readonly constraint: SpreadConstraint;
  readonly countsItself: boolean;
  /** Whether the node's domain and pods count. */
  readonly includes: (row: number) => boolean;
}

export interface HardRules {
  /** Anti-affinity, whether the pod's own or that of others. */
  readonly apart: readonly PodRule[];
  readonly beside: readonly (PodRule & { readonly matchesItself: boolean })[];
  readonly spread: readonly SpreadRule[];
}

const repelling = ({ spec }: TermOwner) => requiredTerms(spec.affinity?.podAntiAffinity);

/** Whether a required term, its own or a bound pod's, ties the pod to other pods. */
export const hasPodRules = (view: ClusterView, pod: PodRecord): boolean =>
  repelling(pod).length + requiredTerms(pod.spec.affinity?.podAffinity).length > 0 ||
  opinionatedGroups(view, pod).some((group) => repelling(group).some((term) => termMatches(view, term, group, pod)));

function apartRules({ view, pod, table }: Cycle, pending: readonly PodRecord[]): PodRule[] {
  const others = [
    ...opinionatedGroups(view, pod).map((group) => ({ sample: group, pods: view.podsOfGroup(group).pods })),
    ...pending.map((sample) => ({ sample, pods: [sample] })),
  ];
  const terms = [
    ...repelling(pod).map((term) => ({ term, pods: podsMatchingTerm(view, term, pod) })),
    ...others.flatMap(({ sample, pods }) =>
      repelling(sample).flatMap((term) => (termMatches(view, term, sample, pod) ? { term, pods } : [])),
    ),
  ];
  return Array.from(
    groupBy(terms, ({ term }) => term.topologyKey),
    ([key, same]) => ({
      topology: table.topology(key),
      pods: [...new Set(same.flatMap(({ pods }) => pods))].filter((other) => !isFinished(other)),
    }),
  );
}

function besideRules({ view, pod, table }: Cycle): HardRules['beside'] {
  const terms = requiredTerms(pod.spec.affinity?.podAffinity);
  if (!terms[0]) return [];
  const meetsAll = (other: PodRecord) => terms.every((term) => termMatches(view, term, pod, other));
  const pods = podsMatchingTerm(view, terms[0], pod).filter((other) => !isFinished(other) && meetsAll(other));
  return terms.map(({ topologyKey }) => ({
    topology: table.topology(topologyKey),
    pods,
    matchesItself: meetsAll(pod),
  }));
}

function spreadRules(cycle: Cycle): SpreadRule[] {
  const { view, pod, table } = cycle;
  const constraints = spreadConstraintsOf(cycle, 'DoNotSchedule');
  const keyed = hasEveryKey(cycle, constraints);
  return constraints.map((constraint) => {
    const { labelSelector, topologyKey } = constraint;
    const matching =
      labelSelector && !isEmptySelector(labelSelector) ? view.podsMatching(pod.namespace, labelSelector) : [];
    return {
      constraint,
      topology: table.topology(topologyKey),
      pods: matching.filter((other) => !isFinished(other) && !isTerminating(other)),
      countsItself: matchesSelector(labelSelector, pod.labels),
      includes: includedNodes(cycle, constraint, keyed),
    };
  });
}

/** Gives a reader of the rules that tie a pod to other pods. It holds until the view changes. */
export function hardRulesIn(view: ClusterView, config: SchedulerConfig): (pod: PodRecord) => HardRules {
  const pendingAbout = finderAmong([...view.pendingPods()].filter((pod) => repelling(pod).length > 0));
  return (pod) => {
    const cycle = new Cycle(view, pod, config);
    const hasAffinity = cycle.profile.filters.includes('InterPodAffinity');
    return {
      apart: hasAffinity ? apartRules(cycle, pendingAbout(pod.labels)) : [],
      beside: hasAffinity ? besideRules(cycle) : [],
      spread: cycle.profile.filters.includes('PodTopologySpread') ? spreadRules(cycle) : [],
    };
  };
}

/** By row, 1 where the node passes the filters to which other pods make no difference, such as taints and selectors. */
export function allowedNodes(view: ClusterView, pod: PodRecord, config: SchedulerConfig): Uint8Array {
  const cycle = new Cycle(view, pod, config);
  return new Filtering(cycle).allowedRows();
}

/** By row, what the bound pods leave of a resource. */
export function freeRoom(view: ClusterView, resource: string): Float64Array {
  const [table, loads] = [tableOf(view.nodes()), view.loads()];
  const figures = table.figures(undefined);
  const free = table.allocatable(resource).slice();
  const taken = resource === 'cpu' || resource === 'memory' || resource === 'pods' ? figures[resource] : undefined;
  for (let row = 0; row < free.length; row++) {
    if (taken) figures.update(loads, row);
    free[row] = (free[row] ?? 0) - ((taken ? taken[row] : loads[row]?.requested[resource]) ?? 0);
  }
  return free;
}

export interface StorageNeeds {
  /** The CSI driver of each of its volumes. */
  readonly drivers: readonly string[];
  /** A claim that it is yet to get draws on free volumes or on a capacity, which other pods may use up. */
  readonly scarceClaim: string | undefined;
}

export function storageNeedsOf(view: ClusterView, pod: PodRecord, config: SchedulerConfig): StorageNeeds {
  const cycle = new Cycle(view, pod, config);
  const scarce = claimStatuses(cycle).find(
    (claim) => claim.state === 'open' && (!provisions(claim.storageClass) || reportsCapacity(view, claim.storageClass)),
  );
  const isLimited = cycle.profile.filters.includes('NodeVolumeLimits') && view.count('CSINode') > 0;
  return { drivers: isLimited ? [...wantedVolumes(cycle).values()] : [], scarceClaim: scarce?.name };
}
