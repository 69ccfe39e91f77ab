import { NODE_ARRIVES_WITHIN_MS, updatedPod, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { likenessOf } from '../pod-groups';

const NO_LABELS = {};

/** A simulated pod may have other labels than the real one that it was copied from. */
export const keyOf = (pod: PodRecord): string =>
  likenessOf(updatedPod(pod, { labels: NO_LABELS, nominatedNode: undefined }));

/**
 * By `keyOf`, the longest wait of the pods for which a node would have come by now. Whatever stops the real autoscaler
 * for them, such as a cloud's quota, will stop it for their siblings too.
 */
export function passedOverIn(view: ClusterView): ReadonlyMap<string, number> {
  const waits = new Map<string, number>();
  for (const pod of view.pendingPods()) {
    const waitedMs = view.now - (pod.refusal?.since ?? view.now);
    if (waitedMs <= NODE_ARRIVES_WITHIN_MS) continue;
    const key = keyOf(pod);
    waits.set(key, Math.max(waitedMs, waits.get(key) ?? 0));
  }
  return waits;
}
