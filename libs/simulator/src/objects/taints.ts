import { updatedNode, type NodeRecord, type Taint } from '@bayplan/cluster';

export const CORDON_TAINT = 'node.kubernetes.io/unschedulable';

export const CONTROL_PLANE_KEYS = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];

const UNWELL =
  /^node\.(cloudprovider\.)?kubernetes\.io\/|[/-](uninitialized|not-ready|unregistered)$|^readiness\.k8s\.io\/|^(startup|status|ignore)-taint\.cluster-autoscaler\./;
const LEAVING =
  /^karpenter\.sh\/disrupt|^(ToBeDeletedBy|DeletionCandidateOf)ClusterAutoscaler$|^aws-node-termination-handler\/|^cloud\.google\.com\/impending-node-termination$|[/-](drain|reboot|unschedulable|outdated-revision)$/;

/**
 * Why a node has a taint: it is unwell or not yet set up, an autoscaler is removing it, it is kept for the cluster's
 * own components, or its owner chose to. Only the last is for a workload to tolerate.
 */
export function purposeOf({ key }: Taint): 'unwell' | 'leaving' | 'system' | 'chosen' {
  if (UNWELL.test(key)) return 'unwell';
  if (LEAVING.test(key)) return 'leaving';
  return key === 'CriticalAddonsOnly' || CONTROL_PLANE_KEYS.includes(key) ? 'system' : 'chosen';
}

/** Those that another node of its kind would have too. */
export const lastingTaints = ({ taints }: NodeRecord): Taint[] =>
  taints.filter((taint) => purposeOf(taint) === 'system' || purposeOf(taint) === 'chosen');

const CORDON: Taint = { key: CORDON_TAINT, effect: 'NoSchedule' };

const withoutCordon = ({ taints }: NodeRecord) => taints.filter(({ key }) => key !== CORDON_TAINT);

export const uncordoned = (node: NodeRecord): NodeRecord =>
  updatedNode(node, { cordoned: false, taints: withoutCordon(node) });

export const cordoned = (node: NodeRecord): NodeRecord =>
  updatedNode(node, { cordoned: true, taints: [...withoutCordon(node), CORDON] });
