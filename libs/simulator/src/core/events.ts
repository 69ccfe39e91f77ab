import type { Autoscaler, ControllerRecord, NodeRecord, PodRecord, WorkloadRef } from '@bayplan/cluster';
import type { PluginRefusal } from '@bayplan/scheduler';
import type { VolumeHold } from '../objects/attachments';
import type { EvictionRefusal } from '../objects/budgets';
import type { EvictionPace } from '../objects/eviction-pace';
import type { JobFailure } from '../objects/job-failures';
import type { Unchecked } from '../objects/unchecked';
import type { AdmissionRefusal } from './admission';

/** Why a pod has to go. */
export type Removal =
  | { readonly type: 'evicted'; readonly by: 'eviction-api' | 'node-lifecycle' }
  | { readonly type: 'preempted'; readonly by: PodRecord; readonly overBudget: boolean }
  /** `deselected`: its DaemonSet no longer wants its node. */
  | { readonly type: 'deleted'; readonly by: 'user' | 'scale-down' | 'rollout' | 'deselected' | 'failed-job' };

export type NotCreated =
  /** A StatefulSet starts its pods in order. */
  { readonly why: 'predecessor-not-ready'; readonly predecessor: PodRecord } | AdmissionRefusal;

/** `pod` is as it was just before. Those that say that a pod is stuck may be repeated, or followed by better news. */
export type PodEvent = { readonly pod: PodRecord } & (
  | Removal
  | { readonly type: 'created'; readonly replaces?: PodRecord }
  | ({ readonly type: 'not-created'; readonly replaces?: PodRecord } & NotCreated)
  | { readonly type: 'bound'; readonly node: string }
  /** With the scheduler's sentence. It is empty where only the policy kept the pod from a node. */
  | { readonly type: 'refused'; readonly message: string }
  /** Its node is not Ready, it named the node and the kubelet refuses it, or another node has its volume. */
  | {
      readonly type: 'cannot-start';
      readonly node: string;
      readonly refusal?: PluginRefusal;
      readonly hold?: VolumeHold;
    }
  | { readonly type: 'unknown'; readonly why: 'gated' | 'fargate' }
  /** Something bears on it that was not read or is not modelled. If it is bound, whether it runs is not known. */
  | { readonly type: 'unchecked'; readonly what: Unchecked }
  /** Its Job does not run it again. There is no reason where the Job had failed before. */
  | { readonly type: 'job-failed'; readonly why?: JobFailure }
  | { readonly type: 'eviction-refused'; readonly refusal: EvictionRefusal }
  /** Nothing has evicted it from its lost node by the horizon. */
  | { readonly type: 'left-on-lost-node'; readonly stopped?: EvictionPace }
);

/** Why a changed template does not reach the running pods. */
export type RolloutObstacle = 'cron-job' | 'paused' | 'on-delete' | 'never-replaces';

export type WorkloadEvent = { readonly workload: WorkloadRef } & (
  | { readonly type: 'scaled'; readonly from: number | undefined; readonly to: number }
  | { readonly type: 'not-rolled-out'; readonly controller: ControllerRecord; readonly obstacle: RolloutObstacle }
  | {
      readonly type: 'rollout-rested';
      /** False where it hangs. A later action may let it go on. */
      readonly finished: boolean;
      /** A pod had to wait for old pods that repel it by a rule it does not share. kube-scheduler may not notice them leave. */
      readonly mayStall: boolean;
      /** The Argo Rollout as it was at the start. Whatever its update waits for besides pods was taken to pass. */
      readonly staged?: ControllerRecord;
    }
);

/** An autoscaler added the node. */
export interface Launch {
  readonly autoscaler: Autoscaler;
  readonly pool: string;
  /** It had been asked for before the simulation began. */
  readonly wasOnItsWay?: boolean;
}

/** Karpenter's words. cluster-autoscaler has none of its own, and knows only the first two. */
export type ScaleDownReason = 'Empty' | 'Underutilized' | 'Drifted';

/** An autoscaler removed the node. */
export interface ScaleDown {
  readonly autoscaler: Autoscaler;
  readonly pool: string;
  readonly reason: ScaleDownReason;
}

export interface NodeEvent {
  readonly type: 'node-added' | 'node-lost' | 'node-drained';
  readonly node: NodeRecord;
  /** For one that is lost. */
  readonly pace?: EvictionPace;
  /** For one that is added. */
  readonly launch?: Launch;
}

export type ScaleDownEvent = { readonly type: 'node-removed'; readonly node: NodeRecord } & ScaleDown;

export type SimulationEvent = PodEvent | WorkloadEvent | NodeEvent | ScaleDownEvent;

/** Whether somebody other than the pod's controller removed it, so that the controller wants another. */
export const isDisruption = (event: SimulationEvent): event is PodEvent & Removal =>
  event.type === 'evicted' || event.type === 'preempted' || (event.type === 'deleted' && event.by === 'user');

/** Those that were there to begin with, and not the replacements that were then preempted in their turn. */
export function victimsIn(events: readonly SimulationEvent[]): PodRecord[] {
  const created = new Set(events.flatMap((event) => (event.type === 'created' ? event.pod.uid : [])));
  return events.flatMap((event) => (event.type === 'preempted' && !created.has(event.pod.uid) ? event.pod : []));
}

/** The nodes that autoscalers added. */
export const launchesIn = (events: readonly SimulationEvent[]): (Launch & { node: NodeRecord })[] =>
  events.flatMap((event) => (event.type === 'node-added' && event.launch ? { ...event.launch, node: event.node } : []));

/** The nodes that autoscalers removed. */
export const scaleDownsIn = (events: readonly SimulationEvent[]): ScaleDownEvent[] =>
  events.filter((event) => event.type === 'node-removed');

/** The node that each pod was bound to, by its UID. */
export const bindingsIn = (events: readonly SimulationEvent[]): Map<string, string> =>
  new Map(events.flatMap((event) => (event.type === 'bound' ? [[event.pod.uid, event.node] as const] : [])));

/** The last word on each pod that the API server refused and went on refusing. */
export function refusedCreationsIn(events: readonly SimulationEvent[]): (PodEvent & { type: 'not-created' })[] {
  const refused = new Map<string, PodEvent & { type: 'not-created' }>();
  for (const event of events) {
    if (event.type === 'not-created' && event.why !== 'predecessor-not-ready') refused.set(event.pod.uid, event);
    else if (event.type === 'created' || event.type === 'deleted') refused.delete(event.pod.uid);
  }
  return [...refused.values()];
}
