import type { Period } from '@bayplan/analysis/usage';
import { objectKey, workloadKey, workloadRef, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { entryOf, groupBy } from '@bayplan/common';
import { ownLabel, withExported, type Labels } from '../client/promql';
import { STEP_MS, type Querier } from './querier';
import { podKeyOf, podNameOf, Selection, type PodName } from './selection';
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
  /** Only for a name that had several owners: the ends of the steps in which it was this workload's alone. */
  readonly onlyAt?: ReadonlySet<number>;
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

const CONTROLLERS = { owner_is_controller: { not: 'false' } };

/** Pods of one name that had several owners. A step in which it changed hands is nobody's. */
async function readTenures(
  querier: Querier,
  names: readonly PodName[],
  period: Period,
  workloadOf: (labels: Labels) => string | undefined,
): Promise<OwnedPod[]> {
  const query = (some: readonly PodName[]) =>
    `max by (${withExported('namespace', 'pod')},owner_kind,owner_name) (${Selection.ofPods(querier.prometheus, some, true).of(STATE.podOwner, CONTROLLERS)})`;
  const series = groupBy(await querier.range({ kind: 'tenures', names, period, query }), ({ labels }) =>
    podKeyOf(labels),
  );
  return names.flatMap((pod) => {
    const claims = new Map<number, Set<string | undefined>>();
    for (const { labels, times } of series.get(objectKey(pod)) ?? [])
      for (const end of times.flatMap((time) => [time, time + STEP_MS]))
        entryOf(claims, end, () => new Set<string | undefined>()).add(workloadOf(labels));
    const tenures = new Map<string, Set<number>>();
    for (const [end, claimants] of claims) {
      const [workload] = claimants;
      if (workload && claimants.size === 1) entryOf(tenures, workload, () => new Set<number>()).add(end);
    }
    return [...tenures].map(([workload, onlyAt]) => ({ ...pod, workload, onlyAt }));
  });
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
          CONTROLLERS,
          (selector) => `max_over_time(${selector}[${range}])`,
        );
        return `max by (${withExported('namespace', label)},owner_kind,owner_name) (${seen})`;
      },
    });

  const { pods, owners } = knownIn(view, namespaces);
  const rows = await ownersOf(STATE.podOwner, 'pod');
  const scraped = rows.map(({ labels }) => ownerIn(labels));
  for (const { kind, metric, label } of SETS) {
    if (!scraped.some((owner) => owner?.kind === kind && !owners.has(workloadKey(owner)))) continue;
    for (const { labels } of await ownersOf(metric, label)) {
      const owner = ownerIn(labels);
      const set = owner && workloadKey({ namespace: owner.namespace, kind, name: ownLabel(labels, label) ?? '' });
      if (set && !owners.has(set)) owners.set(set, workloadKey(owner));
    }
  }
  const workloadOf = (labels: Labels) => {
    const owner = ownerIn(labels);
    return owner && (owners.get(workloadKey(owner)) ?? workloadKey(owner));
  };
  const contested: PodName[] = [];
  for (const [key, own] of groupBy(rows, ({ labels }) => podKeyOf(labels))) {
    const workloads = new Set(own.map(({ labels }) => workloadOf(labels)));
    const [[workload], pod] = [workloads, podNameOf(own[0]?.labels ?? {})];
    pods.delete(key);
    if (workloads.size > 1) contested.push(pod);
    else if (workload) pods.set(key, { ...pod, workload });
  }
  const tenures = await readTenures(querier, contested, period, workloadOf);
  return { pods: [...pods.values(), ...tenures], hasOwners: rows.length > 0 };
}
