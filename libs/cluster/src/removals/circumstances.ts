// The part of a removal's evidence that a view holds.
import type { NodeRecord } from '../kinds/node';
import type { PodRecord } from '../kinds/pod';
import { selectsNode } from '../objects/node-rules';
import { isActive } from '../objects/pods';
import { CONTROLLER_KINDS, type ControllerRecord } from '../parts/controller';
import { claimOfNode } from '../state/node-startup';
import type { ClusterQueries } from '../state/queries';
import { controllerOf, setsOf } from '../state/workloads';
import { labelOf } from '../values/selectors';
import { retiredBy, type RemovalEvidence } from './attribute';

type Motive = RemovalEvidence['motive'];

export const nodeEvidenceOf = (
  view: ClusterQueries,
  node: NodeRecord | undefined,
): Pick<RemovalEvidence, 'node' | 'claim'> => ({
  node,
  claim: node && retiredBy(node) === 'karpenter' ? claimOfNode(view, node) : undefined,
});

/** The other active pods of its controller. */
function* siblingsOf(view: ClusterQueries, pod: PodRecord): Generator<PodRecord> {
  const workload = view.workloadOf(pod);
  for (const other of workload ? view.podsOf(workload) : []) {
    if (other.owner?.name === pod.owner?.name && other.uid !== pod.uid && isActive(other)) yield other;
  }
}

/** Whether its controller has at least this many other active pods. */
export function hasSiblings(view: ClusterQueries, pod: PodRecord, count: number, createdBefore = Infinity): boolean {
  let missing = count;
  for (const { createdAt = 0 } of siblingsOf(view, pod)) if (createdAt < createdBefore && --missing <= 0) break;
  return missing <= 0;
}

function isBeingReplaced(view: ClusterQueries, set: ControllerRecord): boolean {
  const workload = view.workloadOf(set);
  const own = workload && controllerOf(view, workload);
  if (!workload || own === set) return false;
  if (own?.strategy?.type === 'Recreate' && own.replicas && !set.replicas) return true;
  return setsOf(view, workload).some((other) => other !== set && other.replicas);
}

function motiveOfStatefulSet(set: ControllerRecord, { name, labels }: PodRecord, isSurplus: boolean): Motive {
  const { replicas = 0, updateRevision, strategy } = set;
  const ordinal = Number(name.slice(set.name.length + 1));
  if (ordinal >= replicas && isSurplus) return 'scale-down';
  const revision = labelOf(labels, 'controller-revision-hash');
  const isOutdated = revision !== undefined && updateRevision !== undefined && revision !== updateRevision;
  return isOutdated && strategy?.type === 'RollingUpdate' && ordinal >= (strategy.partition ?? 0) ? 'rollout' : 'none';
}

const generationOf = ({ labels }: PodRecord) => Number(labelOf(labels, 'pod-template-generation'));

/** A DaemonSet does not name its newest revision, so a rollout shows only in its newer pods. */
function motiveOfDaemonSet(view: ClusterQueries, { template, strategy }: ControllerRecord, pod: PodRecord): Motive {
  const node = view.node(pod.node ?? '');
  if (node && template && !selectsNode(template.spec, node)) return 'deselected';
  if (strategy?.type !== 'RollingUpdate') return 'none';
  const generation = generationOf(pod);
  for (const sibling of siblingsOf(view, pod)) if (generationOf(sibling) > generation) return 'rollout';
  return undefined;
}

/** Why its controller would have deleted the pod. Pods that were created from `removedAt` on are its replacements. */
export function motiveOf(view: ClusterQueries, pod: PodRecord, removedAt = Infinity): Motive {
  if (!pod.owner) return 'none';
  const kind = CONTROLLER_KINDS.find((known) => known === pod.owner?.kind);
  // An operator deletes its own pods for reasons that it does not tell.
  if (!kind || !/^(apps\/|batch\/|v1$)/.test(pod.owner.apiVersion ?? 'v1')) return undefined;
  const owner = view.get(kind, pod.namespace, pod.owner.name);
  if (!owner) return view.wasRead(kind) ? 'owner-deleted' : undefined;
  if (owner.deletionAt !== undefined) return 'owner-deleted';
  if (kind === 'DaemonSet') return motiveOfDaemonSet(view, owner, pod);
  const isSurplus = hasSiblings(view, pod, owner.replicas ?? 0, removedAt);
  if (kind === 'StatefulSet') return motiveOfStatefulSet(owner, pod, isSurplus);
  // A Job also deletes its pods when it fails.
  if (kind === 'Job') return isSurplus || owner.paused ? 'scale-down' : undefined;
  if (!isSurplus) return 'none';
  return isBeingReplaced(view, owner) ? 'rollout' : 'scale-down';
}
