import type { Finding, Severity } from '@bayplan/api/findings';

type Fault = NonNullable<Finding['evidence']['faults']>[number];

export const SEVERITY_LABELS: Record<Severity, string> = { critical: 'Critical', warning: 'Warning', info: 'Info' };

export const subjectNameOf = ({ workload, node, pod }: Finding): string =>
  workload ? `${workload.namespace}/${workload.name}` : (node ?? pod ?? 'The cluster');

export const subjectKindOf = ({ workload, node, pod }: Finding): string =>
  workload?.kind ?? (node ? 'Node' : pod ? 'Pod' : 'Cluster');

/** Relative to the page's base. */
export const rulePageOf = (rule: string): string => `docs/rules/${encodeURIComponent(rule)}`;

const DOMAIN_NOUNS = new Map([
  ['kubernetes.io/hostname', 'node'],
  ['topology.kubernetes.io/zone', 'zone'],
]);

export const domainNounOf = (topologyKey: string): string => DOMAIN_NOUNS.get(topologyKey) ?? topologyKey;

const RULE_TYPES = { spread: 'spread constraint', 'anti-affinity': 'anti-affinity', affinity: 'pod affinity' };

export const placementRuleName = ({ type, hard, topologyKey }: Pick<Fault, 'type' | 'hard' | 'topologyKey'>): string =>
  `${hard ? 'Hard' : 'Soft'} ${RULE_TYPES[type]} by ${domainNounOf(topologyKey)}`;

export const FAULT_LABELS: Record<Fault['fault'], string> = {
  violated: 'Broken',
  'selector-misses-own-pods': 'Misses its own pods',
  'selector-matches-nothing': 'Matches no pod',
  'topology-key-missing': 'Nodes lack the label',
  'old-revision-counted': 'Counts old pods in a rollout',
};
