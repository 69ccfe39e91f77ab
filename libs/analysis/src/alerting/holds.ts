import { isActive, isReplica, setsOf, type ClusterView } from '@bayplan/cluster';
import { sumOf } from '@bayplan/common';
import { isSwitchedOff, ruleNamed, unreadInputsOf, type Hold, type JudgedFinding, type RuleContext } from '../findings';
import { byLabel, placementOf, type Spread } from '../spread';
import { WorkloadFacts } from '../spread/workload-facts';

type Alerted = Pick<JudgedFinding, 'rule' | 'workload' | 'evidence'>;

/** How things stood while a finding last held. */
interface Baseline {
  readonly eligibleNodes: number;
  readonly crowding?: { readonly topologyKey: string; readonly eligibleDomains: number; readonly fullestShare: number };
  /** Those that the finding could do without, since it held although they were not read. */
  readonly unreadKinds?: readonly string[];
}

const isHeldBy = (hold: Hold, { rules }: RuleContext, { rule }: Alerted) =>
  ruleNamed(rules, rule)?.holds.includes(hold) === true;

export function isRollingOut(context: RuleContext, finding: Alerted): boolean {
  const [{ view }, { workload }] = [context, finding];
  if (!workload || !isHeldBy('rollout', context, finding)) return false;
  const facts = new WorkloadFacts(view, workload);
  if (!facts.rollingOut) return false;
  if (facts.controller && workload.kind !== 'Rollout') return true;
  // A custom resource may keep a canary beside the stable revision for days: only movement tells.
  const sets = facts.controller && setsOf(view, workload);
  const wanted = sets ? sumOf(sets, ({ replicas = 0 }) => replicas) : facts.desiredReplicas;
  return facts.pods.length !== wanted || facts.pods.some((pod) => !pod.ready || !isActive(pod));
}

/** The kinds without which a finding cannot be told from its cure. */
function unreadBehind({ rules, view }: RuleContext, finding: Alerted): string[] {
  const rule = ruleNamed(rules, finding.rule);
  return rule && finding.workload ? unreadInputsOf(rule, view, finding.workload) : [];
}

export function baselineOf(context: RuleContext, finding: Alerted): Baseline | undefined {
  const room = isHeldBy('lost-nodes', context, finding) ? roomOf(context.view, finding) : undefined;
  const unreadKinds = unreadBehind(context, finding);
  return unreadKinds.length > 0 ? { eligibleNodes: 0, ...room, unreadKinds } : room;
}

function roomOf(view: ClusterView, { workload, evidence: { crowding } }: Alerted): Baseline | undefined {
  if (!workload) return undefined;
  const eligibleNodes = placementOf(view, workload).eligible.length;
  if (!crowding) return { eligibleNodes };
  const { topologyKey, counts, domain, eligibleDomains } = crowding;
  const fullestShare = (counts[domain] ?? 0) / (sumOf(Object.values(counts), (count) => count) || 1);
  return { eligibleNodes, crowding: { topologyKey, eligibleDomains, fullestShare } };
}

const fullestShareOf = ({ worst, replicas }: Spread) => (replicas < 2 ? 0 : (worst?.replicas.length ?? 0) / replicas);

/** There are fewer places to be, and the replicas are no better off than they were. */
function easedByLosingNodes(view: ClusterView, facts: WorkloadFacts, finding: Alerted, baseline: Baseline): boolean {
  const { crowding } = baseline;
  const hasFewerNodes = facts.placement.eligible.length < baseline.eligibleNodes;
  if (!crowding) {
    return hasFewerNodes && facts.pods.some((pod) => isReplica(view, pod) && finding.evidence.pods?.includes(pod.name));
  }
  const spread = facts.spread(byLabel(crowding.topologyKey));
  // Replicas that a lost node drives together onto one are no longer reported by zone, though no zone was lost.
  const hasFewerPlaces =
    spread.eligibleDomains.size < crowding.eligibleDomains || (hasFewerNodes && facts.nodeCount === 1);
  return hasFewerPlaces && fullestShareOf(spread) >= crowding.fullestShare;
}

/** Why a finding that has eased is not cured. A workload that is deleted or scaled to zero is short of nothing. */
export function keptOpen(
  context: RuleContext,
  finding: Alerted,
  baseline: Baseline | undefined,
): 'short-of-replicas' | 'nodes-ineligible' | 'kind-unread' | undefined {
  const { workload, rule } = finding;
  if (!workload || isSwitchedOff(rule, { type: 'workload', workload }, context)) return undefined;
  if (unreadBehind(context, finding).some((kind) => !baseline?.unreadKinds?.includes(kind))) return 'kind-unread';
  const facts = new WorkloadFacts(context.view, workload);
  if (!facts.placement.hasSpread || facts.controller?.deletionAt !== undefined) return undefined;
  if (facts.placement.replicas.length < facts.wantedReplicas) return 'short-of-replicas';
  return baseline && easedByLosingNodes(context.view, facts, finding, baseline) ? 'nodes-ineligible' : undefined;
}
