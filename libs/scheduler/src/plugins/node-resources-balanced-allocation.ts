import { podRequests, type PodSpec } from '@bayplan/cluster';
import { memoise } from '@bayplan/common';
import type { Profile } from '../framework/config';
import type { Cycle } from '../framework/cycle';
import type { ScorePlugin } from '../framework/plugin';
import { MAX_SCORE, zeros } from '../framework/scores';
import { amountOf, isScored } from '../framework/resources';

/** Of the first `count` values. The order of operations is upstream's, since the result is truncated. */
function standardDeviation(values: Float64Array, count: number): number {
  if (count < 2) return 0;
  if (count === 2) return Math.abs(((values[0] ?? 0) - (values[1] ?? 0)) / 2);
  let total = 0;
  for (let i = 0; i < count; i++) total += values[i] ?? 0;
  let squares = 0;
  for (let i = 0; i < count; i++) squares += ((values[i] ?? 0) - total / count) ** 2;
  return Math.sqrt(squares / count);
}

/** The amounts are by row. */
interface Resource {
  readonly asked: number;
  readonly allocatable: Float64Array;
  readonly requested: Float64Array;
}

function balances(resources: readonly Resource[], rows: readonly number[], withPod: boolean): number[] {
  const scores = zeros(rows.length);
  const fractions = new Float64Array(resources.length);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] ?? 0;
    let count = 0;
    for (let r = 0; r < resources.length; r++) {
      const { asked, allocatable, requested } = resources[r] as Resource;
      const whole = allocatable[row] ?? 0;
      const used = (requested[row] ?? 0) + (withPod ? asked : 0);
      if (whole > 0) fractions[count++] = used < whole ? used / whole : 1;
    }
    scores[i] = ((1 - standardDeviation(fractions, count)) * MAX_SCORE) | 0;
  }
  return scores;
}

const asksOf = memoise(({ balancedResources }: Profile) =>
  memoise((spec: PodSpec) => {
    const asks = balancedResources.map((name) => ({ name, asked: amountOf(podRequests(spec), name) })).filter(isScored);
    return { asks, key: JSON.stringify(asks) };
  }),
);

function scoresOn(cycle: Cycle, rows: readonly number[]): number[] {
  const { table, spec, profile, release } = cycle;
  const resources = asksOf(profile)(spec).asks.map(({ name, asked }) => ({
    asked,
    allocatable: table.allocatable(name),
    requested: cycle.requestedOn(rows, name),
  }));
  const scores = balances(resources, rows, true);
  if (!release.balanceScoresChange) return scores;
  const before = balances(resources, rows, false);
  const half = MAX_SCORE / 2;
  for (let i = 0; i < scores.length; i++) scores[i] = half + (((half + (scores[i] ?? 0) - (before[i] ?? 0)) / 2) | 0);
  return scores;
}

export const NodeResourcesBalancedAllocation: ScorePlugin = {
  score(cycle, feasible) {
    const { spec, profile, release } = cycle;
    const { asks, key } = asksOf(profile)(spec);
    if (release.balanceSkipsBestEffort && asks.every(({ asked }) => asked === 0)) return undefined;
    return cycle.scoresByLoad(`balance ${release.version} ${key}`, feasible, (rows) => scoresOn(cycle, rows));
  },
};
