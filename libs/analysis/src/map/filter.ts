import {
  formatSelector,
  labelOf,
  matchesSelector,
  parseSelector,
  parseWorkloadKey,
  type ClusterView,
  type Labels,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';

export interface MapFilter {
  /** Other pods are neither named nor matched, whatever the rest says. */
  readonly visible?: NamespaceSet | undefined;
  /** Only where the request names some. */
  readonly namespaces?: NamespaceSet | undefined;
  /** A `workloadKey`. */
  readonly workload?: string;
  /** Of pods. */
  readonly labelSelector?: string;
  readonly nodeSelector?: string;
  readonly search?: string;
}

interface Matcher {
  pod(pod: PodRecord, node: NodeRecord): boolean;
  /** How many of its pods pass. Null where none does, and the node does not in its own right. */
  count(node: NodeRecord): number | null;
}

export function matcherOf(
  view: ClusterView,
  { visible, namespaces, workload, labelSelector = '', nodeSelector = '', search = '' }: MapFilter,
): Matcher {
  const [ofPods, ofNodes] = [parseSelector(labelSelector), parseSelector(nodeSelector)];
  const members = workload ? view.podsOf(parseWorkloadKey(workload)) : undefined;
  const text = search.toLowerCase();
  const asksForPods = Boolean(namespaces || members || ofPods.matchExpressions?.length);

  const matchesPod = (pod: PodRecord, node: NodeRecord) =>
    visible?.has(pod.namespace) !== false &&
    (!namespaces || namespaces.has(pod.namespace)) &&
    (!members || members.has(pod)) &&
    (pod.name.includes(text) || node.name.includes(text)) &&
    matchesSelector(ofPods, pod.labels);

  return {
    pod: (pod, node) => matchesSelector(ofNodes, node.labels) && matchesPod(pod, node),
    count(node) {
      if (!matchesSelector(ofNodes, node.labels)) return null;
      const { pods } = view.load(node.name);
      if (!asksForPods && node.name.includes(text)) return pods.length;
      return pods.filter((pod) => matchesPod(pod, node)).length || null;
    },
  };
}

/** Where the pods' selector names labels that only nodes have: both selectors, with those terms moved to the nodes'. */
export function suggestSelectors(view: ClusterView, { visible, labelSelector = '', nodeSelector = '' }: MapFilter) {
  const terms = parseSelector(labelSelector).matchExpressions ?? [];
  const isOn = (objects: readonly { labels: Labels }[], key: string) =>
    objects.some(({ labels }) => labelOf(labels, key) !== undefined);
  const onNodes = [...new Set(terms.map(({ key }) => key))].filter((key) => isOn(view.nodes(), key));
  const pods = onNodes.length > 0 ? view.list('Pod').filter(({ namespace }) => visible?.has(namespace) !== false) : [];
  const keys = onNodes.filter((key) => !isOn(pods, key));
  if (keys.length === 0) return null;
  const format = (moved: boolean) =>
    terms.filter(({ key }) => keys.includes(key) === moved).map((term) => formatSelector({ matchExpressions: [term] }));
  return {
    keys,
    labelSelector: format(false).join(','),
    nodeSelector: [nodeSelector, ...format(true)].filter(Boolean).join(','),
  };
}
