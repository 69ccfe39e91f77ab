import { isActive, isFinished, isImagined, revisionOf, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { MINUTE_MS } from '@bayplan/common';

/** Longer than nearly any image takes to pull, or any application to warm up. */
export const STARTUP_GRACE_MS = 10 * MINUTE_MS;

/** It is not Ready for a reason of its own, such as a crash loop, so another pod of its revision would fail too. */
export function isFailing(view: ClusterView, pod: PodRecord): boolean {
  if (pod.ready || !isActive(pod) || pod.node === undefined) return false;
  const since = pod.unreadySince ?? pod.startedAt;
  const hasHadTime = pod.phase === 'Running' && (since === undefined || view.now - since > STARTUP_GRACE_MS);
  return (pod.failing !== undefined || hasHadTime) && view.node(pod.node)?.ready === true;
}

/** Whether pods of this one's revision fail, and none is Ready. */
export function isRevisionFailing(view: ClusterView, pod: PodRecord): boolean {
  const workload = view.workloadOf(pod);
  const revision = revisionOf(pod);
  let fails = false;
  for (const other of workload ? view.podsOf(workload) : []) {
    if (revisionOf(other) !== revision) continue;
    if (other.ready) return false;
    fails ||= isFailing(view, other);
  }
  return fails;
}

/**
 * The failing pods of one revision, where they are a sign that its next pod would fail too: they are half of it or more,
 * or its newest pod is among them. A deleted image tag or Secret looks so, while the older pods go on running.
 */
export function ominousFailuresIn(view: ClusterView, pods: readonly PodRecord[]): PodRecord[] {
  const failing = pods.filter((pod) => isFailing(view, pod));
  if (failing.length * 2 >= pods.length) return failing;
  const latestIn = (some: readonly PodRecord[]) =>
    some.reduce((latest, { createdAt = 0 }) => Math.max(latest, createdAt), 0);
  return latestIn(failing) > latestIn(pods.filter((pod) => !failing.includes(pod))) ? failing : [];
}

/** The same among the real pods of this one's workload and revision. */
export function ominousFailuresBeside(view: ClusterView, pod: PodRecord): PodRecord[] {
  const workload = view.workloadOf(pod);
  const pods = [...(workload ? view.podsOf(workload) : [])];
  if (!pods.some((other) => isFailing(view, other))) return [];
  const revision = revisionOf(pod);
  const isPeer = (other: PodRecord) => !isImagined(other) && !isFinished(other) && revisionOf(other) === revision;
  return ominousFailuresIn(view, pods.filter(isPeer));
}
