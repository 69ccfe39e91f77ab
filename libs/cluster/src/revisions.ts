import { compareText, memoise } from '@bayplan/common';
import type { PodRecord } from './kinds/pod';
import { updatedPod } from './objects/pod-updates';
import { isActive, isFinished } from './objects/pods';
import { ROLLOUTS_HASH, type WorkloadRef } from './objects/workload-ref';
import type { ControllerRecord } from './parts/controller';
import { ANNOTATIONS, type Metadata, type OwnerRef } from './parts/metadata';
import type { PodAffinity, PodAffinityTerm } from './parts/placement-rules';
import type { Container, PodSpec, PodTemplate } from './parts/pod-spec';
import type { ClusterView } from './state/cluster-state';
import { labelsBeforeBinding } from './state/topology-labels';
import { controllerOf, setsOf } from './state/workloads';
import { labelOf, withLabelKeys } from './values/selectors';
import { share } from './values/share';
import type { Labels } from './values/types';

export const REVISION_LABELS = ['pod-template-hash', 'controller-revision-hash', ROLLOUTS_HASH];

/** By kind of workload: the label that tells its revisions apart, where each has a ReplicaSet. */
export const templateHashOf = (kind: string): string | undefined =>
  kind === 'Deployment' ? 'pod-template-hash' : kind === 'Rollout' ? ROLLOUTS_HASH : undefined;

/** What a workload's next pod will be like. */
export interface Revision extends PodTemplate {
  readonly owner: OwnerRef;
  /** Its active pods. */
  readonly pods: readonly PodRecord[];
}

const revisionLabelIn = memoise(
  (labels: Labels) => REVISION_LABELS.map((key) => labelOf(labels, key)).find(Boolean) ?? '',
);

/** Equal for pods of one workload that came from the same template. */
export function revisionOf({ labels, owner }: PodRecord): string {
  if (owner?.kind === 'ReplicaSet' || owner?.kind === 'ReplicationController') return owner.name;
  return revisionLabelIn(labels) || (owner?.name ?? '');
}

/** With the node affinity by which a DaemonSet ties a pod to one node. It also stands for a template's `nodeName`. */
export function pinnedTo(node: string | undefined, spec: PodSpec): PodSpec {
  if (node === undefined) return spec;
  const pin = { nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [node] }] }] };
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: pin };
  return share({ ...spec, affinity: { ...spec.affinity, nodeAffinity } });
}

/** What the API server makes of a template's spec: it writes the pod's values for label keys into the selectors. */
export function admitted({ labels, spec: given }: PodTemplate): PodSpec {
  const spec = pinnedTo(given.nodeName, given);
  if (!spec.affinity) return spec;
  const term = (rule: PodAffinityTerm): PodAffinityTerm => {
    const matching = withLabelKeys(rule.labelSelector, rule.matchLabelKeys, labels);
    return { ...rule, labelSelector: withLabelKeys(matching, rule.mismatchLabelKeys, labels, 'NotIn') };
  };
  const terms = (rules?: PodAffinity): PodAffinity | undefined =>
    rules && {
      requiredDuringSchedulingIgnoredDuringExecution: rules.requiredDuringSchedulingIgnoredDuringExecution?.map(term),
      preferredDuringSchedulingIgnoredDuringExecution: rules.preferredDuringSchedulingIgnoredDuringExecution?.map(
        ({ weight, podAffinityTerm }) => ({ weight, podAffinityTerm: term(podAffinityTerm) }),
      ),
    };
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity;
  const affinity = { nodeAffinity, podAffinity: terms(podAffinity), podAntiAffinity: terms(podAntiAffinity) };
  return share({ ...spec, affinity });
}

/** As a new pod has it. */
export const withoutResizes = memoise((spec: PodSpec): PodSpec => {
  const settled = (container: Container) => ({ ...container, resizing: undefined });
  const containers = [...spec.containers, ...(spec.initContainers ?? [])];
  if (!spec.podResizing && !containers.some(({ resizing }) => resizing)) return spec;
  return share({
    ...spec,
    podResizing: undefined,
    resizingSum: undefined,
    containers: spec.containers.map(settled),
    initContainers: spec.initContainers?.map(settled),
  });
});

const revisionNumber = ({ annotations }: Metadata) =>
  annotations ? Number(labelOf(annotations, ANNOTATIONS.revision)) || 0 : 0;

const byAge = (a: Metadata, b: Metadata) =>
  revisionNumber(a) - revisionNumber(b) || (a.createdAt ?? 0) - (b.createdAt ?? 0) || compareText(a.name, b.name);

const newest = <T extends Metadata>(records: readonly T[]): T | undefined =>
  records.reduce<T | undefined>((best, record) => (best && byAge(best, record) > 0 ? best : record), undefined);

function fromTemplate({ kind, name, template }: ControllerRecord, labels: Labels = {}): Revision | undefined {
  if (!template) return undefined;
  const all = { ...template.labels, ...labels };
  return { labels: all, spec: admitted({ labels: all, spec: template.spec }), owner: { kind, name }, pods: [] };
}

/** A Rollout names it, since it goes back to an older ReplicaSet when it is aborted or rolled back. */
function newestSet(sets: readonly ControllerRecord[], own: ControllerRecord | undefined): ControllerRecord | undefined {
  const hash = own?.progress?.aborted ? own.progress.stableHash : own?.progress?.currentHash;
  const named = hash && sets.find(({ template }) => labelOf(template?.labels, ROLLOUTS_HASH) === hash);
  return named || newest(sets);
}

/** A living pod is preferred to the template, since it shows what admission adds: sidecars, priority, overhead. */
export function newestRevision(view: ClusterView, workload: WorkloadRef): Revision | undefined {
  const own = controllerOf(view, workload);
  const pods = [...view.podsOf(workload)].filter((pod) => !isFinished(pod));
  const set = newestSet(setsOf(view, workload), own);
  const id = set?.name ?? own?.updateRevision;
  const sample =
    newest(id === undefined ? pods : pods.filter((pod) => revisionOf(pod) === id)) ??
    // Pods made by hand for a StatefulSet carry no revision label.
    (set || pods.some((pod) => labelOf(pod.labels, 'controller-revision-hash')) ? undefined : newest(pods));
  if (!sample?.owner) {
    const source = set ?? own;
    return (
      source && fromTemplate(source, own?.updateRevision ? { 'controller-revision-hash': own.updateRevision } : {})
    );
  }
  const revision = revisionOf(sample);
  return {
    labels: labelsBeforeBinding(view, sample),
    spec: pinnedTo((set ?? own)?.template?.spec.nodeName, withoutResizes(sample.spec)),
    owner: sample.owner,
    pods: pods.filter((pod) => isActive(pod) && revisionOf(pod) === revision),
  };
}

/** A pending pod that exists only in a simulation. */
export const imaginedPod = (
  namespace: string,
  name: string,
  { labels, spec, owner }: PodTemplate & { readonly owner?: OwnerRef },
): PodRecord => {
  const uid = `imagined/${namespace}/${name}`;
  return updatedPod({ kind: 'Pod', uid, namespace, name, labels, owner, spec, phase: 'Pending', ready: false }, {});
};

/** Whether it exists only in a simulation. */
export const isImagined = ({ uid }: Metadata): boolean => uid.startsWith('imagined/') || uid.startsWith('replaces/');
