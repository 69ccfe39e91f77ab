import {
  amounts,
  each,
  flag,
  identifier,
  integer,
  labels,
  NO_FIELDS,
  nonEmpty,
  object,
  objects,
  optionalObject,
  text,
  unlessBlank,
  type Fields,
} from '../fields/read';
import { INLINE, LIST, message, NAMED, PRESENCE } from '../fields/schema';
import { sharer } from '../values/share';
import type { Labels, ResourceList } from '../values/types';
import { CLAIM_SPEC, readClaimSpec, type ClaimSpec } from './claim-spec';
import {
  AFFINITY,
  readAffinity,
  readSpreadConstraint,
  readToleration,
  SPREAD_CONSTRAINT,
  TOLERATION,
  type Affinity,
  type SpreadConstraint,
  type Toleration,
} from './placement-rules';
import { readPodResizing, readResizing, readResizingSum } from './resizes';

export interface HostPort {
  readonly port: number;
  readonly protocol: string;
  readonly ip?: string;
  readonly containerPort?: number;
}

export interface Container {
  readonly name: string;
  readonly image: string;
  readonly requests: ResourceList;
  readonly limits: ResourceList;
  /** What the scheduler counts in place of `requests` while a resize is unfinished. */
  readonly resizing?: ResourceList;
  readonly hostPorts?: readonly HostPort[];
  /** An init container that keeps running. */
  readonly sidecar?: true;
}

/** Equal specs are one object (see `share`), so a WeakMap on a spec caches for all siblings. */
export interface PodSpec {
  /** Only in a template. Its pods are bound to that node without the scheduler. */
  readonly nodeName?: string;
  readonly containers: readonly Container[];
  readonly initContainers?: readonly Container[];
  readonly podRequests?: ResourceList;
  readonly podLimits?: ResourceList;
  /** What the scheduler counts in place of `podRequests` while a resize of the whole pod is unfinished. */
  readonly podResizing?: ResourceList;
  /** The containers' largest sum (wanted, allocated or in force) during a resize, where that is less than by `resizing`. */
  readonly resizingSum?: ResourceList;
  readonly overhead?: ResourceList;
  /** Every port of its containers is then a host port. */
  readonly hostNetwork?: true;
  readonly nodeSelector?: Labels;
  readonly affinity?: Affinity;
  readonly tolerations?: readonly Toleration[];
  readonly topologySpreadConstraints?: readonly SpreadConstraint[];
  /** Absent for `default-scheduler`. */
  readonly schedulerName?: string;
  readonly schedulingGates?: readonly string[];
  readonly priority?: number;
  readonly priorityClassName?: string;
  /** Its preemption policy is `Never`. */
  readonly neverPreempts?: true;
  readonly runtimeClassName?: string;
  /** Its restart policy is not `Always`. */
  readonly runsToCompletion?: true;
  /** A quota's scope `Terminating` covers the pods that have one. */
  readonly activeDeadlineSeconds?: number;
  /** Names of PersistentVolumeClaims. `claimsOf` adds those of ephemeral volumes. */
  readonly claims?: readonly string[];
  readonly ephemeralVolumes?: readonly string[];
  /** What each of `ephemeralVolumes` asks for. */
  readonly ephemeralSpecs?: readonly ClaimSpec[];
  readonly resourceClaims?: readonly string[];
  /** The ResourceClaims that some of those name. The others are made for each pod, from templates. */
  readonly sharedResourceClaims?: readonly string[];
  /** The extended resources that it got from a DRA driver. */
  readonly draResources?: readonly string[];
  /** What a node's kubelet has to declare to run it. */
  readonly requiredFeatures?: readonly string[];
  /** The PodGroup that it is scheduled with. */
  readonly podGroup?: string;
  /** Has an emptyDir or hostPath volume, whose data does not move with it. */
  readonly localStorage?: true;
  /** With `localStorage`: the names of those volumes, except for an emptyDir in memory. */
  readonly localVolumes?: readonly string[];
  /** The images that it mounts as volumes. */
  readonly imageVolumes?: readonly string[];
  /** Names a cloud, iSCSI or RBD disk without a claim. */
  readonly inlineDisks?: true;
}

export interface PodTemplate {
  readonly labels: Labels;
  readonly spec: PodSpec;
}

/** Fields of `PodSpec` that release 0.1.0 did not read. Pods and controllers both have them. */
export const ADDED_SPEC_FIELDS: readonly string[] = [
  'podResizing',
  'resizingSum',
  'draResources',
  'requiredFeatures',
  'podGroup',
  'localVolumes',
  'imageVolumes',
  'containers.hostPorts.containerPort',
  'initContainers.hostPorts.containerPort',
  'hostNetwork',
  'activeDeadlineSeconds',
  'ephemeralSpecs',
  'sharedResourceClaims',
];

export const REQUESTS_AND_LIMITS = message({ limits: [1, 'quantityMap'], requests: [2, 'quantityMap'] });

const PORT = message({ hostPort: [2, 'int'], containerPort: [3, 'int'], protocol: [4, 'text'], hostIP: [5, 'text'] });

const CONTAINER = message({
  name: [1, 'text'],
  image: [2, 'text'],
  ports: [6, PORT, LIST],
  resources: [8, REQUESTS_AND_LIMITS],
  restartPolicy: [24, 'text'],
  restartPolicyRules: [25, message({ action: [1, 'text'] }), LIST],
});

const VOLUME_SOURCE = message({
  hostPath: [1, PRESENCE],
  emptyDir: [2, message({ medium: [1, 'text'] })],
  gcePersistentDisk: [3, PRESENCE],
  awsElasticBlockStore: [4, PRESENCE],
  iscsi: [8, PRESENCE],
  persistentVolumeClaim: [10, message({ claimName: [1, 'text'] })],
  rbd: [11, PRESENCE],
  cinder: [13, PRESENCE],
  azureDisk: [22, PRESENCE],
  ephemeral: [29, message({ volumeClaimTemplate: [1, message({ spec: [2, CLAIM_SPEC] })] })],
  image: [30, message({ reference: [1, 'text'] })],
});

export const POD_SPEC = message({
  volumes: [1, message({ name: [1, 'text'], volumeSource: [2, VOLUME_SOURCE, INLINE] }), LIST],
  containers: [2, CONTAINER, LIST],
  restartPolicy: [3, 'text'],
  activeDeadlineSeconds: [5, 'int'],
  nodeSelector: [7, 'textMap'],
  nodeName: [10, 'text'],
  hostNetwork: [11, 'bool'],
  affinity: [18, AFFINITY],
  schedulerName: [19, 'text'],
  initContainers: [20, CONTAINER, LIST],
  tolerations: [22, TOLERATION, LIST],
  priorityClassName: [24, 'text'],
  priority: [25, 'int'],
  runtimeClassName: [29, 'text'],
  preemptionPolicy: [31, 'text'],
  overhead: [32, 'quantityMap'],
  topologySpreadConstraints: [33, SPREAD_CONSTRAINT, LIST],
  hostUsers: [37, 'bool'],
  schedulingGates: [38, NAMED, LIST],
  resourceClaims: [39, message({ name: [1, 'text'], resourceClaimName: [3, 'text'] }), LIST],
  resources: [40, REQUESTS_AND_LIMITS],
  schedulingGroup: [43, message({ podGroupName: [1, 'text'] })],
});

const INLINE_DISKS = ['awsElasticBlockStore', 'gcePersistentDisk', 'azureDisk', 'cinder', 'iscsi', 'rbd'];

function readHostPorts(container: Fields, hostNetwork: boolean): HostPort[] | undefined {
  const ports = objects(container, 'ports').flatMap((raw) => {
    const containerPort = integer(raw, 'containerPort');
    const port = integer(raw, 'hostPort') || (hostNetwork && containerPort);
    return port ? [{ port, protocol: text(raw, 'protocol') ?? 'TCP', ip: text(raw, 'hostIP'), containerPort }] : [];
  });
  return nonEmpty(ports);
}

function readContainers(spec: Fields, status: Fields, init: boolean): Container[] | undefined {
  const states = objects(status, init ? 'initContainerStatuses' : 'containerStatuses');
  return each(spec, init ? 'initContainers' : 'containers', (raw) => {
    const name = text(raw, 'name') ?? '';
    const resources = object(raw, 'resources');
    const limits = amounts(resources, 'limits') ?? NO_FIELDS;
    // The API server defaults requests from limits on a pod, but not on its template.
    const requests = { ...limits, ...amounts(resources, 'requests') };
    const sidecar = flag(init && raw['restartPolicy'] === 'Always');
    const state = init && !sidecar ? undefined : states.find((item) => item['name'] === name);
    return {
      name,
      image: text(raw, 'image') ?? '',
      requests,
      limits,
      resizing: readResizing(requests, state, status),
      hostPorts: readHostPorts(raw, spec['hostNetwork'] === true),
      sidecar,
    };
  });
}

/** A pod-level limit stands in for a request that neither the pod nor any container makes. */
function readPodRequests(resources: Fields, containers: readonly Container[]): ResourceList | undefined {
  const defaults = Object.entries(amounts(resources, 'limits') ?? NO_FIELDS).filter(
    ([name]) => !containers.some((container) => name in container.requests),
  );
  return unlessBlank({ ...Object.fromEntries(defaults), ...amounts(resources, 'requests') });
}

function readRequiredFeatures(spec: Fields): string[] | undefined {
  const restartsAll = (container: Fields) =>
    objects(container, 'restartPolicyRules').some((rule) => rule['action'] === 'RestartAllContainers');
  const features: string[] = [];
  if (objects(spec, 'containers').some(restartsAll) || objects(spec, 'initContainers').some(restartsAll)) {
    features.push('RestartAllContainersOnContainerExits');
  }
  if (spec['hostNetwork'] === true && spec['hostUsers'] === false) features.push('UserNamespacesHostNetworkSupport');
  return nonEmpty(features);
}

function readDraResources(status: Fields): string[] | undefined {
  const mappings = nonEmpty(objects(object(status, 'extendedResourceClaimStatus'), 'requestMappings'));
  return mappings && [...new Set(mappings.flatMap((mapping) => text(mapping, 'resourceName') ?? []))].sort();
}

const isInMemory = (volume: Fields) => object(volume, 'emptyDir')['medium'] === 'Memory';

const shareSpec = sharer<PodSpec>();

const nameOf = (raw: Fields) => text(raw, 'name') ?? '';

export function readPodSpec(spec: Fields, status: Fields = NO_FIELDS, ownerName?: string): PodSpec {
  const containers = readContainers(spec, status, false) ?? [];
  const initContainers = readContainers(spec, status, true);
  const resources = optionalObject(spec, 'resources');
  const volumes = objects(spec, 'volumes');
  const ephemeral = nonEmpty(volumes.filter((volume) => volume['ephemeral']));
  const schedulerName = text(spec, 'schedulerName');
  const all = [...containers, ...(initContainers ?? [])];
  const wholePod = resources && readPodRequests(resources, all);
  const local = nonEmpty(volumes.filter((volume) => volume['emptyDir'] ?? volume['hostPath']));
  const read: PodSpec = {
    containers,
    initContainers,
    podRequests: wholePod,
    podLimits: resources && amounts(resources, 'limits'),
    podResizing: wholePod && readPodResizing(wholePod, status),
    resizingSum: all.some(({ resizing }) => resizing)
      ? readResizingSum({ containers, initContainers }, status)
      : undefined,
    overhead: amounts(spec, 'overhead'),
    hostNetwork: flag(spec['hostNetwork'] === true),
    nodeSelector: labels(spec, 'nodeSelector'),
    affinity: readAffinity(spec),
    tolerations: each(spec, 'tolerations', readToleration),
    topologySpreadConstraints: each(spec, 'topologySpreadConstraints', readSpreadConstraint),
    schedulerName: schedulerName === 'default-scheduler' ? undefined : schedulerName,
    schedulingGates: each(spec, 'schedulingGates', nameOf),
    priority: integer(spec, 'priority') || undefined,
    priorityClassName: text(spec, 'priorityClassName'),
    neverPreempts: flag(text(spec, 'preemptionPolicy') === 'Never'),
    runtimeClassName: text(spec, 'runtimeClassName'),
    runsToCompletion: flag((text(spec, 'restartPolicy') ?? 'Always') !== 'Always'),
    activeDeadlineSeconds: integer(spec, 'activeDeadlineSeconds'),
    claims: nonEmpty(
      volumes.flatMap((volume) => identifier(object(volume, 'persistentVolumeClaim'), 'claimName') ?? []),
    ),
    ephemeralVolumes: ephemeral?.map(nameOf),
    ephemeralSpecs: ephemeral?.map((volume) =>
      readClaimSpec(object(object(object(volume, 'ephemeral'), 'volumeClaimTemplate'), 'spec')),
    ),
    resourceClaims: each(spec, 'resourceClaims', nameOf),
    sharedResourceClaims: nonEmpty(
      objects(spec, 'resourceClaims').flatMap((claim) => identifier(claim, 'resourceClaimName') ?? []),
    ),
    draResources: readDraResources(status),
    requiredFeatures: readRequiredFeatures(spec),
    podGroup: text(object(spec, 'schedulingGroup'), 'podGroupName'),
    localStorage: flag(local),
    localVolumes: local?.filter((volume) => !isInMemory(volume)).map(nameOf),
    imageVolumes: nonEmpty(volumes.flatMap((volume) => text(object(volume, 'image'), 'reference') ?? [])),
    inlineDisks: flag(volumes.some((volume) => INLINE_DISKS.some((type) => volume[type]))),
  };
  return shareSpec(read, ownerName);
}
