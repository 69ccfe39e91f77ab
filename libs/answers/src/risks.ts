import { findingId, type Objective, type ObjectiveResult } from '@bayplan/analysis/findings';
import { requireNamespace } from '@bayplan/analysis/inventory';
import { changesBetween, describeRanking, rankRisks, whySetApart } from '@bayplan/analysis/risks';
import { RULES } from '@bayplan/analysis/rules';
import { nodesToLose, zonesToLose } from '@bayplan/analysis/simulation';
import {
  describeHistory,
  describeMiss,
  describeResult,
  loadsAfterLosing,
  stateOf,
  zoneOutlooks,
} from '@bayplan/analysis/survival';
import { partialDumpWarnings } from '@bayplan/analysis/wording';
import type { ObjectiveConfig, ObjectiveStatus } from '@bayplan/api/objectives';
import type { Report } from '@bayplan/api/report';
import { parseSelector } from '@bayplan/cluster';
import { HOUR_MS } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import type { AnswerContext, AnswerFunctions } from './context';
import { COST_ANSWERS } from './cost';
import { USAGE_ANSWERS } from './usage';

const WEEK_MS = 7 * 24 * HOUR_MS;
const MONTH_MS = 30 * 24 * HOUR_MS;
const MAX_MISSES = 20;
const TOP = 5;

export const objectivesIn = (configured: readonly ObjectiveConfig[]): Objective[] =>
  configured.map(({ selector, ...rest }) => ({ ...rest, selector: selector ? parseSelector(selector) : undefined }));

/** Findings and survival catch up with the live view, so the view is read after they have come. */
export async function rankingOf(
  { view, findings, survival: survivalOf, scheduler, run }: AnswerContext,
  namespace?: string,
) {
  const survival = await survivalOf();
  const judged = await findings();
  const context = { view: view.fork(), survival, scheduler, rules: RULES };
  return { context, ranking: await run(rankRisks(context, judged, namespace)) };
}

export async function risksOf(answering: AnswerContext, limit: number, namespace?: string) {
  const { context, ranking } = await rankingOf(answering, namespace);
  return describeRanking(context, ranking, limit);
}

const describeMisses = ({ misses }: ObjectiveResult) =>
  misses.slice(0, MAX_MISSES).map((miss) => ({
    workload: miss.workload,
    findingId: findingId('objective-missed', { type: 'workload', workload: miss.workload }, miss.objective.name),
    domain: miss.casualties[0]?.domain ?? null,
    message: [describeMiss(miss), miss.breach].filter(Boolean).join(' '),
  }));

async function objectivesOf(context: AnswerContext, periodMs: number): Promise<ObjectiveStatus[]> {
  const { time, usage, run } = context;
  if (!context.hasObjectives) return [];
  const { objectives } = await context.survival();
  const [view, from] = [context.view.fork(), Math.max(0, time - periodMs)];
  const spans = await context.objectiveSpans(from, time);
  const statuses: ObjectiveStatus[] = [];
  for (const result of objectives) {
    const { name, survive } = result.objective;
    const domains = (survive === 'zone' ? zonesToLose : nodesToLose)(view);
    const own = spans?.filter(({ objective }) => objective === name);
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

async function wasteOf(context: AnswerContext): Promise<Report['waste']> {
  const query = { period: WEEK_MS, sort: 'waste' } as const;
  const { usageBasis, cluster } = await USAGE_ANSWERS.usage(context, query);
  if (!cluster.waste) return null;
  const { items } = await USAGE_ANSWERS['usage/workloads'](context, { ...query, limit: WASTE_CANDIDATES });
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

async function costOf(context: AnswerContext): Promise<Report['cost']> {
  const { overview, items } = await COST_ANSWERS['usage/cost'](context, {
    period: WEEK_MS,
    by: 'namespace',
    limit: TOP,
  });
  return overview ? { ...overview, namespaces: items.filter(({ cost }) => cost !== null) } : undefined;
}

/** Rebuilding a week-old cluster takes long, and what it was does not change, so its time is rounded for the cache. */
const weekAgo = ({ cached, time }: AnswerContext) => {
  const wanted = Math.floor((time - WEEK_MS) / HOUR_MS) * HOUR_MS;
  return cached({ name: 'risks a week ago', parameters: wanted }, async ({ earlier }) => {
    const then = await earlier(wanted);
    return then && { time: then.time, ranking: (await rankingOf(then)).ranking };
  });
};

export const RISKS_ANSWERS = {
  risks(context, { namespace, limit }) {
    if (namespace !== undefined) requireNamespace(context.view, namespace);
    return risksOf(context, limit, namespace);
  },

  objectives: async (context, { period }) => ({ items: await objectivesOf(context, period) }),

  async report(answering) {
    const { context, ranking } = await rankingOf(answering);
    const then = await weekAgo(answering);
    return {
      at: formatTime(context.view.now),
      nodes: context.view.count('Node'),
      pods: context.view.count('Pod'),
      warnings: partialDumpWarnings(context.view),
      zones: await answering.cached({ name: 'zones' }, ({ view, scheduler, usage, run }) =>
        run(zoneOutlooks(view, scheduler, usage)),
      ),
      objectives: await objectivesOf(answering, MONTH_MS),
      risks: describeRanking(context, ranking, TOP),
      waste: await wasteOf(answering),
      cost: await costOf(answering),
      changes: then ? { since: formatTime(then.time), ...changesBetween(then.ranking, ranking, context.view) } : null,
    };
  },
} satisfies AnswerFunctions;
