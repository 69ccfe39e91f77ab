import { HOSTNAME_LABEL, ZONE_LABEL, type Fields } from '@bayplan/cluster';

export const POOL_LABEL = 'eks.amazonaws.com/nodegroup';
export const VIRTUAL_TAINT = 'virtual-kubelet.io/provider';
export const KARPENTER_POOL = 'ml';
/** The control plane's, and that of the kubelets that are new or upgraded. */
export const VERSION = 'v1.34.3';
const KUBELET_VERSION = 'v1.34.2';

export const ZONES = ['a', 'b', 'c'] as const;
export type Zone = (typeof ZONES)[number];

export const zoneName = (zone: Zone): string => `eu-west-1${zone}`;

const POOLS = {
  general: {
    type: 'm6i.2xlarge',
    cpu: '7910m',
    memory: '30Gi',
    capacity: { cpu: '8', memory: '32Gi' },
    dedicated: false,
  },
  spot: { type: 'c6i.2xlarge', cpu: '7910m', memory: '14Gi', capacity: { cpu: '8', memory: '16Gi' }, dedicated: true },
  payments: {
    type: 'm6i.xlarge',
    cpu: '3920m',
    memory: '14Gi',
    capacity: { cpu: '4', memory: '16Gi' },
    dedicated: true,
  },
  edge: { type: 'c6i.xlarge', cpu: '3920m', memory: '7Gi', capacity: { cpu: '4', memory: '8Gi' }, dedicated: true },
};
export type Pool = keyof typeof POOLS;

export function poolNode(pool: Pool, zone: Zone, number = 1): Fields {
  const { type, cpu, memory, capacity, dedicated } = POOLS[pool];
  const name = `${pool}-${zone}${number}`;
  const labels = {
    [HOSTNAME_LABEL]: name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
    [ZONE_LABEL]: zoneName(zone),
    [POOL_LABEL]: pool,
    'eks.amazonaws.com/capacityType': pool === 'spot' ? 'SPOT' : 'ON_DEMAND',
    'node.kubernetes.io/instance-type': type,
  };
  return {
    metadata: { name, labels },
    spec: { taints: dedicated ? [{ key: 'pool', value: pool, effect: 'NoSchedule' }] : [] },
    status: {
      allocatable: { cpu, memory, pods: '58' },
      capacity: { ...capacity, pods: '58' },
      nodeInfo: { kubeletVersion: KUBELET_VERSION },
    },
  };
}

export const virtualNode = (name: string): Fields => ({
  metadata: { name, labels: { [HOSTNAME_LABEL]: name, type: 'virtual-kubelet' } },
  spec: { taints: [{ key: VIRTUAL_TAINT, value: 'demo', effect: 'NoSchedule' }] },
  status: { allocatable: { cpu: '10000', memory: '4Ti', pods: '5000' } },
});
