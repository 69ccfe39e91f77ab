import { desiredReplicas, hasSpread, isReplica, type NodeRecord, type WorkloadRef } from '@bayplan/cluster';
import { findingsOf, type RuleContext } from '../findings';
import { BY_NODE, BY_ZONE, byLabel, domainsOf, type Topology } from '../spread';

/**
 * The smallest failure that would take all of a workload's replicas, or its majority. It goes by placement and not by
 * severity: sharing the only eligible node is nobody's fault, and is an exposure all the same.
 */
export function riskOf(
  context: RuleContext,
  workload: WorkloadRef,
): 'single-replica' | 'node' | 'zone' | 'domain' | 'quorum' | undefined {
  const { view, settings } = context;
  const mayHaveQuorum = workload.kind === 'StatefulSet';
  const nodes: NodeRecord[] = [];
  for (const pod of view.podsOf(workload)) {
    const node = hasSpread(pod) && isReplica(view, pod) ? view.node(pod.node) : undefined;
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
  return mayHaveQuorum && findingsOf(workload, context, ['quorum-at-risk']).length > 0 ? 'quorum' : undefined;
}
