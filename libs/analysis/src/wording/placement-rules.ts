import { formatSelector } from '@bayplan/cluster';
import { agree, counted, listed } from '@bayplan/format';
import type { Flaw, PlacementRule, RuleFault } from '../spread';
import { domainNoun } from './domains';

/** "soft anti-affinity on kubernetes.io/hostname" */
export const describeRule = ({ type, hard, topologyKey }: Omit<RuleFault, 'fault' | 'index'>): string =>
  `${hard ? 'hard' : 'soft'} ${{ spread: 'spread constraint', 'anti-affinity': type, affinity: 'pod affinity' }[type]} on ${topologyKey}`;

function describeSelectorFlaw({ constraint, selector, term, type }: PlacementRule): string {
  const written = constraint?.labelSelector ?? selector;
  const text = written && formatSelector(written);
  const elsewhere = term?.namespaces?.length || term?.namespaceSelector ? ' in the namespaces it names' : '';
  const missed = type === 'spread' ? "none of the workload's own pods" : 'no pod, not even its own';
  return text
    ? `selects ${text}${elsewhere}, which matches ${missed}`
    : `has ${written ? 'an empty' : 'no'} labelSelector${elsewhere}, so it counts no pods`;
}

function describeMissingKey({ rule, lacking, allLackIt }: Flaw & { fault: 'topology-key-missing' }): string {
  const nodes = lacking.length > 4 ? counted(lacking.length, 'eligible node') : listed(lacking.map(({ name }) => name));
  const who = allLackIt ? 'no eligible node has' : `${nodes} ${agree(lacking.length, 'lacks', 'lack')}`;
  const them = allLackIt ? 'every node' : agree(lacking.length, 'that node', 'those nodes');
  const effect =
    rule.hard && rule.type !== 'anti-affinity'
      ? `rules out ${them}`
      : rule.type === 'spread'
        ? `makes every soft spread constraint score 0 on ${them}`
        : `has no effect${allLackIt ? '' : ` on ${them}`}`;
  return `names a label that ${who}, and so ${effect}`;
}

function flawClause(flaw: Flaw): string {
  switch (flaw.fault) {
    case 'selector-matches-nothing':
    case 'selector-misses-own-pods':
      return describeSelectorFlaw(flaw.rule);
    case 'topology-key-missing':
      return describeMissingKey(flaw);
    case 'one-domain':
      return `does nothing, because the pods can use only one ${domainNoun(flaw.rule.topologyKey)} (${flaw.domain}) and minDomains is not set`;
    case 'selector-too-wide':
      return `also counts the pods of ${listed(flaw.others)}, so all of them can be even together while this workload is not`;
    case 'old-revision-counted':
      return `also counts the old pods in a rollout${flaw.absentKey ? ` (its matchLabelKeys has ${flaw.absentKey}, a label that these pods lack)` : ''}, so the new ones can end up uneven`;
  }
}

export const describeFlaw = (flaw: Flaw): string => `The ${describeRule(flaw.rule)} ${flawClause(flaw)}.`;
