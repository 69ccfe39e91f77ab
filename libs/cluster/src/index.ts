export { isFields, type Fields } from './fields/read';
export { hasNumbers, message, type Field, type Message } from './fields/schema';
export * from './kinds/cluster-info';
export type { FieldPath, ResourceDescriptor } from './kinds/descriptor';
export * from './kinds/normalise';
export type * from './kinds/own-records';
export * from './kinds/records';
export * from './kinds/registry';
export * from './objects/align-fields';
export * from './objects/argo-pods';
export * from './objects/autoscaler-signs';
export * from './objects/changes';
export * from './objects/node-classes';
export * from './objects/node-rules';
export * from './objects/node-updates';
export * from './objects/pod-updates';
export * from './objects/pods';
export * from './objects/requests';
export * from './objects/share-parts';
export * from './objects/workload-ref';
export { CONTROLLER_KINDS, isController, type ControllerKind, type ControllerRecord } from './parts/controller';
export { ANNOTATIONS, type Metadata, type OwnerRef } from './parts/metadata';
export type { ClaimSpec } from './parts/claim-spec';
export type * from './parts/cluster-autoscaler';
export { hasStopped } from './parts/cluster-autoscaler';
export type { PoolRequirement } from './parts/karpenter';
export {
  DELIVERY_STRATEGY,
  type BlueGreen,
  type Canary,
  type CanaryStep,
  type DeliveryProgress,
} from './parts/delivery';
export type * from './parts/placement-rules';
export type * from './parts/pod-spec';
export type * from './past';
export * from './plugin-output';
export * from './removals/attribute';
export * from './removals/circumstances';
export * from './removals/removal';
export * from './removals/testimony';
export * from './revisions';
export type { AffinityGroup } from './state/affinity-index';
export * from './state/autoscaled-pools';
export { NO_ROW, type BoundPods, type PodRows } from './state/bound-pods';
export * from './state/cluster-state';
export { loadOf, type NodeLoad } from './state/node-load';
export { closedRowsOf, memoiseByPart, rosterOf, rowsOf } from './state/node-roster';
export * from './state/node-startup';
export * from './state/past-nodes';
export * from './state/pool-warnings';
export * from './state/prices';
export * from './state/referents';
export * from './state/until-changed';
export * from './state/volumes';
export {
  areSiblings,
  controllerOf,
  desiredReplicas,
  isReplica,
  isStandby,
  runsOnReadyNode,
  setsOf,
} from './state/workloads';
export { addInto, maxInto } from './values/amounts';
export * from './values/go-duration';
export * from './values/quantity';
export * from './values/selector-syntax';
export * from './values/selectors';
export * from './values/share';
export * from './values/text';
export type * from './values/types';
export type * from './values/usage';
export * from './state/topology-labels';
export * from './state/version';
