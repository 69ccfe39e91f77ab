// The disruption budgets that block every drain, whatever else the cluster has.
import { matchesSelector, type BudgetRecord, type ClusterView, type ControllerRecord } from '@bayplan/cluster';
import { sumOf } from '@bayplan/common';
import { counted } from '@bayplan/format';
import { budgetsOf, hpasOf, scaled } from '@bayplan/simulator';
import { withoutDetails, type Finding, type Fix } from '../findings';
import { describeEvictionRefusal } from '../wording';
import { findingOn } from './finding';
import { staticFix } from './static-fix';

const RULE = 'budget-blocks-drain';

/** Why it allows no eviction while all its pods are healthy, as a clause. */
function blockageOf({ minAvailable, maxUnavailable }: BudgetRecord, replicas: number | undefined): string | undefined {
  if (maxUnavailable !== undefined)
    return Number.parseInt(String(maxUnavailable), 10) === 0 ? `maxUnavailable is ${maxUnavailable}` : undefined;
  if (minAvailable === undefined) return 'it sets neither minAvailable nor maxUnavailable';
  if (minAvailable === '100%') return 'minAvailable is 100%';
  if (!replicas || scaled(minAvailable, replicas, Math.ceil) < replicas) return undefined;
  const rounded = typeof minAvailable === 'string' ? `, which rounds up to ${replicas},` : ',';
  return `minAvailable is ${minAvailable}${rounded} and it covers ${counted(replicas, 'replica')}`;
}

const coveredBy = ({ namespace, selector }: BudgetRecord, all: readonly ControllerRecord[]) =>
  all.filter(
    (controller) => controller.namespace === namespace && matchesSelector(selector, controller.template?.labels ?? {}),
  );

function loosen(view: ClusterView, budget: BudgetRecord, replicas: number | undefined, checkedAt: string): Fix[] {
  const fixes = staticFix(view, budget, [{ type: 'loosen-budget', budget, change: { type: 'one-at-a-time' } }], {
    mends: () => blockageOf({ ...budget, minAvailable: undefined, maxUnavailable: 1 }, replicas) === undefined,
    outcome: 'The eviction API then lets a pod go.',
    checkedAt,
  });
  const cost = 'A drain then interrupts the only replica. To avoid that, run a second one.';
  return fixes.map((fix) => ({ ...fix, costs: replicas === 1 ? [cost] : [] }));
}

function findingFor(
  subject: ControllerRecord | BudgetRecord,
  why: string,
  budgets: readonly BudgetRecord[],
  fixes: Fix[],
): Finding {
  const finding = findingOn(
    subject,
    RULE,
    'warning',
    `No node that runs a replica can be drained, even with every pod healthy: ${why}.`,
  );
  return {
    ...withoutDetails(finding),
    ...(subject.kind === 'PodDisruptionBudget' && { workload: null }),
    evidence: { budgets: budgets.map(({ name }) => name).sort() },
    fixes,
    detailed: true,
  };
}

function judgeBudget(
  view: ClusterView,
  budget: BudgetRecord,
  covered: readonly ControllerRecord[],
  checkedAt: string,
): Finding[] {
  const total = covered.length > 0 ? sumOf(covered, ({ replicas = 0 }) => replicas) : undefined;
  const blockage = total === 0 || !budget.selector ? undefined : blockageOf(budget, total);
  if (!blockage) return [];
  const autoscaled = covered.find((controller) =>
    hpasOf(view, controller).some((hpa) => hpa.maxReplicas > hpa.minReplicas),
  );
  const when = autoscaled && !blockageOf(budget, undefined) ? " at the autoscaler's minimum" : '';
  const why = `the disruption budget ${budget.name} allows no eviction, since ${blockage}${when}`;
  const fixes = loosen(view, budget, total, checkedAt);
  const subjects = covered.length > 0 ? covered.filter(({ replicas }) => replicas !== 0) : [budget];
  return subjects.map((subject) => findingFor(subject, why, [budget], fixes));
}

export function judgeBudgetsAlone(view: ClusterView, all: readonly ControllerRecord[], checkedAt: string): Finding[] {
  const overlaps = all.flatMap((controller) => {
    const budgets = budgetsOf(view, { namespace: controller.namespace, labels: controller.template?.labels ?? {} });
    const why = describeEvictionRefusal({ outcome: 'overlapping', budgets });
    return budgets.length > 1 && controller.replicas !== 0 ? findingFor(controller, why, budgets, []) : [];
  });
  const told = new Set(overlaps.map(({ id }) => id));
  // A drain leaves a DaemonSet's pods alone, and a Job's end by themselves.
  const passing = (['DaemonSet', 'Job', 'CronJob'] as const).flatMap((kind) => view.list(kind));
  const own = view.list('PodDisruptionBudget').flatMap((budget) => {
    const [covered, others] = [coveredBy(budget, all), coveredBy(budget, passing)];
    return others.length > 0 ? [] : judgeBudget(view, budget, covered, checkedAt);
  });
  return [...overlaps, ...own.filter(({ id }) => !told.has(id))];
}
