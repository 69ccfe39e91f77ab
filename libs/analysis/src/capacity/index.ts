export { amountEntries, type Amounts, type AmountsByResource } from './amounts';
export { packCluster, type ClusterPacking } from './packing';
