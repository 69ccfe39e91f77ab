import { findingId, type Objective, type ObjectiveResult } from '@bayplan/analysis/findings';
import {
  countPods,
  narrowedTo,
  requireNamespaces,
  takesWorkload,
  type ChosenNamespaces,
} from '@bayplan/analysis/inventory';
import { changesBetween, describeRanking, rankRisks, whySetApart } from '@bayplan/analysis/risks';
import { RULES } from '@bayplan/analysis/rules';
import { nodesToLose, zonesToLose } from '@bayplan/analysis/simulation';
import {
  describeHistory,
  describeMiss,
  describeResult,
  loadsAfterLosing,
  objectivesAmong,
  stateOf,
  zoneLosses,
  zoneOutlooks,
  type ObjectiveSpan,
} from '@bayplan/analysis/survival';
import { rankKey, summariseUsage } from '@bayplan/analysis/usage';
import { partialDumpWarnings } from '@bayplan/analysis/wording';
import type { ObjectiveConfig, ObjectiveStatus } from '@bayplan/api/objectives';
import type { Report } from '@bayplan/api/report';
import { parseSelector, parseWorkloadKey } from '@bayplan/cluster';
import { HOUR_MS, type NamespaceSet } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import type { AnswerContext, AnswerFunctions } from './context';
import { costAmong } from './cost';
import { pageOf } from './paging';
import { usageReport } from './usage';

const WEEK_MS = 7 * 24 * HOUR_MS;
const MONTH_MS = 30 * 24 * HOUR_MS;
const MAX_MISSES = 20;
const TOP = 5;

export const objectivesIn = (configured: readonly ObjectiveConfig[]): Objective[] =>
  configured.map(({ selector, ...rest }) => ({ ...rest, selector: selector ? parseSelector(selector) : undefined }));

/** Findings and survival catch up with the live view, so the view is read after they have come. */
export async function rankingOf(
  { view, findings, survival: survivalOf, scheduler, run }: AnswerContext,
  chosen?: ChosenNamespaces,
) {
  const survival = await survivalOf();
  const judged = await findings();
  const context = { view: view.fork(), survival, scheduler, rules: RULES, chosen };
  return { context, ranking: await run(rankRisks(context, judged)) };
}

export async function risksOf(answering: AnswerContext, limit: number, chosen: ChosenNamespaces) {
  const { context, ranking } = await rankingOf(answering, chosen);
  return describeRanking(context, ranking, limit);
}

const describeMisses = ({ misses }: ObjectiveResult) =>
  misses.slice(0, MAX_MISSES).map((miss) => ({
    workload: miss.workload,
    findingId: findingId('objective-missed', { type: 'workload', workload: miss.workload }, miss.objective.name),
    domain: miss.casualties[0]?.domain ?? null,
    message: [describeMiss(miss), miss.breach].filter(Boolean).join(' '),
  }));

const breachesAmong = (span: ObjectiveSpan, chosen: NamespaceSet): ObjectiveSpan => ({
  ...span,
  breaches: Object.fromEntries(
    Object.entries(span.breaches).filter(([key]) => chosen.has(parseWorkloadKey(key).namespace)),
  ),
});

async function objectivesOf(
  context: AnswerContext,
  periodMs: number,
  chosen: NamespaceSet,
): Promise<ObjectiveStatus[]> {
  const { time, usage, run } = context;
  if (!context.hasObjectives) return [];
  const { objectives } = await context.survival();
  const [view, from] = [context.view.fork(), Math.max(0, time - periodMs)];
  const spans = await context.objectiveSpans(from, time);
  const statuses: ObjectiveStatus[] = [];
  for (const result of objectivesAmong(objectives, chosen)) {
    const { name, survive } = result.objective;
    const domains = (survive === 'zone' ? zonesToLose : nodesToLose)(view);
    // The record is of the whole objective, so another team's miss would pass for theirs.
    const isWhole = objectives.some(
      (all) => all.objective.name === name && all.covered.length === result.covered.length,
    );
    const own =
      isWhole && spans?.filter(({ objective }) => objective === name).map((span) => breachesAmong(span, chosen));
    statuses.push({
      name,
      survive,
      state: stateOf(result),
      message: describeResult(result),
      workloads: result.covered.length,
      missed: result.misses.length,
      misses: describeMisses(result),
      loads: await run(loadsAfterLosing(view, usage, domains, result.covered)),
      history: own ? describeHistory(own, from, time) : null,
    });
  }
  return statuses;
}

/** More than are shown, since the user cannot change what the provider manages. */
const WASTE_CANDIDATES = 100;

async function wasteOf(context: AnswerContext, chosen: ChosenNamespaces): Promise<Report['waste']> {
  const { usageBasis, allocatable, workloads } = await usageReport(context, WEEK_MS);
  const theirs = workloads.filter((workload) => takesWorkload(chosen, workload));
  const { cluster } = summariseUsage(theirs, allocatable);
  if (!cluster.waste) return null;
  const { items } = pageOf(theirs, (workload) => rankKey(workload, 'waste'), { limit: WASTE_CANDIDATES });
  return {
    basis: usageBasis.note,
    total: cluster.waste,
    share: cluster.wasteShare ?? 0,
    items: items
      .flatMap(({ namespace, kind, name, requested, waste, wasteShare }) =>
        waste && wasteShare ? [{ workload: { namespace, kind, name }, requested, waste }] : [],
      )
      .filter(({ workload }) => !whySetApart(context.view, workload))
      .slice(0, TOP),
  };
}

async function costOf(context: AnswerContext, chosen: ChosenNamespaces): Promise<Report['cost']> {
  const { overview, items } = await costAmong(context, chosen, { period: WEEK_MS, by: 'namespace', limit: TOP });
  return overview ? { ...overview, namespaces: items.filter(({ cost }) => cost !== null) } : undefined;
}

/** Rebuilding a week-old cluster takes long, and what it was does not change, so its time is rounded for the cache. */
const weekAgo = ({ cached, time }: AnswerContext) => {
  const wanted = Math.floor((time - WEEK_MS) / HOUR_MS) * HOUR_MS;
  return cached({ name: 'risks a week ago', parameters: wanted, isSameForAll: true }, async ({ earlier }) => {
    const then = await earlier(wanted);
    return then && { time: then.time, ranking: (await rankingOf(then)).ranking };
  });
};

/** Both instants are ranked for the whole cluster, since the ranking of a week ago is shared among all teams. */
async function changesOf(
  answering: AnswerContext,
  chosen: ChosenNamespaces,
  now: Awaited<ReturnType<typeof rankingOf>>,
) {
  const then = await weekAgo(answering);
  if (!then) return null;
  const { context, ranking } = chosen.isAll ? now : await rankingOf(answering);
  return { since: formatTime(then.time), ...changesBetween(then.ranking, ranking, context.view, chosen) };
}

export async function reportOn(answering: AnswerContext, chosen: ChosenNamespaces): Promise<Report> {
  const now = await rankingOf(answering, chosen);
  const { view } = now.context;
  const losses = await answering.cached({ name: 'zones', isSameForAll: true }, (all) =>
    all.run(zoneLosses(all.view, all.scheduler, all.usage)),
  );
  return {
    at: formatTime(view.now),
    narrowedTo: narrowedTo(view, chosen),
    nodes: view.count('Node'),
    pods: countPods(view, chosen).total,
    warnings: partialDumpWarnings(view),
    zones: zoneOutlooks(losses, chosen),
    objectives: await objectivesOf(answering, MONTH_MS, chosen),
    risks: describeRanking(now.context, now.ranking, TOP),
    waste: await wasteOf(answering, chosen),
    cost: await costOf(answering, chosen),
    changes: await changesOf(answering, chosen, now),
  };
}

export const RISKS_ANSWERS = {
  risks: (context, query) => risksOf(context, query.limit, requireNamespaces(context, query)),

  objectives: async (context, query) => ({
    items: await objectivesOf(context, query.period, requireNamespaces(context, query)),
  }),

  report: (context, filter) => reportOn(context, requireNamespaces(context, filter)),
} satisfies AnswerFunctions;
