import type { WorkloadRef } from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';
import type { ObjectiveResult } from '../findings';

/** How the objectives stand for these namespaces alone. One that has nothing to do with them is left out. */
export function objectivesAmong(results: readonly ObjectiveResult[], chosen: NamespaceSet): readonly ObjectiveResult[] {
  if (chosen.isAll) return results;
  const isTheirs = ({ namespace }: WorkloadRef) => chosen.has(namespace);
  return results
    .map(({ objective, covered, misses, doubts, unplaced }) => ({
      objective: { ...objective, namespaces: objective.namespaces?.filter(chosen.has) },
      covered: covered.filter(isTheirs),
      misses: misses.filter(({ workload }) => isTheirs(workload)),
      doubts: doubts.filter(({ workload }) => isTheirs(workload)),
      unplaced: unplaced.filter(isTheirs),
    }))
    .filter(({ objective, covered }) => covered.length > 0 || Boolean(objective.namespaces?.length));
}
