import {
  parseAmount,
  type ClaimSpec,
  type Container,
  type ControllerRecord,
  type Fields,
  type PodSpec,
  type ResourceList,
} from '@bayplan/cluster';
import { formatAmount } from '@bayplan/format';
import { ARGO_ROLLOUTS_VERSION, canOvercommit, placementFieldsOf } from '@bayplan/manifests';

/** Exact, and as people write it, since a refusal may quote it. */
function quantityOf(resource: string, amount: number): string {
  if (resource === 'cpu') return `${amount}m`;
  const short = formatAmount(resource, amount);
  return parseAmount(resource, short) === amount ? short : `${amount}`;
}

const quantities = (amounts: ResourceList = {}) =>
  Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [name, quantityOf(name, amount)]));

/** A request that has to equal its limit is left to follow it. */
const ownRequests = (requests: ResourceList, limits: ResourceList) =>
  Object.fromEntries(Object.entries(requests).filter(([name]) => canOvercommit(name) || !(name in limits)));

/** A history of release 0.1.0 has only the name of an ephemeral volume. */
const claimManifest = (claim: ClaimSpec = { accessModes: ['ReadWriteOnce'] }) => ({
  accessModes: claim.accessModes,
  storageClassName: claim.wantsDefaultClass ? undefined : (claim.storageClassName ?? ''),
  resources: { requests: { storage: `${claim.requestedBytes ?? 1}` } },
  selector: claim.selector,
  volumeMode: claim.isBlock && 'Block',
  volumeAttributesClassName: claim.attributesClassName,
});

const containerManifest = ({ name, image, requests, limits, hostPorts, sidecar }: Container) => ({
  name,
  image,
  resources: { requests: quantities(ownRequests(requests, limits)), limits: quantities(limits) },
  ports: hostPorts?.map(({ port, protocol, ip }) => ({ containerPort: port, hostPort: port, protocol, hostIP: ip })),
  restartPolicy: sidecar && 'Always',
});

const named = (name: string) => ({ name });

const specManifest = (spec: PodSpec) => ({
  ...spec,
  containers: spec.containers.map(containerManifest),
  initContainers: spec.initContainers?.map(containerManifest),
  resources: (spec.podRequests ?? spec.podLimits) && {
    requests: quantities(spec.podRequests),
    limits: quantities(spec.podLimits),
  },
  overhead: spec.overhead && quantities(spec.overhead),
  schedulingGates: spec.schedulingGates?.map(named),
  resourceClaims: spec.resourceClaims?.map(named),
  restartPolicy: spec.runsToCompletion && 'Never',
  preemptionPolicy: spec.neverPreempts && 'Never',
  volumes: [
    ...(spec.claims ?? []).map((claimName, index) => ({
      name: `kept-claim-${index}`,
      persistentVolumeClaim: { claimName },
    })),
    ...(spec.ephemeralVolumes ?? []).map((name, index) => ({
      name,
      ephemeral: { volumeClaimTemplate: { spec: claimManifest(spec.ephemeralSpecs?.[index]) } },
    })),
  ],
});

function strategyManifest({ kind, strategy }: ControllerRecord): Fields | undefined {
  if (!strategy) return undefined;
  const { type, maxSurge, maxUnavailable, partition, canary, blueGreen } = strategy;
  if (canary) return { canary: { ...canary, maxSurge, maxUnavailable } };
  if (blueGreen) return { blueGreen: { ...blueGreen, maxUnavailable } };
  if (type !== 'RollingUpdate') return { type };
  if (kind !== 'StatefulSet') return { type, rollingUpdate: { maxSurge, maxUnavailable } };
  // With the defaults, a StatefulSet may or may not have the field.
  return { type, rollingUpdate: partition || maxUnavailable !== 1 ? { partition, maxUnavailable } : undefined };
}

const API_VERSIONS: Partial<Record<ControllerRecord['kind'], string>> = {
  Job: 'batch/v1',
  CronJob: 'batch/v1',
  ReplicationController: 'v1',
  Rollout: ARGO_ROLLOUTS_VERSION,
};

/** As much of the controller's manifest as its record holds, in a form that is valid but for a Rollout's Services. */
export function manifestOf(controller: ControllerRecord): Fields {
  const { kind, namespace, name, replicas, selector, template, paused } = controller;
  const podTemplate = template && { metadata: { labels: template.labels }, spec: specManifest(template.spec) };
  const isDeployed = kind === 'Deployment' || kind === 'Rollout';
  const spec = {
    [kind === 'Job' ? 'parallelism' : 'replicas']: replicas,
    [isDeployed ? 'strategy' : 'updateStrategy']: strategyManifest(controller),
    [isDeployed ? 'paused' : 'suspend']: paused,
    selector: kind === 'ReplicationController' ? selector?.matchLabels : selector,
    podManagementPolicy: controller.parallelPodManagement && 'Parallel',
    ...(kind === 'CronJob'
      ? { schedule: '@daily', jobTemplate: { spec: { template: podTemplate } } }
      : { template: podTemplate }),
  };
  const apiVersion = API_VERSIONS[kind] ?? 'apps/v1';
  return placementFieldsOf({ apiVersion, kind, metadata: { namespace, name }, spec }) ?? {};
}
