import { requireNamespaces } from '@bayplan/analysis/inventory';
import { breakDownCost, costRankKey, rankCost } from '@bayplan/analysis/money';
import { partialDumpWarnings } from '@bayplan/analysis/wording';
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

export const COST_ANSWERS = {
  async 'usage/cost'(context, query) {
    const chosen = requireNamespaces(context, query);
    const found = await breakdownOf(context, query.period, query.by);
    if (!found) return { overview: null, items: [], next: null };
    const { breakdown, basis, warnings } = found;
    const { overview, items } = rankCost(breakdown, chosen);
    return { overview: { ...overview, basis, warnings }, ...pageOf(items, costRankKey, query) };
  },
} satisfies AnswerFunctions;
