import {
  isIdleRevision,
  isStandby,
  isTerminating,
  labelOf,
  ROLLOUTS_HASH,
  workloadKey,
  type ClusterView,
  type ControllerRecord,
  type PodRecord,
  type Transition,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, sumOf } from '@bayplan/common';
import type { Actor } from './actor';

/** A workload's pods on Ready nodes that are running, and that are Ready too. */
export interface Replicas {
  running: number;
  ready: number;
}

const isRunning = (pod: PodRecord) => pod.phase === 'Running' && !isTerminating(pod);

/** Follows each workload's low point. It counts differences, so a question pays only for the pods that it touches. */
export class ReplicaCounts implements Actor {
  readonly #changes = new Map<string, { readonly now: Replicas; readonly lowest: Replicas }>();

  /** The pods of `only`, while only nodes change. Those may come or go by the thousand. */
  #ownByNode: ReadonlyMap<string, readonly PodRecord[]> | undefined;

  constructor(
    private readonly view: ClusterView,
    private readonly only?: WorkloadRef,
  ) {}

  changed({ before, after }: Transition): void {
    const record = after ?? before;
    if (record.kind !== 'Node') this.#ownByNode = undefined;
    if (record.kind === 'Pod') {
      const [was, is] = [this.#weigh(before as PodRecord | undefined), this.#weigh(after as PodRecord | undefined)];
      this.#add(record, is.running - was.running, is.ready - was.ready);
    } else if (record.kind === 'Node') {
      const sign = Number(after?.kind === 'Node' && after.ready) - Number(before?.kind === 'Node' && before.ready);
      if (sign === 0) return;
      for (const pod of this.#countedOn(record.name))
        if (isRunning(pod) && !isStandby(this.view, pod)) this.#add(pod, sign, sign * Number(pod.ready));
    } else if (before?.kind === 'Rollout' && after?.kind === 'Rollout') this.#switch(before, after);
  }

  #countedOn(node: string): Iterable<PodRecord> {
    if (!this.only) return this.view.podsOn(node);
    return (this.#ownByNode ??= groupBy(this.view.podsOf(this.only), (pod) => pod.node)).get(node) ?? [];
  }

  /** A promotion moves the traffic from one revision to another at one instant. */
  #switch(before: ControllerRecord, after: ControllerRecord): void {
    const pods = [...this.view.podsOf(after)].filter((pod) => this.#runs(pod));
    const gain = ({ labels }: PodRecord) => {
      const hash = labelOf(labels, ROLLOUTS_HASH);
      return hash === undefined ? 0 : Number(isIdleRevision(before, hash)) - Number(isIdleRevision(after, hash));
    };
    const ready = pods.filter((pod) => pod.ready);
    if (pods[0]) this.#add(pods[0], sumOf(pods, gain), sumOf(ready, gain));
  }

  /** The fewest that it has had at any instant. */
  fewest(workload: WorkloadRef): Replicas {
    const weights = [...this.view.podsOf(workload)].map((pod) => this.#weigh(pod));
    const change = this.#changes.get(workloadKey(workload));
    const lowest = (count: keyof Replicas) =>
      sumOf(weights, (weight) => weight[count]) + (change ? change.lowest[count] - change.now[count] : 0);
    return { running: lowest('running'), ready: lowest('ready') };
  }

  /** How many more Ready replicas it has than at the start, now and at its low point. */
  gain(workload: WorkloadRef): { readonly now: number; readonly lowest: number } {
    const change = this.#changes.get(workloadKey(workload));
    return { now: change?.now.ready ?? 0, lowest: change?.lowest.ready ?? 0 };
  }

  #weigh(pod: PodRecord | undefined): Replicas {
    const serves = pod !== undefined && this.#runs(pod) && !isStandby(this.view, pod);
    return { running: Number(serves), ready: Number(serves && pod.ready) };
  }

  #runs(pod: PodRecord): boolean {
    return pod.node !== undefined && isRunning(pod) && this.view.node(pod.node)?.ready === true;
  }

  #add(pod: PodRecord, running: number, ready: number): void {
    const workload = running === 0 && ready === 0 ? undefined : this.view.workloadOf(pod);
    if (!workload) return;
    const key = workloadKey(workload);
    const change = this.#changes.get(key) ?? { now: { running: 0, ready: 0 }, lowest: { running: 0, ready: 0 } };
    this.#changes.set(key, change);
    change.lowest.running = Math.min(change.lowest.running, (change.now.running += running));
    change.lowest.ready = Math.min(change.lowest.ready, (change.now.ready += ready));
  }
}
