export * from './lookup';
export * from './namespaces';
export * from './nodes';
export * from './pods';
export * from './workloads';
export * from './workload-target';
export * from './pod-counts';
