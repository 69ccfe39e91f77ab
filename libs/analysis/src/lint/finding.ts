import type { WorkloadRef } from '@bayplan/cluster';
import {
  findingId,
  isAtLeast,
  subjectFields,
  type Finding,
  type JudgedFinding,
  type RuleSettings,
  type Severity,
  type Subject,
  type Trait,
} from '../findings';

/** These two exist only for manifests. */
export const INVALID_MANIFEST = 'invalid-manifest';
export const PREEMPTS_PODS = 'preempts-pods';

/** What to change: an object, by its place in the input, and a field such as `spec.minAvailable`. */
export interface Site {
  readonly index: number;
  readonly field: string;
}

export type LintFinding = Finding & { readonly site: Site };

export interface Linted {
  readonly findings: readonly LintFinding[];
  /** What was assumed, left out or not checked. */
  readonly notes: readonly string[];
}

/** A bare pod counts as a workload of the kind Pod. */
export const subjectFor = ({ namespace, kind, name }: WorkloadRef): Subject =>
  kind === 'Pod' ? { type: 'pod', namespace, name } : { type: 'workload', workload: { namespace, kind, name } };

export function findingOn(
  workload: WorkloadRef,
  rule: string,
  severity: Severity,
  summary: string,
  traits: readonly Trait[] = [],
): JudgedFinding {
  const subject = subjectFor(workload);
  return { id: findingId(rule, subject), rule, traits, severity, ...subjectFields(subject), summary, evidence: {} };
}

export const atLeast = (severity: Severity, floor: Severity): Severity =>
  isAtLeast(severity, floor) ? severity : floor;

/** The least severity that the configuration gives the rule, where it gives one. */
export function floorOf({ severity }: RuleSettings, rule: string): Severity | undefined {
  const floor = severity[rule];
  return floor === 'off' ? undefined : floor;
}

/** The rules then give their own severities, which a gate weighs before it applies the configured ones. */
export const withoutFloors = (settings: RuleSettings): RuleSettings => ({
  ...settings,
  severity: Object.fromEntries(Object.entries(settings.severity).filter(([, floor]) => floor === 'off')),
});
