import type * as k8s from '@kubernetes/client-node';

const GROUPS = {
  v1: [
    'ConfigMap',
    'Event',
    'LimitRange',
    'Namespace',
    'Node',
    'PersistentVolume',
    'PersistentVolumeClaim',
    'Pod',
    'ReplicationController',
    'ResourceQuota',
    'Secret',
    'Service',
    'ServiceAccount',
  ],
  'apiregistration.k8s.io/v1': ['APIService'],
  'apps/v1': ['DaemonSet', 'Deployment', 'ReplicaSet', 'StatefulSet'],
  'autoscaling/v2': ['HorizontalPodAutoscaler'],
  'batch/v1': ['CronJob', 'Job'],
  'node.k8s.io/v1': ['RuntimeClass'],
  'policy/v1': ['PodDisruptionBudget'],
  'rbac.authorization.k8s.io/v1': ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'],
  'scheduling.k8s.io/v1': ['PriorityClass'],
  'storage.k8s.io/v1': ['CSINode', 'StorageClass'],
} as const;

export type Kind = (typeof GROUPS)[keyof typeof GROUPS][number];

export interface KubeObject extends k8s.KubernetesObject {
  spec?: object;
  status?: object;
}

export type ObjectOf<K extends Kind> = K extends 'Pod' ? k8s.V1Pod : K extends 'Node' ? k8s.V1Node : KubeObject;

/** The API server's path for a kind, for its objects in a namespace, or for one of them. */
export function route(kind: string, namespace?: string, name?: string): string {
  const apiVersion = Object.entries(GROUPS).find(([, kinds]) => kinds.some((known) => known === kind))?.[0];
  if (!apiVersion) throw new Error(`No route is known for the kind ${kind}: add it to test/support/kube-routes.ts`);
  const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
  const parts = [
    apiVersion === 'v1' ? 'api' : 'apis',
    apiVersion,
    namespace && `namespaces/${namespace}`,
    plural,
    name,
  ];
  return `/${parts.filter(Boolean).join('/')}`;
}
