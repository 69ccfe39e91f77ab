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

export const workloadKey = ({ namespace, kind, name }: WorkloadRef): string => `${namespace}/${kind}/${name}`;

export function parseWorkloadKey(key: string): WorkloadRef {
  const [namespace = '', kind = '', ...name] = key.split('/');
  return { namespace, kind, name: name.join('/') };
}

/** The kinds that usually stand between a workload and its pods. */
const isIntermediate = (kind: string) => kind === 'ReplicaSet' || kind === 'Job' || kind === 'ReplicationController';

function workloadOfController({ namespace, kind, name, owner }: ControllerRecord): WorkloadRef {
  return owner && isIntermediate(kind) ? { namespace, kind: owner.kind, name: owner.name } : { namespace, kind, name };
}

export function resolveWorkload(view: ClusterView, record: PodRecord | ControllerRecord): WorkloadRef | undefined {
  if (record.kind !== 'Pod') return workloadOfController(record);
  const { namespace, owner } = record;
  if (!owner || record.mirror) return undefined;
  const { kind, name } = owner;
  const controller = isIntermediate(kind) ? view.get(kind, namespace, name) : undefined;
  if (controller) return workloadOfController(controller);
  const hash = labelOf(record.labels, 'pod-template-hash');
  if (kind === 'ReplicaSet' && hash && name.endsWith(`-${hash}`)) {
    return { namespace, kind: 'Deployment', name: name.slice(0, name.lastIndexOf('-')) };
  }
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
