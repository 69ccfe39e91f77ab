import type { ClusterView, NodeRecord, PodRecord, UsageSample, WorkloadRef } from '@bayplan/cluster';
import type { SchedulerConfig } from '@bayplan/scheduler';
import type { RecentPeaks } from '../usage/recent-peaks';
import type { Evidence, Severity } from './finding';
import type { WorkloadFacts } from './workload-facts';

/** The `rules` part of the configuration. */
export interface RuleSettings {
  /** By rule: the least severity of its findings, or `off`. */
  readonly severity: Readonly<Partial<Record<string, Severity | 'off'>>>;
  /** Node labels whose values fail together, besides nodes and zones. */
  readonly failureDomains: readonly string[];
}

export const DEFAULT_RULE_SETTINGS: RuleSettings = { severity: {}, failureDomains: [] };

export interface RuleContext {
  readonly view: ClusterView;
  /** Only a sample that is fresh. */
  readonly usage?: UsageSample;
  /** A server's, for the present. */
  readonly recentPeaks?: RecentPeaks;
  /** Likewise. */
  readonly recentLosses?: { of(workload: WorkloadRef): readonly PodRecord[] };
  readonly settings: RuleSettings;
  /** The default is kube-scheduler's own. */
  readonly scheduler?: SchedulerConfig;
}

/** A rule's word on one subject. */
export interface Verdict {
  readonly severity: Severity;
  readonly summary: string;
  readonly evidence?: Evidence;
  /** Tells apart a rule's several verdicts on one subject, and becomes part of the id. */
  readonly qualifier?: string;
}

export type Verdicts = Verdict | readonly Verdict[] | undefined;

/** Rules are pure. Opt-outs and configured severities are applied for them. */
export interface Rule {
  readonly name: string;
  /**
   * Set where a verdict can change though no node did, nor any of the subject's own pods and controllers:
   * through the room that others leave, their labels or budgets. Such rules are swept after every change.
   */
  readonly readsOthers?: true;
  /** Such rules are swept after every reading of usage. */
  readonly readsUsage?: true;
  /** Asked of every workload, DaemonSets and Jobs included. `facts.placement.hasSpread` is false for those. */
  workload?(facts: WorkloadFacts, context: RuleContext): Verdicts;
  node?(node: NodeRecord, context: RuleContext): Verdicts;
  /** Asked of pending pods that have no workload. */
  pod?(pod: PodRecord, context: RuleContext): Verdicts;
}
