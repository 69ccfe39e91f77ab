import type { NodeRecord } from '../kinds/node';

/** A copy with these changes. Like `updatedPod`, it keeps the layout that V8 gave to the records that were read. */
export function updatedNode(node: NodeRecord, changes: Partial<NodeRecord>): NodeRecord {
  const copy = {
    kind: node.kind,
    uid: node.uid,
    namespace: node.namespace,
    name: node.name,
    labels: node.labels,
    annotations: node.annotations,
    createdAt: node.createdAt,
    deletionAt: node.deletionAt,
    owner: node.owner,
    allocatable: node.allocatable,
    capacity: node.capacity,
    taints: node.taints,
    cordoned: node.cordoned,
    ready: node.ready,
    readyChangedAt: node.readyChangedAt,
    notReadyReason: node.notReadyReason,
    pressures: node.pressures,
    images: node.images,
    kubeletVersion: node.kubeletVersion,
    declaredFeatures: node.declaredFeatures,
  } satisfies Record<keyof NodeRecord, unknown>;
  return Object.assign(copy, changes);
}
