import type { Fields } from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import { meantBy } from './misspelling';
import type { Problem } from './rules/problems';
import { isNewerThanSchemas, mayBeNewerThanSchemas, type ServerVersion } from './version';

interface BuiltInKind {
  /** The preferred one first. */
  readonly served: readonly string[];
  /** Each with the minor release that stopped serving it. */
  readonly removed?: Readonly<Record<string, number>>;
  readonly clusterScoped?: boolean;
}

const core = { served: ['v1'] };
const apps = { served: ['apps/v1'], removed: { 'extensions/v1beta1': 16, 'apps/v1beta1': 16, 'apps/v1beta2': 16 } };
const graduated = (group: string, minor: number) => ({
  served: [`${group}/v1`],
  removed: { [`${group}/v1beta1`]: minor },
});
const rbac = graduated('rbac.authorization.k8s.io', 22);
const webhooks = { ...graduated('admissionregistration.k8s.io', 22), clusterScoped: true };
const networking = (minor: number) => ({
  served: ['networking.k8s.io/v1'],
  removed: { 'extensions/v1beta1': minor, 'networking.k8s.io/v1beta1': minor },
});

export const ARGO_ROLLOUTS_VERSION = 'argoproj.io/v1alpha1';

/** The kinds that manifests usually hold. Any other is not judged. */
const BUILT_IN = new Map<string, BuiltInKind>(
  Object.entries<BuiltInKind>({
    Pod: core,
    ReplicationController: core,
    Service: core,
    ServiceAccount: core,
    ConfigMap: core,
    Secret: core,
    LimitRange: core,
    ResourceQuota: core,
    PersistentVolumeClaim: core,
    PersistentVolume: { ...core, clusterScoped: true },
    Namespace: { ...core, clusterScoped: true },
    Node: { ...core, clusterScoped: true },
    Deployment: apps,
    ReplicaSet: apps,
    StatefulSet: apps,
    DaemonSet: apps,
    Rollout: { served: [ARGO_ROLLOUTS_VERSION] },
    Job: { served: ['batch/v1'] },
    CronJob: graduated('batch', 25),
    PodDisruptionBudget: graduated('policy', 25),
    PodSecurityPolicy: { served: [], removed: { 'extensions/v1beta1': 16, 'policy/v1beta1': 25 }, clusterScoped: true },
    HorizontalPodAutoscaler: {
      served: ['autoscaling/v2', 'autoscaling/v1'],
      removed: { 'autoscaling/v2beta1': 25, 'autoscaling/v2beta2': 26 },
    },
    Ingress: networking(22),
    NetworkPolicy: networking(16),
    IngressClass: { ...graduated('networking.k8s.io', 22), clusterScoped: true },
    Role: rbac,
    RoleBinding: rbac,
    ClusterRole: { ...rbac, clusterScoped: true },
    ClusterRoleBinding: { ...rbac, clusterScoped: true },
    StorageClass: { ...graduated('storage.k8s.io', 22), clusterScoped: true },
    PriorityClass: { ...graduated('scheduling.k8s.io', 22), clusterScoped: true },
    RuntimeClass: { ...graduated('node.k8s.io', 25), clusterScoped: true },
    MutatingWebhookConfiguration: webhooks,
    ValidatingWebhookConfiguration: webhooks,
  }),
);

const groupOf = (apiVersion: string) => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

const versionsOf = ({ served, removed = {} }: BuiltInKind) => [...served, ...Object.keys(removed)];

const BUILT_IN_GROUPS = new Set([...BUILT_IN.values()].flatMap(versionsOf).map(groupOf));

/** A custom resource may share a built-in kind's name, but its group has a dot. An Argo Rollout counts as built in. */
export function isCustomResource({ apiVersion, kind }: Fields): boolean {
  const group = groupOf(String(apiVersion));
  if (group === groupOf(ARGO_ROLLOUTS_VERSION)) return !meantBy(String(kind), ['Rollout']);
  return group.includes('.') && !BUILT_IN_GROUPS.has(group);
}

const builtInKindOf = (object: Fields) => (isCustomResource(object) ? undefined : BUILT_IN.get(String(object['kind'])));

/** False too for a kind whose scope is not known. */
export const isNamespaced = (object: Fields): boolean => {
  const known = builtInKindOf(object);
  return known !== undefined && !known.clusterScoped;
};

/** The type that describes the object. The beta versions of autoscalers, and of kinds that changed shape, have none. */
export function typeOf(object: Fields): string | undefined {
  const { apiVersion, kind } = object as { apiVersion: string; kind: string };
  if (builtInKindOf(object)?.served.includes(apiVersion)) return `V${apiVersion.at(-1)}${kind}`;
  return apiVersion === 'batch/v1beta1' || apiVersion === 'policy/v1beta1' ? `V1${kind}` : undefined;
}

function versionFault(kind: string, known: BuiltInKind, apiVersion: string, version: ServerVersion) {
  if (known.served.includes(apiVersion)) return undefined;
  const advice = known.served.length > 0 ? `; use ${listed(known.served.slice(0, 1))}` : '';
  const removedIn = Object.entries(known.removed ?? {}).find(([name]) => name === apiVersion)?.[1];
  if (removedIn !== undefined) {
    const isServed = version.minor !== undefined && version.minor < removedIn;
    return isServed ? undefined : `${kind} was removed from ${apiVersion} in Kubernetes 1.${removedIn}${advice}`;
  }
  const mayBeNew = isNewerThanSchemas(version) && known.served.some((own) => groupOf(own) === groupOf(apiVersion));
  return mayBeNew ? undefined : `there is no ${kind} in this version${advice}`;
}

/** Whether the API server serves this kind in this version. `hasSchema` tells of the rarer built-in kinds. */
export function apiVersionProblem(
  object: Fields,
  version: ServerVersion,
  hasSchema: (kind: string) => boolean,
): Problem | undefined {
  const { apiVersion, kind } = object;
  if (typeof apiVersion !== 'string' || !apiVersion) return { path: 'apiVersion', message: 'is required' };
  if (typeof kind !== 'string' || !kind) return { path: 'kind', message: 'is required' };
  if (isCustomResource(object)) return undefined;
  const known = BUILT_IN.get(kind);
  if (known) {
    const message = versionFault(kind, known, apiVersion, version);
    return message === undefined ? undefined : { path: 'apiVersion', message };
  }
  if (hasSchema(kind)) return undefined;
  // Only some kinds of a group with a dot are known here, so only a slip of one of those is sure to be wrong.
  const group = groupOf(apiVersion);
  const isPartlyKnown = group.includes('.');
  const kinds = [...BUILT_IN].filter(([, { served }]) => !isPartlyKnown || served.map(groupOf).includes(group));
  const meant = meantBy(
    kind.normalize('NFKC'),
    kinds.map(([name]) => name),
  );
  if (!meant && (isPartlyKnown || mayBeNewerThanSchemas(version))) return undefined;
  return { path: 'kind', message: `there is no such kind${meant ? `; the nearest is ${meant}` : ''}` };
}
