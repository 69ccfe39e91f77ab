import {
  ANNOTATIONS,
  HOSTNAME_LABEL,
  isDaemonPod,
  labelOf,
  memoise,
  podRequests,
  sumOf,
  type ClusterView,
  type NodeRecord,
} from '@bayplan/cluster';
import type { Refusal } from '@bayplan/scheduler';

const KARPENTER_LABELS = ['karpenter.sh/nodepool', 'karpenter.sh/provisioner-name'];

const nodesShowAutoscaler = memoise((nodes: readonly NodeRecord[]) =>
  nodes.some(
    ({ labels, annotations, taints }) =>
      KARPENTER_LABELS.some((key) => labelOf(labels, key)) ||
      labelOf(annotations, ANNOTATIONS.scaleDownDisabled) !== undefined ||
      taints.some(({ key }) => key.endsWith('ClusterAutoscaler')),
  ),
);

const latestSearch = memoise((_view: ClusterView) => ({ revision: -1, found: false }));

/** A managed autoscaler may leave no trace, so false proves nothing. */
export function hasNodeAutoscaler(view: ClusterView): boolean {
  if (nodesShowAutoscaler(view.nodes())) return true;
  const search = latestSearch(view);
  if (search.revision !== view.revision) {
    search.revision = view.revision;
    search.found = view
      .list('Deployment')
      .some(({ name, replicas }) => replicas !== 0 && /cluster-autoscaler|karpenter/.test(name));
  }
  return search.found;
}

/** Whether a new node like this one, with only its DaemonSets on it, would be free of the obstacle. */
export function isCuredByNewNode(view: ClusterView, node: NodeRecord, refusal: Refusal): boolean {
  switch (refusal.kind) {
    case 'resource': {
      const daemons = view.load(node.name).pods.filter(isDaemonPod);
      const taken =
        refusal.resource === 'pods'
          ? daemons.length
          : sumOf(daemons, ({ spec }) => podRequests(spec)[refusal.resource] ?? 0);
      return refusal.asked <= refusal.allocatable - taken;
    }
    case 'host-port':
      return !isDaemonPod(refusal.holder);
    case 'spread-skew':
      return refusal.constraint.topologyKey === HOSTNAME_LABEL;
    case 'pod-anti-affinity':
    case 'existing-anti-affinity':
      return refusal.term.topologyKey === HOSTNAME_LABEL && !isDaemonPod(refusal.other);
    default:
      return false;
  }
}
