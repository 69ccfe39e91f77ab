// How far the drain of a node has come, and which pods hold it up.
import {
  ANNOTATIONS,
  isActive,
  labelOf,
  parseGoDuration,
  untilChanged,
  type BudgetRecord,
  type ClusterView,
  type Labels,
  type PodRecord,
} from '@bayplan/cluster';
import { byName, MINUTE_MS } from '@bayplan/common';
import { belongsToNode, evictionOf, type EvictionAnswer, type EvictionRefusal } from '@bayplan/simulator';
import { describeEvictionRefusal } from '../wording';
import type { Leaving } from './leaving';

export type Holder = { readonly pod: PodRecord } & (
  | { readonly type: 'budget'; readonly refusal: EvictionRefusal }
  | { readonly type: 'do-not-disrupt' }
  /** Its grace period is over, and it has not gone. */
  | { readonly type: 'terminating' }
);

export interface Drain extends Leaving {
  /** `closed`: it has pods that a drain would have evicted at once, so its turn has not come, or never will. */
  readonly state: 'drained' | 'draining' | 'held' | 'closed';
  /** By name. Empty unless it is held. */
  readonly holders: readonly Holder[];
}

const isProtected = ({ annotations, startedAt = Infinity }: PodRecord, now: number) => {
  const value = labelOf(annotations, ANNOTATIONS.doNotDisrupt) ?? '';
  return value === 'true' || now < startedAt + (parseGoDuration(value) ?? -Infinity);
};

/** The drains of one view at one instant. Pods that are alike share an answer, which takes a pass over their budget's pods. */
class Drains {
  readonly #byNode = new Map<string, Drain>();
  readonly #answers = new Map<Labels, Map<string, EvictionAnswer>>();

  constructor(private readonly view: ClusterView) {}

  of(leaving: Leaving): Drain {
    let drain = this.#byNode.get(leaving.node.name);
    if (!drain) this.#byNode.set(leaving.node.name, (drain = { ...leaving, ...this.#progressOf(leaving) }));
    return drain;
  }

  #progressOf({ node, by }: Leaving): Pick<Drain, 'state' | 'holders'> {
    const pods = this.view.load(node.name).pods.filter((pod) => !belongsToNode(pod));
    if (pods.length === 0) return { state: 'drained', holders: [] };
    const holders: Holder[] = [];
    for (const pod of pods) {
      const holder = this.#holderOf(pod, by);
      if (holder) holders.push(holder);
      // An autoscaler evicts in waves, and keeps critical pods for last.
      else if (isActive(pod) && by === 'cordon') return { state: 'closed', holders: [] };
    }
    return { state: holders.length > 0 ? 'held' : 'draining', holders: holders.sort((a, b) => byName(a.pod, b.pod)) };
  }

  #holderOf(pod: PodRecord, by: Leaving['by']): Holder | undefined {
    const { now } = this.view;
    if (pod.deletionAt !== undefined) return pod.deletionAt < now ? { type: 'terminating', pod } : undefined;
    if (by === 'karpenter' && isProtected(pod, now)) return { type: 'do-not-disrupt', pod };
    const alike = this.#answers.get(pod.labels) ?? new Map<string, EvictionAnswer>();
    const key = `${pod.namespace} ${pod.phase} ${pod.ready}`;
    const answer = alike.get(key) ?? evictionOf(this.view, pod);
    this.#answers.set(pod.labels, alike.set(key, answer));
    return answer.outcome === 'allowed' ? undefined : { type: 'budget', pod, refusal: answer };
  }
}

const latestIn = untilChanged((_view: ClusterView): { minute?: number; drains?: Drains } => ({}));

/** It is worked out again once the view has changed, or a minute has passed. */
export function drainOf(view: ClusterView, leaving: Leaving): Drain {
  const [latest, minute] = [latestIn(view), Math.floor(view.now / MINUTE_MS)];
  if (!latest.drains || latest.minute !== minute) [latest.minute, latest.drains] = [minute, new Drains(view)];
  return latest.drains.of(leaving);
}

export function budgetsBehind(holder: Holder): readonly BudgetRecord[] {
  if (holder.type !== 'budget') return [];
  return holder.refusal.outcome === 'refused' ? [holder.refusal.status.budget] : holder.refusal.budgets;
}

/** A clause that begins with the pod's name. */
export function describeHolder(holder: Holder, name = holder.pod.name): string {
  if (holder.type === 'budget') return `${name} cannot be evicted, since ${describeEvictionRefusal(holder.refusal)}`;
  return holder.type === 'terminating'
    ? `${name} is still terminating after its grace period`
    : `${name} is marked ${ANNOTATIONS.doNotDisrupt}`;
}
