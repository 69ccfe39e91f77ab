import { controllerOf, isActive, isReplica, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import type { JudgedFinding, RuleContext } from '../findings';
import { optOutsOf } from '../findings/opt-out';
import { WorkloadFacts } from '../findings/workload-facts';
import { BY_NODE, byLabel, placementOf, type Spread } from '../spread';

type Alerted = Pick<JudgedFinding, 'rule' | 'workload' | 'evidence'>;

/** How things stood while a finding last held. */
interface Baseline {
  /** Nodes, where there is no crowding. */
  readonly eligibleDomains: number;
  readonly crowding?: { readonly topologyKey: string; readonly fullestShare: number };
}

/** Those that a rollout may bring about, or hide, in passing. */
const SPREAD_RULES = new Set([
  'node-colocation',
  'zone-colocation',
  'domain-colocation',
  'spread-violated',
  'quorum-at-risk',
  'spot-only',
]);

export function isRollingOut(view: ClusterView, { rule, workload }: Alerted): boolean {
  if (!workload || !SPREAD_RULES.has(rule)) return false;
  const facts = new WorkloadFacts(view, workload);
  if (!facts.rollingOut) return false;
  if (facts.controller) return true;
  // A custom resource is not read, and may keep a canary beside the stable revision for days: only movement tells.
  return facts.pods.length !== facts.desiredReplicas || facts.pods.some((pod) => !pod.ready || !isActive(pod));
}

export function baselineOf(
  view: ClusterView,
  { rule, workload, evidence: { crowding } }: Alerted,
): Baseline | undefined {
  if (crowding) {
    const counts = Object.values(crowding.counts);
    const fullestShare =
      (crowding.counts[crowding.domain] ?? 0) /
      Math.max(
        counts.reduce((a, b) => a + b, 0),
        1,
      );
    return { eligibleDomains: crowding.eligibleDomains, crowding: { topologyKey: crowding.topologyKey, fullestShare } };
  }
  // Of the rules without crowding, only this one needs somewhere better to exist.
  return workload && rule === 'early-spill'
    ? { eligibleDomains: placementOf(view, workload).eligible.length }
    : undefined;
}

const fullestShareOf = ({ worst, replicas }: Spread) => (replicas < 2 ? 0 : (worst?.replicas.length ?? 0) / replicas);

/** There are fewer places to be, and the replicas are no better off than they were. */
function easedByLosingNodes(view: ClusterView, facts: WorkloadFacts, finding: Alerted, baseline: Baseline): boolean {
  const { crowding } = baseline;
  const spread = facts.spread(crowding ? byLabel(crowding.topologyKey) : BY_NODE);
  if (spread.eligibleDomains.size >= baseline.eligibleDomains) return false;
  if (crowding) return fullestShareOf(spread) >= crowding.fullestShare;
  return facts.pods.some((pod) => isReplica(view, pod) && finding.evidence.pods?.includes(pod.name));
}

function isSwitchedOff({ view, settings }: RuleContext, rule: string, workload: WorkloadRef): boolean {
  const controller = controllerOf(view, workload);
  const annotated = [
    ...(controller ? [controller] : view.podsOf(workload)),
    view.get('Namespace', '', workload.namespace),
  ];
  return settings.severity[rule] === 'off' || optOutsOf(annotated)(rule);
}

/** Why a finding that has eased is not cured. A workload that is deleted or scaled to zero is short of nothing. */
export function keptOpen(
  context: RuleContext,
  finding: Alerted,
  baseline: Baseline | undefined,
): 'short-of-replicas' | 'nodes-ineligible' | undefined {
  const { workload, rule } = finding;
  if (!workload || isSwitchedOff(context, rule, workload)) return undefined;
  const facts = new WorkloadFacts(context.view, workload);
  if (!facts.placement.hasSpread || facts.controller?.deletionAt !== undefined) return undefined;
  const desired = facts.desiredReplicas ?? facts.pods.filter(isActive).length;
  if (facts.placement.replicas.length < desired) return 'short-of-replicas';
  return baseline && easedByLosingNodes(context.view, facts, finding, baseline) ? 'nodes-ineligible' : undefined;
}
