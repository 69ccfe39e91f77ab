/** The Deployment, Rollout, StatefulSet, DaemonSet or CronJob, even where an operator owns it; else the top controller. */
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

/** From a ReplicaSet's name, for when its record is missing. */
export const guessedDeployment = ({ namespace, name }: { namespace: string; name: string }): WorkloadRef => ({
  namespace,
  kind: 'Deployment',
  name: name.slice(0, name.lastIndexOf('-')),
});

/** The label by which Argo Rollouts tells its revisions apart. */
export const ROLLOUTS_HASH = 'rollouts-pod-template-hash';

export const sameWorkload = (a: WorkloadRef | undefined, b: WorkloadRef): boolean =>
  a?.name === b.name && a.kind === b.kind && a.namespace === b.namespace;
