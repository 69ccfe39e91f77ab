// The series that kube-state-metrics gives for Kubernetes' objects, as far as Bayplan reads them.
import type { V1Node, V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import { parseQuantity } from '@bayplan/cluster';
import type { KubeObject } from './kube-routes';
import type { StoredSeries } from './metrics-store';

type Labels = Record<string, string | undefined>;
type Gauge = readonly [name: string, labels: Labels, value: number];

const seconds = (time: Date | string | undefined) => Math.floor(new Date(time ?? 0).getTime() / 1000);

const amounts = (name: string, labels: Labels, all: Record<string, string> = {}) =>
  Object.entries(all).map(([resource, amount]): Gauge => {
    return [name, { ...labels, resource: resource.replaceAll(/\W/g, '_') }, (parseQuantity(amount, 3) ?? 0) / 1000];
  });

const oneOf = (name: string, labels: Labels, label: string, values: string[], actual?: string) =>
  values.map((value): Gauge => [name, { ...labels, [label]: value }, Number(value === actual)]);

function ofNode({ metadata, spec, status }: V1Node): Gauge[] {
  const own = { node: metadata?.name };
  return [
    ['kube_node_created', own, seconds(metadata?.creationTimestamp)],
    ['kube_node_spec_unschedulable', own, Number(spec?.unschedulable === true)],
    ...(spec?.taints ?? []).map(({ key, value, effect }): Gauge => [
      'kube_node_spec_taint',
      { ...own, key, value, effect },
      1,
    ]),
    ...amounts('kube_node_status_allocatable', own, status?.allocatable),
    ...(status?.conditions ?? []).flatMap(({ type: condition, status: actual }) =>
      oneOf(
        'kube_node_status_condition',
        { ...own, condition },
        'status',
        ['true', 'false', 'unknown'],
        actual.toLowerCase(),
      ),
    ),
  ];
}

function ofPod({ metadata, spec, status }: V1Pod): Gauge[] {
  const own = { namespace: metadata?.namespace, pod: metadata?.name, uid: metadata?.uid };
  const [node, owner] = [spec?.nodeName, metadata?.ownerReferences?.find(({ controller }) => controller)];
  const scheduled = status?.conditions?.find(({ type, status: holds }) => type === 'PodScheduled' && holds === 'True');
  const time = (name: string, at: Date | undefined): Gauge[] => (at ? [[name, own, seconds(at)]] : []);
  return [
    ['kube_pod_info', { ...own, node, created_by_kind: owner?.kind, created_by_name: owner?.name }, 1],
    ...oneOf(
      'kube_pod_status_phase',
      own,
      'phase',
      ['Pending', 'Running', 'Succeeded', 'Failed', 'Unknown'],
      status?.phase,
    ),
    ...time('kube_pod_status_scheduled_time', scheduled?.lastTransitionTime),
    ...time('kube_pod_deletion_timestamp', metadata?.deletionTimestamp),
    ...(spec?.containers ?? []).flatMap(({ name: container, resources }) =>
      amounts('kube_pod_container_resource_requests', { ...own, container, node }, resources?.requests),
    ),
  ];
}

const ofReplicaSet = ({ metadata, spec }: V1ReplicaSet): Gauge[] => [
  [
    'kube_replicaset_spec_replicas',
    { namespace: metadata?.namespace, replicaset: metadata?.name },
    spec?.replicas ?? 1,
  ],
];

export function gaugesOf(object: KubeObject): Gauge[] {
  if (object.kind === 'Node') return ofNode(object as V1Node);
  if (object.kind === 'Pod') return ofPod(object as V1Pod);
  return object.kind === 'ReplicaSet' ? ofReplicaSet(object as V1ReplicaSet) : [];
}

/** Gathers scrapes into series for a `MetricsStore`. */
export class KubeStateScrapes {
  readonly #series = new Map<string, StoredSeries>();

  /** `target` has the scraper's own labels, which push the exporter's aside to `exported_*`. */
  scrape(time: number, objects: Iterable<KubeObject>, target: Record<string, string> = {}): void {
    for (const [name, own, value] of [...objects].flatMap(gaugesOf)) {
      const pairs = Object.entries(own).flatMap(([label, text]) =>
        text ? [[label in target ? `exported_${label}` : label, text] as const] : [],
      );
      const labels = { ...Object.fromEntries(pairs), ...target };
      const id = JSON.stringify([name, labels]);
      const series = this.#series.get(id) ?? { name, labels, samples: [] };
      series.samples.push([time, value]);
      this.#series.set(id, series);
    }
  }

  get series(): StoredSeries[] {
    return [...this.#series.values()];
  }
}
