import { CONTROLLER_KINDS, DELIVERY_STRATEGY, isFields, type Fields, type Message } from '@bayplan/cluster';
import { isCustomResource } from './api-versions';
import { isDirective } from './strategic-merge';

/** `true` keeps a value whole. Of an object, or of each in a list, the fields that are named are kept. */
type Shape = true | Parts | ((value: unknown, onDrop: () => void) => unknown);
interface Parts {
  readonly [field: string]: Shape;
}

const whole = (...fields: string[]): Parts => Object.fromEntries(fields.map((field) => [field, true]));

function keep(value: unknown, shape: Shape, onDrop: () => void): unknown {
  if (shape === true || typeof value !== 'object' || value === null) return value;
  if (typeof shape === 'function') return shape(value, onDrop);
  if (Array.isArray(value)) return value.map((item) => keep(item, shape, onDrop));
  const kept = Object.entries(value).flatMap(([field, part]: [string, unknown]) => {
    const own = field === '$patch' || field === '$retainKeys' || (Object.hasOwn(shape, field) && shape[field]);
    if (!own && part != null && !isDirective(field)) onDrop();
    return own && part !== undefined ? [[field, keep(part, own, onDrop)]] : [];
  });
  return Object.fromEntries(kept);
}

const CLAIM_SPEC = whole(
  'accessModes',
  'resources',
  'storageClassName',
  'volumeName',
  'selector',
  'volumeMode',
  'volumeAttributesClassName',
);
const INLINE_DISKS = ['awsElasticBlockStore', 'gcePersistentDisk', 'azureDisk', 'cinder', 'iscsi', 'rbd'];

const VOLUME: Parts = {
  name: true,
  persistentVolumeClaim: whole('claimName'),
  ephemeral: { volumeClaimTemplate: { spec: CLAIM_SPEC } },
  emptyDir: whole('medium'),
  image: whole('reference'),
  hostPath: (_, onDrop) => (onDrop(), { path: '/' }),
  ...Object.fromEntries(INLINE_DISKS.map((disk) => [disk, {}])),
};

/** Those of Secrets, ConfigMaps and the like go altogether. */
function volumes(value: unknown, onDrop: () => void): unknown {
  const all = [keep(value, VOLUME, onDrop)].flat();
  const kept = all.filter((volume) => isFields(volume) && Object.keys(volume).some((field) => field !== 'name'));
  if (kept.length < all.length) onDrop();
  return kept;
}

const CONTAINER: Parts = {
  ...whole('name', 'image', 'restartPolicy', 'restartPolicyRules'),
  resources: whole('requests', 'limits'),
  ports: whole('containerPort', 'hostPort', 'hostIP', 'protocol'),
};

const POD_SPEC: Parts = {
  ...whole('nodeName', 'nodeSelector', 'affinity', 'tolerations', 'topologySpreadConstraints', 'schedulingGates'),
  ...whole('schedulerName', 'priority', 'priorityClassName', 'preemptionPolicy', 'runtimeClassName', 'overhead'),
  ...whole('restartPolicy', 'hostNetwork', 'activeDeadlineSeconds', 'hostUsers', 'schedulingGroup'),
  containers: CONTAINER,
  initContainers: CONTAINER,
  resources: whole('requests', 'limits'),
  resourceClaims: whole('name', 'resourceClaimName'),
  volumes,
};

const POD_TEMPLATE: Parts = { metadata: whole('labels'), spec: POD_SPEC };

const partsOf = (fields: Message): Parts =>
  Object.fromEntries(fields.map(({ name, message }) => [name, message ? partsOf(message) : true]));

/** An Argo Rollout's steps may hold tokens and addresses, as the arguments of an analysis do. */
const DELIVERY = partsOf(DELIVERY_STRATEGY);
const STRATEGY: Parts = {
  ...whole('type', 'rollingUpdate'),
  ...DELIVERY,
  // It is not valid without.
  blueGreen: { ...(DELIVERY['blueGreen'] as Parts), activeService: true },
};

const controllerSpec = (template: Shape): Parts => ({
  ...whole('replicas', 'parallelism', 'completions', 'selector', 'paused', 'suspend', 'schedule'),
  ...whole('updateStrategy', 'podManagementPolicy', 'workloadRef', 'restartAt'),
  ...whole('completionMode', 'backoffLimit', 'backoffLimitPerIndex', 'maxFailedIndexes'),
  ...whole('podFailurePolicy', 'podReplacementPolicy'),
  strategy: STRATEGY,
  template,
  jobTemplate: { spec: { template } },
  volumeClaimTemplates: { metadata: whole('name'), spec: CLAIM_SPEC },
});

/** A minimum of 0 is valid only beside certain metrics, and bounds a count as the default of 1 does. */
function scalingBounds(spec: unknown): Fields {
  const { scaleTargetRef, minReplicas, maxReplicas } = spec as Fields;
  return { scaleTargetRef, minReplicas: minReplicas || undefined, maxReplicas };
}

const METADATA = whole('name', 'generateName', 'namespace');
const LABELLED: Parts = { ...METADATA, labels: true };
const OWNED: Parts = { ...LABELLED, ownerReferences: whole('apiVersion', 'kind', 'name', 'uid', 'controller') };

const SHAPES = new Map<unknown, Parts>([
  ...CONTROLLER_KINDS.map((kind): [string, Parts] => [kind, { spec: controllerSpec(POD_TEMPLATE) }]),
  ['Pod', { metadata: OWNED, spec: POD_SPEC }],
  ['Node', {}],
  ['Namespace', { metadata: LABELLED }],
  // A headless Service needs no ports.
  ['Service', { spec: (spec) => ({ clusterIP: 'None', selector: (spec as Fields)['selector'] }) }],
  ['PodDisruptionBudget', { spec: whole('selector', 'minAvailable', 'maxUnavailable', 'unhealthyPodEvictionPolicy') }],
  ['HorizontalPodAutoscaler', { spec: scalingBounds }],
  ['PersistentVolumeClaim', { spec: CLAIM_SPEC }],
  [
    'PersistentVolume',
    {
      metadata: LABELLED,
      spec: {
        ...whole(
          'accessModes',
          'capacity',
          'nodeAffinity',
          'storageClassName',
          'volumeMode',
          'volumeAttributesClassName',
        ),
        claimRef: whole('namespace', 'name'),
        csi: whole('driver'),
      },
    },
  ],
  ['StorageClass', whole('provisioner', 'volumeBindingMode', 'allowedTopologies')],
  ['ResourceQuota', { spec: whole('hard', 'scopes', 'scopeSelector') }],
  ['LimitRange', { spec: whole('limits') }],
  ['PriorityClass', whole('value', 'globalDefault', 'preemptionPolicy')],
]);

const ignore = () => {};

export const hasPlacementFields = (object: Fields): boolean => !isCustomResource(object) && SHAPES.has(object['kind']);

/**
 * What placement depends on in an object, and nothing else: no environment, command, annotation or status. What is
 * left of a valid object is valid. Undefined for a kind that placement does not depend on.
 */
export function placementFieldsOf(object: Fields): Fields | undefined {
  const shape = isCustomResource(object) ? undefined : SHAPES.get(object['kind']);
  return shape && (keep(object, { apiVersion: true, kind: true, metadata: METADATA, ...shape }, ignore) as Fields);
}

/** Whatever else changes in a pod template, its pods are replaced, as they are for this. */
const RESTART = { 'kubectl.kubernetes.io/restartedAt': 'now' };

function patchedTemplate(value: unknown): unknown {
  let restarts = false;
  const kept = keep(value, POD_TEMPLATE, () => (restarts = true)) as Fields;
  return restarts ? { ...kept, metadata: { ...(kept['metadata'] as Fields | undefined), annotations: RESTART } } : kept;
}

/** The same for a patch of a workload. It has the same effect on placement as the whole patch. */
export const placementFieldsOfPatch = (patch: Fields): Fields =>
  keep(patch, { spec: controllerSpec(patchedTemplate) }, ignore) as Fields;

/** A pod, or an object of a kind that Bayplan knows to make pods. */
export const isWorkload = (object: Fields): boolean =>
  !isCustomResource(object) && ['Pod', ...CONTROLLER_KINDS].includes(String(object['kind']));

/** These say nothing about placement, and even their names are not passed on. */
export const isConfiguration = ({ kind }: Fields): boolean => kind === 'Secret' || kind === 'ConfigMap';

/** What may be passed on of an object in a manifest. Of a kind that is left out, that is the kind alone. */
export function shareableOf(object: Fields): Fields | undefined {
  const { apiVersion, kind } = object;
  return isConfiguration(object)
    ? undefined
    : (placementFieldsOf(object) ?? { apiVersion, kind, metadata: { name: 'left-out' } });
}
