import { ANNOTATIONS, claimsOf, labelOf, type ClaimRecord, type VolumeRecord } from '@bayplan/cluster';
import type { Cycle } from './cycle';

/** What a pod's PersistentVolumeClaim means for its placement. */
export type ClaimStatus = { readonly name: string } & (
  | { readonly state: 'bound'; readonly volume: VolumeRecord }
  /** The claim, its volume or its class could not be read. */
  | { readonly state: 'unknown' }
  /** Its volume is made once a node has been chosen. */
  | { readonly state: 'unprovisioned'; readonly selectedNode?: string }
  | { readonly state: 'missing' | 'terminating' | 'unbound' }
  | { readonly state: 'lost' | 'volume-missing'; readonly volumeName: string }
);

const isBound = ({ annotations, phase }: ClaimRecord) =>
  phase === 'Bound' || labelOf(annotations, ANNOTATIONS.bindCompleted) !== undefined;

function statusOf(cycle: Cycle, name: string): ClaimStatus {
  const { view, pod } = cycle;
  const claim = view.get('PersistentVolumeClaim', pod.namespace, name);
  if (!claim) {
    if (cycle.isUnread('PersistentVolumeClaim')) return { name, state: 'unknown' };
    // An ephemeral volume's claim is made moments after its pod.
    return { name, state: pod.spec.claims?.includes(name) ? 'missing' : 'unprovisioned' };
  }
  const { volumeName, storageClassName } = claim;
  if (claim.phase === 'Lost') return { name, state: 'lost', volumeName: volumeName ?? '' };
  if (claim.deletionAt !== undefined) return { name, state: 'terminating' };
  if (volumeName && isBound(claim)) {
    const volume = view.get('PersistentVolume', '', volumeName);
    if (volume) return { name, state: 'bound', volume };
    return cycle.isUnread('PersistentVolume')
      ? { name, state: 'unknown' }
      : { name, state: 'volume-missing', volumeName };
  }
  if (volumeName || !storageClassName) return { name, state: 'unbound' };
  const storageClass = view.get('StorageClass', '', storageClassName);
  if (!storageClass && cycle.isUnread('StorageClass')) return { name, state: 'unknown' };
  if (!storageClass?.waitsForFirstConsumer) return { name, state: 'unbound' };
  return { name, state: 'unprovisioned', selectedNode: labelOf(claim.annotations, ANNOTATIONS.selectedNode) };
}

export const claimStatuses = (cycle: Cycle): ClaimStatus[] => claimsOf(cycle.pod).map((name) => statusOf(cycle, name));
