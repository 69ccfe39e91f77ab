import {
  isFinished,
  poolOf,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { memoise } from '@bayplan/common';
import { lastingTaints } from '@bayplan/simulator';
import { eligibleAmong } from '../spread/eligible-nodes';
import { MAX_NAMES, type Evidence, type Subject } from './finding';

type Pool = string | undefined;

/** By the array of nodes that `eligibleAmong` gives, which many specs share. */
const poolsAmong = memoise((usable: readonly NodeRecord[]): Pool[] =>
  usable.length > 0 ? [...new Set(usable.map(poolOf))] : [undefined],
);

const isWell = (node: NodeRecord) => node.ready && !node.cordoned && node.taints.length === 0;

const whenWell = memoise((nodes: readonly NodeRecord[]) =>
  nodes.map((node) => (isWell(node) ? node : { ...node, ready: true, cordoned: false, taints: lastingTaints(node) })),
);

const poolOfNode = memoise((node: NodeRecord) => poolOf(node) ?? null);

/** A pod without a node lacks room in every pool that it may use, whether or not those nodes are open now. */
function poolsOfPod(view: ClusterView, { node, spec }: PodRecord): Pool[] {
  if (node !== undefined) return [poolOfNamed(view, node)];
  return poolsAmong(eligibleAmong(whenWell(view.nodes()), spec));
}

function poolOfNamed(view: ClusterView, name: string): Pool {
  const node = view.node(name);
  return (node && poolOfNode(node)) ?? undefined;
}

/** Undefined where there are none, or where a node is in no pool or is gone: the list would then be only a part. */
function wholeList(pools: readonly Pool[]): string[] | undefined {
  const distinct = [...new Set(pools)];
  return distinct.length > 0 && distinct.every((pool) => pool !== undefined) ? distinct.sort() : undefined;
}

const podsOf = (view: ClusterView, workload: WorkloadRef) =>
  [...view.podsOf(workload)].filter((pod) => !isFinished(pod));

export const poolsOfWorkload = (view: ClusterView, workload: WorkloadRef): string[] | undefined =>
  wholeList(podsOf(view, workload).flatMap((pod) => poolsOfPod(view, pod)));

/** Where a finding's trouble lies: the pools of the nodes and the pods that it names. */
export function poolsOfTrouble(view: ClusterView, subject: Subject, { nodes = [], pods = [] }: Evidence) {
  if (subject.type === 'node') return wholeList([poolOfNamed(view, subject.name)]);
  const { namespace } = subject.type === 'pod' ? subject : subject.workload;
  const isCutShort = Math.max(nodes.length, pods.length) >= MAX_NAMES;
  const concerned =
    isCutShort && subject.type === 'workload'
      ? podsOf(view, subject.workload)
      : pods.flatMap((name) => view.get('Pod', namespace, name) ?? []);
  return wholeList([
    ...nodes.map((name) => poolOfNamed(view, name)),
    ...concerned.flatMap((pod) => poolsOfPod(view, pod)),
  ]);
}
