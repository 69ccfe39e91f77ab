// Whether a node's autoscaler may remove it, and all that holds it.
import type { Autoscaler, NodeRecord, PodRecord, PoolBudget } from '@bayplan/cluster';
import type { Refusal } from '@bayplan/scheduler';
import type { ScaleDownReason } from '../../../core/events';
import type { EvictionRefusal } from '../../../objects/budgets';
import type { PlannedNode } from '../sketch';

/** What keeps a pod off every other node. */
export type Obstacle =
  /** `crowded-out`: it would fit, but for the node's other pods, which take the room. */
  | { readonly type: 'no-other-node' | 'no-room' | 'crowded-out' }
  /** What one of the nodes with enough CPU and memory says. */
  | { readonly type: 'refused'; readonly node: string; readonly refusal: Refusal };

/** Why Karpenter launches no node for the pods that fit on none. */
export type NoReplacement =
  | { readonly type: 'none' | 'several' | 'spot-to-spot' }
  /** `mayBeCheaper`: the pool allows a shape whose price or size is not known. */
  | { readonly type: 'no-cheaper'; readonly mayBeCheaper: boolean };

export type Hold = { readonly pod?: PodRecord } & (
  | { readonly why: 'annotation'; readonly key: string; readonly until?: number }
  /** `isOverlooked`: the autoscaler tries all the same, and its drain fails. */
  | { readonly why: 'budget'; readonly refusal: EvictionRefusal; readonly isOverlooked?: boolean }
  | { readonly why: 'no-controller' | 'custom-controller' | 'local-storage' }
  | { readonly why: 'system-pod'; readonly until?: number }
  | { readonly why: 'fits-nowhere'; readonly obstacle: Obstacle; readonly replacement?: NoReplacement }
  /** Without a pod, the soft rules of several hold it together. */
  | { readonly why: 'soft-rule'; readonly replacement: NoReplacement }
  /** `dependsOnVersion`: it is exactly at the threshold, and the program's version is not known. */
  | {
      readonly why: 'above-threshold';
      readonly resource: string;
      readonly share: number;
      readonly dependsOnVersion: boolean;
    }
  | { readonly why: 'minimum-size'; readonly minSize: number }
  /** `busy` nodes are being deleted or are not Ready, and use up the `allowed`. */
  | {
      readonly why: 'pool-budget';
      readonly reason: ScaleDownReason;
      readonly budget: PoolBudget;
      readonly allowed: number;
      readonly busy: number;
    }
  | { readonly why: 'static' | 'never' | 'when-empty' | 'saves-too-little' | 'cluster-unhealthy' }
  | { readonly why: 'uninitialised' | 'nominated' }
);

/** What is in store for a node, whatever its pods and its load. */
export type Fate =
  /** With Karpenter's own word, where it gave one. */
  | { readonly type: 'leaving'; readonly reason?: string }
  /** `graceMs`: pods that block the drain are deleted after this long. */
  | { readonly type: 'drifted'; readonly graceMs?: number }
  | { readonly type: 'expiring'; readonly at: number; readonly graceMs?: number }
  /** cluster-autoscaler has found it unneeded, and waits to see that it stays so. */
  | { readonly type: 'candidate' };

/** What one autoscaler makes of one node. */
export interface Ruling {
  /** Why it would go, were nothing to hold it. */
  readonly reason: ScaleDownReason;
  readonly holds: readonly Hold[];
  /** The nodes that are launched for its pods first. */
  readonly replacements: readonly PlannedNode[];
  /** They would be of a shape that has not been seen, so its removal cannot be simulated. */
  readonly hasUnknownReplacement?: true;
}

export interface ScaleDownVerdict extends Ruling {
  readonly node: NodeRecord;
  /** Undefined where none owns it. */
  readonly autoscaler: Autoscaler | undefined;
  /** Where the pool's settings come from. Without them, only some of what holds the node is known. */
  readonly source: 'node-pool' | 'status' | 'configuration' | 'unread' | undefined;
  readonly mayGo: boolean;
  readonly fate: Fate | undefined;
}

/** The pod that holds the node by something of its own, and not by the order in which the node's pods were tried. */
export const culpritOf = (hold: Hold): PodRecord | undefined =>
  hold.why === 'fits-nowhere' && hold.obstacle.type === 'crowded-out' ? undefined : hold.pod;

/** An anti-affinity or a spread constraint holds the node. */
export const isAboutSpreading = (hold: Hold): boolean =>
  hold.why === 'soft-rule' ||
  (hold.why === 'fits-nowhere' &&
    hold.obstacle.type === 'refused' &&
    ['pod-anti-affinity', 'existing-anti-affinity', 'spread-skew'].includes(hold.obstacle.refusal.kind));
