import { isImagined, objectKey, resourceOfQuota, type PodRecord } from '@bayplan/cluster';
import { counted, formatAmount, formatResource, listed, listedOutOf, resourceNoun } from '@bayplan/format';
import type { AdmissionRefusal, EvictionRefusal, JobFailure, PodEvent } from '@bayplan/simulator';

/** Why an eviction is refused, as a clause. */
export function describeEvictionRefusal(refusal: EvictionRefusal): string {
  if (refusal.outcome === 'overlapping') {
    const names = refusal.budgets.map(({ name }) => name).sort();
    return `more than one disruption budget covers it (${names.join(', ')}), which the eviction API refuses`;
  }
  const { budget, expectedPods, currentHealthy, desiredHealthy, noScale } = refusal.status;
  const subject = `the disruption budget ${budget.name}`;
  if (noScale) return `${subject} allows no eviction, because a ${noScale} has no scale subresource for it to count by`;
  if (expectedPods === 0) return `${subject} allows no eviction, because it finds no scale for its pods`;
  return currentHealthy > desiredHealthy
    ? `the status of ${subject} allows no eviction${budget.syncFailed ? ' (SyncFailed)' : ''}`
    : `${subject} needs ${desiredHealthy} healthy and has ${currentHealthy}`;
}

/** "2 pods of lower priority (batch/a and batch/b)" */
/** A pod that the simulation made has no name that anybody could look up. */
export function describeVictims(victims: readonly PodRecord[]): string {
  const names = victims.filter((pod) => !isImagined(pod)).map(objectKey);
  const which = names.length === victims.length ? listed(names) : listedOutOf(names.slice(0, 3), victims.length);
  return `${counted(victims.length, 'pod')} of lower priority${names.length > 0 ? ` (${which})` : ''}`;
}

/** `stranded` is how many of them find no other node. */
export function describeMakingRoom(victims: readonly PodRecord[], stranded: number): string {
  const who = victims.length === 1 ? 'It' : `Up to ${stranded} of them`;
  const fate = stranded > 0 ? ` ${who} may then stay Pending.` : '';
  return `To make room, the scheduler may preempt ${describeVictims(victims)}.${fate}`;
}

function describeBound({ bound, resource, amount, container }: AdmissionRefusal & { why: 'limit-range' }): string {
  const [who, value] = [
    container === undefined ? 'the pod' : `container ${container}`,
    formatResource(resource, amount),
  ];
  if (bound === 'default') return `gives ${who} a limit of ${value}, which is below its request`;
  if (bound === 'ratio')
    return `wants ${who} to have a ${resourceNoun(resource)} limit of at most ${amount} times its request`;
  return bound === 'min'
    ? `wants ${who} to request at least ${value}`
    : `wants ${who} to have a limit of at most ${value}`;
}

/** Why the API server does not create a pod, as a clause. */
export function describeAdmissionRefusal(refusal: AdmissionRefusal, { spec }: Pick<PodRecord, 'spec'>): string {
  switch (refusal.why) {
    case 'no-such-priority-class':
      return `there is no PriorityClass named ${spec.priorityClassName}`;
    case 'refused-before':
      return `its controller's last pod was refused: ${refusal.failure.replace(/\.$/, '')}`;
    case 'limit-range':
      return `the LimitRange ${refusal.range} ${describeBound(refusal)}`;
    case 'quota-needs-amount':
      return `the quota ${refusal.quota} limits ${refusal.name}, which container ${refusal.container} does not set`;
    case 'quota-exceeded': {
      const { quota, name, asked, used, hard } = refusal;
      if (/^(count\/)?pods$/.test(name)) return `the quota ${quota} allows ${counted(hard, 'pod')}, and counts ${used}`;
      const amount = (value: number) => formatAmount(resourceOfQuota(name), value);
      return `the quota ${quota} allows ${amount(hard)} of ${name}, of which ${amount(used)} is used, and it needs ${amount(asked)}`;
    }
  }
}

export function describeNotCreated(event: PodEvent & { type: 'not-created' }): string {
  return event.why === 'predecessor-not-ready'
    ? `Its StatefulSet does not create it until ${event.predecessor.name} is Ready.`
    : `The API server refuses it, because ${describeAdmissionRefusal(event, event.pod)}.`;
}

const JOB_FAILURES: Record<JobFailure, string> = {
  'backoff-limit': 'which has no retry left (backoffLimit)',
  'failure-policy': 'whose podFailurePolicy says so',
  'failed-index': 'since its index is not run again (backoffLimitPerIndex or podFailurePolicy)',
  'max-failed-indexes': 'which then has more failed indexes than maxFailedIndexes',
};

export const describeJobFailure = ({ pod, why }: PodEvent & { type: 'job-failed' }): string =>
  why
    ? `Its loss fails the Job ${pod.owner?.name}, ${JOB_FAILURES[why]}.`
    : 'Its Job has failed, and does not replace it.';

export const describeUnknown = ({ why, pod }: PodEvent & { type: 'unknown' }): string =>
  why === 'gated'
    ? `A gate holds it back: ${listed(pod.spec.schedulingGates ?? [])}.`
    : 'Fargate starts a node for it.';
