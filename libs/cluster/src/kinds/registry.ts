import { CONFIG_MAP } from './config-map';
import { CRON_JOB } from './cron-job';
import { CSI_DRIVER } from './csi-driver';
import { CSI_NODE } from './csi-node';
import { CSI_STORAGE_CAPACITY } from './csi-storage-capacity';
import { DAEMON_SET } from './daemon-set';
import { DEPLOYMENT } from './deployment';
import { EVENT } from './event';
import { HORIZONTAL_POD_AUTOSCALER } from './horizontal-pod-autoscaler';
import { JOB } from './job';
import { LIMIT_RANGE } from './limit-range';
import { NAMESPACE } from './namespace';
import { NODE } from './node';
import { NODE_CLAIM } from './node-claim';
import { NODE_POOL } from './node-pool';
import { PERSISTENT_VOLUME } from './persistent-volume';
import { PERSISTENT_VOLUME_CLAIM } from './persistent-volume-claim';
import { POD } from './pod';
import { POD_DISRUPTION_BUDGET } from './pod-disruption-budget';
import { PRIORITY_CLASS } from './priority-class';
import { REPLICA_SET } from './replica-set';
import { REPLICATION_CONTROLLER } from './replication-controller';
import { RESOURCE_CLAIM } from './resource-claim';
import { RESOURCE_QUOTA } from './resource-quota';
import { ROLLOUT } from './rollout';
import { SERVICE } from './service';
import { STATEFUL_SET } from './stateful-set';
import { STORAGE_CLASS } from './storage-class';
import { VERTICAL_POD_AUTOSCALER } from './vertical-pod-autoscaler';
import { VOLUME_ATTACHMENT } from './volume-attachment';

export { AUTOSCALER_NAMESPACE, AUTOSCALER_PRIORITIES, AUTOSCALER_STATUS, type ConfigMapRecord } from './config-map';
export type * from './csi-driver';
export type * from './csi-node';
export type * from './csi-storage-capacity';
export { DESCHEDULER, type PlacementEvent } from './event';
export type * from './horizontal-pod-autoscaler';
export type { JobRecord } from './job';
export type * from './limit-range';
export type * from './namespace';
export type * from './node';
export type * from './node-claim';
export type * from './node-pool';
export type * from './persistent-volume';
export type * from './persistent-volume-claim';
export type * from './pod';
export type * from './pod-disruption-budget';
export type * from './priority-class';
export type * from './resource-claim';
export { resourceOfQuota, type QuotaScope, type ResourceQuotaRecord } from './resource-quota';
export type * from './service';
export type * from './storage-class';
export type * from './vertical-pod-autoscaler';
export type * from './volume-attachment';

/** Owners come before what they own, which is the cheapest order to apply them in. */
const LISTED = [
  NAMESPACE,
  NODE_POOL,
  NODE_CLAIM,
  CONFIG_MAP,
  NODE,
  STORAGE_CLASS,
  PRIORITY_CLASS,
  PERSISTENT_VOLUME,
  PERSISTENT_VOLUME_CLAIM,
  CSI_DRIVER,
  CSI_NODE,
  CSI_STORAGE_CAPACITY,
  VOLUME_ATTACHMENT,
  RESOURCE_CLAIM,
  SERVICE,
  RESOURCE_QUOTA,
  LIMIT_RANGE,
  POD_DISRUPTION_BUDGET,
  HORIZONTAL_POD_AUTOSCALER,
  VERTICAL_POD_AUTOSCALER,
  ROLLOUT,
  DEPLOYMENT,
  REPLICA_SET,
  STATEFUL_SET,
  DAEMON_SET,
  JOB,
  CRON_JOB,
  REPLICATION_CONTROLLER,
  POD,
] as const;

type Listed = (typeof LISTED)[number];

export type ListedRecords = { [D in Listed as D['kind']]: ReturnType<D['read']> };
/** The kinds of Kubernetes objects that the state holds. */
export type ListedKind = Listed['kind'];
export type WatchedKind = ListedKind | 'Event';

export const LISTED_KINDS: readonly ListedKind[] = LISTED.map(({ kind }) => kind);
export const WATCHED_KINDS: readonly WatchedKind[] = [...LISTED_KINDS, 'Event'];

export const DESCRIPTORS = Object.fromEntries(
  [...LISTED, EVENT].map((descriptor) => [descriptor.kind, descriptor]),
) as {
  readonly [D in Listed | typeof EVENT as D['kind']]: D;
};

const BY_KIND = new Map<string, Listed>(LISTED.map((descriptor) => [descriptor.kind, descriptor]));

/** For a kind that came from outside. Undefined where the state does not hold it. */
export const findDescriptor = (kind: string): Listed | undefined => BY_KIND.get(kind);

export const isEssential = (kind: string): boolean => findDescriptor(kind)?.essential ?? false;
