export { clustersOfServer, type AskServer, type AskedCluster, type OpenCluster } from './asked-cluster';
export { createMcpServer } from './server';
