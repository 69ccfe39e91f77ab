import { hasSpread, isActive, priorityOf, type ClusterView, type PodRecord, type WorkloadRef } from '@bayplan/cluster';
import { MINUTE_MS } from '@bayplan/common';
import { wantedReplicasOf } from '../alerting';
import { hasLostMajority } from '../spread';

/** How a workload is doing, against how it usually does. */
export interface Standing {
  readonly serving: number;
  /** The most that have served of late, up to what it wants. It is 0 for a workload that has never been up. */
  readonly usual: number;
  readonly belowSince?: number;
  readonly downSince?: number;
}

/** A shortfall that is older than this is the workload's usual state. */
const USUAL_AFTER_MS = 10 * MINUTE_MS;
/** Times in objects are whole seconds, by another clock. */
const CLOCK_SLACK_MS = 5000;

/** Placeholders, and the pods of DaemonSets and of batch work, are nobody's service. */
export const isService = (pod: PodRecord): boolean => hasSpread(pod) && priorityOf(pod) >= 0;

/** It serves for as long as its node is Ready. */
export const isReadyService = (pod: PodRecord): boolean =>
  pod.ready && pod.phase === 'Running' && isActive(pod) && isService(pod);

/** `isInIncident` keeps what it has to get back to, however long that takes. */
export function nextStanding(
  view: ClusterView,
  workload: WorkloadRef,
  serving: number,
  last: Standing,
  time: number,
  isInIncident: boolean,
): Standing {
  const wanted = wantedReplicasOf(view, workload);
  const hasLapsed = !isInIncident && last.downSince === undefined && time - (last.belowSince ?? time) > USUAL_AFTER_MS;
  const usual = Math.min(wanted, Math.max(serving, hasLapsed ? last.serving : last.usual));
  if (serving >= usual) return { serving, usual };
  const isDown = serving === 0 || hasLostMajority(workload, serving, wanted);
  return {
    serving,
    usual,
    belowSince: hasLapsed ? time : (last.belowSince ?? time),
    downSince: isDown ? (last.downSince ?? time) : undefined,
  };
}

/** Whether a pod shows that something is wrong, as opposed to being on its way in or out. */
export function showsFault(view: ClusterView, workload: WorkloadRef, downSince: number): boolean {
  const hasTurnedUnready = ({ ready, phase, createdAt = Infinity }: PodRecord) =>
    !ready && phase === 'Running' && createdAt < downSince - CLOCK_SLACK_MS;
  return [...view.podsOf(workload)].some(
    (pod) => isActive(pod) && isService(pod) && (pod.failing ?? pod.refusal ?? hasTurnedUnready(pod)),
  );
}
