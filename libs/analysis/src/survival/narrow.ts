import type { WorkloadRef } from '@bayplan/cluster';
import type { ObjectiveResult } from '../findings';
import { takesWorkload, type ChosenNamespaces } from '../inventory';

/** How the objectives stand for these namespaces alone. One that has nothing to do with them is left out. */
export function objectivesAmong(
  results: readonly ObjectiveResult[],
  chosen: ChosenNamespaces,
): readonly ObjectiveResult[] {
  if (chosen.isAll) return results;
  const isTheirs = (workload: WorkloadRef) => takesWorkload(chosen, workload);
  return results
    .map(({ objective, covered, misses, doubts, unplaced }) => ({
      objective: { ...objective, namespaces: chosen.takes ? undefined : objective.namespaces?.filter(chosen.has) },
      covered: covered.filter(isTheirs),
      misses: misses.filter(({ workload }) => isTheirs(workload)),
      doubts: doubts.filter(({ workload }) => isTheirs(workload)),
      unplaced: unplaced.filter(isTheirs),
    }))
    .filter(({ objective, covered }) => covered.length > 0 || Boolean(objective.namespaces?.length));
}
