import { groupBy, MINUTE_MS } from '@bayplan/common';
import type { NodeRecord } from '../kinds/node';
import type { NodeClaimRecord } from '../kinds/node-claim';
import { isDaemonPod } from '../objects/pods';
import type { ClusterQueries } from './queries';
import { untilChanged } from './until-changed';

/** Both autoscalers give up on a node that has not registered by then. */
export const NODE_ARRIVES_WITHIN_MS = 15 * MINUTE_MS;

const claimsByNode = untilChanged((view: ClusterQueries) => groupBy(view.list('NodeClaim'), ({ node }) => node));

/** A record keeps only an owner that is the controller, which Karpenter's claims mostly are not. */
export function claimOfNode(view: ClusterQueries, { owner, name }: NodeRecord): NodeClaimRecord | undefined {
  if (owner?.kind === 'NodeClaim') return view.get('NodeClaim', '', owner.name);
  return view.count('NodeClaim') > 0 ? claimsByNode(view).get(name)?.[0] : undefined;
}

export const startupOfClaim = ({ createdAt, initializedAt }: NodeClaimRecord): number | undefined =>
  createdAt && initializedAt ? Math.max(0, initializedAt - createdAt) : undefined;

/**
 * How long the node took from being asked for to taking pods. Its claim tells. Without one, it is the longest wait of
 * the pods on it that are older than it is, since a node's own age leaves out the time in which it booted.
 */
export function startupOf(view: ClusterQueries, node: NodeRecord): number | undefined {
  const claim = claimOfNode(view, node);
  const ofClaim = claim && startupOfClaim(claim);
  if (ofClaim !== undefined) return ofClaim;
  const joinedAt = node.createdAt ?? 0;
  const waits = view
    .load(node.name)
    .pods.filter((pod) => !isDaemonPod(pod) && (pod.createdAt ?? Infinity) < joinedAt)
    .map(({ createdAt = 0, scheduledAt = 0 }) => scheduledAt - createdAt)
    .filter((wait) => wait > 0 && wait <= NODE_ARRIVES_WITHIN_MS);
  return waits.length > 0 ? Math.max(...waits) : undefined;
}
