import type { Period } from '@bayplan/analysis/usage';
import { objectKey, workloadKey, workloadRef, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { ownLabel, withExported, type Labels } from '../client/promql';
import { STEP_MS, type Querier } from './querier';
import { podNameOf, Selection, type PodName } from './selection';
import { STATE } from './series-names';

/** The kinds that stand between a workload and its pods, with the series that names their owner, and their label in it. */
const SETS = [
  { kind: 'ReplicaSet', metric: STATE.replicaSetOwner, label: 'replicaset' },
  { kind: 'Job', metric: STATE.jobOwner, label: 'job_name' },
  { kind: 'ReplicationController', metric: STATE.controllerOwner, label: 'replicationcontroller' },
] as const;

export interface OwnedPod extends PodName {
  /** Its `workloadKey`. */
  readonly workload: string;
}

/** A bare pod has `<none>` or nothing, and a static pod has its node. */
function ownerIn(labels: Labels): WorkloadRef | undefined {
  const { owner_kind: kind, owner_name: name } = labels;
  if (!kind || !name || kind === '<none>' || kind === 'Node') return undefined;
  return workloadRef(ownLabel(labels, 'namespace') ?? '', kind, name);
}

/** The workload of each pod and each owner in the view, as the rest of Bayplan names it. */
function knownIn(view: ClusterView, namespaces: readonly string[]) {
  const [pods, owners] = [new Map<string, OwnedPod>(), new Map<string, string>()];
  for (const namespace of namespaces) {
    for (const record of [...SETS.flatMap(({ kind }) => view.list(kind, namespace)), ...view.list('Pod', namespace)]) {
      const workload = view.workloadOf(record);
      const owner = record.kind === 'Pod' ? record.owner : record;
      if (!workload || !owner) continue;
      owners.set(workloadKey({ namespace, kind: owner.kind, name: owner.name }), workloadKey(workload));
      if (record.kind === 'Pod')
        pods.set(objectKey(record), { namespace, name: record.name, workload: workloadKey(workload) });
    }
  }
  return { pods, owners };
}

/**
 * The pods that workloads had in the period, gone or not. A name says nothing: a pod whose owner is not known is left
 * out. Where kube-state-metrics has no pods, the view's are all that is known.
 */
export async function readOwnedPods(
  querier: Querier,
  view: ClusterView,
  namespaces: readonly string[],
  { from, to }: Period,
): Promise<{ pods: OwnedPod[]; hasOwners: boolean }> {
  // The kubelet and kube-state-metrics are scraped at different moments.
  const period = { from: from - STEP_MS, to: to + STEP_MS };
  const ownersOf = (metric: string, label: string) =>
    querier.over({
      kind: metric,
      names: namespaces,
      period,
      query: (some, range) => {
        const seen = Selection.ofNamespaces(querier.prometheus, some).of(
          metric,
          { owner_is_controller: { not: 'false' } },
          (selector) => `max_over_time(${selector}[${range}])`,
        );
        return `max by (${withExported('namespace', label)},owner_kind,owner_name) (${seen})`;
      },
    });

  const { pods, owners } = knownIn(view, namespaces);
  const rows = await ownersOf(STATE.podOwner, 'pod');
  const scraped = rows.map(({ labels }) => ({ ...podNameOf(labels), owner: ownerIn(labels) }));
  for (const { kind, metric, label } of SETS) {
    if (!scraped.some(({ owner }) => owner?.kind === kind && !owners.has(workloadKey(owner)))) continue;
    for (const { labels } of await ownersOf(metric, label)) {
      const owner = ownerIn(labels);
      const set = owner && workloadKey({ namespace: owner.namespace, kind, name: ownLabel(labels, label) ?? '' });
      if (set && !owners.has(set)) owners.set(set, workloadKey(owner));
    }
  }
  for (const pod of scraped) pods.delete(objectKey(pod));
  for (const { namespace, name, owner } of scraped) {
    if (!owner) continue;
    const workload = owners.get(workloadKey(owner)) ?? workloadKey(owner);
    pods.set(objectKey({ namespace, name }), { namespace, name, workload });
  }
  return { pods: [...pods.values()], hasOwners: rows.length > 0 };
}
