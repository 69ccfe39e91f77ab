import {
  controllerOf,
  desiredReplicas,
  hasSpread,
  isFinished,
  isReplica,
  isTerminating,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { findingsOf, type RuleContext } from '../findings';
import { quorumAtRisk } from '../rules/quorum-at-risk';
import {
  ailmentOf,
  BY_NODE,
  BY_ZONE,
  byLabel,
  domainsOf,
  hasMembers,
  KINDS_WITHOUT_SPREAD,
  type Topology,
} from '../spread';

function someHaveSpread(pods: Iterable<PodRecord>): boolean {
  for (const pod of pods) if (hasSpread(pod)) return true;
  return false;
}

/** One that is deleted, is scaled to zero or has no spread wants none. */
export function wantedReplicasOf(view: ClusterView, workload: WorkloadRef): number {
  const pods = view.podsOf(workload);
  if (KINDS_WITHOUT_SPREAD.has(workload.kind) || (pods.size > 0 && !someHaveSpread(pods))) return 0;
  const homes = [controllerOf(view, workload), view.get('Namespace', '', workload.namespace)];
  if (homes.some((home) => home?.deletionAt !== undefined)) return 0;
  // An operator's wishes are not read. A pod on a dead node is terminating because it was evicted, not scaled away.
  const isWanted = (pod: PodRecord) =>
    hasSpread(pod) && !isFinished(pod) && (!isTerminating(pod) || view.node(pod.node ?? '')?.ready === false);
  return desiredReplicas(view, workload) ?? [...pods].filter(isWanted).length;
}

/** It wants replicas, and none is ready on a Ready node. */
function isDown(view: ClusterView, workload: WorkloadRef): boolean {
  for (const pod of view.podsOf(workload)) if (hasSpread(pod) && pod.ready && isReplica(view, pod)) return false;
  return wantedReplicasOf(view, workload) > 0;
}

/**
 * Whether a workload is down, or else the smallest failure that would take all of its replicas, or its majority. It goes by placement and not by
 * severity: sharing the only eligible node is nobody's fault, and is an exposure all the same.
 */
export function riskOf(
  context: RuleContext,
  workload: WorkloadRef,
): 'single-replica' | 'node' | 'zone' | 'domain' | 'quorum' | 'down' | undefined {
  const { view, settings } = context;
  if (isDown(view, workload)) return 'down';
  const mayHaveQuorum = hasMembers(workload);
  const nodes: NodeRecord[] = [];
  for (const pod of view.podsOf(workload)) {
    const node = hasSpread(pod) && isReplica(view, pod) && !ailmentOf(view, pod) ? view.node(pod.node) : undefined;
    if (!node) continue;
    // Two replicas that share nothing settle it, however many more there are.
    const isApart = (topology: Topology) => nodes[0] && topology.domainOf(nodes[0]) !== topology.domainOf(node);
    if (!mayHaveQuorum && isApart(BY_ZONE) && settings.failureDomains.map(byLabel).every(isApart)) return undefined;
    nodes.push(node);
  }
  const [first] = nodes;
  if (!first) return undefined;
  if (nodes.length === 1 && (desiredReplicas(view, workload) ?? 1) <= 1) return 'single-replica';

  const allIn = (topology: Topology) => {
    const domain = topology.domainOf(first);
    return domain !== undefined && nodes.every((node) => topology.domainOf(node) === domain);
  };
  const allInOneOfSeveral = (topology: Topology) => allIn(topology) && domainsOf(view.nodes(), topology).size > 1;
  if (allIn(BY_NODE)) return 'node';
  if (settings.failureDomains.map(byLabel).some(allInOneOfSeveral)) return 'domain';
  if (allInOneOfSeveral(BY_ZONE)) return 'zone';
  return mayHaveQuorum && findingsOf(workload, context, (rule) => rule === quorumAtRisk).length > 0
    ? 'quorum'
    : undefined;
}
