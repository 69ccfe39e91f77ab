import { addInto, podRequests, type PodRecord } from '@bayplan/cluster';
import type { Accounting } from './accounting';

/** One node's pods as a filter is to imagine them: without preemption's victims, and with the pods nominated to it. */
export class NodeChange {
  readonly #removed = new Set<PodRecord>();
  /** Apart from the others, since preemption counts them in and out by the thousand. */
  #cpu = 0;
  #memory = 0;
  readonly #requested = new Map<string, number>();

  constructor(
    readonly added: readonly PodRecord[] = [],
    private readonly accounting?: Accounting,
  ) {
    for (const pod of added) this.#count(pod, 1);
  }

  get removed(): ReadonlySet<PodRecord> {
    return this.#removed;
  }

  remove(pod: PodRecord): void {
    this.#removed.add(pod);
    this.#count(pod, -1);
  }

  restore(pod: PodRecord): void {
    this.#removed.delete(pod);
    this.#count(pod, 1);
  }

  /** What it adds to the node's requests. Each pod takes one of the resource `pods`. */
  requested(resource: string): number {
    if (resource === 'cpu' || resource === 'memory') return resource === 'cpu' ? this.#cpu : this.#memory;
    return resource === 'pods' ? this.added.length - this.#removed.size : (this.#requested.get(resource) ?? 0);
  }

  #count({ spec }: PodRecord, sign: 1 | -1): void {
    const correction = this.accounting?.(spec);
    const requests = correction ? addInto({ ...podRequests(spec) }, correction.requested) : podRequests(spec);
    this.#cpu += sign * (requests['cpu'] ?? 0);
    this.#memory += sign * (requests['memory'] ?? 0);
    for (const name in requests) {
      if (name !== 'cpu' && name !== 'memory')
        this.#requested.set(name, this.requested(name) + sign * (requests[name] ?? 0));
    }
  }
}

export const NO_CHANGE: Pick<NodeChange, 'added' | 'removed' | 'requested'> = new NodeChange();

export type ChangedPods = typeof NO_CHANGE;
