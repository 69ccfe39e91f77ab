// Edits that make the rules a workload has do what they say.
import { admitted, HOSTNAME_LABEL, ZONE_LABELS, type PodSpec } from '@bayplan/cluster';
import { flawsOf, type Flaw } from '../../findings/flaws';
import { coverageOf, describeRule, placementRulesOf, targetsOthers } from '../../findings/placement-rules';
import type { Case } from '../case';
import { isValid, mapRules, specEdit, type Draft, type Edit, type Place, type RuleChange } from '../draft';
import { countsOwnPods, ownSelector, perRevision, TEMPLATE_HASH } from './own-pods';

const isAt = (a: Place, b: Place) => a.type === b.type && a.hard === b.hard && a.index === b.index;

const atRule = (title: string, place: Place, change: RuleChange, cost?: string) =>
  specEdit(title, (spec) => mapRules(spec, (rule, at) => (isAt(at, place) ? change(rule, at) : rule)), cost);

function asAdmitted({ facts }: Case, spec: PodSpec) {
  const labels = facts.placement.revision?.labels ?? {};
  return { labels, spec: admitted({ labels, spec }) };
}

/** The label that a rule's author probably meant, if every eligible node has it. */
function intendedKey({ facts }: Case, key: string): string | undefined {
  const name = key.slice(key.lastIndexOf('/') + 1).toLowerCase();
  const guesses = /zone|^az$/.test(name) ? ZONE_LABELS : /host|node/.test(name) ? [HOSTNAME_LABEL] : [];
  return guesses.find((guess) => guess !== key && coverageOf(facts.placement.eligible, guess).lacking.length === 0);
}

interface Repair {
  readonly edit: Edit;
  /** The index of the rule that it removes, which moves up the rules behind it. */
  readonly drops?: number;
}

function repairOf(subject: Case, draft: Draft, { rule, fault }: Flaw): Repair | undefined {
  const name = `the ${describeRule(rule)}`;
  const drop = (cost?: string) => ({ edit: atRule(`remove ${name}`, rule, () => undefined, cost), drops: rule.index });
  if (fault === 'selector-matches-nothing')
    return drop('The pods no longer follow those that the rule was meant to select.');
  if (fault === 'selector-misses-own-pods') {
    const own = { labelSelector: ownSelector(subject), namespaces: undefined, namespaceSelector: undefined };
    return { edit: atRule(`make ${name} select the workload's own pods`, rule, (old) => ({ ...old, ...own })) };
  }
  if (fault !== 'topology-key-missing') return undefined;
  const topologyKey = intendedKey(subject, rule.topologyKey);
  const edit = topologyKey && atRule(`move ${name} to ${topologyKey}`, rule, (old) => ({ ...old, topologyKey }));
  if (edit && isValid(edit.apply(draft))) return { edit };
  const isPartly = coverageOf(subject.facts.placement.eligible, rule.topologyKey).values.size > 0;
  // Where some nodes have the key, a term still does its work on those, and harms no other rule.
  if (isPartly && rule.type !== 'spread') return undefined;
  return drop(
    isPartly ? `The pods are no longer spread by ${rule.topologyKey} on the nodes that do have that label.` : undefined,
  );
}

/** One for each selector that misses and each key that nodes lack. They can be applied singly, or all in this order. */
export function repairs(subject: Case, draft: Draft): Edit[] {
  return flawsOf(subject.view, subject.facts, asAdmitted(subject, draft.spec))
    .flatMap((flaw) => repairOf(subject, draft, flaw) ?? [])
    .filter(
      ({ edit, drops }, i, all) =>
        !all
          .slice(0, i)
          .some((other) => other.drops === drops && other.edit.title === edit.title && drops !== undefined),
    )
    .sort((a, b) => (b.drops ?? Number.MAX_SAFE_INTEGER) - (a.drops ?? Number.MAX_SAFE_INTEGER))
    .map(({ edit }) => edit);
}

/** Leaves alone hard anti-affinity, which promises that no two pods ever meet, and terms that also cover other workloads. */
export const countOneRevision = (subject: Case): Edit =>
  specEdit(`count only the pods of one revision (matchLabelKeys: ${TEMPLATE_HASH})`, (spec) => {
    const rules = placementRulesOf(asAdmitted(subject, spec));
    return mapRules(spec, (rule, place) => {
      const balances = place.type === 'spread' || (place.type === 'anti-affinity' && !place.hard);
      const isShared = rules.some(
        (found) => isAt(found, place) && targetsOthers(subject.view, found, subject.workload),
      );
      return balances && !isShared && countsOwnPods(subject, rule) ? perRevision(subject, rule, place.type) : rule;
    });
  });
