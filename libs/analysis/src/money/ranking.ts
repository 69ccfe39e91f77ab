// A breakdown as an answer gives it: in the currency, ranked, and in a few sentences.
import { billingTypeOf, instanceTypeOf, ON_DEMAND, type NodeRecord } from '@bayplan/cluster';
import { compareText, EVERY_NAMESPACE, groupBy, sumOf } from '@bayplan/common';
import { agree, atPrices, counted, formatMoney, listed } from '@bayplan/format';
import { takesWorkload, type ChosenNamespaces } from '../inventory';
import type { Breakdown, Share } from './breakdown';
import { basisOfPrices, fromCents } from './cents';
import { PARTS } from './split-node';

const centsOf = (shares: readonly Share[]) => sumOf(shares, ({ cents }) => sumOf(PARTS, (part) => cents[part]));

/** What is not known is null, and never zero. */
function partsOf(shares: readonly Share[]) {
  const sum = (part: (typeof PARTS)[number]) => fromCents(sumOf(shares, ({ cents }) => cents[part]));
  const isMeasured = shares.some(({ measuredPods }) => measuredPods > 0);
  return {
    needed: isMeasured ? sum('needed') : null,
    waste: isMeasured ? sum('waste') : null,
    unmeasured: sum('unmeasured'),
  };
}

function itemOf(shares: readonly Share[]) {
  const [pods, unpricedPods] = [sumOf(shares, (share) => share.pods), sumOf(shares, (share) => share.unpricedPods)];
  const { name = null, workload = null } = shares[0] ?? {};
  const amounts =
    pods > unpricedPods
      ? { cost: fromCents(centsOf(shares)), ...partsOf(shares) }
      : { cost: null, needed: null, waste: null, unmeasured: null };
  return { name, workload, pods, unpricedPods, ...amounts };
}

export type CostItem = ReturnType<typeof itemOf>;

const descending = (amount: number | null) =>
  String(Number.MAX_SAFE_INTEGER - Math.round((amount ?? -1) * 100 + 100)).padStart(16, '0');

/** The most waste first, and then the highest cost. It is unique, so it can serve as a cursor. */
export const costRankKey = ({ waste, cost, name }: CostItem): string =>
  `${descending(waste)}${descending(cost)}${name ?? ''}`;

function nameOfKind(node: NodeRecord): string {
  const [type, billing] = [instanceTypeOf(node) ?? 'no instance type', billingTypeOf(node)];
  return billing === ON_DEMAND ? type : `${type} ${billing}`;
}

function notesOn({ unpricedNodes, virtualNodes }: Breakdown): string[] {
  const kinds = [...groupBy(unpricedNodes, nameOfKind)].sort(([a], [b]) => compareText(a, b));
  const [unpriced, which] = [unpricedNodes.length, listed(kinds.map(([kind]) => kind))];
  return [
    unpriced > 0 &&
      `${counted(unpriced, 'node')} ${agree(unpriced, 'has no price, and is', 'have no price, and are')} left out: ${which}.`,
    virtualNodes > 0 &&
      `${counted(virtualNodes, 'virtual or Fargate node')} ${agree(virtualNodes, 'is', 'are')} left out, since such nodes are billed by the pod.`,
  ].filter((note) => typeof note === 'string');
}

function totalsOf({ totalCents, idleCents, shares }: Breakdown, own: readonly Share[]) {
  return {
    nodes: fromCents(totalCents),
    idle: fromCents(idleCents),
    otherNamespaces: fromCents(centsOf(shares) - centsOf(own)),
    ...partsOf(own),
  };
}

function summarise(
  breakdown: Breakdown,
  totals: ReturnType<typeof totalsOf>,
  { description }: ChosenNamespaces,
): string {
  const { prices, pricedNodes, unpricedNodes } = breakdown;
  const { nodes, idle, otherNamespaces, needed, waste, unmeasured } = totals;
  const money = (amount: number) => formatMoney(Math.max(0, amount), prices.currency);
  const parts = [
    needed !== null && `${money(needed)} is needed`,
    waste !== null && `${money(waste)} is requested and not used`,
    unmeasured > 0 && `${money(unmeasured)} is requested with no usage known`,
    description === undefined && `${money(idle)} is idle room`,
  ].filter((part) => typeof part === 'string');
  const which = counted(pricedNodes, unpricedNodes.length > 0 ? 'priced node' : 'node');
  const lead =
    description === undefined
      ? `The ${which} ${agree(pricedNodes, 'costs', 'cost')} ${money(nodes)} a month`
      : `The pods in ${description} take ${money(nodes - idle - otherNamespaces)} of the nodes' ${money(nodes)} a month`;
  return `${lead}, ${atPrices(prices)}.${parts.length > 0 ? ` Of that, ${listed(parts, Infinity)}.` : ''}`;
}

/** Only the chosen namespaces' pods are listed. The nodes and their idle room are still the whole cluster's. */
export function rankCost(breakdown: Breakdown, chosen: ChosenNamespaces = EVERY_NAMESPACE) {
  const { prices, pricedNodes, unpricedNodes, virtualNodes, shares } = breakdown;
  const own = shares.filter(({ namespace, workload }) =>
    workload ? takesWorkload(chosen, workload) : chosen.has(namespace),
  );
  const totals = pricedNodes > 0 ? totalsOf(breakdown, own) : null;
  const overview = {
    prices: basisOfPrices(prices),
    nodes: { priced: pricedNodes, unpriced: unpricedNodes.length, virtual: virtualNodes },
    totals,
    summary: totals ? summarise(breakdown, totals, chosen) : `No node's cost is known ${atPrices(prices)}.`,
    notes: notesOn(breakdown),
  };
  return { overview, items: [...groupBy(own, ({ name }) => name ?? '').values()].map(itemOf) };
}
