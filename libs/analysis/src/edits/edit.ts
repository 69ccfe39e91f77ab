import type { BudgetRecord, HostPort, NodeRecord, PodRecord, ResourceList, Taint } from '@bayplan/cluster';
import type { RaisedLimits } from '@bayplan/simulator';
import type { PlacementRule } from '../spread';
import type { Place } from './draft';

// The catalogue of what a person can change. Findings, a Pending pod's page and sizing advice all draw on it.

/** By container: the requests and limits that change. */
export type ResourceChanges = ReadonlyMap<string, { readonly requests: ResourceList; readonly limits?: ResourceList }>;

/** A change to the workload's own spec. */
export type WorkloadEdit =
  | { readonly type: 'add-anti-affinity'; readonly topologyKey: string; readonly hard: boolean }
  /** Adds a spread constraint, or raises the workload's own on that key to it. It never softens one. */
  | { readonly type: 'spread'; readonly topologyKey: string; readonly hard: boolean; readonly honorsTaints?: boolean }
  | { readonly type: 'tighten-skew'; readonly topologyKey: string }
  | { readonly type: 'raise-skew'; readonly topologyKey: string; readonly from: number; readonly to: number }
  /** Undefined removes it from every constraint. */
  | { readonly type: 'set-min-domains'; readonly topologyKey?: string; readonly minDomains?: number }
  | { readonly type: 'honor'; readonly policy: 'nodeTaintsPolicy' | 'nodeAffinityPolicy' }
  | { readonly type: 'soften'; readonly rule: Place['type']; readonly topologyKey: string }
  /** `changeOf` fills in the label that tells the workload's revisions apart. */
  | { readonly type: 'count-one-revision'; readonly key?: string }
  | { readonly type: 'select-own-pods'; readonly rule: PlacementRule }
  | { readonly type: 'move-rule'; readonly rule: PlacementRule; readonly topologyKey: string }
  /** `loses` is what the rule still did. */
  | { readonly type: 'remove-rule'; readonly rule: PlacementRule; readonly loses?: 'attraction' | 'partial-spread' }
  | { readonly type: 'avoid-nodes'; readonly nodes: 'virtual' | 'spot'; readonly key: string; readonly value: string }
  | {
      readonly type: 'remove-node-selector';
      readonly key: string;
      readonly value: string;
      readonly matchesNoNode: boolean;
    }
  | { readonly type: 'correct-node-selector'; readonly key: string; readonly from: string; readonly to: string }
  /** The node selector, and the node affinity, also accept these values of the label. */
  | { readonly type: 'allow-node-label'; readonly key: string; readonly values: readonly string[] }
  | { readonly type: 'remove-node-affinity'; readonly matchesNoNode: boolean }
  /** `isSelected`: the pod's own selector sends it to the nodes that have the taint. */
  | { readonly type: 'tolerate'; readonly taint: Taint; readonly isSelected: boolean }
  /** Without a container, it is the request of the pod as a whole. */
  | {
      readonly type: 'lower-request';
      readonly container?: string;
      readonly resource: string;
      readonly from: number;
      readonly to: number;
    }
  | { readonly type: 'resize'; readonly changes: ResourceChanges }
  | { readonly type: 'remove-host-port'; readonly port: HostPort }
  | { readonly type: 'set-priority-class'; readonly name: string }
  /** An old pod leaves before its successor comes, which frees both its room and its domain. */
  | { readonly type: 'replace-in-place'; readonly allowsForPending?: true }
  /** An Argo Rollout's `antiAffinity` becomes a preference. */
  | { readonly type: 'allow-stable-nodes' }
  | { readonly type: 'set-replicas'; readonly from: number; readonly to: number };

/** A budget whose pods' owner has no scale understands only a whole `minAvailable`. */
export type BudgetChange =
  { readonly type: 'one-at-a-time' | 'unhealthy-may-go' } | { readonly type: 'min-available'; readonly pods: number };

/** Something that is done to the cluster. */
export type ClusterEdit =
  | { readonly type: 'delete-pods'; readonly pods: readonly PodRecord[] }
  /** They are other workloads' pods, in the way on that node. */
  | { readonly type: 'move-pods'; readonly pods: readonly PodRecord[]; readonly node: string }
  | { readonly type: 'restart' }
  | { readonly type: 'uncordon' | 'mend-nodes' | 'delete-nodes'; readonly nodes: readonly NodeRecord[] }
  | { readonly type: 'taint-nodes'; readonly nodes: readonly NodeRecord[]; readonly taint: Taint }
  | { readonly type: 'add-nodes'; readonly like: NodeRecord; readonly count: number }
  /** Of one pool. `waiting` are the Pending pods for which it would then grow. */
  | { readonly type: 'raise-limits'; readonly limits: readonly RaisedLimits[]; readonly waiting: readonly PodRecord[] }
  | { readonly type: 'provide-claims'; readonly claims: readonly string[] }
  | { readonly type: 'loosen-budget'; readonly budget: BudgetRecord; readonly change: BudgetChange };

export type Edit = WorkloadEdit | ClusterEdit;

/** Tells the two apart. The compiler keeps it complete. */
const CLUSTER_EDITS: Readonly<Record<ClusterEdit['type'], true>> = {
  'delete-pods': true,
  'move-pods': true,
  restart: true,
  uncordon: true,
  'mend-nodes': true,
  'delete-nodes': true,
  'taint-nodes': true,
  'add-nodes': true,
  'raise-limits': true,
  'provide-claims': true,
  'loosen-budget': true,
};

export const isClusterEdit = (edit: Edit): edit is ClusterEdit => edit.type in CLUSTER_EDITS;
