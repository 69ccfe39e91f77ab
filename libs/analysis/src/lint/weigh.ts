// What a rule's finding counts for in a gate, and whether a change is to answer for it.
import { isActive, isSpot, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { budgetStatus } from '@bayplan/simulator';
import { isAtLeast, workloadOrPodOf, type JudgedFinding, type RuleSettings, type Severity } from '../findings';
import { BY_NODE, byLabel, coverageOf, placementRulesOf, WorkloadFacts, type RuleFault } from '../spread';
import { atLeast, floorOf } from './finding';

/** The others make a rule work less well. */
export function doesNothing(view: ClusterView, facts: WorkloadFacts, { fault, topologyKey }: RuleFault): boolean {
  if (fault === 'topology-key-missing') return coverageOf(facts.placement.eligible, topologyKey).values.size === 0;
  // On a cluster of one node, no rule could do better.
  if (fault === 'one-domain') return coverageOf(view.nodes(), topologyKey).values.size > 1;
  return fault === 'selector-misses-own-pods' || fault === 'selector-matches-nothing';
}

/** It would allow an eviction if all its pods ran, and why they do not is another finding's to say. */
function waitsForPods(view: ClusterView, { namespace, evidence: { budgets = [] } }: JudgedFinding): boolean {
  const budget = budgets.length === 1 ? view.get('PodDisruptionBudget', namespace ?? '', budgets[0] ?? '') : undefined;
  const status = budget && budgetStatus(view, budget);
  return status !== undefined && status.desiredHealthy < status.expectedPods;
}

const isAllTogether = ({ evidence: { crowding } }: JudgedFinding) =>
  crowding !== undefined && Object.keys(crowding.counts).length === 1;

/** Some findings are only notes on a running cluster, and worth stopping before they ship. Undefined for one that is not told. */
export function weighed(view: ClusterView, finding: JudgedFinding): JudgedFinding | undefined {
  const facts = new WorkloadFacts(view, workloadOrPodOf(finding));
  const { rule, traits, evidence } = finding;
  const raised = facts.isPlaceholder ? finding : { ...finding, severity: atLeast(finding.severity, 'warning') };
  if (rule === 'budget-blocks-drain') return waitsForPods(view, finding) ? undefined : raised;
  if (rule === 'ineffective-rule') {
    const idle = evidence.faults?.filter((fault) => doesNothing(view, facts, fault)) ?? [];
    const faults = [...new Set([...idle, ...(evidence.faults ?? [])])];
    return idle.length > 0 ? { ...raised, evidence: { faults } } : finding;
  }
  if (traits.includes('pending') && facts.workload.kind === 'Pod') return raised;
  const isOnOneNode = rule === 'node-colocation' && isAllTogether(finding) && view.count('Node') > 1;
  return isOnOneNode ? raised : finding;
}

/** The share of its replicas that the fullest domain holds. Undefined where it has too few to spread. */
function concentration(view: ClusterView, workload: WorkloadRef, topologyKey: string): number | undefined {
  const { worst, replicas } = new WorkloadFacts(view, workload).spread(byLabel(topologyKey));
  return worst && replicas > 1 ? worst.replicas.length / replicas : undefined;
}

const faultKey = ({ type, topologyKey, fault }: RuleFault) => `${type} ${topologyKey} ${fault}`;

export interface Side {
  readonly view: ClusterView;
  readonly finding: JudgedFinding | undefined;
}

type Judged = Side & { readonly finding: JudgedFinding };

/** Whether it is new, or worse than it was. */
export function isBrought(before: Side, after: Judged): boolean {
  const [was, is] = [before.finding, after.finding];
  const workload = workloadOrPodOf(is);
  const { crowding, faults, budgets } = is.evidence;
  if (crowding && !faults && !is.traits.includes('siblings')) {
    // A crowded zone is not reported while all replicas share a node, so a new finding need not mean more risk.
    const [then = 0, now = 0] = [before, after].map(({ view }) => concentration(view, workload, crowding.topologyKey));
    if (now <= then) return false;
    if (was) return true;
  }
  if (!was || !isAtLeast(was.severity, is.severity)) return true;
  if (faults) return faults.some((fault) => !was.evidence.faults?.some((old) => faultKey(old) === faultKey(fault)));
  if (budgets) return budgets.some((name) => !was.evidence.budgets?.includes(name));
  const [then, now] = [new WorkloadFacts(before.view, workload), new WorkloadFacts(after.view, workload)];
  // That the next rollout would hang was known. This is that rollout.
  if (is.traits.includes('rollout')) return now.hasOldPods && !then.hasOldPods;
  const lacking = ({ pods, serving, wantedReplicas }: WorkloadFacts) =>
    Math.max(wantedReplicas, pods.filter(isActive).length) - serving.length;
  return (is.traits.includes('pending') || is.traits.includes('failing')) && lacking(now) > lacking(then);
}

/** That something is present is for other linters to check. These are told where a change takes it away. */
const OF_PRESENCE = new Set(['single-replica', 'missing-requests', 'quorum-at-risk', 'spot-only']);

const hasRules = ({ placement: { revision } }: WorkloadFacts) =>
  revision !== undefined && placementRulesOf(revision).length > 0;

/** A note that nobody would act on in a pull request. */
export function isNoise(before: ClusterView, { finding, view }: Judged, settings: RuleSettings): boolean {
  const { rule, severity, evidence } = finding;
  if (atLeast(severity, floorOf(settings, rule) ?? 'info') !== 'info') return false;
  const factsIn = (state: ClusterView) => new WorkloadFacts(state, workloadOrPodOf(finding));
  // Where other nodes are open to its pods, the manifests did not choose spot capacity.
  if (rule === 'spot-only' && !factsIn(view).placement.eligible.every(isSpot)) return true;
  // Replicas that never had a rule were either apart by luck before, or worse off.
  if (rule === 'apart-by-luck') return !hasRules(factsIn(before));
  if (OF_PRESENCE.has(rule)) return factsIn(before).wantedReplicas < (rule === 'missing-requests' ? 1 : 2);
  return evidence.crowding !== undefined && !isAllTogether(finding);
}

/** A workload may be meant for one zone. One that ran in several, and is now held to one, loses what it had. */
export function withLostZones(before: ClusterView, finding: JudgedFinding): JudgedFinding {
  const {
    rule,
    evidence: { crowding },
  } = finding;
  if (rule !== 'zone-colocation' || crowding?.eligibleDomains !== 1 || !isAllTogether(finding)) return finding;
  const wasSpread = (concentration(before, workloadOrPodOf(finding), crowding.topologyKey) ?? 1) < 1;
  return wasSpread ? { ...finding, severity: atLeast(finding.severity, 'warning') } : finding;
}

/** Pods that do not run are worth a warning however seldom. So are replicas on one node, where that is no rare accident. */
const OFTEN = 1 / 4;

/** For what came about in only this share of the orderings. Undefined where that is not worth telling. */
export function severityByChance(finding: JudgedFinding, share: number): Severity | undefined {
  const { rule, traits, severity, evidence } = finding;
  if (severity === 'info') return undefined;
  const stopsPods = traits.some((trait) => trait === 'pending' || trait === 'failing' || trait === 'rollout');
  const isOnOneNode = evidence.crowding?.topologyKey === BY_NODE.key && isAllTogether(finding);
  return stopsPods || ((isOnOneNode || rule === 'preempts-pods') && share >= OFTEN) ? 'warning' : 'info';
}
