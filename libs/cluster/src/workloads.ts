import { CONTROLLER_KINDS, type ControllerRecord } from './records/objects';
import type { PodRecord } from './records/pod';
import { labelOf } from './selectors';
import type { ClusterView } from './state/view';

/** The Deployment, StatefulSet, DaemonSet or CronJob, even where an operator owns it; else the top controller. */
export interface WorkloadRef {
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
}

let last: { readonly workload: WorkloadRef; readonly key: string } | undefined;

/** The same string again for the same object, which a Map then need not hash anew. */
export function workloadKey(workload: WorkloadRef): string {
  if (last?.workload !== workload) last = { workload, key: `${workload.namespace}/${workload.kind}/${workload.name}` };
  return last.key;
}

export function parseWorkloadKey(key: string): WorkloadRef {
  const [namespace = '', kind = '', ...name] = key.split('/');
  return { namespace, kind, name: name.join('/') };
}

/** The kinds that usually stand between a workload and its pods. */
const isIntermediate = (kind: string) => kind === 'ReplicaSet' || kind === 'Job' || kind === 'ReplicationController';

function workloadOfController({ namespace, kind, name, owner }: ControllerRecord): WorkloadRef {
  return owner && isIntermediate(kind) ? { namespace, kind: owner.kind, name: owner.name } : { namespace, kind, name };
}

/** From a ReplicaSet's name, for when its record is missing. */
export const guessedDeployment = ({ namespace, name }: { namespace: string; name: string }): WorkloadRef => ({
  namespace,
  kind: 'Deployment',
  name: name.slice(0, name.lastIndexOf('-')),
});

/** Whether they share all that `resolveWorkload` reads. */
export const areSiblings = (a: PodRecord, b: PodRecord): boolean =>
  a.owner === b.owner && a.labels === b.labels && a.namespace === b.namespace && a.mirror === b.mirror;

export function resolveWorkload(view: ClusterView, record: PodRecord | ControllerRecord): WorkloadRef | undefined {
  if (record.kind !== 'Pod') return workloadOfController(record);
  const { namespace, owner } = record;
  if (!owner || record.mirror) return undefined;
  const { kind, name } = owner;
  const controller = isIntermediate(kind) ? view.get(kind, namespace, name) : undefined;
  if (controller) return workloadOfController(controller);
  const hash = labelOf(record.labels, 'pod-template-hash');
  if (kind === 'ReplicaSet' && hash && name.endsWith(`-${hash}`)) return guessedDeployment({ namespace, name });
  return { namespace, kind, name };
}

/** The workload's own record. A custom resource has none, and a file may lack it. */
export function controllerOf(view: ClusterView, workload: WorkloadRef): ControllerRecord | undefined {
  const kind = CONTROLLER_KINDS.find((known) => known === workload.kind);
  return kind && view.get(kind, workload.namespace, workload.name);
}

/** How many replicas it should have; undefined where nothing that was read says. */
export function desiredReplicas(view: ClusterView, workload: WorkloadRef): number | undefined {
  const own = controllerOf(view, workload);
  if (own) return own.replicas;
  const sets = [...view.controllersOf(workload)].filter(({ kind }) => kind !== 'Job');
  return sets.length > 0 ? sets.reduce((sum, set) => sum + (set.replicas ?? 0), 0) : undefined;
}

export const sameWorkload = (a: WorkloadRef | undefined, b: WorkloadRef): boolean =>
  a?.name === b.name && a.kind === b.kind && a.namespace === b.namespace;
