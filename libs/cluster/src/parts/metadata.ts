import {
  identifier,
  labels,
  missing,
  NO_FIELDS,
  object,
  objects,
  optionalObject,
  text,
  time,
  type Fields,
} from '../fields/read';
import { LIST, message, PRESENCE, type Message } from '../fields/schema';
import { intern, share, sharer } from '../values/share';
import type { Labels } from '../values/types';

export type Scope = 'namespace' | 'cluster';

export interface OwnerRef {
  readonly kind: string;
  readonly name: string;
  readonly apiVersion?: string;
}

export interface Metadata {
  readonly uid: string;
  /** Empty where the kind has no namespaces. */
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  /** Only those of `ANNOTATIONS`. */
  readonly annotations?: Labels;
  readonly createdAt?: number;
  /** Set while it is terminating: the end of its grace period. */
  readonly deletionAt?: number;
  /** Its controller. */
  readonly owner?: OwnerRef;
}

/** The only annotations that are kept. Any other may hold a secret. List a new one in its kind's `addedFields`. */
export const ANNOTATIONS = {
  ignore: 'bayplan.io/ignore',
  revision: 'deployment.kubernetes.io/revision',
  deletionCost: 'controller.kubernetes.io/pod-deletion-cost',
  safeToEvict: 'cluster-autoscaler.kubernetes.io/safe-to-evict',
  safeLocalVolumes: 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes',
  scaleDownDisabled: 'cluster-autoscaler.kubernetes.io/scale-down-disabled',
  doNotDisrupt: 'karpenter.sh/do-not-disrupt',
  indexFailures: 'batch.kubernetes.io/job-index-failure-count',
  helmRelease: 'meta.helm.sh/release-name',
  argoTrackingId: 'argocd.argoproj.io/tracking-id',
  bindCompleted: 'pv.kubernetes.io/bind-completed',
  selectedNode: 'volume.kubernetes.io/selected-node',
  defaultClass: 'storageclass.kubernetes.io/is-default-class',
  betaDefaultClass: 'storageclass.beta.kubernetes.io/is-default-class',
} as const;

const KEPT_ANNOTATIONS = Object.values(ANNOTATIONS);

export const METADATA = message({
  name: [1, 'text'],
  namespace: [3, 'text'],
  uid: [5, 'text'],
  resourceVersion: [6, 'text'],
  creationTimestamp: [8, 'time'],
  deletionTimestamp: [9, 'time'],
  labels: [11, 'textMap'],
  annotations: [12, 'textMap', { keys: new Set([...KEPT_ANNOTATIONS, 'kubernetes.io/config.mirror']) }],
  ownerReferences: [
    13,
    message({ kind: [1, 'text'], name: [3, 'text'], apiVersion: [5, 'text'], controller: [6, 'bool'] }),
    LIST,
  ],
});

/** The fields of an object that has the usual three parts. */
export const objectFields = (spec: Message = PRESENCE, status: Message = PRESENCE): Message =>
  message({ metadata: [1, METADATA], spec: [2, spec], status: [3, status] });

/** A workload's key and a finding's ID are split at these, and an ID has `node` or `pod` where there is no kind. */
const UNFIT_IN_KIND = /[\t\n/:]|^\.\.?$|(?<=^node|^pod)$/g;

/** In a printed command, kubectl would take a name such as `--all` for a flag. */
const UNFIT_IN_NAME = /[\t\n]|^\.\.?$|^-/g;

const [shareLabels, shareReference] = [sharer<Labels>(), sharer<OwnerRef>()];

function readAnnotations(metadata: Fields): Labels | undefined {
  const all = optionalObject(metadata, 'annotations');
  if (!all) return undefined;
  let kept: Record<string, string> | undefined;
  for (const key of KEPT_ANNOTATIONS) if (key in all) (kept ??= {})[key] = text(all, key) ?? '';
  return kept && share(kept);
}

export function readReference(reference: Fields): OwnerRef {
  const kind = identifier(reference, 'kind', UNFIT_IN_KIND) ?? missing("a reference's kind");
  const name = identifier(reference, 'name') ?? missing("a reference's name");
  return shareReference({ kind, name, apiVersion: text(reference, 'apiVersion') }, name);
}

export const readLabels = (metadata: Fields, owner?: OwnerRef): Labels =>
  shareLabels(labels(metadata, 'labels') ?? NO_FIELDS, owner?.name);

export function readMetadata(raw: Fields, { kind, scope }: { kind: string; scope: Scope }): Metadata {
  const metadata = object(raw, 'metadata');
  const name = identifier(metadata, 'name', UNFIT_IN_NAME) ?? missing('metadata.name');
  const namespace = scope === 'cluster' ? '' : intern(identifier(metadata, 'namespace') ?? 'default');
  const controller = objects(metadata, 'ownerReferences').find((each) => each['controller'] === true);
  const owner = controller && readReference(controller);
  return {
    uid: text(metadata, 'uid') ?? `${kind}/${namespace}/${name}`,
    namespace,
    name,
    labels: readLabels(metadata, owner),
    annotations: readAnnotations(metadata),
    createdAt: time(metadata, 'creationTimestamp'),
    deletionAt: time(metadata, 'deletionTimestamp'),
    owner,
  };
}
