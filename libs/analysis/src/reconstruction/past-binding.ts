import { claimsOf, podRequests, type ClusterView, type PodRecord } from '@bayplan/cluster';
import { MINUTE_MS, SECOND_MS } from '@bayplan/common';
import type { PastBinding } from './scraped-past';

/** In a burst, bindings queue behind the scheduler's rate limit. */
const BINDING_LAG_MS = 30 * SECOND_MS;
/** The scheduler waits this long for a volume between its decision and the binding. */
const VOLUME_WAIT_MS = 10 * MINUTE_MS;

const wholeSecond = (time: number) => Math.floor(time / SECOND_MS) * SECOND_MS;

export function siblingsOf(view: ClusterView, pod: PodRecord) {
  const workload = view.workloadOf(pod);
  const pods = workload ? [...view.podsOf(workload)].filter(({ uid }) => uid !== pod.uid) : [];
  return { pods, controllers: workload ? [...view.controllersOf(workload)] : [] };
}

/** Undefined where the pod does not say when it was bound. */
export function pastBindingOf(view: ClusterView, pod: PodRecord): PastBinding | undefined {
  const { scheduledAt, createdAt = -Infinity } = pod;
  if (scheduledAt === undefined || !pod.node) return undefined;
  const earliest = Math.max(createdAt, scheduledAt - (claimsOf(pod).length > 0 ? VOLUME_WAIT_MS : BINDING_LAG_MS));
  const { pods, controllers } = siblingsOf(view, pod);
  const owners = [...controllers, ...[pod, ...pods].flatMap(({ owner }) => owner ?? [])].map(({ name }) => name);
  return {
    pod,
    from: wholeSecond(Math.min(earliest, scheduledAt)),
    to: wholeSecond(scheduledAt) + SECOND_MS,
    resources: [...new Set(['cpu', 'memory', 'pods', ...Object.keys(podRequests(pod.spec))])].sort(),
    owners: [...new Set(owners)].sort(),
  };
}
