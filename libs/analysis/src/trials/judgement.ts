import { controllerOf, type ClusterView } from '@bayplan/cluster';
import { memoise, sumOf } from '@bayplan/common';
import { findingsOf, isAtLeast, ruleNamed, type JudgedFinding } from '../findings';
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

function extentIn(subject: FixSubject, view: ClusterView, remaining: JudgedFinding | undefined): number {
  const countsPending = subject.finding?.traits.includes('pending') ?? true;
  if (!countsPending) return extentOfFinding(remaining);
  const pods = subject.podsIn(view);
  const pending = pods.filter(({ node }) => node === undefined).length;
  const set = controllerOf(view, subject.workload);
  // An ordered StatefulSet creates no further pod while one is Pending.
  const holdsBack = pending > 0 && set?.kind === 'StatefulSet' && !set.parallelPodManagement;
  return pending + (holdsBack ? Math.max(0, (set.replicas ?? 0) - pods.length) : 0);
}

/** Imagined pods have no usage, and an objective is a subject's `requirement`. */
const findingsIn = ({ workload, context }: FixSubject, view: ClusterView) =>
  findingsOf(workload, { ...context, view }, ({ reads }) => !reads.includes('usage') && !reads.includes('survival'));

const findingsBefore = memoise((subject: FixSubject) => findingsIn(subject, subject.view));

const fullest = ({ workload }: FixSubject, view: ClusterView, topologyKey: string) =>
  spreadOf(view, placementOf(view, workload), byLabel(topologyKey)).worst?.replicas.length ?? 0;

function isSideEffect(subject: FixSubject, found: JudgedFinding): boolean {
  if (found.severity === 'info' && ruleNamed(subject.context.rules, found.rule)?.isMinorAtInfo) return false;
  const was = findingsBefore(subject).find(({ id }) => id === found.id);
  if (!was || !isAtLeast(was.severity, found.severity)) return true;
  return isAtLeast(found.severity, 'warning') && extentOfFinding(found) > extentOfFinding(was);
}

/** A fix must not undo another. A rollout that would hang is left to the trial, which can mend that too. */
function isHarm(
  subject: FixSubject,
  view: ClusterView,
  { severity, traits, evidence: { crowding } }: JudgedFinding,
): boolean {
  if (subject.wantsPodsToRun || !isAtLeast(severity, 'warning') || traits.includes('rollout')) return false;
  // A crowded zone is not reported while all replicas share a node, so a new finding need not mean more risk.
  return (
    !crowding || fullest(subject, view, crowding.topologyKey) > fullest(subject, subject.view, crowding.topologyKey)
  );
}

export function judgeOutcome(subject: FixSubject, view: ClusterView): Judgement {
  const { finding } = subject;
  const after = findingsIn(subject, view);
  const remaining = finding && after.find(({ id }) => id === finding.id);
  const sideEffects = after.filter((found) => found !== remaining && isSideEffect(subject, found));
  const extent = extentIn(subject, view, remaining);
  const isBetter = extent === 0 || extent < extentIn(subject, subject.view, finding);
  const harms = sideEffects.some((found) => isHarm(subject, view, found));
  return {
    view,
    result: harms || !isBetter ? 'no-better' : extent > 0 ? 'eased' : 'mended',
    extent,
    remaining,
    sideEffects,
  };
}

/** Whether what had been mended has come undone, in its old form or as another finding. */
export function hasRelapsed(subject: FixSubject, mended: Judgement, view: ClusterView): boolean {
  const { extent, result } = judgeOutcome(subject, view);
  return extent > mended.extent || result === 'no-better';
}

export const worseOf = (a: Judgement | undefined, b: Judgement): Judgement =>
  a && (a.extent - b.extent || a.sideEffects.length - b.sideEffects.length) >= 0 ? a : b;
