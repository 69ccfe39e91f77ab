import { controllerOf, type ClusterView } from '@bayplan/cluster';
import { memoise, sumOf } from '@bayplan/common';
import { findingsOf, isAtLeast, ruleNamed, type JudgedFinding, type RuleCheck } from '../findings';
import { byLabel, placementOf, spreadOf } from '../spread';
import { FixSubject } from './subject';

/** How a simulated cluster compares with the real one. */
export interface Judgement {
  readonly view: ClusterView;
  readonly result: 'mended' | 'eased' | 'no-better';
  /** How much is still wrong, in pods or in rules. */
  readonly extent: number;
  /** The finding, where it still holds. */
  readonly remaining: JudgedFinding | undefined;
  /** Findings that are new, or worse. */
  readonly sideEffects: readonly JudgedFinding[];
}

export function extentOfFinding(finding: JudgedFinding | undefined): number {
  if (!finding) return 0;
  const { crowding, faults, pods, replicas = 0, desiredReplicas = 0 } = finding.evidence;
  if (finding.traits.includes('loss')) return Math.max(1, desiredReplicas - replicas);
  if (!crowding) return (faults ?? pods)?.length ?? 1;
  return Math.max(
    1,
    sumOf(Object.values(crowding.counts), (count) => Math.max(0, count - crowding.mostPerDomain)),
  );
}

const countsPending = ({ finding }: FixSubject) => finding?.traits.includes('pending') ?? true;

function extentIn(subject: FixSubject, view: ClusterView, remaining: JudgedFinding | undefined): number {
  if (!countsPending(subject)) return extentOfFinding(remaining);
  const pods = subject.podsIn(view);
  const pending = pods.filter(({ node }) => node === undefined).length;
  const set = controllerOf(view, subject.workload);
  // An ordered StatefulSet creates no further pod while one is Pending.
  const holdsBack = pending > 0 && set?.kind === 'StatefulSet' && !set.parallelPodManagement;
  return pending + (holdsBack ? Math.max(0, (set.replicas ?? 0) - pods.length) : 0);
}

/** Imagined pods have no usage, and an objective is a subject's `requirement`. */
const findingsIn = ({ workload, context }: FixSubject, view: ClusterView, only?: (rule: RuleCheck) => boolean) =>
  findingsOf(
    workload,
    { ...context, view },
    (rule) => !rule.reads.includes('usage') && !rule.reads.includes('survival') && (only?.(rule) ?? true),
  );

const extentBefore = memoise((subject: FixSubject) => extentIn(subject, subject.view, subject.finding));

const isBetter = (subject: FixSubject, extent: number) => extent === 0 || extent < extentBefore(subject);

const findingsBefore = memoise((subject: FixSubject) => findingsIn(subject, subject.view));

const fullest = ({ workload }: FixSubject, view: ClusterView, topologyKey: string) =>
  spreadOf(view, placementOf(view, workload), byLabel(topologyKey)).worst?.replicas.length ?? 0;

function isSideEffect(subject: FixSubject, found: JudgedFinding): boolean {
  if (found.severity === 'info' && ruleNamed(subject.context.rules, found.rule)?.isMinorAtInfo) return false;
  const was = findingsBefore(subject).find(({ id }) => id === found.id);
  if (!was || !isAtLeast(was.severity, found.severity)) return true;
  return isAtLeast(found.severity, 'warning') && extentOfFinding(found) > extentOfFinding(was);
}

/** A rollout that would hang is left to the trial, which can mend that too. */
const mayHarm = (subject: FixSubject, traits: JudgedFinding['traits']) =>
  !subject.wantsPodsToRun && !traits.includes('rollout');

/** A fix must not undo another. */
function isHarm(
  subject: FixSubject,
  view: ClusterView,
  { severity, traits, evidence: { crowding } }: JudgedFinding,
): boolean {
  if (!mayHarm(subject, traits) || !isAtLeast(severity, 'warning')) return false;
  // A crowded zone is not reported while all replicas share a node, so a new finding need not mean more risk.
  return (
    !crowding || fullest(subject, view, crowding.topologyKey) > fullest(subject, subject.view, crowding.topologyKey)
  );
}

function judgeBy(subject: FixSubject, view: ClusterView, after: readonly JudgedFinding[]): Judgement {
  const { finding } = subject;
  const remaining = finding && after.find(({ id }) => id === finding.id);
  const sideEffects = after.filter((found) => found !== remaining && isSideEffect(subject, found));
  const extent = extentIn(subject, view, remaining);
  const harms = sideEffects.some((found) => isHarm(subject, view, found));
  return {
    view,
    result: harms || !isBetter(subject, extent) ? 'no-better' : extent > 0 ? 'eased' : 'mended',
    extent,
    remaining,
    sideEffects,
  };
}

export const judgeOutcome = (subject: FixSubject, view: ClusterView): Judgement =>
  judgeBy(subject, view, findingsIn(subject, view));

/** Such an outcome is no better, and it takes no rule to tell. */
export const leavesAsManyPending = (subject: FixSubject, view: ClusterView): boolean =>
  countsPending(subject) && !isBetter(subject, extentIn(subject, view, undefined));

/** Whether what had been mended has come undone, in its old form or as another finding. */
export function hasRelapsed(subject: FixSubject, mended: Judgement, view: ClusterView): boolean {
  // The other rules find only side effects, which are not asked for here.
  const bearsOnResult = ({ name, traits }: RuleCheck) =>
    mayHarm(subject, traits) || (name === subject.finding?.rule && !countsPending(subject));
  const { extent, result } = judgeBy(subject, view, findingsIn(subject, view, bearsOnResult));
  return extent > mended.extent || result === 'no-better';
}

export const worseOf = (a: Judgement | undefined, b: Judgement): Judgement =>
  a && (a.extent - b.extent || a.sideEffects.length - b.sideEffects.length) >= 0 ? a : b;
