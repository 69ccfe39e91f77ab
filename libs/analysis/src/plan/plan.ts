import { objectKey, type WorkloadRef } from '@bayplan/cluster';
import { EVERY_NAMESPACE, type Work } from '@bayplan/common';
import { counted, formatTime, listed } from '@bayplan/format';
import { scaleDownsIn, simulate, startingPointOf } from '@bayplan/simulator';
import { workloadOrPodOf, worstFirst, type Fix, type JudgedFinding, type Severity, type Survival } from '../findings';
import { describeCourse, describeSuccess, withMoney } from '../fixes';
import type { Money } from '../money';
import { rankRisks } from '../risks';
import { describeResult, objectivesAmong, stateOf } from '../survival';
import type { FixContext } from '../trials';
import { AUTOSCALER_NAMES, partialDumpWarnings } from '../wording';
import { Aim, requireKnownNames, type PlanRequest } from './aim';
import { expectationsOf } from './expectations';
import { isMoreSevere, surveyOf } from './futures';
import { pricePlan } from './money';
import { patchesOf } from './patches';
import type { Progress, Step } from './progress';
import { isManaged, reasonsFor } from './remains';
import { scriptOf } from './script';
import { searchPlan, workloadsByRisk } from './search';
import { futuresForObjectives, isLarge, type Setting } from './setting';
import { summaryOf } from './summary';

export interface PlanStep extends Fix {
  readonly workload: WorkloadRef;
  /** The IDs of those that it clears, or makes smaller. */
  readonly findings: readonly string[];
}

export interface PlannedFinding extends Pick<
  JudgedFinding,
  'id' | 'rule' | 'severity' | 'namespace' | 'workload' | 'node' | 'pod' | 'summary'
> {
  readonly result: 'cleared' | 'remains' | 'new';
  /** These are for one that is not cleared. */
  readonly severityAfter: Severity | null;
  readonly why: string | null;
  readonly mend: Fix | null;
}

export interface Plan {
  readonly checkedAt: string;
  readonly summary: string;
  readonly money?: Money;
  readonly steps: readonly PlanStep[];
  /** Between them, these two have the ID of every finding that the request covers. */
  readonly clears: readonly string[];
  readonly remains: readonly string[];
  /** Those that the plan clears, brings, or looked for steps for in vain. */
  readonly findings: readonly PlannedFinding[];
  readonly warnings: readonly string[];
  readonly script: string;
  readonly patches: string;
}

export interface PlanContext extends FixContext {
  readonly survival: Survival;
  /** The instant of the view. */
  readonly at: number;
}

/** Workloads times nodes, since a fix takes time in proportion to the cluster. A count keeps plans repeatable. */
const EFFORT = 10_000;
const WORKLOADS = { least: 20, most: 200 };
const MAX_REMAINS_TOLD = 200;
const MAX_SCALE_DOWNS = 5;

const OBJECTIVES_NOT_JUDGED =
  'In a cluster this large the objectives were not judged again, so the steps may meet or break one. Check them afterwards.';

const affordableWorkloads = ({ start }: Setting) =>
  Math.max(WORKLOADS.least, Math.min(WORKLOADS.most, Math.floor(EFFORT / start.count('Node'))));

/** Each step lasts by itself. Together they may empty a node, and its removal may stack replicas again. */
function* warningsOfScaleDown(setting: Setting, { futures: [view] }: Progress, cleared: readonly JudgedFinding[]) {
  if (!view || cleared.length === 0 || isLarge(setting)) return [];
  const policy = { scheduler: setting.context.scheduler, messages: false } as const;
  const later = yield* simulate(view, [{ type: 'scale-down-nodes', most: MAX_SCALE_DOWNS }], policy);
  const removals = scaleDownsIn(later.events);
  if (removals.length === 0) return [];
  const survey = yield* surveyOf(setting, [later.view], cleared.map(workloadOrPodOf));
  const back = cleared.filter(({ id, severity }) => severity !== 'info' && survey.has(id));
  if (back.length === 0) return [];
  const who = listed([...new Set(removals.map(({ autoscaler }) => AUTOSCALER_NAMES[autoscaler]))]);
  const findings = listed(back.map((finding) => `${finding.rule} on ${objectKey(workloadOrPodOf(finding))}`));
  return [`Afterwards ${who} may remove ${counted(removals.length, 'node')}, which can bring back ${findings}.`];
}

/** An objective that is not known to hold has no finding, and so would pass for one that needs no step. */
const doubtsAbout = ({ objectives }: Survival, { objective: name, chosen = EVERY_NAMESPACE }: PlanRequest) =>
  objectivesAmong(objectives, chosen)
    .filter((result) => result.objective.name === name && stateOf(result) === 'unknown')
    .map((result) => `Whether the objective ${name} holds is not known. ${describeResult(result)}`);

function* describeStep({ subject, success, mends }: Step, aim: Aim, checkedAt: string): Work<PlanStep> {
  return {
    ...(yield* withMoney({ fix: describeSuccess(subject, success), checked: { subject, success } })),
    outcome: describeCourse(subject, success),
    checkedAt,
    workload: subject.workload,
    findings: mends
      .filter((finding) => aim.covers(finding))
      .sort(worstFirst)
      .map(({ id }) => id),
  };
}

/** `findings` are all that hold in the context's view, worst first. The view must not change until the work is done. */
export function* planFor(context: PlanContext, findings: readonly JudgedFinding[], request: PlanRequest): Work<Plan> {
  const { view, survival, scheduler } = context;
  requireKnownNames(request, view, survival, findings);
  yield { doing: 'Ranking the risks' };
  const aim = new Aim(request, view, survival, yield* rankRisks({ ...context, chosen: request.chosen }, findings));
  const { view: start } = yield* startingPointOf(view, scheduler);
  const objectives = survival.objectives.map(({ objective }) => objective);
  const setting: Setting = { context, start, aim, objectives, only: request.only };

  const mendable = findings.filter(
    (finding) => aim.pursues(finding) && finding.node === null && !isManaged(setting, finding),
  );
  const search = yield* searchPlan(
    setting,
    findings,
    workloadsByRisk(setting, mendable).slice(0, affordableWorkloads(setting)),
  );
  const { progress, brought } = search;
  const mended = new Set(progress.steps.flatMap(({ mends }) => mends.map(({ id }) => id)));
  const isCleared = ({ id }: JudgedFinding) => mended.has(id) && !progress.holding.has(id);
  const covered = findings.filter((finding) => aim.covers(finding));
  const [cleared, remaining] = [covered.filter(isCleared), covered.filter((finding) => !isCleared(finding))];
  const left = remaining.filter((finding) => aim.pursues(finding));
  const told = left.slice(0, MAX_REMAINS_TOLD);
  const isNew = ({ id }: JudgedFinding) => !told.some((finding) => finding.id === id);
  const isShown = ({ namespace }: JudgedFinding) => namespace === null || request.visible?.has(namespace) !== false;
  const added = brought.filter(isNew).sort(worstFirst);
  yield { doing: 'Explaining what remains' };
  const reasons = yield* reasonsFor(setting, search, [...told, ...added.filter(({ id }) => search.obstacles.has(id))]);

  const checkedAt = formatTime(context.at);
  const planned =
    (result: PlannedFinding['result']) =>
    (finding: JudgedFinding): PlannedFinding => {
      const { id, rule, severity, namespace, workload, node, pod, summary } = finding;
      const reason = reasons.get(id);
      return {
        id,
        rule,
        severity,
        namespace,
        workload,
        node,
        pod,
        summary,
        result,
        severityAfter: result === 'cleared' ? null : (progress.holding.get(id)?.severity ?? severity),
        why: reason?.why ?? null,
        mend: reason?.mend ? { ...reason.mend, checkedAt } : null,
      };
    };
  const steps: PlanStep[] = [];
  for (const step of progress.steps) steps.push(yield* describeStep(step, aim, checkedAt));
  const scripted = progress.steps.map((step, index) => ({
    title: `${objectKey(step.subject.workload)}: ${step.fix.title}`,
    command: step.fix.command ?? 'false',
    warnings: step.fix.warnings,
    ...expectationsOf(setting, step, progress.steps.slice(0, index)),
  }));
  const pursued = cleared.filter((finding) => aim.pursues(finding));
  return {
    checkedAt,
    summary: summaryOf({
      steps: steps.length,
      cleared: pursued.length,
      left: left.length,
      eased: left.filter((was) => isMoreSevere(was, progress.holding.get(was.id) ?? was)).length,
      lesserCleared: cleared.length - pursued.length,
      lesserLeft: remaining.length - left.length,
      brought: added.length,
    }),
    money: yield* pricePlan(setting, progress),
    steps,
    clears: cleared.map(({ id }) => id),
    remains: remaining.map(({ id }) => id),
    findings: [
      ...cleared.map(planned('cleared')),
      ...told.map(planned('remains')),
      ...added.filter(isShown).map(planned('new')),
    ],
    warnings: [
      ...partialDumpWarnings(view),
      ...doubtsAbout(survival, request),
      ...(isLarge(setting) && steps.length > 0
        ? ['In a cluster this large, only the workloads that the steps touch were judged again.']
        : []),
      ...(objectives.length > 0 && futuresForObjectives(setting) === 0 && steps.length > 0
        ? [OBJECTIVES_NOT_JUDGED]
        : []),
      ...(yield* warningsOfScaleDown(setting, progress, cleared)),
    ],
    script: scriptOf(scripted, checkedAt, context.kubectlTarget),
    patches: patchesOf(progress.steps),
  };
}
