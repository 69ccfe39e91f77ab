/** The Deployment, Rollout, StatefulSet, DaemonSet or CronJob, even where an operator owns it; else the top controller. */
export interface WorkloadRef {
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
}

/** Carries its key, which is then neither joined nor hashed again each time that the workload is looked up. */
class KeyedWorkload implements WorkloadRef {
  #key: string | undefined;

  constructor(
    readonly namespace: string,
    readonly kind: string,
    readonly name: string,
    key?: string,
  ) {
    this.#key = key;
  }

  get key(): string {
    return (this.#key ??= [this.namespace, this.kind, this.name].join('/'));
  }
}

export const workloadRef = (namespace: string, kind: string, name: string): WorkloadRef =>
  new KeyedWorkload(namespace, kind, name);

let last: { readonly workload: WorkloadRef; readonly key: string } | undefined;

/** The same string again for the same object, which a Map then need not hash anew. */
export function workloadKey(workload: WorkloadRef): string {
  if (workload instanceof KeyedWorkload) return workload.key;
  if (last?.workload !== workload) last = { workload, key: `${workload.namespace}/${workload.kind}/${workload.name}` };
  return last.key;
}

export function parseWorkloadKey(key: string): WorkloadRef {
  const [namespace = '', kind = '', ...name] = key.split('/');
  return new KeyedWorkload(namespace, kind, name.join('/'), name.length > 0 ? key : undefined);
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

export const distinctWorkloads = (workloads: readonly WorkloadRef[]): WorkloadRef[] => [
  ...new Map(workloads.map((workload) => [workloadKey(workload), workload])).values(),
];
