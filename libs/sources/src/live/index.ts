export { hasClusterConfig, type ClusterChoice } from '../client/kubeconfig';
export { liveSource } from './live-source';
export { diagnoseCluster, type Diagnosis } from './diagnose';
