import { isDaemonPod, type OwnerRef, type PodRecord } from '@bayplan/cluster';
import { memoise } from '@bayplan/common';

/**
 * How a controller replaces a pod: as soon as it begins to terminate, only once its name is free, or as a Job's retries
 * allow.
 */
export type Replacing = 'at-once' | 'by-name' | 'job';

/** By API group and kind. Add an operator only after reading its source. */
const KNOWN_OWNERS: ReadonlyMap<string, Replacing> = new Map([
  ['apps/ReplicaSet', 'at-once'],
  ['apps/Deployment', 'at-once'],
  ['/ReplicationController', 'at-once'],
  ['apps/StatefulSet', 'by-name'],
  ['batch/Job', 'job'],
  ['batch/CronJob', 'at-once'],
  ['argoproj.io/Rollout', 'at-once'],
  ['apps.kruise.io/CloneSet', 'at-once'],
  ['apps.kruise.io/StatefulSet', 'by-name'],
  ['core.strimzi.io/StrimziPodSet', 'by-name'],
  ['postgresql.cnpg.io/Cluster', 'by-name'],
]);

/** For a reference without an API version, as an imagined pod or a trimmed file has. The first of a name wins. */
const BY_KIND = new Map([...KNOWN_OWNERS].reverse().map(([key, how]) => [key.slice(key.indexOf('/') + 1), how]));

const replacingBy = memoise(({ kind, apiVersion }: OwnerRef): Replacing | 'unknown' => {
  const group = apiVersion?.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return (group === undefined ? BY_KIND.get(kind) : KNOWN_OWNERS.get(`${group}/${kind}`)) ?? 'unknown';
});

/** Undefined where nothing replaces it elsewhere. */
export const replacingOf = (pod: PodRecord): Replacing | 'unknown' | undefined =>
  !pod.owner || pod.mirror || isDaemonPod(pod) ? undefined : replacingBy(pod.owner);

export const isReplacedByName = (pod: PodRecord): boolean =>
  pod.owner?.kind === 'StatefulSet' || replacingOf(pod) === 'by-name';
