import {
  HOSTNAME_LABEL,
  isActive,
  labelOf,
  REVISION_LABELS,
  selectsNode,
  templateHashOf,
  type ClusterView,
  type NodeRecord,
  type PodTemplate,
} from '@bayplan/cluster';
import {
  countsOwn,
  coverageOf,
  placementRulesOf,
  podsCountedBy,
  targetsOthers,
  type PlacementRule,
} from './placement-rules';
import { byLabel } from './topology';
import type { WorkloadFacts } from './workload-facts';

/** Why a placement rule cannot do what it says. */
export type Flaw = { readonly rule: PlacementRule } & (
  | { readonly fault: 'selector-misses-own-pods' | 'selector-matches-nothing' }
  /** `absentKey` is in its `matchLabelKeys`, and is another kind's label for a revision. */
  | { readonly fault: 'old-revision-counted'; readonly absentKey?: string }
  | { readonly fault: 'topology-key-missing'; readonly lacking: readonly NodeRecord[]; readonly allLackIt: boolean }
  | { readonly fault: 'one-domain'; readonly domain: string }
  | { readonly fault: 'selector-too-wide'; readonly others: readonly string[] }
);

type FlawFinder = (view: ClusterView, facts: WorkloadFacts, rule: PlacementRule, pod: PodTemplate) => Flaw | undefined;

const selectorFlaw: FlawFinder = (view, { workload }, rule, pod) =>
  countsOwn(view, rule, workload.namespace, pod.labels) || targetsOthers(view, rule, workload)
    ? undefined
    : { rule, fault: rule.type === 'affinity' ? 'selector-matches-nothing' : 'selector-misses-own-pods' };

const keyFlaw: FlawFinder = (_view, { placement: { eligible } }, rule) => {
  const { lacking } = coverageOf(eligible, rule.topologyKey);
  const allLackIt = lacking.length === eligible.length;
  return lacking.length > 0 ? { rule, fault: 'topology-key-missing', lacking, allLackIt } : undefined;
};

/** Nodes that are down or cordoned count here: the constraint has its use again once they are back. */
const domainFlaw: FlawFinder = (view, { placement, wantedReplicas }, rule, pod) => {
  const { constraint, topologyKey } = rule;
  if (!constraint || constraint.minDomains || topologyKey === HOSTNAME_LABEL || wantedReplicas < 2) return undefined;
  const [domain, another] = coverageOf(placement.eligible, topologyKey).values;
  if (domain === undefined || another !== undefined) return undefined;
  const isElsewhere = (node: NodeRecord) =>
    (labelOf(node.labels, topologyKey) ?? domain) !== domain && selectsNode(pod.spec, node);
  const hasOther = coverageOf(view.nodes(), topologyKey).values.size > 1 && view.nodes().some(isElsewhere);
  return hasOther ? undefined : { rule, fault: 'one-domain', domain };
};

/** A selector may cover several workloads on purpose, so it is at fault only where that leaves this one uneven. */
const widthFlaw: FlawFinder = (view, facts, rule, pod) => {
  const { workload } = facts;
  if (!rule.constraint || !countsOwn(view, rule, workload.namespace, pod.labels)) return undefined;
  const { worst, evenShare } = facts.spread(byLabel(rule.topologyKey));
  if (!worst || worst.replicas.length <= evenShare) return undefined;
  const own = view.podsOf(workload);
  const foreign = podsCountedBy(view, rule, workload.namespace).filter((other) => isActive(other) && !own.has(other));
  const others = [...new Set(foreign.map((other) => (view.workloadOf(other) ?? other).name))].sort();
  return others.length > 0 ? { rule, fault: 'selector-too-wide', others } : undefined;
};

const revisionFlaw: FlawFinder = (view, facts, rule, pod) => {
  const { kind = '', strategy, replicas = 0 } = facts.controller ?? {};
  // Hard anti-affinity promises that no two pods ever share a domain, so it is right to count the old ones.
  const balances = rule.type === 'spread' || (rule.type === 'anti-affinity' && !rule.hard);
  const key = templateHashOf(kind);
  if (!balances || !key || !strategy || strategy.type === 'Recreate' || replicas < 2) return undefined;
  const keys = (rule.constraint ?? rule.term)?.matchLabelKeys;
  const older = { ...pod.labels, [key]: 'an older one' };
  if (keys?.includes(key) || !countsOwn(view, rule, facts.workload.namespace, older)) return undefined;
  const absentKey = keys?.find((other) => REVISION_LABELS.includes(other));
  return { rule, fault: 'old-revision-counted', absentKey };
};

/** Of the newest revision's rules, unless another pod of the workload is given. */
export function flawsOf(
  view: ClusterView,
  facts: WorkloadFacts,
  pod: PodTemplate | undefined = facts.placement.revision,
): Flaw[] {
  if (!pod || !facts.placement.hasSpread) return [];
  return placementRulesOf(pod).flatMap((rule) => {
    const found = (...finders: FlawFinder[]) => finders.flatMap((find) => find(view, facts, rule, pod) ?? []);
    const idle = found(domainFlaw);
    // How a constraint counts does not matter while it has nothing to choose between.
    return [...found(selectorFlaw, keyFlaw), ...(idle.length > 0 ? idle : found(widthFlaw, revisionFlaw))];
  });
}
