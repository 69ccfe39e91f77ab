import { isInScope, requireGroups } from '@bayplan/analysis/capacity';
import { requireNode } from '@bayplan/analysis/inventory';
import { basisOfPrices, monthlyPriceOf } from '@bayplan/analysis/money';
import {
  assumptionsFor,
  codeOf,
  describeJudgedNode,
  holdersOf,
  holdersOfNode,
  judgeNodes,
  partialDumpWarnings,
  priceScaleDown,
  standingOf,
  STANDINGS,
  summarise,
  type Holder,
  type JudgedNode,
} from '@bayplan/analysis/scale-down';
import { classOf, poolOf, pricesIn, sameWorkload, type ClusterView, type PriceListRecord } from '@bayplan/cluster';
import type { AnswerContext, AnswerFunction } from './context';
import { mapPage, sortedPageOf, type SortValue } from './paging';
import { sift } from './sift';

/** No node has as many. */
const MAX_BLOCKERS = 1e6;

const SORT_VALUES: Record<string, (judged: JudgedNode, prices?: PriceListRecord) => SortValue> = {
  node: ({ node }) => node.name,
  pool: ({ node }) => poolOf(node) ?? null,
  verdict: (judged) => STANDINGS.indexOf(standingOf(judged)) * MAX_BLOCKERS + judged.holds.length,
  blockers: ({ holds }) => holds.length,
  price: ({ node }, prices) => (prices ? monthlyPriceOf(prices, node) : null),
};

function caveatsOf(view: ClusterView, judged: readonly JudgedNode[]) {
  const prices = pricesIn(view);
  return {
    warnings: partialDumpWarnings(view),
    notes: assumptionsFor(view, judged),
    ...(prices && { prices: basisOfPrices(prices) }),
  };
}

/** Pricing takes a simulation for each, so only those among the whole cluster's worst have a price. */
async function ownHolders({ visible, run }: AnswerContext, judged: readonly JudgedNode[], priced: readonly Holder[]) {
  const holders = (await run(holdersOf(judged, visible))).map(
    (holder) => priced.find(({ workload }) => sameWorkload(workload, holder.workload)) ?? holder,
  );
  return { holders, summary: summarise(judged, holders) };
}

/** Only the nodes of the page are put into words. */
export const listScaleDown: AnswerFunction<'capacity/scale-down'> = async (context, query) => {
  const { pool, zone, code, workload, sort } = query;
  requireGroups(context.view, query);
  const { judged, now, priceList, ...whole } = await context.cached(
    { name: 'scale-down', parameters: [pool, zone], isSameForAll: true },
    async ({ view, scheduler, run }) => {
      const nodes = view.nodes().filter((node) => classOf(node) === 'regular' && isInScope(node, { pool, zone }));
      const all = await run(judgeNodes(view, nodes, scheduler));
      const holders = await run(holdersOf(all));
      const priced = await run(priceScaleDown(view, all, holders, scheduler));
      const overall = { summary: summarise(all, holders), holders, ...priced, ...caveatsOf(view, all) };
      return { judged: all, now: view.now, priceList: pricesIn(view), ...overall };
    },
  );
  const passes = (each: JudgedNode) =>
    (code === undefined || each.holds.some((hold) => codeOf(hold) === code)) &&
    (workload === undefined || holdersOfNode(each).some(({ key }) => key === workload));
  const { matching, counts } = await context.run(sift(judged, passes, { byVerdict: [query.verdict, standingOf] }));
  const valueOf = SORT_VALUES[sort?.replace(/^-/, '') ?? ''];
  const order = sort && valueOf && { sort, valueOf: (each: JudgedNode) => valueOf(each, priceList) };
  const page = await context.run(sortedPageOf(matching, ({ node }) => node.name, order, query));
  return {
    ...mapPage(page, (each) => describeJudgedNode(each, now, priceList)),
    ...whole,
    ...(!context.visible.isAll && (await ownHolders(context, judged, whole.holders))),
    ...(query.counts === 'true' && { counts }),
  };
};

export const scaleDownOfNode: AnswerFunction<'nodes/{name}/scale-down'> = async (context, { name }) => {
  const view = context.view.fork();
  const [judged] = await context.run(judgeNodes(view, [requireNode(view, name)], context.scheduler));
  if (!judged) throw new Error(`The node ${name} was not judged`);
  return { ...describeJudgedNode(judged, view.now, pricesIn(view)), ...caveatsOf(view, [judged]) };
};
