// What could find a place for a pod that fits nowhere, without anybody's help.
import {
  ANNOTATIONS,
  HOSTNAME_LABEL,
  isDaemonPod,
  labelOf,
  memoise,
  requestedBy,
  selectsNode,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import type { Refusal } from '@bayplan/scheduler';

const KARPENTER_LABELS = ['karpenter.sh/nodepool', 'karpenter.sh/provisioner-name'];

const showsAutoscaler = ({ labels, annotations, taints }: NodeRecord) =>
  KARPENTER_LABELS.some((key) => labelOf(labels, key)) ||
  labelOf(annotations, ANNOTATIONS.scaleDownDisabled) !== undefined ||
  taints.some(({ key }) => key.endsWith('ClusterAutoscaler'));

const latestSearch = memoise((_view: ClusterView) => ({ revision: -1, found: false }));

function runsAutoscaler(view: ClusterView): boolean {
  const search = latestSearch(view);
  if (search.revision !== view.revision) {
    search.revision = view.revision;
    search.found = view
      .list('Deployment')
      .some(({ name, replicas }) => replicas !== 0 && /cluster-autoscaler|karpenter/.test(name));
  }
  return search.found;
}

/** One pool's autoscaler says nothing of another pool. A managed one may leave no trace, so false proves nothing. */
export const hasNodeAutoscaler = (view: ClusterView, { spec }: PodRecord): boolean =>
  view.nodes().some((node) => showsAutoscaler(node) && selectsNode(spec, node)) || runsAutoscaler(view);

/** Whether the obstacle would be gone if the node had only the pods that stay. */
function isCuredWithOnly(stays: (pod: PodRecord) => boolean, view: ClusterView, node: NodeRecord, refusal: Refusal) {
  switch (refusal.kind) {
    case 'resource': {
      const spare = refusal.allocatable - refusal.asked;
      return spare >= 0 && spare >= requestedBy(view.load(node.name).pods.filter(stays), refusal.resource);
    }
    case 'host-port':
      return !stays(refusal.holder);
    case 'pod-anti-affinity':
    case 'existing-anti-affinity':
      return refusal.term.topologyKey === HOSTNAME_LABEL && !stays(refusal.other);
    default:
      return false;
  }
}

/** A new node like this one has only its DaemonSets on it. */
export const isCuredByNewNode = (view: ClusterView, node: NodeRecord, refusal: Refusal): boolean =>
  refusal.kind === 'spread-skew'
    ? refusal.constraint.topologyKey === HOSTNAME_LABEL
    : isCuredWithOnly(isDaemonPod, view, node, refusal);

export const mayPreemptOn = (view: ClusterView, { spec }: PodRecord, node: NodeRecord): boolean =>
  !spec.neverPreempts && view.load(node.name).lowestPriority < (spec.priority ?? 0);

/** On a node where it may preempt. */
export const isCuredByPreemption = (
  view: ClusterView,
  { spec }: PodRecord,
  node: NodeRecord,
  refusal: Refusal,
): boolean => isCuredWithOnly((other) => (other.spec.priority ?? 0) >= (spec.priority ?? 0), view, node, refusal);
