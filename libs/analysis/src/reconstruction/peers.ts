// The other pods of a workload, as they were when one of its pods was placed.
import { admitted, isActive, isFinished, runningOn, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { byName } from '@bayplan/common';
import { siblingsOf } from './past-binding';
import type { PastBinding, ScrapedPeer, Scrapes } from './scraped-past';

export interface Peer {
  readonly pod: PodRecord;
  /** Whether it had its node by then, and had not begun to leave. */
  readonly wasActive: 'surely' | 'likely' | 'perhaps' | 'no';
  /** It is part of what the series say that its node held. */
  readonly isScraped: boolean;
}

/** Series have no labels and no rules, so a pod that has gone is made from its owner's template. */
function recordOf(view: ClusterView, own: PodRecord, { uid, name, node, owner }: ScrapedPeer): PodRecord | undefined {
  if (owner === own.owner?.name) return runningOn({ ...own, uid, name, deletionAt: undefined }, node);
  const set = view.get('ReplicaSet', own.namespace, owner);
  if (!set?.template) return undefined;
  const made = { labels: set.template.labels, spec: admitted(set.template), owner: { kind: set.kind, name: owner } };
  return runningOn({ ...own, ...made, uid, name, deletionAt: undefined }, node);
}

/** Times are whole seconds, so pods of one second are taken by name, and their order is not sure. */
function activityOf(other: PodRecord, { pod, from }: PastBinding): Peer['wasActive'] {
  const { scheduledAt } = other;
  if (scheduledAt === undefined || !isActive(other)) return 'likely';
  if (scheduledAt < from) return 'surely';
  const isSameSecond = scheduledAt === pod.scheduledAt;
  return isSameSecond && byName(other, pod) > 0 ? 'perhaps' : 'likely';
}

export function peersThen(view: ClusterView, binding: PastBinding, { peers, wantedReplicas }: Scrapes): Peer[] {
  const { pod, from, to } = binding;
  const scraped = new Set(peers.map(({ uid }) => uid));
  const siblings = siblingsOf(view, pod).pods;
  const isOfOwner = (other: PodRecord) => other.owner?.name === pod.owner?.name;
  const stayers = siblings.filter((other) => isOfOwner(other) && isActive(other) && (other.createdAt ?? from) < from);
  // A ReplicaSet makes a pod only when it is short of one. If those that stayed complete it, all others had left.
  const wasComplete = stayers.length + 1 >= (wantedReplicas ?? Infinity);

  const living = siblings.filter((other) => !isFinished(other));
  const known = new Set([pod, ...living].map(({ uid }) => uid));
  const present = living
    .filter(({ node, scheduledAt, createdAt = from }) => node && (scheduledAt ?? createdAt) < to)
    .map((other) => ({ pod: other, wasActive: activityOf(other, binding), isScraped: scraped.has(other.uid) }));
  const gone = peers.flatMap((peer): Peer[] => {
    const other = known.has(peer.uid) ? undefined : recordOf(view, pod, peer);
    if (!other) return [];
    const hadLeft = peer.left === 'before' || peer.name === pod.name || (wasComplete && isOfOwner(other));
    // A pod that leaves as its sibling comes was most often replaced by it. In a rollout, the new pod comes first.
    const wasActive = hadLeft ? 'no' : peer.left && isOfOwner(other) ? 'perhaps' : 'likely';
    return [{ pod: other, wasActive, isScraped: true }];
  });
  return [...present, ...gone];
}
