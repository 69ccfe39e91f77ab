import type { PodRecord } from '../kinds/pod';
import { isIdleRevision } from '../objects/argo-pods';
import { isTerminating } from '../objects/pods';
import { guessedDeployment, ROLLOUTS_HASH, workloadRef, type WorkloadRef } from '../objects/workload-ref';
import { CONTROLLER_KINDS, type ControllerRecord } from '../parts/controller';
import type { OwnerRef } from '../parts/metadata';
import { labelOf } from '../values/selectors';
import type { ClusterQueries } from './queries';
import { withReferent } from './referents';

/** The kinds that usually stand between a workload and its pods. */
const isIntermediate = (kind: string) => kind === 'ReplicaSet' || kind === 'Job' || kind === 'ReplicationController';

export function workloadOfController({ namespace, kind, name, owner }: ControllerRecord): WorkloadRef {
  return owner && isIntermediate(kind)
    ? workloadRef(namespace, owner.kind, owner.name)
    : workloadRef(namespace, kind, name);
}

/** Whether they share all that decides their workload. */
export const areSiblings = (a: PodRecord, b: PodRecord): boolean =>
  a.owner === b.owner && a.labels === b.labels && a.namespace === b.namespace && a.mirror === b.mirror;

export type Siblings = [PodRecord, ...PodRecord[]];

/** Undefined unless the owner is a ReplicaSet, a Job or the like, and its record is known. */
export function workloadThroughOwner(view: ClusterQueries, namespace: string, { kind, name }: OwnerRef) {
  const controller = isIntermediate(kind) ? view.get(kind, namespace, name) : undefined;
  return controller && workloadOfController(controller);
}

/** For any other owner. */
export function workloadOfOwner(view: ClusterQueries, pod: PodRecord, { kind, name }: OwnerRef): WorkloadRef {
  const { namespace, labels } = pod;
  const own = workloadRef(namespace, kind, name);
  if (kind !== 'ReplicaSet') return own;
  const isNamedFor = (label: string) => name.endsWith(`-${labelOf(labels, label) ?? '/'}`);
  const guess = guessedDeployment(own);
  if (isNamedFor('pod-template-hash')) return guess;
  // Argo's Experiments use that label too, so it takes the Rollout's record to be sure.
  return isNamedFor(ROLLOUTS_HASH) && view.get('Rollout', namespace, guess.name) ? { ...guess, kind: 'Rollout' } : own;
}

/** The workload's own record. Most custom resources have none, and a file may lack it. */
export function controllerOf(view: ClusterQueries, workload: WorkloadRef): ControllerRecord | undefined {
  const kind = CONTROLLER_KINDS.find((known) => known === workload.kind);
  const record = kind && view.get(kind, workload.namespace, workload.name);
  return record && withReferent(view, record);
}

/** The ReplicaSets, Jobs or ReplicationControllers that stand between it and its pods. */
export const setsOf = (view: ClusterQueries, workload: WorkloadRef): ControllerRecord[] =>
  [...view.controllersOf(workload)].filter(({ kind, name }) => kind !== workload.kind || name !== workload.name);

/** How many replicas it should have; undefined where nothing that was read says. */
export function desiredReplicas(view: ClusterQueries, workload: WorkloadRef): number | undefined {
  const own = controllerOf(view, workload);
  if (own) return own.replicas;
  const sets = [...view.controllersOf(workload)].filter(({ kind }) => kind !== 'Job');
  return sets.length > 0 ? sets.reduce((sum, set) => sum + (set.replicas ?? 0), 0) : undefined;
}

/** A pod of an Argo Rollout that gets no traffic, however well it is. */
export function isStandby(view: ClusterQueries, pod: PodRecord): boolean {
  const hash = view.count('Rollout') > 0 ? labelOf(pod.labels, ROLLOUTS_HASH) : undefined;
  if (hash === undefined) return false;
  const workload = view.workloadOf(pod);
  const rollout = workload?.kind === 'Rollout' ? view.get('Rollout', workload.namespace, workload.name) : undefined;
  return rollout !== undefined && isIdleRevision(rollout, hash);
}

/** Running, not terminating, and on a Ready node. */
export const runsOnReadyNode = (view: ClusterQueries, pod: PodRecord): pod is PodRecord & { readonly node: string } =>
  pod.phase === 'Running' && !isTerminating(pod) && pod.node !== undefined && view.node(pod.node)?.ready === true;

export const isReplica = (view: ClusterQueries, pod: PodRecord): pod is PodRecord & { readonly node: string } =>
  runsOnReadyNode(view, pod) && !isStandby(view, pod);
