export { basisOf, basisOfSample, periodOf, type Period, type Provenance } from './basis';
export { replicaReadingsOf } from './containers';
export { patchFor } from './patch';
export { RecentPeaks } from './recent-peaks';
export { allocatableOfCluster, hourlySeries, rankKey, summariseUsage, usageOfWorkloads } from './report';
export { shareNode } from './sharing';
export { withPatches, workloadUsage, type UsageContext, type WorkloadUsage } from './workload-usage';
export { savingsOf } from './savings';
