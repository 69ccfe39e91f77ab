import { objectKey, sameWorkload, workloadKey, type WorkloadRef } from '@bayplan/cluster';
import { sumOf, type Work } from '@bayplan/common';
import { replacesPods } from '../edits';
import { isAtLeast, ruleNamed, subjectNameOf, workloadOrPodOf, type JudgedFinding } from '../findings';
import { carryOut } from './carry-out';
import { isMoreSevere, isWorse, surveyOf, wholeSurveyOf, type Futures, type Survey } from './futures';
import type { Offer } from './objections';
import type { Setting } from './setting';

export interface Step extends Offer {
  readonly before: Futures;
  readonly after: Futures;
  readonly touched: readonly WorkloadRef[];
  readonly preempted: readonly WorkloadRef[];
  /** Those that it clears or eases, as they were before it. */
  readonly mends: readonly JudgedFinding[];
  /** Whether any of those goes, or becomes less severe. */
  readonly lowersRisk: boolean;
}

/** Some steps, and what they lead to. */
export interface Progress {
  readonly steps: readonly Step[];
  readonly futures: Futures;
  /** By ID: the findings that hold in any future, as last judged. */
  readonly holding: ReadonlyMap<string, JudgedFinding>;
  /** Judges the whole cluster after each step, and not only what the step touches. */
  readonly isWary: boolean;
}

export const isAbout = (finding: JudgedFinding, workload: WorkloadRef): boolean =>
  finding.node === null && sameWorkload(workloadOrPodOf(finding), workload);

/** Which of several like pods is preempted turns on the second in which each started, so nothing may rest on that. */
export const isOfVictim = (steps: readonly Pick<Step, 'preempted'>[], finding: JudgedFinding): boolean =>
  steps.some(({ preempted }) => preempted.some((workload) => isAbout(finding, workload)));

export const MAY_BE_PREEMPTED = 'A step may preempt its pods, and which ones is not certain. Plan again afterwards.';

/** What the survey saw replaces what was known of those workloads. */
export function withSurvey(holding: Progress['holding'], workloads: readonly WorkloadRef[], survey: Survey) {
  const judged = new Set(workloads.map(workloadKey));
  const kept = [...holding].filter(
    ([, found]) => found.node !== null || !judged.has(workloadKey(workloadOrPodOf(found))),
  );
  return new Map([...kept, ...[...survey].map(([id, { finding }]) => [id, finding] as const)]);
}

/** A gain that rests on free room can be lost to a step that never touches its workload. */
function fragileGains({ context }: Setting, { steps, holding }: Progress): WorkloadRef[] {
  const restsOnRoom = ({ rule }: JudgedFinding) =>
    ruleNamed(context.rules, rule)?.reads.some((input) => input === 'others' || input === 'survival');
  return steps
    .flatMap(({ mends }) => mends)
    .flatMap((finding) => (!holding.has(finding.id) && restsOnRoom(finding) ? workloadOrPodOf(finding) : []));
}

/** The findings that are new, or more severe. Notes are left out. */
export const broughtBy = (before: Progress['holding'], after: Iterable<JudgedFinding>): JudgedFinding[] =>
  [...after].filter((finding) => {
    const was = before.get(finding.id);
    return isAtLeast(finding.severity, 'warning') && (!was || isMoreSevere(finding, was));
  });

/** A step may cost another workload a lesser risk than it takes away. It may never undo an earlier step. */
function setbackIn({ aim }: Setting, progress: Progress, holding: Progress['holding'], workload: WorkloadRef) {
  const gained = progress.steps.flatMap(({ mends }) => mends).filter(({ id }) => !progress.holding.has(id));
  const relapse = gained.find(({ id }) => holding.has(id));
  if (relapse)
    return `Its fix would undo an earlier step, and bring ${relapse.rule} back to ${subjectNameOf(relapse)}.`;
  const riskIn = (findings: Iterable<JudgedFinding>) =>
    sumOf(findings, (finding) => (isAbout(finding, workload) ? aim.riskOf(finding) : 0));
  const brought = broughtBy(progress.holding, holding.values()).filter((finding) => !isAbout(finding, workload));
  const [worst] = brought.sort((a, b) => aim.riskOf(b) - aim.riskOf(a));
  const gain = riskIn(progress.holding.values()) - riskIn(holding.values());
  return worst && (worst.severity === 'critical' || sumOf(brought, (finding) => aim.riskOf(finding)) >= gain)
    ? `Its fix would bring ${worst.rule} to ${subjectNameOf(worst)}.`
    : undefined;
}

/** A step can clear a finding of a workload that it never touches, by the room that it frees or a budget that they share. */
export function* withSideGains(setting: Setting, start: Progress, progress: Progress): Work<Progress> {
  const steps = [...progress.steps];
  const claimed = new Set(steps.flatMap(({ mends }) => mends.map(({ id }) => id)));
  for (const finding of start.holding.values()) {
    if (claimed.has(finding.id) || progress.holding.has(finding.id) || finding.node !== null) continue;
    if (isOfVictim(steps, finding)) continue;
    for (const [index, step] of [...steps.entries()].reverse()) {
      if (!(yield* surveyOf(setting, step.before, [workloadOrPodOf(finding)])).has(finding.id)) continue;
      steps[index] = { ...step, mends: [...step.mends, finding] };
      break;
    }
  }
  return { ...progress, steps };
}

/** The progress with the fix as one more step. A string says why it is none. */
export function* withStep(setting: Setting, progress: Progress, offer: Offer): Work<Progress | string> {
  const { workload, finding } = offer.subject;
  if (
    finding &&
    !replacesPods(offer.success.change) &&
    finding.evidence.crowding &&
    isOfVictim(progress.steps, finding)
  )
    return MAY_BE_PREEMPTED;
  const done = yield* carryOut(setting, progress.futures, offer, progress.steps.length);
  if (typeof done === 'string') return done;
  const { futures, touched, preempted, success } = done;
  const undone = progress.steps.flatMap((step) => step.mends).find((mended) => isOfVictim([done], mended));
  if (undone) return `Its fix may preempt pods of ${subjectNameOf(undone)}, which an earlier step mends.`;
  const judged = [...touched, ...fragileGains(setting, progress)];
  const survey = yield* (progress.isWary ? wholeSurveyOf : surveyOf)(setting, futures, judged);
  const holding = withSurvey(progress.holding, judged, survey);

  const mends = [...progress.holding.values()].filter((was) => {
    const is = holding.get(was.id);
    const isSure = isAbout(was, workload) || !isOfVictim([...progress.steps, done], was);
    return (!is || isWorse(was, is)) && isSure && touched.some((each) => isAbout(was, each));
  });
  if (!mends.some(({ id }) => id === finding?.id))
    return `Whether its fix helps ${objectKey(workload)} depends on where the pods of earlier steps land.`;
  const lowersRisk = mends.some((was) => {
    const is = holding.get(was.id);
    return setting.aim.pursues(was) && (!is || isMoreSevere(was, is));
  });
  const step = { ...offer, success, before: progress.futures, after: futures, touched, preempted, mends, lowersRisk };
  return (
    setbackIn(setting, progress, holding, workload) ?? {
      ...progress,
      steps: [...progress.steps, step],
      futures,
      holding,
    }
  );
}
