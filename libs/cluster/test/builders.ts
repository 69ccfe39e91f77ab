// Kubernetes objects as the API server takes them, and views made from them.
import { ClusterState, HOSTNAME_LABEL, normalise, ZONE_LABEL } from '../src';

export * from './storage-builders';

export const HOST = HOSTNAME_LABEL;
export const ZONE = ZONE_LABEL;

export const namespace = (name, labels = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

/** Fields that are not named here go into the spec, such as `taints` and `unschedulable`. */
export function node(name, options = {}) {
  const {
    cpu = '4',
    memory = '16Gi',
    pods = '110',
    extra,
    zone,
    labels,
    images,
    ready = true,
    metadata,
    ...spec
  } = options;
  const allocatable = { cpu, memory, pods, ...extra };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { [HOST]: name, ...(zone && { [ZONE]: zone }), ...labels }, ...metadata },
    spec,
    status: {
      capacity: allocatable,
      allocatable,
      images,
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'Unknown' }],
    },
  };
}

export const container = (requests, { name = 'main', image = 'registry.example/app:1', limits, ...rest } = {}) => ({
  name,
  image,
  resources: { requests, limits },
  ...rest,
});

/** The part of a pod spec that asks for resources. */
export const needs = (cpu, memory = '128Mi') => ({ containers: [container({ cpu, memory })] });

export const ownedBy = ({ apiVersion = 'apps/v1', kind, metadata }) => ({
  ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }],
});

/** Running and Ready where it has a `nodeName`, else Pending. Fields that are not named here go into the spec. */
export function pod(name, { namespace = 'shop', labels, metadata, status, ...spec } = {}) {
  const running = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace, name, labels, ...metadata },
    spec: { ...needs('100m'), ...spec },
    status: status ?? (spec.nodeName ? running : { phase: 'Pending' }),
  };
}

/** Its pods are labelled `app: NAME`. `podSpec` goes into the template, and other unnamed fields into the spec. */
export function controller(
  kind,
  name,
  { namespace = 'shop', labels = { app: name }, podSpec, metadata, status, ...spec } = {},
) {
  const template = { metadata: { labels }, spec: { ...needs('100m'), ...podSpec } };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { namespace, name, ...metadata },
    spec: { selector: { matchLabels: labels }, template, ...spec },
    status,
  };
}

/** A Deployment, its ReplicaSet, and a pod on each of `nodes`; null there makes a pending pod. */
export function deployed(name, nodes, { namespace = 'shop', podSpec, hash = 'abc12', revision = 1, ...rest } = {}) {
  const replicas = nodes.length;
  const deployment = controller('Deployment', name, { namespace, podSpec, replicas, ...rest });
  const labels = { app: name, 'pod-template-hash': hash };
  const annotations = { 'deployment.kubernetes.io/revision': String(revision) };
  const metadata = { ...ownedBy(deployment), annotations };
  const set = controller('ReplicaSet', `${name}-${hash}`, { namespace, labels, podSpec, replicas, metadata });
  const pods = nodes.map((nodeName, i) =>
    pod(`${name}-${hash}-${i}`, { namespace, labels, metadata: ownedBy(set), ...podSpec, nodeName }),
  );
  return [deployment, set, ...pods];
}

/** An Argo Rollout. It is a canary without steps unless `strategy` says otherwise. */
export function argoRollout(name, { strategy = { canary: {} }, ...rest } = {}) {
  const rollout = { ...controller('Rollout', name, { strategy, ...rest }), apiVersion: 'argoproj.io/v1alpha1' };
  if (rest.workloadRef) delete rollout.spec.template;
  return rollout;
}

/** One ReplicaSet of an Argo Rollout, and a pod on each of `nodes`; null there makes a pending pod. */
export function argoRevision(name, hash, nodes, { namespace = 'shop', podSpec, labels: more, createdAt } = {}) {
  const labels = { app: name, 'rollouts-pod-template-hash': hash, ...more };
  const metadata = { ...ownedBy(argoRollout(name)), labels, creationTimestamp: createdAt };
  const replicas = nodes.length;
  const set = controller('ReplicaSet', `${name}-${hash}`, { namespace, labels, podSpec, replicas, metadata });
  const pods = nodes.map((nodeName, i) =>
    pod(`${name}-${hash}-${i}`, { namespace, labels, metadata: ownedBy(set), ...podSpec, nodeName }),
  );
  return [set, ...pods];
}

/** An Argo Rollout at rest, its ReplicaSet, and a pod on each of `nodes`. */
export function rolledOut(name, nodes, { hash = 'abc12', ...rest } = {}) {
  const status = { currentPodHash: hash, stableRS: hash };
  return [argoRollout(name, { replicas: nodes.length, status, ...rest }), ...argoRevision(name, hash, nodes, rest)];
}

/** A StatefulSet and a pod on each of `nodes`; null there makes a pending pod. With `claims`, pod N mounts data-NAME-N. */
export function stateful(name, nodes, { podSpec, claims = false, ...spec } = {}) {
  const volumeClaimTemplates = claims ? [{ metadata: { name: 'data' } }] : undefined;
  const set = controller('StatefulSet', name, { replicas: nodes.length, podSpec, volumeClaimTemplates, ...spec });
  const pods = nodes.map((nodeName, i) =>
    pod(`${name}-${i}`, {
      labels: { app: name },
      metadata: ownedBy(set),
      volumes: claims ? [{ name: 'data', persistentVolumeClaim: { claimName: `data-${name}-${i}` } }] : undefined,
      ...podSpec,
      nodeName,
    }),
  );
  return [set, ...pods];
}

/** A DaemonSet, and a pod on each of `nodes`. */
export function daemons(name, nodes, podSpec) {
  const set = controller('DaemonSet', name, { podSpec });
  const labels = { app: name };
  return [
    set,
    ...nodes.map((nodeName) => pod(`${name}-${nodeName}`, { labels, metadata: ownedBy(set), ...podSpec, nodeName })),
  ];
}

export const priorityClass = (name, value, more) => ({
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  metadata: { name },
  value,
  ...more,
});

export const budget = (app, spec, namespace = 'shop') => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { namespace, name: app },
  spec: { selector: { matchLabels: { app } }, ...spec },
});

/** A volume that only nodes with this label can mount, and a claim bound to it. */
export function pinnedVolume(claim, key, value, namespace = 'shop') {
  const name = `${namespace}-${claim}`;
  const storage = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const required = { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] };
  const disk = { capacity: { storage: '1Gi' }, local: { path: '/data' }, claimRef: { namespace, name: claim } };
  return [
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name },
      spec: { ...storage, ...disk, nodeAffinity: { required } },
      status: { phase: 'Bound' },
    },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { namespace, name: claim, annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
      spec: { ...storage, volumeName: name, resources: { requests: { storage: '1Gi' } } },
      status: { phase: 'Bound' },
    },
  ];
}

export const term = (app, topologyKey = HOST, extra) => ({
  labelSelector: { matchLabels: { app } },
  topologyKey,
  ...extra,
});

export const softAntiAffinity = (podAffinityTerm, weight = 100) => ({
  podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight, podAffinityTerm }] },
});

export const hardAntiAffinity = (...terms) => ({
  podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms },
});

export const spread = (app, topologyKey, whenUnsatisfiable = 'DoNotSchedule', extra) => ({
  maxSkew: 1,
  whenUnsatisfiable,
  ...term(app, topologyKey),
  ...extra,
});

export function recordOf(object) {
  const result = normalise(object.kind, object);
  if (result.outcome !== 'record') throw new Error(result.problem ?? `${object.kind} is not kept`);
  return result.record;
}

/** Takes objects and nested arrays of them. */
export const viewOf = (...objects) => ClusterState.of(objects.flat(Infinity).map(recordOf));
