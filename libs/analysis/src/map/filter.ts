import {
  labelOf,
  matchesSelector,
  parseSelector,
  parseWorkloadKey,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';

export interface MapFilter {
  readonly namespace?: string;
  /** A `workloadKey`. */
  readonly workload?: string;
  readonly labelSelector?: string;
  readonly search?: string;
}

interface Matcher {
  pod(pod: PodRecord, node: NodeRecord): boolean;
  /** How many of its pods pass. Null where none does, and the node does not in its own right. */
  count(node: NodeRecord): number | null;
}

export function matcherOf(
  view: ClusterView,
  { namespace, workload, labelSelector = '', search = '' }: MapFilter,
): Matcher {
  const selector = parseSelector(labelSelector);
  const parts = (selector.matchExpressions ?? []).map((part) => ({
    key: part.key,
    only: { matchExpressions: [part] },
  }));
  const members = workload ? view.podsOf(parseWorkloadKey(workload)) : undefined;
  const text = search.toLowerCase();
  const asksForPods = Boolean(namespace || members);

  const matchesPod = (pod: PodRecord, node: NodeRecord) =>
    (!namespace || pod.namespace === namespace) &&
    (!members || members.has(pod)) &&
    (pod.name.includes(text) || node.name.includes(text)) &&
    parts.every(({ key, only }) => matchesSelector(only, (labelOf(pod.labels, key) === undefined ? node : pod).labels));

  return {
    pod: matchesPod,
    count(node) {
      const { pods } = view.load(node.name);
      if (!asksForPods && !text && parts.length === 0) return pods.length;
      const count = pods.filter((pod) => matchesPod(pod, node)).length;
      if (count > 0) return count;
      return !asksForPods && node.name.includes(text) && matchesSelector(selector, node.labels) ? 0 : null;
    },
  };
}
