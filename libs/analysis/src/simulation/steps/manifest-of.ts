import type { Container, ControllerRecord, Fields, PodSpec, ResourceList } from '@bayplan/cluster';

const quantities = (amounts: ResourceList = {}) =>
  Object.fromEntries(
    Object.entries(amounts).map(([name, amount]) => [name, name === 'cpu' ? `${amount}m` : `${amount}`]),
  );

const containerManifest = ({ name, image, requests, limits, hostPorts, sidecar }: Container) => ({
  name,
  image,
  resources: { requests: quantities(requests), limits: quantities(limits) },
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
    ...(spec.claims ?? []).map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })),
    ...(spec.ephemeralVolumes ?? []).map((name) => ({ name, ephemeral: {} })),
  ],
});

/** As much of the controller's manifest as its record holds. */
export function manifestOf({ kind, namespace, name, replicas, template, strategy, paused }: ControllerRecord): Fields {
  const { type, ...rollingUpdate } = strategy ?? {};
  const podTemplate = template && { metadata: { labels: template.labels }, spec: specManifest(template.spec) };
  const spec = {
    [kind === 'Job' ? 'parallelism' : 'replicas']: replicas,
    [kind === 'Deployment' ? 'strategy' : 'updateStrategy']: { type, rollingUpdate },
    [kind === 'Deployment' ? 'paused' : 'suspend']: paused,
    ...(kind === 'CronJob' ? { jobTemplate: { spec: { template: podTemplate } } } : { template: podTemplate }),
  };
  return { metadata: { namespace, name }, spec };
}
