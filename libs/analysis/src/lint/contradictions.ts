// Hard rules that no cluster can meet together.
import { matchesSelector, type ControllerRecord, type PodAffinityTerm } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { workloadRefOf } from '@bayplan/simulator';
import { withoutDetails, type Finding } from '../findings';
import { faultOf, placementRulesOf } from '../spread';
import { findingOn } from './finding';

/** Whether `wide` selects every pod that `narrow` does, on the same topology key. */
function covers(
  { labelSelector: wide, ...scope }: PodAffinityTerm,
  { labelSelector: narrow, ...other }: PodAffinityTerm,
) {
  if (!wide || !narrow || !sameContent(scope, other)) return false;
  return (
    matchesSelector({ matchLabels: wide.matchLabels }, narrow.matchLabels ?? {}) &&
    (wide.matchExpressions ?? []).every((each) => narrow.matchExpressions?.some((own) => sameContent(own, each)))
  );
}

export function judgeContradictions(controller: ControllerRecord): Finding[] {
  const { template, replicas = 1 } = controller;
  if (!template || replicas === 0) return [];
  const hard = placementRulesOf(template).filter((rule) => rule.hard);
  const wanted = hard.flatMap(({ type, term }) => (type === 'affinity' && term ? term : []));
  const rule = hard.find(
    ({ type, term }) => type === 'anti-affinity' && term && wanted.some((own) => covers(term, own)),
  );
  // The first pod is let off an affinity to its own kind.
  const mayStart = wanted.every(({ labelSelector }) => matchesSelector(labelSelector, template.labels));
  if (!rule || (mayStart && replicas === 1)) return [];
  const summary = `${mayStart ? 'At most one' : 'None'} of its pods can run: its hard affinity on ${rule.topologyKey} asks for the very pods that its hard anti-affinity avoids. Remove one of the two, or give the affinity a wider topology key.`;
  const finding = findingOn(workloadRefOf(controller), 'unschedulable', 'warning', summary, ['pending']);
  return [{ ...withoutDetails(finding), evidence: { faults: [faultOf(rule, 'violated')] }, detailed: true }];
}
