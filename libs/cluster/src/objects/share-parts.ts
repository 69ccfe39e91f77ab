import { memoise } from '@bayplan/common';
import type { PodRecord } from '../kinds/pod';
import type { ClusterRecord } from '../kinds/records';
import { isController } from '../parts/controller';
import { intern, share } from '../values/share';

/**
 * A stored pod with these parts. Its fields are in the order in which a watched pod has them, so that V8 gives both one
 * layout, and code that has been compiled for the present is as quick in the past.
 */
export function podWithParts(
  pod: PodRecord,
  labels: PodRecord['labels'],
  owner: PodRecord['owner'],
  spec: PodRecord['spec'],
): PodRecord {
  return {
    kind: pod.kind,
    uid: pod.uid,
    namespace: intern(pod.namespace),
    name: pod.name,
    labels,
    annotations: pod.annotations && share(pod.annotations),
    createdAt: pod.createdAt,
    deletionAt: pod.deletionAt,
    owner,
    spec,
    node: pod.node && intern(pod.node),
    phase: pod.phase,
    ready: pod.ready,
    scheduledAt: pod.scheduledAt,
    startedAt: pod.startedAt,
    refusal: pod.refusal,
    schedulerError: pod.schedulerError,
    nominatedNode: pod.nominatedNode,
    disruption: pod.disruption,
    endMessage: pod.endMessage,
    unreadySince: pod.unreadySince,
    failing: pod.failing,
    oomKills: pod.oomKills,
    mirror: pod.mirror,
  } satisfies Record<keyof PodRecord, unknown>;
}

function withSharedParts(record: ClusterRecord, shared: typeof share): ClusterRecord {
  if (record.kind === 'Node') return { ...record, images: record.images.map((image) => shared(image)) };
  const labels = shared(record.labels);
  if (record.kind === 'Pod')
    return podWithParts(record, labels, record.owner && shared(record.owner), shared(record.spec));
  if (!isController(record) || !record.template) return { ...record, labels };
  return {
    ...record,
    labels,
    template: { labels: shared(record.template.labels), spec: shared(record.template.spec) },
  };
}

/** Restores the sharing of a record that was read from storage, or copied from another thread. */
export const shareParts = (record: ClusterRecord): ClusterRecord => withSharedParts(record, share);

/** `shareParts` for many records that were read together, and so have parts in common. */
export function partSharer(): typeof shareParts {
  const shared = memoise((part: object) => share(part)) as typeof share;
  return (record) => withSharedParts(record, shared);
}
