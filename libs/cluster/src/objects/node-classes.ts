import type { NodeRecord } from '../kinds/node';
import type { PodSpec } from '../parts/pod-spec';
import { labelOf } from '../values/selectors';

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';
export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const REGION_LABEL = 'topology.kubernetes.io/region';
export const ZONE_LABELS = [ZONE_LABEL, 'failure-domain.beta.kubernetes.io/zone'];

export const KARPENTER_POOL_LABEL = 'karpenter.sh/nodepool';
export const CAPACITY_TYPE_LABEL = 'karpenter.sh/capacity-type';
export const INSTANCE_TYPE_LABEL = 'node.kubernetes.io/instance-type';

const POOL_LABELS = [
  KARPENTER_POOL_LABEL,
  'karpenter.sh/provisioner-name',
  'eks.amazonaws.com/nodegroup',
  'cloud.google.com/gke-nodepool',
  'kubernetes.azure.com/agentpool',
  'agentpool',
  'alpha.eksctl.io/nodegroup-name',
  'kops.k8s.io/instancegroup',
  'hypershift.openshift.io/nodePool',
  'worker.gardener.cloud/pool',
  'doks.digitalocean.com/node-pool',
  'k8s.scaleway.com/pool-name',
  'lke.linode.com/pool-id',
  'ibm-cloud.kubernetes.io/worker-pool-name',
];
const INSTANCE_TYPE_LABELS = [INSTANCE_TYPE_LABEL, 'beta.kubernetes.io/instance-type'];
const SPOT_LABELS = Object.entries({
  [CAPACITY_TYPE_LABEL]: 'spot',
  'eks.amazonaws.com/capacityType': 'SPOT',
  'cloud.google.com/gke-spot': 'true',
  'cloud.google.com/gke-preemptible': 'true',
  'cloud.google.com/gke-provisioning': 'spot',
  'kubernetes.azure.com/scalesetpriority': 'spot',
  'kubernetes.azure.com/priority': 'spot',
  'machine.openshift.io/interruptible-instance': '',
  'cluster.x-k8s.io/interruptible': '',
  'node-role.kubernetes.io/spot-worker': 'true',
});

/** A node, or what is known of one that is gone or has not come yet. */
type Labelled = Pick<NodeRecord, 'labels'>;

function firstLabel(node: Labelled, keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const value = labelOf(node.labels, key);
    if (value) return value;
  }
  return undefined;
}

export function zoneOf(node: Labelled): string | undefined {
  const zone = firstLabel(node, ZONE_LABELS);
  // An AKS node outside any zone carries its fault domain, a bare number, in the zone label.
  const isFaultDomain = zone !== undefined && 'kubernetes.azure.com/cluster' in node.labels && /^\d+$/.test(zone);
  return isFaultDomain ? undefined : zone;
}

/** An image runs only on the operating systems and architectures that it was built for. */
export const isPlatformLabel = (key: string): boolean => /^(beta\.)?kubernetes\.io\/(os|arch)$/.test(key);

export const poolOf = (node: Labelled): string | undefined => firstLabel(node, POOL_LABELS);

export const instanceTypeOf = (node: Labelled): string | undefined => firstLabel(node, INSTANCE_TYPE_LABELS);

export const isSpot = (node: Labelled): boolean => SPOT_LABELS.some(([key, value]) => node.labels[key] === value);

/** In Karpenter's words. Undefined where no label says, as on a node that is not in a cloud. */
export function capacityTypeOf(node: Labelled): string | undefined {
  if (isSpot(node)) return 'spot';
  return labelOf(node.labels, CAPACITY_TYPE_LABEL) ?? (instanceTypeOf(node) ? 'on-demand' : undefined);
}

/** CSI drivers of local disks tie a volume to its machine with these. */
const MACHINE_LABELS = new Set([
  HOSTNAME_LABEL,
  'topology.topolvm.io/node',
  'topology.topolvm.cybozu.com/node',
  'topology.hostpath.csi/node',
  'openebs.io/nodename',
  'openebs.io/nodeid',
  'directpv.min.io/node',
  'linbit.com/hostname',
]);

/** Whether the label names this one machine, so that another of its pool would have another value. */
export function isMachineLabel(node: NodeRecord, key: string): boolean {
  if (MACHINE_LABELS.has(key)) return true;
  const names = [node.name, node.name.split('.')[0], labelOf(node.labels, HOSTNAME_LABEL)];
  // A node may also be named after its role or its pool.
  return (
    /node|host/i.test(key) && !/pool|group|role|type|class/i.test(key) && names.includes(labelOf(node.labels, key))
  );
}

/** Such a pod gets a node of its own, made for it. */
export const isForFargate = ({ schedulerName }: PodSpec): boolean => schedulerName === 'fargate-scheduler';

type NodeClass = 'regular' | 'virtual' | 'fargate';

/** Only regular nodes count as capacity: the others advertise whatever they are asked for. */
export function classOf(node: Labelled): NodeClass {
  if (node.labels['type'] === 'virtual-kubelet') return 'virtual';
  return node.labels['eks.amazonaws.com/compute-type'] === 'fargate' ? 'fargate' : 'regular';
}
