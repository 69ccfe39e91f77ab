import { sameWorkload, type ClusterView } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { findingsOf, type JudgedFinding, type Miss, type RuleContext, type Survival } from '../findings';
import { checkSurvival } from '../survival';

const missesIn = ({ objectives }: Survival) => objectives.flatMap(({ misses }) => misses);

const isSame = (a: Miss, b: Miss) => a.objective.name === b.objective.name && sameWorkload(a.workload, b.workload);

/** 1 where a loss only leaves it short, 2 where it also stops serving, and 3 where it does not serve even without one. */
function gravityOf({ casualties }: Miss): number {
  if (casualties.length === 0) return 3;
  return casualties.some(({ replicasAtWorst, needed }) => replicasAtWorst < needed) ? 2 : 1;
}

export interface Broken {
  readonly finding: JudgedFinding;
  readonly view: ClusterView;
  readonly survival: Survival;
}

/**
 * For each outcome of a release, the objectives that workloads miss in it, and met or missed less badly before. A
 * workload that does not even run has a finding that says why.
 */
export function* brokenObjectives(
  context: RuleContext,
  before: Survival,
  views: readonly ClusterView[],
): Work<Broken[][]> {
  const [objectives, missed] = [before.objectives.map(({ objective }) => objective), missesIn(before)];
  const all: Broken[][] = [];
  for (const view of views) {
    const survival = yield* checkSurvival({ ...context, view }, objectives, []);
    const fresh = missesIn(survival).filter(
      (miss) =>
        miss.casualties.length > 0 && !missed.some((old) => isSame(old, miss) && gravityOf(old) >= gravityOf(miss)),
    );
    all.push(
      fresh.flatMap(({ workload, objective }) =>
        findingsOf(workload, { ...context, view, survival }, ({ reads }) => reads.includes('survival'))
          .filter(({ id }) => id.endsWith(`:${objective.name}`))
          .map((finding) => ({ finding, view, survival })),
      ),
    );
    // Each check simulates every loss, so the other outcomes serve only to confirm what the first shows.
    if (all[0]?.length === 0) break;
  }
  return all;
}
