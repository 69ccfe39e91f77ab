// An HPA aims at a share of the request. Its replicas stay the same only if request times target does.
import type { HpaRecord } from '@bayplan/cluster';
import { memoise, sumOf } from '@bayplan/common';
import { resourceNoun } from '@bayplan/format';
import type { Sized } from './need';
import {
  isWorthARollout,
  recommend,
  refused,
  roundedUp,
  type Recommendation,
  type RequestChange,
  type Subject,
} from './recommend';

/** An HPA lets usage run 10% over its target, so above this its pods would outgrow their request before it acts. */
const MAX_TARGET_PERCENT = 90;
/** Below this a whole percent is too coarse, and the HPA is not keeping up anyway. */
const MIN_TARGET_PERCENT = 20;

type Metric = HpaRecord['resources'][number];

/** One resource of one container: what it requests, and what it would. */
export interface Resize {
  readonly name: string;
  readonly from: number;
  readonly to: number;
}

export interface TargetChange {
  readonly metric: Metric;
  readonly fromPercent: number;
  readonly toPercent: number;
}

/** A target that is an amount does not depend on the request. */
const metricsOn = (hpa: HpaRecord, resource: Sized) =>
  hpa.resources.filter(({ name, averageValue }) => name === resource && averageValue === undefined);

const counts = (metric: Metric, { name }: { name: string }) => (metric.container ?? name) === name;

function totalOf(metric: Metric, resizes: readonly Resize[], side: 'from' | 'to'): number {
  return sumOf(resizes, (resize) => (counts(metric, resize) ? resize[side] : 0));
}

/** `resizes` has every container that runs for as long as the pod, since the HPA adds up all their requests. */
export const targetChangesOf = (hpa: HpaRecord, resource: Sized, resizes: readonly Resize[]): TargetChange[] =>
  metricsOn(hpa, resource).flatMap((metric) => {
    const [from, to] = [totalOf(metric, resizes, 'from'), totalOf(metric, resizes, 'to')];
    const { utilization: fromPercent = 0 } = metric;
    const toPercent = from === to ? fromPercent : Math.round((fromPercent * from) / to);
    return toPercent === fromPercent ? [] : [{ metric, fromPercent, toPercent }];
  });

/** Takes back the same share of each cut, as far as it takes to keep the target from rising too high. */
function withinTarget(resizes: readonly Resize[], metric: Metric, resource: Sized): readonly Resize[] {
  const { utilization = 0 } = metric;
  const least = (totalOf(metric, resizes, 'from') * utilization) / Math.max(utilization, MAX_TARGET_PERCENT);
  const lack = least - totalOf(metric, resizes, 'to');
  if (lack <= 0) return resizes;
  const cutOf = (resize: Resize) => (counts(metric, resize) ? Math.max(0, resize.from - resize.to) : 0);
  const share = lack / sumOf(resizes, cutOf);
  return resizes.map((resize) => {
    if (cutOf(resize) === 0) return resize;
    const to = Math.min(resize.from, roundedUp(resource, resize.to + cutOf(resize) * share));
    return { ...resize, to: isWorthARollout(resize.from, to) ? to : resize.from };
  });
}

function obstacleTo(hpas: readonly HpaRecord[], metrics: readonly Metric[], wanted: readonly Resize[]) {
  if (hpas.length > 1) return 'It has more than one autoscaler, and Kubernetes then lets none of them act.';
  if (metrics.some(({ utilization }) => !utilization)) return 'Its target was not read.';
  const unset = wanted.find((resize) => resize.from === 0 && metrics.some((metric) => counts(metric, resize)));
  return unset && `It cannot act while ${unset.name} has no request, and would start to with one.`;
}

export interface Advice {
  readonly recommendation: Recommendation;
  readonly withTarget: RequestChange | null;
}

/** Moves the changes that an HPA would notice out of the recommendations, so that none is made without its target. */
export function advisorOn(
  resource: Sized,
  hpas: readonly HpaRecord[],
  subjects: readonly Subject[],
): (subject: Subject) => Advice {
  const adviceAlone = memoise((subject: Subject) => recommend(subject, resource));
  const metrics = hpas.flatMap((hpa) => metricsOn(hpa, resource));
  const wanted = subjects.map((subject): Resize => {
    const [{ name, requests }, alone] = [subject.container, adviceAlone(subject)];
    const from = requests[resource] ?? 0;
    return { name, from, to: alone.outcome === 'change' ? alone.request : from };
  });
  const unfit = obstacleTo(hpas, metrics, wanted);
  const resizes = unfit
    ? wanted
    : metrics.reduce<readonly Resize[]>((sofar, metric) => withinTarget(sofar, metric, resource), wanted);
  const isTooLow = ({ fromPercent, toPercent }: TargetChange) => toPercent < Math.min(fromPercent, MIN_TARGET_PERCENT);
  const obstacle =
    unfit ??
    (hpas.flatMap((hpa) => targetChangesOf(hpa, resource, resizes)).some(isTooLow)
      ? `The request that it needs would take a target under ${MIN_TARGET_PERCENT}%: check its maxReplicas first.`
      : undefined);

  return (subject) => {
    const [{ container }, alone] = [subject, adviceAlone(subject)];
    const hpa = hpas.find((one) => metricsOn(one, resource).some((metric) => counts(metric, container)));
    if (!hpa || (alone.outcome === 'refused' && alone.code === 'placeholder'))
      return { recommendation: alone, withTarget: null };
    const because = (why: string, withTarget: RequestChange | null = null): Advice => ({
      recommendation: refused('autoscaled', `The autoscaler ${hpa.name} scales on ${resourceNoun(resource)}. ${why}`),
      withTarget,
    });
    if (alone.outcome !== 'change') return because(alone.reason);
    if (obstacle) return because(obstacle);
    const { from = 0, to = from } = resizes.find(({ name }) => name === container.name) ?? {};
    if (to === from) return because(`A much lower request would take a target over ${MAX_TARGET_PERCENT}%.`);
    const reason =
      to === alone.request ? alone.reason : `Any lower, and the target would have to be over ${MAX_TARGET_PERCENT}%.`;
    return because('The request can change only together with its target.', {
      request: to,
      limit: alone.limit,
      reason,
    });
  };
}
