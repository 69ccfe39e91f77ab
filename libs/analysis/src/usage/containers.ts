import {
  objectKey,
  type Container,
  type ContainerUsage,
  type PodRecord,
  type PodSpec,
  type UsageSample,
} from '@bayplan/cluster';
import type { ReplicaUsage } from '../rollups';

/** Those that run for as long as the pod does. */
export const lastingContainers = ({ containers, initContainers = [] }: PodSpec): Container[] => [
  ...containers,
  ...initContainers.filter(({ sidecar }) => sidecar),
];

/** The metrics API knows pods by name only, so a reading for a pod that is not running is its predecessor's. */
export const readingOf = (pod: PodRecord, usage: UsageSample | undefined): readonly ContainerUsage[] | undefined =>
  pod.phase === 'Running' ? usage?.pods.get(objectKey(pod)) : undefined;

export function readingsOf(pods: Iterable<PodRecord>, usage: UsageSample | undefined): ContainerUsage[] {
  const readings: ContainerUsage[] = [];
  for (const pod of pods) readings.push(...(readingOf(pod, usage) ?? []));
  return readings;
}

/** A pod's record does not say when a container last started, other than after an OOM kill. */
export const replicaReadingsOf = (pods: Iterable<PodRecord>, usage: UsageSample): ReplicaUsage[] =>
  [...pods].flatMap((pod) =>
    (readingOf(pod, usage) ?? []).map(({ name, cpuMillis, memoryBytes }) => {
      const startedAt = pod.oomKills?.find(({ container }) => container === name)?.at ?? pod.startedAt;
      const ageMs = startedAt === undefined || startedAt > usage.time ? undefined : usage.time - startedAt;
      return { name, pod: pod.name, cpuMillis, memoryBytes, ageMs };
    }),
  );

/** Every container counts, init containers too, unless the pod has resources of its own. */
export function qosOf(spec: PodSpec): 'Guaranteed' | 'Burstable' | 'BestEffort' {
  const parts =
    spec.podRequests || spec.podLimits
      ? [{ requests: spec.podRequests ?? {}, limits: spec.podLimits ?? {} }]
      : [...spec.containers, ...(spec.initContainers ?? [])];
  const pairs = parts.flatMap(({ requests, limits }) =>
    ['cpu', 'memory'].map((name) => ({ request: requests[name], limit: limits[name] })),
  );
  if (pairs.every(({ request, limit }) => !request && !limit)) return 'BestEffort';
  return pairs.every(({ request, limit }) => limit && request === limit) ? 'Guaranteed' : 'Burstable';
}
