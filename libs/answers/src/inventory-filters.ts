import { chooseNamespaces, listAmong } from '@bayplan/analysis/inventory';
import type { NodesQuery, PodsQuery, WorkloadsQuery } from '@bayplan/api/inventory';
import {
  matchesSelector,
  objectKey,
  parseSelector,
  parseWorkloadKey,
  poolOf,
  zoneOf,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import type { AnswerContext } from './context';
import { sift } from './sift';

type Asking = Pick<AnswerContext, 'view' | 'visible'>;

const passes = (wanted: string | undefined, value: string | undefined) => !wanted || wanted === value;

export function selectNodes(
  view: ClusterView,
  { zone, pool, labelSelector = '', search = '' }: NodesQuery,
): NodeRecord[] {
  const selector = parseSelector(labelSelector);
  return view
    .nodes()
    .filter((node) => passes(zone, zoneOf(node)) && passes(pool, poolOf(node)))
    .filter((node) => node.name.includes(search) && matchesSelector(selector, node.labels));
}

export function selectPods(asking: Asking, query: PodsQuery): PodRecord[] {
  const [{ view }, chosen] = [asking, chooseNamespaces(asking, query)];
  const { node, workload, phase, labelSelector = '', search = '' } = query;
  const selector = parseSelector(labelSelector);
  const narrowed = workload ? view.podsOf(parseWorkloadKey(workload)) : node ? view.podsOn(node) : undefined;
  return (narrowed ? [...narrowed] : listAmong(view, 'Pod', chosen)).filter(
    (pod) =>
      chosen.has(pod.namespace) &&
      passes(node, pod.node) &&
      passes(phase, pod.phase) &&
      pod.name.includes(search) &&
      matchesSelector(selector, pod.labels),
  );
}

export function siftWorkloads(asking: Asking, query: WorkloadsQuery) {
  const [{ view, visible }, { kind, search = '', text }] = [asking, query];
  const chosen = chooseNamespaces(asking, query);
  const part = text?.toLowerCase();
  const isNamed = (ref: WorkloadRef) =>
    ref.name.includes(search) && (!part || objectKey(ref).toLowerCase().includes(part));
  const among = visible.isAll ? view.workloads() : view.workloads().filter((ref) => visible.has(ref.namespace));
  return sift(among, isNamed, {
    byNamespace: [(ref) => chosen.has(ref.namespace), (ref) => ref.namespace],
    byKind: [kind, (ref) => ref.kind],
  });
}
