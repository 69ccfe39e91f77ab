// Fixes compete for room, so their order and their kind decide how much can be cleared.
import { podRequests, workloadKey, type WorkloadRef } from '@bayplan/cluster';
import { groupBy, sumOf, type Work } from '@bayplan/common';
import { workloadOrPodOf, type JudgedFinding } from '../findings';
import { futuresAtStart, surveyOf, wholeSurveyOf } from './futures';
import { mendWorkload, type Attempt, type Obstacle, type Preference } from './mend-workload';
import { broughtBy, isAbout, withSideGains, withSurvey, type Progress } from './progress';
import { isLarge, type Setting } from './setting';

/** A later step may free the room that an earlier workload lacked. */
const MAX_ROUNDS = 3;

export interface Outcome extends Attempt {
  /** The warnings and worse that are new, or more severe. */
  readonly brought: readonly JudgedFinding[];
}

const openFor = ({ aim }: Setting, { holding }: Progress, workload: WorkloadRef) =>
  [...holding.values()].filter((finding) => isAbout(finding, workload) && aim.pursues(finding));

const openRiskOf = (setting: Setting, progress: Progress, workload: WorkloadRef) =>
  sumOf(openFor(setting, progress, workload), (finding) => setting.aim.riskOf(finding));

/** Takes the workloads in this order. */
export function* mendAll(
  setting: Setting,
  from: Progress,
  order: readonly WorkloadRef[],
  preference: Preference,
): Work<Attempt> {
  const obstacles = new Map<string, Obstacle>();
  const triedAfter = new Map<WorkloadRef, number>();
  let progress = from;
  for (let round = 0; round < (isLarge(setting) ? 1 : MAX_ROUNDS); round++) {
    for (const [done, workload] of order.entries()) {
      const doing = round === 0 ? 'Trying fixes' : 'Trying fixes again';
      yield { doing, done, total: order.length, unit: 'workloads' };
      if (triedAfter.get(workload) === progress.steps.length || openFor(setting, progress, workload).length === 0)
        continue;
      const attempt = yield* mendWorkload(setting, progress, workload, preference);
      progress = attempt.progress;
      for (const [id, obstacle] of attempt.obstacles) obstacles.set(id, obstacle);
      triedAfter.set(workload, progress.steps.length);
    }
  }
  return { progress, obstacles };
}

function* pass(
  setting: Setting,
  start: Progress,
  order: readonly WorkloadRef[],
  preference: Preference,
): Work<Outcome> {
  const { progress, obstacles } = yield* mendAll(setting, start, order, preference);
  if (progress.steps.length === 0) return { progress, obstacles, brought: [] };
  yield { doing: 'Checking the steps together' };
  const judged = [...order, ...progress.steps.flatMap(({ touched }) => touched)];
  const holding = withSurvey(progress.holding, judged, yield* wholeSurveyOf(setting, progress.futures, judged));
  const outcome = {
    progress: yield* withSideGains(setting, start, { ...progress, holding }),
    obstacles,
    brought: broughtBy(start.holding, holding.values()),
  };
  const harmsBystander = outcome.brought.some(({ id }) => !progress.holding.has(id));
  return harmsBystander && !start.isWary
    ? yield* pass(setting, { ...start, isWary: true }, order, preference)
    : outcome;
}

const riskLeftBy = ({ aim }: Setting, { progress, brought }: Outcome) =>
  sumOf(progress.holding.values(), (finding) =>
    aim.pursues(finding) || brought.includes(finding) ? aim.riskOf(finding) : 0,
  );

/** The largest share of any resource of the cluster that one of its pods asks for. */
function shareOfPod({ start }: Setting, workload: WorkloadRef): number {
  const [pod] = start.podsOf(workload);
  const shares = Object.entries(pod ? podRequests(pod.spec) : {}).map(
    ([resource, amount]) =>
      amount / (sumOf(start.nodes(), ({ allocatable }) => allocatable[resource] ?? 0) || Infinity),
  );
  return Math.max(Number.EPSILON, ...shares);
}

/** Those that stay at risk, although steps for them alone would do better. */
function* losersIn(setting: Setting, start: Progress, { progress }: Outcome, order: readonly WorkloadRef[]) {
  const losers: WorkloadRef[] = [];
  for (const workload of progress.steps.length > 0 ? order : []) {
    const left = openRiskOf(setting, progress, workload);
    const alone = left > 0 ? yield* mendWorkload(setting, start, workload, 'deletions') : undefined;
    if (alone && openRiskOf(setting, alone.progress, workload) < left) losers.push(workload);
  }
  return losers;
}

export interface Search extends Outcome {
  readonly start: Progress;
  /** The workloads that were tried, most at risk first. */
  readonly tried: readonly WorkloadRef[];
  /** Those that the plan fails only because others came first. */
  readonly losers: readonly WorkloadRef[];
}

/** The workloads of the findings, most at risk first. */
export function workloadsByRisk({ aim }: Setting, findings: readonly JudgedFinding[]): WorkloadRef[] {
  return [...groupBy(findings, (finding) => workloadKey(workloadOrPodOf(finding))).values()]
    .map((own) => ({ own, risk: sumOf(own, (finding) => aim.riskOf(finding)) }))
    .sort((a, b) => b.risk - a.risk)
    .flatMap(({ own }) => own.slice(0, 1).map(workloadOrPodOf));
}

/** Of a few strategies, the one that leaves the least risk, and then the one with the fewest steps. */
export function* searchPlan(
  setting: Setting,
  findings: readonly JudgedFinding[],
  tried: readonly WorkloadRef[],
): Work<Search> {
  const futures = futuresAtStart(setting);
  const known = new Map(findings.map((finding) => [finding.id, finding]));
  const holding = withSurvey(
    known,
    tried,
    yield* (isLarge(setting) ? surveyOf : wholeSurveyOf)(setting, futures, tried),
  );
  const start: Progress = { steps: [], futures, holding, isWary: false };
  let best = yield* pass(setting, start, tried, 'patches');
  const losers = isLarge(setting) ? [] : yield* losersIn(setting, start, best, tried);
  if (losers.length === 0) return { ...best, start, tried, losers };

  const density = new Map(
    tried.map((workload) => [workload, openRiskOf(setting, start, workload) / shareOfPod(setting, workload)]),
  );
  const densestFirst = tried.toSorted((a, b) => (density.get(b) ?? 0) - (density.get(a) ?? 0));
  const losersFirst = [...new Set([...losers, ...tried])];
  const orders = new Map([tried, densestFirst, losersFirst].map((order) => [order.map(workloadKey).join(), order]));
  const first = best;
  for (const order of orders.values()) {
    const other = yield* pass(setting, start, order, 'deletions');
    const lead = riskLeftBy(setting, best) - riskLeftBy(setting, other);
    if ((lead || best.progress.steps.length - other.progress.steps.length) > 0) best = other;
  }
  return { ...best, start, tried, losers: best === first ? losers : yield* losersIn(setting, start, best, tried) };
}
