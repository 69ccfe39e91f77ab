import { WorkloadRollup } from '@bayplan/analysis/rollups';
import { allocatableOfCluster, withPatches, workloadUsage } from '@bayplan/analysis/usage';
import { node, viewOf } from '@bayplan/cluster/testing';
import { DAY_MS, finish, MINUTE_MS } from '@bayplan/common';
import { MI, sized, START, web, WEB } from './usage-samples';

export const STEP_MS = 5 * MINUTE_MS;
export const DAY = DAY_MS / STEP_MS;

export const replica = (cpuMillis, more = {}) => ({
  name: 'main',
  pod: 'a',
  cpuMillis,
  memoryBytes: 100 * MI,
  ...more,
});
export const throttled = (share, periods = 3000) => ({ cfs: { periods, throttledPeriods: share * periods } });

export function readings(replicasAt, { steps = DAY, first = 0, stepMs = STEP_MS, ...more } = {}) {
  const rollup = new WorkloadRollup();
  for (let step = first; step < first + steps; step++)
    rollup.add(replicasAt(step), { time: START + step * stepMs, weight: stepMs / 1000, coversMs: stepMs, ...more });
  return rollup;
}

export const steady = (...replicas) => readings(() => replicas, { steps: 1, stepMs: DAY_MS });

export const contextOf = (view) => ({
  view,
  allocatable: allocatableOfCluster(view),
  period: { from: START, to: START + 7 * DAY_MS },
});
export const usageOf = (objects, rollup) => workloadUsage(contextOf(viewOf(objects)), WEB, rollup);
export const mainOf = (objects, rollup) => usageOf(objects, rollup).containers[0];

export function patched(objects, rollup) {
  const context = contextOf(viewOf(node('a', { cpu: '16' }), objects));
  return finish(withPatches(context, [workloadUsage(context, WEB, rollup)]))[0];
}

export const roomy = web(sized({ cpu: '2', memory: '1Gi' }));
export const limited = web(sized({ cpu: '1', memory: '1Gi' }, { cpu: '2' }));
