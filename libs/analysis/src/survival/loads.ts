import { workloadKey, type ClusterView, type UsageSample, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { isServing } from '@bayplan/simulator';
import { movablePods, notesOnLoads, survivorLoadsOf, type Domain } from '../simulation';

/** The workloads whose survivors could not take the load, each for the domain that costs it most. */
export function* overloadsAfterLosing(
  view: ClusterView,
  usage: UsageSample | undefined,
  domains: readonly Domain[],
  among?: readonly WorkloadRef[],
) {
  const wanted = among && new Set(among.map(workloadKey));
  const most = new Map<string, { workload: WorkloadRef; lost: number }>();
  for (const domain of usage ? domains : []) {
    const here = new Map<string, number>();
    for (const pod of movablePods(view, domain)) {
      const workload = isServing(view, pod) ? view.workloadOf(pod) : undefined;
      const key = workload && workloadKey(workload);
      if (!key || wanted?.has(key) === false) continue;
      const lost = (here.get(key) ?? 0) + 1;
      here.set(key, lost);
      if (lost > (most.get(key)?.lost ?? 0)) most.set(key, { workload, lost });
    }
    yield;
  }
  const harmed = [...most.values()].map(({ workload, lost }) => ({
    ...workload,
    replicasAtWorst: [...view.podsOf(workload)].filter((pod) => isServing(view, pod)).length - lost,
  }));
  return yield* survivorLoadsOf(view, usage, harmed);
}

/** The same, in sentences. */
export function* loadsAfterLosing(...given: Parameters<typeof overloadsAfterLosing>): Work<string[]> {
  return notesOnLoads(yield* overloadsAfterLosing(...given), 1);
}
