import { podRequests, toResources, type ClusterView, type UsageSample } from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';
import { totalOf } from './nodes';
import { describePod } from './pods';

/** The sums of a node's pods that the caller may not see. Undefined where there are none. */
export function othersOn(view: ClusterView, node: string, visible: NamespaceSet, usage?: UsageSample) {
  const pods = visible.isAll ? [] : view.load(node).pods.filter(({ namespace }) => !visible.has(namespace));
  if (pods.length === 0) return undefined;
  const used = usage ? pods.flatMap((pod) => describePod(view, pod, usage).used ?? []) : [];
  return {
    pods: pods.length,
    requested: totalOf(pods.map(({ spec }) => toResources(podRequests(spec)))),
    used: used.length === pods.length ? totalOf(used) : null,
  };
}
