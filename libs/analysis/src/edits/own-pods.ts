import {
  isEmptySelector,
  matchesSelector,
  REVISION_LABELS,
  templateHashOf,
  type LabelSelector,
  type PodAffinityTerm,
  type SpreadConstraint,
} from '@bayplan/cluster';
import type { Place } from './draft';
import { supports } from './features';
import { EditTarget } from './target';

/** Selects the workload's pods, of every revision. */
export function ownSelector({ facts }: EditTarget): LabelSelector {
  const { controller, placement, pods } = facts;
  if (controller?.selector && !isEmptySelector(controller.selector)) return controller.selector;
  const shared = Object.entries(placement.revision?.labels ?? {}).filter(
    ([key, value]) => !REVISION_LABELS.includes(key) && pods.every(({ labels }) => labels[key] === value),
  );
  return { matchLabels: Object.fromEntries(shared) };
}

export function countsOwnPods({ facts, workload }: EditTarget, rule: SpreadConstraint | PodAffinityTerm): boolean {
  const isElsewhere =
    'namespaces' in rule && rule.namespaces?.includes(workload.namespace) === false && !rule.namespaceSelector;
  return !isElsewhere && matchesSelector(rule.labelSelector, facts.placement.revision?.labels ?? {});
}

/** The rule, counting only the pods of one revision where the cluster can do that and old and new pods overlap. */
export function perRevision<R extends SpreadConstraint | PodAffinityTerm>(
  { view, facts }: EditTarget,
  rule: R,
  type: Place['type'],
): R {
  const { labelSelector, matchLabelKeys = [] } = rule;
  const taken = [
    ...matchLabelKeys,
    ...Object.keys(labelSelector?.matchLabels ?? {}),
    ...(labelSelector?.matchExpressions ?? []).map(({ key }) => key),
    ...(('mismatchLabelKeys' in rule && rule.mismatchLabelKeys) || []),
  ];
  const key = templateHashOf(facts.workload.kind);
  const applies =
    key !== undefined &&
    facts.controller?.strategy?.type !== 'Recreate' &&
    labelSelector !== undefined &&
    !taken.includes(key) &&
    supports(view, type === 'spread' ? 'spreadLabelKeys' : 'affinityLabelKeys');
  return applies ? { ...rule, matchLabelKeys: [...matchLabelKeys, key] } : rule;
}
