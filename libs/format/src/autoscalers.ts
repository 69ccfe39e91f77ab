import { formatAmount, resourceNoun } from './amounts';

interface TargetChange {
  readonly resource: string;
  readonly container: string | null;
  readonly fromPercent: number;
  readonly toPercent: number;
}

export function describeTargetChange(hpa: string, { resource, container, fromPercent, toPercent }: TargetChange) {
  const metric = `${resourceNoun(resource)} target${container === null ? '' : ` for ${container}`}`;
  return `The autoscaler ${hpa}'s ${metric} goes from ${fromPercent}% to ${toPercent}%, so that the number of replicas stays the same.`;
}

interface Advice {
  readonly recommendation: { readonly reason: string };
  readonly withTarget: { readonly reason: string } | null;
  readonly verticalAutoscaler: { name: string; setsRequest: boolean; request: number | null } | null;
}

/** Why a request is to change or to stay, with what autoscalers have to do with it. */
export function explainAdvice(resource: string, { recommendation, withTarget, verticalAutoscaler: vpa }: Advice) {
  const opinion =
    vpa?.request &&
    !vpa.setsRequest &&
    `The VerticalPodAutoscaler ${vpa.name}, which changes nothing, recommends ${formatAmount(resource, vpa.request)}.`;
  return [withTarget?.reason, recommendation.reason, opinion].filter(Boolean).join(' ');
}
