// What it comes to in money when nodes come and go.
import {
  billingTypeOf,
  instanceTypeOf,
  sizeOfMachine,
  type ClusterView,
  type Machine,
  type PriceListRecord,
} from '@bayplan/cluster';
import { groupBy, sumOf } from '@bayplan/common';
import { agree, atPrices, counted, formatMoney, type PriceBasis } from '@bayplan/format';
import { basisOfPrices, fromCents, monthlyCentsOf } from './cents';

export interface NodeChange {
  readonly added: readonly Machine[];
  readonly removed: readonly Machine[];
}

export const NO_CHANGE: NodeChange = { added: [], removed: [] };

/** What a decision saves or costs. */
export interface Money extends PriceBasis {
  /** Negative for a saving, and null where it is not known. With unpriced nodes, it is the least that it comes to. */
  readonly monthly: number | null;
  readonly unpricedNodes: number;
  readonly message: string;
}

export const changeBetween = (before: ClusterView, after: ClusterView): NodeChange => ({
  added: after.nodes().filter(({ name }) => !before.node(name)),
  removed: before.nodes().filter(({ name }) => !after.node(name)),
});

/** Without the nodes that only make way for their likes, as happens when autoscalers run on. */
export function netChangeBetween(prices: PriceListRecord, before: ClusterView, after: ClusterView): NodeChange {
  const kindOf = (node: Machine) =>
    [instanceTypeOf(node), billingTypeOf(node), sizeOfMachine(node), monthlyCentsOf(prices, node)].join();
  const beyond = (nodes: readonly Machine[], others: readonly Machine[]) => {
    const matched = groupBy(others, kindOf);
    return nodes.filter((node) => !matched.get(kindOf(node))?.pop());
  };
  // Two simulations give their new nodes the same names, whatever their shapes.
  const onlyIn = (view: ClusterView, other: ClusterView) =>
    view.nodes().filter((node) => {
      const namesake = other.node(node.name);
      return !namesake || (namesake !== node && kindOf(namesake) !== kindOf(node));
    });
  const [added, removed] = [onlyIn(after, before), onlyIn(before, after)];
  return { added: beyond(added, removed), removed: beyond(removed, added) };
}

/** How many more nodes there are. */
export const growthOf = ({ added, removed }: NodeChange): number => added.length - removed.length;

/** Unpriced nodes leave an amount standing only if they can do nothing but add to it. */
export function amountOf(prices: PriceListRecord, change: NodeChange): Pick<Money, 'monthly' | 'unpricedNodes'> {
  const sideOf = (nodes: readonly Machine[]) => {
    const known = nodes.flatMap((node) => monthlyCentsOf(prices, node) ?? []);
    return { cents: sumOf(known, (cents) => cents), unpriced: nodes.length - known.length };
  };
  const [added, removed] = [sideOf(change.added), sideOf(change.removed)];
  const cents = added.cents - removed.cents;
  const isKnown = (added.unpriced === 0 || cents > 0) && (removed.unpriced === 0 || cents < 0);
  return { monthly: isKnown ? fromCents(cents) : null, unpricedNodes: added.unpriced + removed.unpriced };
}

/** "$140 a month, at OpenCost's prices", whichever way it goes. */
export function describeAmount(prices: PriceListRecord, change: NodeChange): string {
  const { monthly, unpricedNodes } = amountOf(prices, change);
  const unpriced = `${counted(unpricedNodes, 'node')} ${agree(unpricedNodes, 'has', 'have')} no price`;
  if (monthly === null) return `an unknown amount, since ${unpriced}`;
  const amount = `${formatMoney(Math.abs(monthly), prices.currency, 'whole')} a month, ${atPrices(prices)}`;
  return unpricedNodes > 0 ? `at least ${amount} (${unpriced})` : amount;
}

/** "saves $140 a month, at OpenCost's prices". */
export function describeEffect(prices: PriceListRecord, change: NodeChange): string {
  const { monthly } = amountOf(prices, change);
  if (monthly === 0) return `leaves the cost as it is, ${atPrices(prices)}`;
  const sign = monthly ?? Math.sign(change.added.length) - Math.sign(change.removed.length);
  return `${sign > 0 ? 'costs' : sign < 0 ? 'saves' : 'changes the cost by'} ${describeAmount(prices, change)}`;
}

/** "2 nodes go and 1 node comes". */
export const describeChange = ({ added, removed }: NodeChange): string =>
  [
    removed.length > 0 && `${counted(removed.length, 'node')} ${agree(removed.length, 'goes', 'go')}`,
    added.length > 0 && `${counted(added.length, 'node')} ${agree(added.length, 'comes', 'come')}`,
  ]
    .filter(Boolean)
    .join(' and ');

export const moneyOf = (prices: PriceListRecord, change: NodeChange, message: string): Money => ({
  ...basisOfPrices(prices),
  ...amountOf(prices, change),
  message,
});

export const unknownMoney = (prices: PriceListRecord, message: string): Money => ({
  ...basisOfPrices(prices),
  monthly: null,
  unpricedNodes: 0,
  message,
});

/** `who` is as in "This hard rule". `kept` is the cluster with it against the cluster without it. */
export function moneyKept(prices: PriceListRecord, who: string, kept: NodeChange, verb = 'keeps'): Money | undefined {
  const [more, { monthly }] = [growthOf(kept), amountOf(prices, kept)];
  if (more < 0 || kept.added.length === 0 || (monthly ?? more) <= 0) return undefined;
  const nodes =
    more > 0
      ? agree(more, 'one more node', counted(more, 'more node'))
      : `${agree(kept.added.length, 'one node', counted(kept.added.length, 'node'))} from being replaced more cheaply`;
  return moneyOf(prices, kept, `${who} ${verb} ${nodes}: ${describeAmount(prices, kept)}.`);
}
