import { controllerOf, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { changeOf, editOfType, isValid, patchesWorkload } from '../edits';
import { workloadOrPodOf } from '../findings';
import { describeSuccess, type UndatedFix } from '../fixes';
import { findFixes } from '../rules';
import { search } from '../trials';
import { isWrittenBack } from '../wording';
import { surveyOf, type Sighting } from './futures';
import { namesUnknownPod, objectionTo, type Offer } from './objections';
import { isAbout, withStep, withSurvey, type Progress } from './progress';
import type { Setting } from './setting';
import { isShutOut } from './shut-out';

/** Enough to spread a stack of a dozen replicas by deletions. */
const MAX_STEPS = 12;

const UNNAMED = 'Its fix deletes a pod that an earlier step makes, and that has no name yet.';

/** A patch lasts. A deletion disturbs less, and needs less room. */
export type Preference = 'patches' | 'deletions';

/** Why a finding gets no step, and what a person can do about it. */
export interface Obstacle {
  /** Undefined where no fix was found at all. */
  readonly why: string | undefined;
  readonly mend: UndatedFix | undefined;
}

/** A workload's patches are one step where they also work together, and their rollout makes its deletions needless. */
function* merged(setting: Setting, before: Progress, apart: Progress): Work<Progress> {
  const steps = apart.steps.slice(before.steps.length);
  const changes = steps.map(({ success }) => success.change);
  const [subject, last] = [steps[0]?.subject, changes.at(-1)];
  if (!subject || !last || steps.length < 2 || !patchesWorkload(last)) return apart;
  const change = changeOf(
    subject,
    changes.filter(patchesWorkload).flatMap(({ edits }) => edits),
  );
  subject.maxPlacements *= 2;
  const { best: success } = isValid(change.after) ? yield* search(subject, [change]) : {};
  const offer = success && { subject, success, fix: describeSuccess(subject, success) };
  const together = offer && !objectionTo(setting, offer) ? yield* withStep(setting, before, offer) : undefined;
  if (typeof together !== 'object') return apart;
  const isAsGood = [...together.holding.values()].every(
    (finding) => !setting.aim.pursues(finding) || apart.holding.get(finding.id)?.severity === finding.severity,
  );
  return isAsGood ? together : apart;
}

/** A patch that something writes back would only cause a second rollout. */
function kindsToTry({ only }: Setting, sighting: Sighting, preference: Preference): Preference[] {
  // The search for a deletion is quick, and ends in advice.
  if (isShutOut(sighting)) return ['deletions'];
  if (only) return [only];
  const controller = controllerOf(sighting.context.view, workloadOrPodOf(sighting.finding));
  const prefersPatch = preference === 'patches' && !(controller && isWrittenBack(controller));
  return prefersPatch ? ['patches', 'deletions'] : ['deletions', 'patches'];
}

/** One that only makes the finding smaller calls for more steps, and a looser budget gives up protection. */
const isSecondBest = ({ success: { change, worst } }: Offer) =>
  worst.result !== 'mended' || editOfType(change, 'loosen-budget') !== undefined;

/** The first fix that works as a step. Each kind is searched for only once those before it have failed. */
function* stepFor(setting: Setting, progress: Progress, sighting: Sighting, preference: Preference) {
  let obstacle: Obstacle = { why: undefined, mend: undefined };
  function* firstToWork(offers: readonly Offer[]): Work<Progress | undefined> {
    for (const offer of offers) {
      const isUnnamed = namesUnknownPod(setting, offer.success.change);
      const outcome = isUnnamed
        ? UNNAMED
        : (objectionTo(setting, offer) ?? (yield* withStep(setting, progress, offer)));
      if (typeof outcome !== 'string') return outcome;
      // More room gives nothing up, so it is the mend to name.
      const addsRoom = offer.success.change.edits.every(({ type }) => type === 'add-nodes' || type === 'raise-limits');
      if (!obstacle.why || !obstacle.mend || addsRoom)
        obstacle = { why: outcome, mend: isUnnamed ? undefined : offer.fix };
    }
    return undefined;
  }
  const deferred: Offer[] = [];
  for (const [index, only] of kindsToTry(setting, sighting, preference).entries()) {
    const found = yield* findFixes(sighting.finding, { ...sighting.context, bestFixOnly: true, only });
    const offers = found.flatMap(({ fix, checked }) => (checked ? { fix, ...checked } : []));
    if (offers.length === 0 && !obstacle.why) obstacle = { why: undefined, mend: found[0]?.fix };
    const isEnough = (offer: Offer) => !isSecondBest(offer) || (index === 0 && only === 'deletions');
    deferred.push(...offers.filter((offer) => !isEnough(offer)));
    const next = yield* firstToWork(offers.filter(isEnough));
    if (next) return next;
  }
  return (yield* firstToWork(deferred)) ?? obstacle;
}

export interface Attempt {
  readonly progress: Progress;
  /** By the ID of each finding that was tried in vain. */
  readonly obstacles: ReadonlyMap<string, Obstacle>;
}

/** Adds steps for the workload's findings, worst first, and for those that these steps uncover. */
export function* mendWorkload(
  setting: Setting,
  from: Progress,
  workload: WorkloadRef,
  preference: Preference,
): Work<Attempt> {
  const { aim } = setting;
  const obstacles = new Map<string, Obstacle>();
  let survey = yield* surveyOf(setting, from.futures, [workload]);
  let progress: Progress = { ...from, holding: withSurvey(from.holding, [workload], survey) };
  const before = progress;
  /** As it was after the last step that lowered a risk. */
  let worthwhile = progress;
  while (progress.steps.length - from.steps.length < MAX_STEPS) {
    const [next] = [...survey.values()]
      .filter(({ finding }) => aim.pursues(finding) && isAbout(finding, workload) && !obstacles.has(finding.id))
      .sort((a, b) => aim.riskOf(b.finding) - aim.riskOf(a.finding));
    if (!next) break;
    const outcome = yield* stepFor(setting, progress, next, preference);
    if (!('steps' in outcome)) {
      obstacles.set(next.finding.id, outcome);
      continue;
    }
    progress = yield* merged(setting, before, outcome);
    if (progress.steps.at(-1)?.lowersRisk) worthwhile = progress;
    survey = yield* surveyOf(setting, progress.futures, [workload]);
  }
  return { progress: worthwhile, obstacles };
}
