import { requireNamespaces, type ChosenNamespaces } from '@bayplan/analysis/inventory';
import { breakDownCost, costRankKey, rankCost } from '@bayplan/analysis/money';
import { partialDumpWarnings } from '@bayplan/analysis/wording';
import type { PageQuery } from '@bayplan/api/common';
import { pricesIn } from '@bayplan/cluster';
import type { AnswerContext, AnswerFunctions } from './context';
import { pageOf } from './paging';
import { usageReport } from './usage';

const breakdownOf = ({ cached }: AnswerContext, period: number, by: string) =>
  cached({ name: 'cost', parameters: [period, by], isSameForAll: true }, async (context) => {
    const prices = pricesIn(context.view);
    if (!prices) return undefined;
    const { usageBasis, workloads } = await usageReport(context, period);
    const breakdown = await context.run(breakDownCost(context.view, prices, workloads, by));
    return { breakdown, basis: usageBasis.note, warnings: partialDumpWarnings(context.view) };
  });

export async function costAmong(
  context: AnswerContext,
  chosen: ChosenNamespaces,
  query: PageQuery & { period: number; by: string },
) {
  // Where only some of a namespace's workloads are chosen, its share is put together from theirs.
  const isPieced = chosen.takes !== undefined && query.by === 'namespace';
  const found = await breakdownOf(context, query.period, isPieced ? 'workload' : query.by);
  if (!found) return { overview: null, items: [], next: null };
  const { breakdown, basis, warnings } = found;
  const shares = isPieced ? breakdown.shares.map((share) => ({ ...share, name: share.namespace })) : breakdown.shares;
  const { overview, items } = rankCost({ ...breakdown, shares }, chosen);
  const rows = isPieced ? items.map((item) => ({ ...item, workload: null })) : items;
  return { overview: { ...overview, basis, warnings }, ...pageOf(rows, costRankKey, query) };
}

export const COST_ANSWERS = {
  'usage/cost': (context, query) => costAmong(context, requireNamespaces(context, query), query),
} satisfies AnswerFunctions;
