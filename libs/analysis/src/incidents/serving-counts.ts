import {
  isController,
  isReplica,
  workloadKey,
  type ClusterView,
  type PodRecord,
  type Transition,
  type WorkloadRef,
} from '@bayplan/cluster';
import { sameContent, sumOf } from '@bayplan/common';
import { isReadyService } from './standing';

/** How many of each workload's replicas serve. A pod's change moves the count, so its siblings need no second look. */
export class ServingCounts {
  readonly #byWorkload = new Map<string, number>();

  constructor(private readonly view: ClusterView) {}

  /** Only once `changed` has been given every change that the view has. */
  of(workload: WorkloadRef): number {
    const key = workloadKey(workload);
    const count = this.#byWorkload.get(key) ?? sumOf(this.view.podsOf(workload), (pod) => Number(this.#serves(pod)));
    this.#keep(key, count);
    return count;
  }

  /** Takes a change that the view already has. */
  changed({ before, after }: Transition): void {
    const record = after ?? before;
    if (before?.kind === 'Pod') this.#add(before, -1);
    if (after?.kind === 'Pod') this.#add(after, 1);
    if (record.kind === 'Node') {
      const [was, is] = [before, after].map((node) => node?.kind === 'Node' && node.ready);
      if (was !== is) for (const pod of this.view.podsOn(record.name)) this.#forget(pod);
    }
    // Its pods may now belong to another workload.
    if (isController(record) && !(before && after && sameContent(before.owner, after.owner))) this.#byWorkload.clear();
  }

  #serves(pod: PodRecord): boolean {
    return isReadyService(pod) && isReplica(this.view, pod);
  }

  #add(pod: PodRecord, amount: number): void {
    const workload = this.#serves(pod) && this.view.workloadOf(pod);
    const count = workload && this.#byWorkload.get(workloadKey(workload));
    if (count) this.#keep(workloadKey(workload), count + amount);
  }

  #forget(pod: PodRecord): void {
    const workload = this.view.workloadOf(pod);
    if (workload) this.#byWorkload.delete(workloadKey(workload));
  }

  /** Zero is not kept, so that a workload that has gone leaves nothing behind. */
  #keep(key: string, count: number): void {
    if (count > 0) this.#byWorkload.set(key, count);
    else this.#byWorkload.delete(key);
  }
}
