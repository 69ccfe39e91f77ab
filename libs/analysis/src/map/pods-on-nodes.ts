import {
  isTerminating,
  podRequests,
  priorityOf,
  toResources,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { byName, EVERY_NAMESPACE } from '@bayplan/common';
import { belongsToNode } from '@bayplan/simulator';
import type { JudgedFinding } from '../findings';
import { othersOn } from '../inventory';
import { matcherOf, type MapFilter } from './filter';
import { risksOf } from './risk';

const stateOf = (pod: PodRecord) =>
  isTerminating(pod) ? 'terminating' : pod.phase === 'Running' && pod.ready ? 'running' : 'starting';

export function* describerOfPods(view: ClusterView, findings: readonly JudgedFinding[], filter: MapFilter) {
  const matcher = matcherOf(view, filter);
  const risks = yield* risksOf(view, findings, filter.visible);
  return (pod: PodRecord, node: NodeRecord) =>
    ({
      namespace: pod.namespace,
      name: pod.name,
      workload: view.workloadOf(pod)?.name ?? null,
      state: stateOf(pod),
      daemon: belongsToNode(pod),
      placeholder: priorityOf(pod) < 0,
      requested: toResources(podRequests(pod.spec)),
      risk: risks.pods.get(pod) ?? null,
      matches: matcher.pod(pod, node),
    }) as const;
}

/** A node that is gone is left out: the map that named it was a moment older. */
export function* podsOnNodes(
  view: ClusterView,
  findings: readonly JudgedFinding[],
  query: MapFilter & { readonly nodes: readonly string[] },
) {
  const describe = yield* describerOfPods(view, findings, query);
  const { visible = EVERY_NAMESPACE } = query;
  const items = [];
  for (const node of query.nodes.flatMap((name) => view.node(name) ?? [])) {
    const pods = view
      .load(node.name)
      .pods.filter(({ namespace }) => visible.has(namespace))
      .sort(byName);
    items.push({
      node: node.name,
      pods: pods.map((pod) => describe(pod, node)),
      others: othersOn(view, node.name, visible),
    });
    yield;
  }
  return { items };
}
