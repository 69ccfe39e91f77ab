import {
  controllerOf,
  isController,
  normalise,
  share,
  UserError,
  workloadKey,
  type Container,
  type ControllerRecord,
  type Fields,
  type PodSpec,
  type ResourceList,
  type Work,
  type WorkloadRef,
} from '@bayplan/cluster';
import type { Experiment } from '../experiment';
import { changeController } from './apply';
import { strategicMerge } from './strategic-merge';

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
  volumes: [
    ...(spec.claims ?? []).map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })),
    ...(spec.ephemeralVolumes ?? []).map((name) => ({ name, ephemeral: {} })),
  ],
});

/** As much of the controller's manifest as its record holds. */
function manifestOf({ kind, namespace, name, replicas, template, strategy, paused }: ControllerRecord): Fields {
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

export function patched(controller: ControllerRecord, patch: Fields): ControllerRecord {
  const result = normalise(controller.kind, strategicMerge(manifestOf(controller), patch));
  if (result.outcome !== 'record' || !isController(result.record)) {
    throw new UserError(
      `The patch cannot be applied: ${result.outcome === 'odd' ? result.problem : 'it is no workload'}.`,
    );
  }
  const { replicas, strategy, paused, template } = result.record;
  const { localStorage, inlineDisks } = controller.template?.spec ?? {};
  const spec = template && share({ ...template.spec, localStorage, inlineDisks });
  return { ...controller, replicas, strategy, paused, template: template && spec && { ...template, spec } };
}

export function* patchWorkload(experiment: Experiment, workload: WorkloadRef, patch: Fields): Work<void> {
  const controller = controllerOf(experiment.state, workload);
  if (!controller)
    throw new UserError(`${workloadKey(workload)} cannot be patched: only its pods were read, and not its manifest.`);
  yield* changeController(experiment, patched(controller, patch));
  yield* experiment.settle();
}
