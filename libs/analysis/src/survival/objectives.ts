import { matchesSelector, workloadKey, zoneOf, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { byName, groupBy, matchesPattern, type Work } from '@bayplan/common';
import { isServing } from '@bayplan/simulator';
import {
  labelsOfSubject,
  stopsServing,
  type Casualty,
  type Miss,
  type Objective,
  type ObjectiveResult,
} from '../findings';
import { replicasNeeded, WorkloadFacts } from '../spread';
import { gravestFirst } from './casualties';

/** Whether the objective names the workload. It may still have no replicas to judge. */
export const names = (view: ClusterView, { namespaces, selector }: Objective, workload: WorkloadRef): boolean =>
  (namespaces?.some((pattern) => matchesPattern(pattern, workload.namespace)) ?? true) &&
  (!selector || matchesSelector(selector, labelsOfSubject(view, { workload, node: null, pod: null })));

/** DaemonSets, batch work, placeholders and what is scaled to zero have no replicas that could survive. */
export function* coveredBy(
  view: ClusterView,
  objective: Objective,
  among: readonly WorkloadRef[] = view.workloads(),
): Work<WorkloadRef[]> {
  const covered: WorkloadRef[] = [];
  for (const workload of among) {
    const facts = names(view, objective, workload) ? new WorkloadFacts(view, workload) : undefined;
    const isWanted = facts && facts.wantedReplicas > 0 && facts.controller?.deletionAt === undefined;
    if (isWanted && facts.placement.hasSpread && !facts.isPlaceholder) covered.push(workload);
    yield;
  }
  return covered.sort(byName);
}

export function servesNow(view: ClusterView, workload: WorkloadRef): boolean {
  const facts = new WorkloadFacts(view, workload);
  return facts.pods.filter((pod) => isServing(view, pod)).length >= replicasNeeded(facts);
}

/** No doubt about its return can excuse a workload that stops serving. */
export const isSureMiss = (casualty: Casualty): boolean => stopsServing(casualty) || !casualty.doubt;

/** No loss that was simulated would have taken such a replica. A file may also lack the pods that a controller has. */
function hasUnplacedReplica(view: ClusterView, { survive }: Objective, workload: WorkloadRef): boolean {
  const { pods } = new WorkloadFacts(view, workload);
  if (pods.length === 0) return view.info?.missingPods !== undefined;
  return pods.some((pod) => {
    const node = pod.node === undefined ? null : view.node(pod.node);
    return node === undefined || (survive === 'zone' && node !== null && zoneOf(node) === undefined);
  });
}

/** What one loss shows by itself. Other losses, and other orders, can only add to it. */
export function missesAfter(
  objective: Objective,
  covered: readonly WorkloadRef[],
  casualties: readonly Casualty[],
): Miss[] {
  const keys = new Set(covered.map(workloadKey));
  return casualties
    .filter(
      (each) => each.domain.type === objective.survive && keys.has(workloadKey(each.workload)) && isSureMiss(each),
    )
    .map((casualty) => ({ objective, workload: casualty.workload, casualties: [casualty] }));
}

/** `casualties` are those of every loss that was simulated. */
export function* resultOf(
  view: ClusterView,
  objective: Objective,
  covered: readonly WorkloadRef[],
  casualties: readonly Casualty[],
): Work<ObjectiveResult> {
  const byWorkload = groupBy(casualties, ({ domain, workload }) =>
    domain.type === objective.survive ? workloadKey(workload) : undefined,
  );
  const [misses, doubts, unplaced]: [ObjectiveResult['misses'][number][], Casualty[], WorkloadRef[]] = [[], [], []];
  for (const workload of covered) {
    const own = (byWorkload.get(workloadKey(workload)) ?? []).sort(gravestFirst);
    const sure = own.filter(isSureMiss);
    if (sure.length > 0) misses.push({ objective, workload, casualties: sure });
    else if (hasUnplacedReplica(view, objective, workload)) unplaced.push(workload);
    else if (!servesNow(view, workload)) misses.push({ objective, workload, casualties: [] });
    else doubts.push(...own.slice(0, 1));
    yield;
  }
  return { objective, covered, misses, doubts, unplaced };
}

export function stateOf({ covered, misses, doubts, unplaced }: ObjectiveResult): 'held' | 'missed' | 'unknown' {
  if (misses.length > 0) return 'missed';
  return covered.length === 0 || doubts.length + unplaced.length > 0 ? 'unknown' : 'held';
}
