import { isFinished, parseWorkloadKey, workloadKey, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { namespacesFrom, type NamespaceLists } from '@bayplan/common';
import type { Entry } from '../events/entry';
import type { EventType, Subjects } from '../events/events';

/** The changes that put a pod on a node, or take it off. */
export const ARRIVALS = ['pod-created', 'pod-bound'] satisfies EventType[];
export const DEPARTURES = ['pod-finished', 'pod-deleted'] satisfies EventType[];

type Sought = Subjects & { readonly namespaces?: NamespaceLists | undefined };

function podsOf(view: ClusterView, { pod, workload, node, namespace, namespaces = [] }: Sought): PodRecord[] {
  const chosen = namespacesFrom(namespaces);
  const pods = pod
    ? [view.get('Pod', pod.namespace, pod.name) ?? []].flat()
    : [...view.podsOf(parseWorkloadKey(workload ?? ''))];
  return pods.filter((one) => {
    const owner = view.workloadOf(one);
    return (
      (!workload || (owner && workloadKey(owner)) === workload) &&
      (!pod?.uid || one.uid === pod.uid) &&
      chosen.has(one.namespace) &&
      (!node || one.node === node) &&
      (!namespace || one.namespace === namespace)
    );
  });
}

/** Which nodes a pod, or a workload's pods, are on, as the log is walked in either direction. */
export class PodLocations {
  readonly #byNode = new Map<string, Map<string, PodRecord>>();

  constructor(view: ClusterView, subjects: Sought) {
    for (const pod of podsOf(view, subjects)) this.#add(pod);
  }

  get nodes(): string[] {
    return [...this.#byNode.keys()];
  }

  on(node: string): PodRecord[] {
    return [...(this.#byNode.get(node)?.values() ?? [])];
  }

  pass(entry: Entry, backwards: boolean): void {
    if (entry.type !== 'change') return;
    const [old, current] = backwards ? [entry.after, entry.before] : [entry.before, entry.after];
    if (old?.kind === 'Pod') this.remove(old);
    if (current?.kind === 'Pod') this.#add(current);
  }

  remove({ node = '', uid }: PodRecord): void {
    const pods = this.#byNode.get(node);
    if (pods?.delete(uid) && pods.size === 0) this.#byNode.delete(node);
  }

  #add(pod: PodRecord): void {
    if (!pod.node || isFinished(pod)) return;
    this.#byNode.set(pod.node, (this.#byNode.get(pod.node) ?? new Map<string, PodRecord>()).set(pod.uid, pod));
  }
}
