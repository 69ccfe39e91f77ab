import type { Fields } from '@bayplan/cluster';
import { textAt, valueAt } from '../json/paths';
import { groupOf, RESOURCES, WATCHED_KINDS } from '../resources';

/** For each kind, fields of which any one gives it away. The first kind that matches wins. */
const TELLING_FIELDS = Object.entries({
  Pod: 'spec.containers status.containerStatuses status.podIP status.qosClass',
  Node: 'status.allocatable status.nodeInfo status.daemonEndpoints spec.podCIDR spec.providerID spec.taints',
  Event: 'involvedObject regarding',
  PodMetrics: 'containers',
  NodeMetrics: 'usage',
  CronJob: 'spec.jobTemplate',
  HorizontalPodAutoscaler: 'spec.scaleTargetRef',
  StatefulSet: 'spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy',
  DaemonSet: 'status.desiredNumberScheduled',
  Deployment: 'spec.progressDeadlineSeconds spec.strategy.type',
  Job: 'spec.backoffLimit spec.completions',
  ReplicaSet: 'spec.selector.matchLabels.pod-template-hash',
  PodDisruptionBudget: 'spec.minAvailable spec.maxUnavailable status.disruptionsAllowed',
  PersistentVolume: 'spec.persistentVolumeReclaimPolicy spec.capacity',
  PersistentVolumeClaim: 'spec.accessModes',
  Service: 'spec.clusterIP spec.sessionAffinity spec.ports',
  StorageClass: 'provisioner',
  Namespace: 'spec.finalizers',
}).map(([kind, fields]) => ({ kind, paths: fields.split(' ').map((field) => field.split('.')) }));

export function kindFromShape(raw: Fields): string | undefined {
  return TELLING_FIELDS.find(({ paths }) => paths.some((path) => valueAt(raw, ...path) != null))?.kind;
}

/** "Pod" for a PodList; undefined for a List, whose items can be anything. */
export const kindOfItems = (list: Fields): string | undefined => /^(.+)List$/.exec(textAt(list, 'kind') ?? '')?.[1];

const KINDS_BY_FILE_NAME = new Map<string, string>([
  ...WATCHED_KINDS.flatMap((kind) => [kind.toLowerCase(), RESOURCES[kind].plural].map((name) => [name, kind] as const)),
  ['pvs', 'PersistentVolume'],
  ['pvcs', 'PersistentVolumeClaim'],
  ['pdbs', 'PodDisruptionBudget'],
  ['hpas', 'HorizontalPodAutoscaler'],
]);

/** From the file's name, as in `nodes.json`, or else its folder's, as in `pods/default.json`. */
export function kindFromPath(path: string): string | undefined {
  const [name = '', folder = ''] = path.toLowerCase().replaceAll('-', '').split(/[\\/]/).reverse();
  return KINDS_BY_FILE_NAME.get(name.replace(/\..*/, '')) ?? KINDS_BY_FILE_NAME.get(folder);
}

/** Custom resources reuse names: Longhorn has a Node, Knative a Service and Volcano a Job. */
export function isBuiltIn(kind: string, apiVersion: string | undefined): boolean {
  const group = groupOf(apiVersion ?? '');
  const known = WATCHED_KINDS.find((watched) => watched === kind);
  if (group === '' || group === 'extensions') return true;
  return group === (known ? groupOf(RESOURCES[known].apiVersions[0]) : 'metrics.k8s.io');
}

/** The kind that was probably meant by one that is not known, such as "node". */
export function kindMeantBy(kind: string): string | undefined {
  const letters = kind
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^a-z]/g, '');
  return WATCHED_KINDS.find((known) => known.toLowerCase() === letters);
}
