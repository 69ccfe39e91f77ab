import {
  allocatedClaim,
  attachment,
  claimSpec,
  csiDriver,
  csiNode,
  openClaim,
  storageCapacity,
  storageClass,
  volume,
  within,
  budget,
  container,
  controller,
  HOST,
  namespace,
  node,
  pinnedVolume,
  priorityClass,
  pod,
  spread,
  term,
  ZONE,
} from '@bayplan/cluster/testing';
import { autoscalerObjects } from './autoscaler-objects';
import { richPodAutoscalers } from './rich-pod-autoscalers';
import { richRollouts } from './rich-rollouts';

export const SECRET = 'hunter2-do-not-keep';

const THEN = '2026-03-04T05:06:07Z';
const requirement = { key: 'tier', operator: 'In', values: ['a', 'b'] };
const nodeTerm = {
  matchExpressions: [requirement],
  matchFields: [{ key: 'metadata.name', operator: 'NotIn', values: ['x'] }],
};
const podTerm = term('rich', ZONE, {
  labelSelector: { matchLabels: { app: 'rich' }, matchExpressions: [requirement] },
  namespaces: ['shop'],
  namespaceSelector: {},
  matchLabelKeys: ['release'],
  mismatchLabelKeys: ['tenant'],
});
const podRules = {
  requiredDuringSchedulingIgnoredDuringExecution: [podTerm],
  preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 7, podAffinityTerm: term('other') }],
};
const blockFields = { volumeMode: 'Block', volumeAttributesClassName: 'fast' };
const storage = claimSpec(undefined, '1Gi', { ...blockFields, selector: { matchLabels: { tier: 'fast' } } });

const podSpec = {
  containers: [
    container(
      { cpu: '250m', memory: '1.1Gi' },
      {
        limits: { cpu: '1', memory: '2Gi', 'example.com/gpu': '1' },
        ports: [{ containerPort: 80, hostPort: 8080, hostIP: '127.0.0.1', protocol: 'UDP' }, { containerPort: 81 }],
        env: [{ name: 'PASSWORD', value: SECRET }],
        command: ['run', SECRET],
      },
    ),
  ],
  initContainers: [
    container({ cpu: '50m' }, { name: 'mesh', restartPolicy: 'Always' }),
    container({ cpu: '1' }, { name: 'init' }),
  ],
  nodeSelector: { disk: 'ssd', blank: '' },
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [nodeTerm] },
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 3, preference: nodeTerm }],
    },
    podAffinity: podRules,
    podAntiAffinity: podRules,
  },
  tolerations: [{ key: 'a', value: 'b', effect: 'NoExecute', tolerationSeconds: 0 }, { operator: 'Exists' }],
  topologySpreadConstraints: [
    spread('rich', ZONE, 'DoNotSchedule', {
      maxSkew: 2,
      minDomains: 3,
      nodeAffinityPolicy: 'Ignore',
      nodeTaintsPolicy: 'Honor',
    }),
    spread('rich', HOST, 'ScheduleAnyway', { matchLabelKeys: ['release'] }),
  ],
  schedulerName: 'other-scheduler',
  priorityClassName: 'low',
  preemptionPolicy: 'Never',
  runtimeClassName: 'sandbox',
  resourceClaims: [{ name: 'device', resourceClaimName: 'device' }],
  volumes: [
    { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
    { name: 'scratch', emptyDir: {} },
    { name: 'temp', ephemeral: { volumeClaimTemplate: { spec: storage } } },
  ],
};

const disks = {
  hostPath: { path: `/${SECRET}` },
  awsElasticBlockStore: { volumeID: 'v' },
  gcePersistentDisk: { pdName: 'v' },
  azureDisk: { diskName: 'v', diskURI: 'https://disks.example/v.vhd' },
  cinder: { volumeID: 'v' },
  iscsi: { targetPortal: '127.0.0.1', iqn: 'iqn.2001-04.com.example:v', lun: 0 },
  rbd: { monitors: ['m'], image: 'v' },
};

const containerStatus = (name, fields) => ({
  name,
  image: 'i',
  imageID: 'i',
  ready: false,
  restartCount: 1,
  ...fields,
});
const oomKilled = { terminated: { exitCode: 137, reason: 'OOMKilled', finishedAt: THEN, message: SECRET } };
const jobSpec = { parallelism: 3, template: { spec: { ...podSpec, restartPolicy: 'Never', nodeName: 'a' } } };
const inShop = (apiVersion, kind, fields) => ({
  apiVersion,
  kind,
  metadata: { namespace: 'shop', name: 'rich' },
  ...fields,
});

/** What the API server needs before it admits the objects. */
export const PREREQUISITES = [
  { kind: 'RuntimeClass', metadata: { name: 'sandbox' }, handler: 'sandbox', overhead: { podFixed: { cpu: '10m' } } },
];

/** Objects of every kind, which between them set every field that is kept, and hide a secret in many that are not. */
export function richObjects() {
  const richNode = node('rich', {
    zone: 'z1',
    unschedulable: true,
    taints: [{ key: 'k', value: 'v', effect: 'NoExecute', timeAdded: THEN }],
    images: [{ names: ['registry.example/app:1'], sizeBytes: 5_000_000_000 }],
  });
  Object.assign(richNode.status, {
    nodeInfo: { kubeletVersion: 'v1.34.3' },
    conditions: ['Ready', 'DiskPressure'].map((type) => ({
      type,
      status: 'True',
      lastTransitionTime: THEN,
      message: SECRET,
    })),
  });
  const bareNode = node('bare');
  delete bareNode.status.allocatable;
  bareNode.status.conditions = [{ type: 'Ready', status: 'False', reason: 'KubeletNotReady', message: 'No network.' }];
  return [
    namespace('shop', { team: 'shop' }),
    priorityClass('low', -5, { preemptionPolicy: 'Never', description: SECRET }),
    ...autoscalerObjects(THEN, SECRET),
    richNode,
    bareNode,
    pod('rich', {
      ...podSpec,
      nodeName: 'rich',
      labels: { app: 'rich' },
      metadata: {
        annotations: { 'bayplan.io/ignore': 'größe, 日本', note: SECRET },
        ownerReferences: [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'rich', uid: 'u', controller: true }],
      },
      status: {
        phase: 'Running',
        startTime: THEN,
        conditions: [
          { type: 'Ready', status: 'True', message: SECRET },
          { type: 'PodScheduled', status: 'True', lastTransitionTime: THEN },
          { type: 'DisruptionTarget', status: 'True', reason: 'EvictionByEvictionAPI' },
        ],
        containerStatuses: [
          containerStatus('main', {
            lastState: oomKilled,
            resources: { requests: { cpu: '500m' } },
            allocatedResources: { cpu: '600m' },
          }),
        ],
        initContainerStatuses: [containerStatus('mesh', { state: oomKilled })],
      },
    }),
    pod('refused', {
      hostNetwork: true,
      containers: [container(undefined, { ports: [{ containerPort: 53 }] })],
      resources: { requests: { cpu: '1' }, limits: { cpu: '2', memory: '1Gi' } },
      status: {
        nominatedNodeName: 'rich',
        conditions: [
          {
            type: 'PodScheduled',
            status: 'False',
            reason: 'Unschedulable',
            message: 'No node fits. '.repeat(20),
            lastTransitionTime: THEN,
          },
        ],
      },
    }),
    pod('gated', { activeDeadlineSeconds: 60, schedulingGates: [{ name: 'quota' }] }),
    pod('evicted', { nodeName: 'rich', restartPolicy: 'Never', status: { phase: 'Failed', reason: 'Evicted' } }),
    pod('static', { nodeName: 'rich', metadata: { annotations: { 'kubernetes.io/config.mirror': 'abc' } } }),
    ...Object.entries(disks).map(([type, disk]) => pod(type.toLowerCase(), { volumes: [{ name: 'v', [type]: disk }] })),
    controller('Deployment', 'rich', {
      podSpec,
      replicas: 0,
      paused: true,
      strategy: { rollingUpdate: { maxSurge: '30%', maxUnavailable: 0 } },
      status: { conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }] },
    }),
    controller('Deployment', 'recreated', { strategy: { type: 'Recreate' } }),
    ...richRollouts(podSpec),
    controller('ReplicaSet', 'rich', { podSpec, replicas: 300 }),
    controller('StatefulSet', 'rich', {
      podSpec,
      replicas: 3,
      podManagementPolicy: 'Parallel',
      updateStrategy: { rollingUpdate: { partition: 2 } },
      volumeClaimTemplates: [{ metadata: { name: 'disk' }, spec: storage }],
      status: { replicas: 0, updateRevision: 'rich-abc' },
    }),
    controller('DaemonSet', 'rich', { podSpec, updateStrategy: { rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } } }),
    { ...controller('ReplicationController', 'rich', { replicas: 2, selector: { app: 'rich' } }), apiVersion: 'v1' },
    inShop('batch/v1', 'Job', { spec: { ...jobSpec, suspend: true } }),
    inShop('batch/v1', 'Job', {
      metadata: { namespace: 'shop', name: 'indexed' },
      spec: {
        ...jobSpec,
        completionMode: 'Indexed',
        completions: 9,
        backoffLimit: 20,
        backoffLimitPerIndex: 1,
        maxFailedIndexes: 5,
        podReplacementPolicy: 'Failed',
        podFailurePolicy: {
          rules: [
            { action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] },
            { action: 'FailIndex', onExitCodes: { operator: 'In', values: [1, 137] } },
          ],
        },
      },
      status: {
        failed: 7,
        failedIndexes: '1,3-4',
        conditions: [{ type: 'FailureTarget', status: 'True', message: SECRET }],
      },
    }),
    inShop('batch/v1', 'CronJob', { spec: { schedule: '0 0 * * *', suspend: true, jobTemplate: { spec: jobSpec } } }),
    inShop('v1', 'Service', { spec: { selector: { app: 'rich' }, ports: [{ port: 80 }] } }),
    ...pinnedVolume('data', ZONE, 'z1'),
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: 'csi' },
      spec: {
        accessModes: ['ReadWriteMany'],
        capacity: { storage: '1Gi' },
        csi: { driver: 'disk.example', volumeHandle: SECRET },
        storageClassName: 'late',
        claimRef: { namespace: 'shop', name: 'later', uid: 'of-later' },
        ...blockFields,
      },
    },
    volume('in-tree', { source: { iscsi: disks.iscsi } }),
    volume('on-host', { source: { hostPath: { path: '/data' } } }),
    pod('failed-to-bind', {
      status: {
        conditions: [{ type: 'PodScheduled', status: 'False', reason: 'SchedulerError', message: 'Timed out.' }],
      },
    }),
    openClaim('of-default-class', storage),
    openClaim('of-no-class', claimSpec('')),
    csiDriver({ attachRequired: false, storageCapacity: true }),
    csiNode('rich', 0, [ZONE]),
    attachment('csi', 'rich'),
    storageCapacity('rich', 'late', { [ZONE]: 'z1' }, '5Gi', '2Gi'),
    allocatedClaim('device', within(ZONE, 'z1'), { name: 'rich', uid: 'of-rich' }),
    inShop('v1', 'PersistentVolumeClaim', { spec: { ...storage, storageClassName: 'late' } }),
    storageClass('late', {
      isDefault: true,
      allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['z1'] }] }],
    }),
    {
      ...budget('rich', { minAvailable: '50%', unhealthyPodEvictionPolicy: 'AlwaysAllow' }),
      status: {
        expectedPods: 3,
        disruptionsAllowed: 1,
        disruptedPods: { rich: THEN, evicted: THEN },
        conditions: [
          {
            type: 'DisruptionAllowed',
            status: 'False',
            reason: 'SyncFailed',
            message: SECRET,
            lastTransitionTime: THEN,
          },
        ],
      },
    },
    // After the pods, which would otherwise get it.
    priorityClass('usual', 5, { globalDefault: true }),
    inShop('v1', 'ResourceQuota', {
      spec: {
        hard: { 'requests.cpu': '1500m', 'limits.memory': '1Gi', pods: '3' },
        scopes: ['NotTerminating'],
        scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['other'] }] },
      },
    }),
    inShop('v1', 'LimitRange', {
      spec: {
        limits: [
          {
            type: 'Container',
            min: { cpu: '1m' },
            max: { memory: '8Gi' },
            default: { cpu: '2' },
            defaultRequest: { cpu: '1' },
          },
          { type: 'Pod', maxLimitRequestRatio: { cpu: '20.5' } },
        ],
      },
    }),
    budget('other', { maxUnavailable: 0 }),
    ...richPodAutoscalers(inShop),
  ];
}
