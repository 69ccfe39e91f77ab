// What it saves to empty nodes: by consolidation, and with right-sized requests.
import { pricesIn, type ClusterView, type NodeRecord } from '@bayplan/cluster';
import { agree, atPrices, formatMoney } from '@bayplan/format';
import { fromCents, monthlyCentsOf } from './cents';
import { describeEffect, moneyOf, NO_CHANGE, unknownMoney, type Money } from './node-change';

type Emptied = readonly { readonly node: string }[];

const nodesIn = (view: ClusterView, emptied: Emptied, unless: Emptied = []) => {
  const left = new Set(unless.map(({ node }) => node));
  return emptied.flatMap(({ node }) => (left.has(node) ? [] : (view.node(node) ?? [])));
};

export function priceConsolidation(view: ClusterView, emptied: Emptied): Money | undefined {
  const prices = pricesIn(view);
  if (!prices) return undefined;
  if (emptied.length === 0) return moneyOf(prices, NO_CHANGE, 'No node goes, so no money is saved.');
  const change = { added: [], removed: nodesIn(view, emptied) };
  const them = agree(emptied.length, 'the emptied node', 'the emptied nodes');
  return moneyOf(prices, change, `Removing ${them} ${describeEffect(prices, change)}.`);
}

/** Takes the nodes that could be emptied today, and those that could with the new requests. */
export function priceRightSizing(view: ClusterView, today: Emptied, then: Emptied, unplacedPods: number) {
  const prices = pricesIn(view);
  if (!prices) return undefined;
  if (unplacedPods > 0)
    return unknownMoney(prices, 'What it costs is not known, since some pods would need new nodes.');
  if (then.length === today.length) return moneyOf(prices, NO_CHANGE, 'No more nodes go, so no money is saved.');
  const change = { added: nodesIn(view, today, then), removed: nodesIn(view, then, today) };
  return moneyOf(prices, change, `Beyond consolidating today, that ${describeEffect(prices, change)}.`);
}

/** Sums do not say which nodes go, so there is only a range. */
export function priceRightSizingBySums(view: ClusterView, nodes: readonly NodeRecord[], nodesFreed: number) {
  const prices = pricesIn(view);
  if (!prices) return undefined;
  const known = nodes.flatMap((node) => monthlyCentsOf(prices, node) ?? []).sort((a, b) => a - b);
  const [least, most] = [known[0], known.at(-1)].map((cents = 0) =>
    formatMoney(fromCents(cents), prices.currency, 'whole'),
  );
  const range = least === most ? least : `${least} to ${most}`;
  const each =
    nodesFreed !== 0 && known.length > 0 ? ` A priced node here costs ${range} a month, ${atPrices(prices)}.` : '';
  const money = unknownMoney(prices, `What that saves is not known, since no node was seen to go.${each}`);
  return { ...money, unpricedNodes: nodes.length - known.length };
}
