import { requireNamespace } from '@bayplan/analysis/inventory';
import { breakDownCost, costRankKey, rankCost } from '@bayplan/analysis/money';
import { pricesIn } from '@bayplan/cluster';
import type { AnswerContext, AnswerFunctions } from './context';
import { pageOf } from './paging';
import { usageReport } from './usage';

const breakdownOf = ({ cached }: AnswerContext, period: number, by: string) =>
  cached({ name: 'cost', parameters: [period, by] }, async (context) => {
    const prices = pricesIn(context.view);
    if (!prices) return undefined;
    const { workloads } = await usageReport(context, period);
    return context.run(breakDownCost(context.view, prices, workloads, by));
  });

export const COST_ANSWERS = {
  async 'usage/cost'(context, query) {
    if (query.namespace !== undefined) requireNamespace(context.view, query.namespace);
    const breakdown = await breakdownOf(context, query.period, query.by);
    if (!breakdown) return { overview: null, items: [], next: null };
    const { overview, items } = rankCost(breakdown, query.namespace);
    return { overview, ...pageOf(items, costRankKey, query) };
  },
} satisfies AnswerFunctions;
