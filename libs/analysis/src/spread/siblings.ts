import { isActive, workloadKey, type ClusterView, type PodRecord, type WorkloadRef } from '@bayplan/cluster';
import { byName, sameContent } from '@bayplan/common';
import { countsOwn, placementRulesOf, podsCountedBy, type PlacementRule } from './placement-rules';
import { WorkloadFacts } from './workload-facts';

/** Workloads of one namespace, with one replica each, that a rule ties together, as Rook's monitors are. Together they are one service. */
export interface Siblings {
  readonly rule: PlacementRule;
  /** By name. */
  readonly workloads: readonly WorkloadRef[];
  readonly pods: readonly PodRecord[];
}

const isSameRule = (a: PlacementRule, b: PlacementRule) =>
  a.type === b.type && a.topologyKey === b.topologyKey && sameContent(a.selector, b.selector);

/** One group for each rule that counts the workload's own pod, and that every other pod which it counts has too. */
export function siblingsOf(view: ClusterView, facts: WorkloadFacts): Siblings[] {
  if (facts.wantedReplicas !== 1 || !facts.mayHaveRules) return [];
  const { revision, hasSpread } = facts.placement;
  const { namespace } = facts.workload;
  if (!revision || !hasSpread) return [];
  return placementRulesOf(revision).flatMap((rule) => {
    if (rule.type === 'affinity' || !countsOwn(view, rule, namespace, revision.labels)) return [];
    const pods = podsCountedBy(view, rule, namespace)
      .filter((pod) => isActive(pod) && pod.namespace === namespace)
      .sort(byName);
    const workloads = pods.flatMap(
      (pod) => (placementRulesOf(pod).some((own) => isSameRule(own, rule)) && view.workloadOf(pod)) || [],
    );
    const areSingles = workloads.length === pods.length && new Set(workloads.map(workloadKey)).size === pods.length;
    return areSingles && pods.length > 1 ? [{ rule, workloads: workloads.sort(byName), pods }] : [];
  });
}
