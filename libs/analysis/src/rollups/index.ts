export { MeanPacking, PACKING_STEP_MS, PackingRollup, type PackingPoint } from './packing-rollup';
export { startOf, type Rollup } from './rollup';
export type { Sketch } from './sketch';
export { ContainerRollup } from './container-rollup';
export { STARTUP_MS, type Reading, type ReplicaDetail, type ReplicaUsage } from './reading';
export { ORIGIN } from './origins';
export { oomKillId, oomKillsOf, WorkloadRollup, type OomKill } from './workload-rollup';
