import {
  hasAutoscaledPools,
  isTerminating,
  priorityOf,
  unbound,
  type ClusterView,
  type NodeRecord,
} from '@bayplan/cluster';
import { fitOf, type Refusal } from '@bayplan/scheduler';
import { byLabel, WorkloadFacts } from '../spread';
import type { Sighting } from './futures';

const INELIGIBLE: readonly Refusal['kind'][] = ['taint', 'cordoned', 'node-selector', 'node-affinity'];

/** Whether room may come free on the node for a pod of this priority. */
function mayGiveWay(view: ClusterView, { name }: NodeRecord, priority: number): boolean {
  const { pods, lowestPriority } = view.load(name);
  return lowestPriority < priority || pods.some(isTerminating);
}

/**
 * Whether every domain that could take one more replica is full, so that no rule can spread them. That is how most
 * workloads fail in a tight cluster, and trying each patch for each of them would be most of a plan's cost.
 */
export function isShutOut({ finding: { workload, evidence }, context: { view, scheduler } }: Sighting): boolean {
  const { crowding, faults } = evidence;
  if (!workload || !crowding || faults || hasAutoscaledPools(view)) return false;
  const { placement, hasOldPods, pods, controller } = new WorkloadFacts(view, workload);
  const [pod] = placement.replicas;
  if (!pod || hasOldPods || pods.length > placement.replicas.length || pods.length !== controller?.replicas)
    return false;
  const topology = byLabel(crowding.topologyKey);
  const fit = fitOf(view, unbound(pod), scheduler);
  return view.nodes().every((node) => {
    const isRoomy = (crowding.counts[topology.domainOf(node) ?? ''] ?? 0) < crowding.mostPerDomain;
    if (!isRoomy) return true;
    const kinds = fit.refusals(node.name).map(({ kind }) => kind);
    return (
      kinds.some((kind) => INELIGIBLE.includes(kind)) ||
      (kinds.includes('resource') && !mayGiveWay(view, node, priorityOf(pod)))
    );
  });
}
