// Ties and timing decide where each pod lands, so a plan follows several futures, and promises only what holds in all.
import { distinctWorkloads, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { allFindings, findingsOf, isAtLeast, type JudgedFinding } from '../findings';
import { checkObjectives } from '../survival';
import { extentOfFinding, type FixContext } from '../trials';
import { futuresForObjectives, isLarge, type Setting } from './setting';

/** The cluster in each. Those that have turned out alike so far share one view. */
export type Futures = readonly ClusterView[];

const FUTURES = { usual: 16, large: 2 };
/** The workloads that no step touches, are costly to judge and hardly differ among futures. */
const FEW = 3;

export const futuresAtStart = (setting: Setting): Futures =>
  Array.from({ length: isLarge(setting) ? FUTURES.large : FUTURES.usual }, () => setting.start);

export const distinct = (futures: Futures): ClusterView[] => [...new Set(futures)];

/** A finding in the future where it is worst. */
export interface Sighting {
  readonly finding: JudgedFinding;
  readonly context: FixContext;
}

/** By the finding's ID: all that hold in any future. */
export type Survey = Map<string, Sighting>;

export const isMoreSevere = (a: JudgedFinding, b: JudgedFinding): boolean => !isAtLeast(b.severity, a.severity);

export const isWorse = (a: JudgedFinding, b: JudgedFinding): boolean =>
  a.severity === b.severity ? extentOfFinding(a) > extentOfFinding(b) : isMoreSevere(a, b);

function note(survey: Survey, context: FixContext, findings: readonly JudgedFinding[]): void {
  for (const finding of findings) {
    const known = survey.get(finding.id);
    if (!known || isWorse(finding, known.finding)) survey.set(finding.id, { finding, context });
  }
}

/** Imagined pods have no usage. Where the objectives cannot be judged again, their findings stay as they were. */
function* contextIn(
  setting: Setting,
  view: ClusterView,
  future: number,
  among?: readonly WorkloadRef[],
): Work<FixContext> {
  const context = { ...setting.context, view, usage: undefined };
  const futures = futuresForObjectives(setting);
  if (futures === 0) return context;
  return {
    ...context,
    survival: future < futures ? yield* checkObjectives(context, setting.objectives, among) : undefined,
  };
}

export function* surveyOf(setting: Setting, futures: Futures, workloads: readonly WorkloadRef[]): Work<Survey> {
  const survey: Survey = new Map();
  const among = distinctWorkloads(workloads);
  for (const [index, view] of distinct(futures).entries()) {
    const context = yield* contextIn(setting, view, index, among);
    for (const workload of among) {
      note(survey, context, findingsOf(workload, context));
      yield;
    }
  }
  return survey;
}

/** Every subject of the cluster in a few futures, and the `touched` workloads in all. */
export function* wholeSurveyOf(setting: Setting, futures: Futures, touched: readonly WorkloadRef[]): Work<Survey> {
  const survey = yield* surveyOf(setting, futures, touched);
  for (const [index, view] of (isLarge(setting) ? [] : distinct(futures).slice(0, FEW)).entries()) {
    const context = yield* contextIn(setting, view, index);
    note(survey, context, yield* allFindings(context));
  }
  return survey;
}
