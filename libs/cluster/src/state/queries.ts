import type { ClusterInfoRecord } from '../kinds/cluster-info';
import type { FieldPath } from '../kinds/descriptor';
import type { NodeRecord } from '../kinds/node';
import type { PodRecord } from '../kinds/pod';
import type { Kind, RecordsByKind } from '../kinds/records';
import type { ListedKind } from '../kinds/registry';
import type { WorkloadRef } from '../objects/workload-ref';
import type { ControllerRecord } from '../parts/controller';
import type { LabelSelector } from '../values/types';
import type { AffinityGroup } from './affinity-index';
import type { BoundPods } from './bound-pods';
import type { NodeLoad } from './node-load';
import type { StorageQueries } from './storage-indexes';

/** What can be asked of a cluster. Collections are in no particular order unless they say so, and include finished pods. */
export interface ClusterQueries {
  /** Rises with every change. A fork counts on from its origin's. */
  readonly revision: number;
  /**
   * The view's present: the current time for the live view, the instant for a past one, and for a file the newest time
   * at which anything in it is known to have happened (0 where it has no times). A fork keeps the time at which it was
   * made. Passing time does not raise `revision`.
   */
  readonly now: number;
  readonly info: ClusterInfoRecord | undefined;
  readonly storage: StorageQueries;

  /**
   * Whether the view has all objects of a kind, or this field of them. Where it has not, finding none proves nothing:
   * the kind was forbidden or is not in the file, or an older Bayplan wrote the history or the snapshot. A custom
   * resource that is not installed counts as read.
   */
  wasRead<K extends ListedKind>(kind: K, field?: FieldPath<RecordsByKind[K]>): boolean;

  /** The namespace is empty for kinds that have none. */
  get<K extends Kind>(kind: K, namespace: string, name: string): RecordsByKind[K] | undefined;
  list<K extends Kind>(kind: K, namespace?: string): RecordsByKind[K][];
  count(kind: Kind): number;

  node(name: string): NodeRecord | undefined;
  /** By name. It is the same array until a node changes, so it can key a cache. */
  nodes(): readonly NodeRecord[];
  load(nodeName: string): NodeLoad;
  /** In the order of `nodes()`. The array holds until the view changes. */
  loads(): readonly NodeLoad[];

  podsOn(nodeName: string): ReadonlySet<PodRecord>;
  /** Neither bound nor finished. */
  pendingPods(): ReadonlySet<PodRecord>;
  /** Pending pods for which preemption is making room on a node. */
  nominatedPods(): ReadonlySet<PodRecord>;
  /** Those that have an `unreadySince`. */
  unreadyPods(): ReadonlySet<PodRecord>;
  podsMatching(namespace: string, selector: LabelSelector | undefined): PodRecord[];
  /** The bound, unfinished ones of those, in several sets. */
  boundPodsMatching(namespace: string, selector: LabelSelector | undefined): BoundPods[];
  /**
   * The groups of bound, unfinished pods with an affinity or anti-affinity term that may cover pods of this namespace.
   * They come in several lists, each the same array until a group comes or goes.
   */
  affinityGroupsToward(namespace: string): (readonly AffinityGroup[])[];
  podsOfGroup(group: AffinityGroup): BoundPods;
  /** The pods of each of those groups. */
  podsWithAffinityToward(namespace: string): (readonly PodRecord[])[];

  /** Undefined for bare and static pods. */
  workloadOf(record: PodRecord | ControllerRecord): WorkloadRef | undefined;
  workloads(): WorkloadRef[];
  podsOf(workload: WorkloadRef): ReadonlySet<PodRecord>;
  boundPodsOf(workload: WorkloadRef): BoundPods;
  /** The workload's own record and those of its ReplicaSets or Jobs, as far as they are known. */
  controllersOf(workload: WorkloadRef): ReadonlySet<ControllerRecord>;
}
