import {
  claimsOf,
  HOSTNAME_LABEL,
  isMachineLabel,
  labelOf,
  updatedNode,
  volumeOf,
  type ClusterView,
  type Labels,
  type NodeRecord,
  type Taint,
} from '@bayplan/cluster';
import { lastingTaints } from './taints';

const WIDER_THAN_A_MACHINE = /zone|region|location|datacenter|domain|rack|pool|cluster|(kubernetes|k8s)\.io\//i;

const UNREACHABLE = 'node.kubernetes.io/unreachable';
export const UNREACHABLE_TAINT: Taint = { key: UNREACHABLE, effect: 'NoExecute' };
const UNREACHABLE_TAINTS: readonly Taint[] = [{ key: UNREACHABLE, effect: 'NoSchedule' }, UNREACHABLE_TAINT];

/** The node as the node lifecycle controller leaves it. */
export const unreachable = (node: NodeRecord): NodeRecord =>
  updatedNode(node, {
    ready: false,
    taints: [...node.taints.filter(({ key }) => key !== UNREACHABLE), ...UNREACHABLE_TAINTS],
  });

/** The labels by which a storage driver ties volumes to this machine alone, whatever it calls them. */
function diskLabelsOf(view: ClusterView, node: NodeRecord): string[] {
  const volumes = view.load(node.name).pods.flatMap((pod) =>
    claimsOf(pod).flatMap((name) => {
      const claim = view.get('PersistentVolumeClaim', pod.namespace, name);
      return (claim && volumeOf(view, claim)) ?? [];
    }),
  );
  const keys = new Set([
    ...(view.get('CSINode', '', node.name)?.drivers ?? []).flatMap(({ topologyKeys = [] }) => topologyKeys),
    ...volumes
      .flatMap(({ nodeAffinity }) => nodeAffinity?.nodeSelectorTerms ?? [])
      .flatMap(({ matchExpressions = [] }) => matchExpressions.map(({ key }) => key)),
  ]);
  const isShared = (key: string) =>
    view.nodes().some((other) => other.name !== node.name && labelOf(other.labels, key) === labelOf(node.labels, key));
  return [...keys].filter((key) => !WIDER_THAN_A_MACHINE.test(key) && !isShared(key));
}

const labelsOfCopy = (like: NodeRecord, name: string, diskLabels: readonly string[]): Labels => ({
  ...Object.fromEntries(
    Object.entries(like.labels).map(([key, value]) => [
      key,
      isMachineLabel(like, key) || diskLabels.includes(key) ? name : value,
    ]),
  ),
  [HOSTNAME_LABEL]: name,
});

const copyOf = (like: NodeRecord, name: string, diskLabels: readonly string[]): NodeRecord => ({
  kind: 'Node',
  uid: `imagined/${name}`,
  namespace: '',
  name,
  labels: labelsOfCopy(like, name, diskLabels),
  allocatable: like.allocatable,
  capacity: like.capacity,
  taints: lastingTaints(like),
  cordoned: false,
  ready: true,
  images: [],
  kubeletVersion: like.kubeletVersion,
  declaredFeatures: like.declaredFeatures,
});

/** New, healthy nodes of the same kind, under names that begin with `stem` and are free. */
export function nodesLike(view: ClusterView, like: NodeRecord, count: number, stem = like.name): NodeRecord[] {
  const diskLabels = diskLabelsOf(view, like);
  const copies: NodeRecord[] = [];
  for (let number = 1; copies.length < count; number++) {
    const name = `${stem}-new-${number}`;
    if (!view.node(name)) copies.push(copyOf(like, name, diskLabels));
  }
  return copies;
}
