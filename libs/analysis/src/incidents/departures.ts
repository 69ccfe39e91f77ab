import { retiredBy, workloadKey, type ClusterView, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import { addToGroup, groupBy } from '@bayplan/common';
import { isReadyService } from './standing';

/** Pods and nodes have a watch each, so the end of a pod can be heard of before the failure of its node. */
const REMEMBERED_MS = 5000;

/** Somebody is emptying it on purpose. */
export const isBeingRetired = (node: NodeRecord): boolean =>
  node.cordoned || node.deletionAt !== undefined || retiredBy(node) !== undefined;

interface Departure {
  readonly node: string;
  /** Its key. */
  readonly workload: string;
  readonly time: number;
}

/** The workloads whose replicas have just stopped serving on each node. */
export class Departures {
  /** Oldest first. Pods stop far more often than nodes fail, so they are sorted by node only when one does. */
  readonly #recent: Departure[] = [];
  #byNode: Map<string, Departure[]> | undefined;

  note(view: ClusterView, before: PodRecord, after: PodRecord | undefined, time: number): void {
    const workload = isReadyService(before) && !(after && isReadyService(after)) && view.workloadOf(before);
    if (!workload || before.node === undefined) return;
    const departure = { node: before.node, workload: workloadKey(workload), time };
    this.#recent.push(departure);
    if (this.#byNode) addToGroup(this.#byNode, departure.node, departure);
  }

  from(node: string): string[] {
    this.#byNode ??= groupBy(this.#recent, (departure) => departure.node);
    return [...new Set(this.#byNode.get(node)?.map(({ workload }) => workload))];
  }

  forgetOld(now: number): void {
    const firstKept = this.#recent.findIndex(({ time }) => now - time <= REMEMBERED_MS);
    this.#recent.splice(0, firstKept < 0 ? Infinity : firstKept);
    this.#byNode = undefined;
  }
}
