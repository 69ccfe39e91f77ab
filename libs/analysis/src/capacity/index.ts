export { amountEntries, type Amounts, type AmountsByResource } from './amounts';
export { packNode } from './node-packing';
export { packCluster, typicalPodOf, type ClusterPacking } from './packing';
export { consolidate, notesWithin } from './consolidation';
export { drainsIn } from './progress';
export { headroomOf } from './headroom';
export { requireGroups, selectPacked } from './lookup';
export { isInScope, type NodeScope } from './scope';
