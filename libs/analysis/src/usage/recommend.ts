import { controllerOf, type ClusterView, type Container, type PodSpec, type WorkloadRef } from '@bayplan/cluster';
import { HOUR_MS, MEBIBYTE } from '@bayplan/common';
import { formatAmount, formatCpu, formatDuration } from '@bayplan/format';
import type { ContainerRollup } from '../rollups';
import { lastingContainers } from './containers';
import { needOf, restraintOn, startupPeakOf, type Sized } from './need';
import { verticalAdviceOn } from './vertical-autoscaler';

type NoAdviceReason =
  | 'placeholder'
  | 'too-little-data'
  | 'oom-killed'
  | 'throttled'
  | 'autoscaled'
  | 'vertically-autoscaled'
  | 'autoscalers-unread'
  | 'injected'
  | 'pod-level';

export interface RequestChange {
  request: number;
  limit: number | null;
  reason: string;
}

export type Recommendation =
  | ({ outcome: 'change' } & RequestChange)
  | { outcome: 'keep'; reason: string }
  | { outcome: 'refused'; code: NoAdviceReason; reason: string };

/** Most of a day, so that the daily peak is likely to be in it. */
const MIN_HOURS = 20;
const MIN_CHANGE = 0.1;
const FLOOR = { cpu: 10, memory: 100 * MEBIBYTE };
const STEP = { cpu: 5, memory: MEBIBYTE };

export interface Subject {
  readonly view: ClusterView;
  readonly workload: WorkloadRef;
  readonly spec: PodSpec;
  readonly container: Container;
  readonly seen: ContainerRollup;
}

export const isWorthARollout = (from: number, to: number): boolean => Math.abs(to - from) > from * MIN_CHANGE;

export const roundedUp = (resource: Sized, amount: number): number =>
  Math.ceil(amount / STEP[resource]) * STEP[resource];

export const refused = (code: NoAdviceReason, reason: string): Recommendation => ({ outcome: 'refused', code, reason });

function refusalOf({ view, workload, spec, container, seen }: Subject, resource: Sized): Recommendation | undefined {
  if ((spec.priority ?? 0) < 0) {
    return refused('placeholder', 'Its priority is negative, so its request is taken to hold room for other pods.');
  }
  const vertical = verticalAdviceOn({ view, workload, container }, resource);
  if (vertical?.setsRequest) {
    const advice = vertical.request === null ? '' : `, and recommends ${formatAmount(resource, vertical.request)}`;
    return refused('vertically-autoscaled', `The VerticalPodAutoscaler ${vertical.name} sets this request${advice}.`);
  }
  if ((spec.podRequests?.[resource] ?? spec.podLimits?.[resource]) !== undefined) {
    return refused('pod-level', `The pod sets ${resource} for all its containers together.`);
  }
  if (seen.coveredMs < MIN_HOURS * HOUR_MS) {
    const amount = formatDuration(seen.coveredMs);
    const have =
      seen.coveredMs > 0 ? `has ${amount}` : seen.cpuMillis.peak === undefined ? 'has none' : 'has one reading';
    return refused('too-little-data', `A recommendation needs ${MIN_HOURS} hours of data, and this ${have}.`);
  }
  if (!view.wasRead('HorizontalPodAutoscaler')) {
    return refused('autoscalers-unread', 'Autoscalers cannot be read, and one may scale on this request.');
  }
  const template = controllerOf(view, workload)?.template;
  if (template && !lastingContainers(template.spec).some(({ name }) => name === container.name)) {
    return refused('injected', 'This container is not in the pod template: whatever injects it sets its requests.');
  }
  return undefined;
}

/** A floor stops a request from falling. It never raises one that is set. */
function floorOf({ container, seen }: Subject, resource: Sized): { amount: number; words: string } {
  const current = container.requests[resource] ?? 0;
  // On a busy node a pod gets little more than its request, and one that starts too slowly fails its probes.
  const startup = resource === 'cpu' && current > 0 ? (startupPeakOf(seen, resource) ?? 0) : 0;
  return startup > FLOOR[resource]
    ? {
        amount: Math.min(roundedUp(resource, startup), current),
        words: `the ${formatCpu(startup)} that it uses to start`,
      }
    : {
        amount: Math.min(FLOOR[resource], current || container.limits[resource] || Infinity),
        words: `the floor of ${formatAmount(resource, FLOOR[resource])}`,
      };
}

/** As if it had no HorizontalPodAutoscaler. */
export function recommend(subject: Subject, resource: Sized): Recommendation {
  const refusal = refusalOf(subject, resource);
  if (refusal) return refusal;
  const { container, seen } = subject;
  const current = container.requests[resource] ?? 0;
  const limit = container.limits[resource] || Infinity;
  const [need, floor] = [needOf(seen, resource), floorOf(subject, resource)];
  const request = Math.max(floor.amount, roundedUp(resource, need.amount));
  const isFloored = need.amount < floor.amount;
  const reason = isFloored ? `${need.reason}, is under ${floor.words}` : need.reason;
  const restraint = request < current && restraintOn(seen);
  if (restraint) return refused(restraint.code, `Nothing is lowered after ${restraint.what} in the period.`);
  if (request <= limit && !isWorthARollout(current, request)) {
    return { outcome: 'keep', reason: isFloored ? `${reason}.` : `${reason}, is within 10% of the request.` };
  }
  return { outcome: 'change', request, limit: request > limit ? request : null, reason: `${reason}.` };
}
