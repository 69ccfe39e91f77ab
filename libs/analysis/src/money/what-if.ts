// What a what-if saves or costs.
import { instanceTypeOf, pricesIn, type ClusterView, type Machine, type PriceListRecord } from '@bayplan/cluster';
import { groupBy, sameContent, type Work } from '@bayplan/common';
import { agree, capitalised } from '@bayplan/format';
import type { Simulation } from '@bayplan/simulator';
import {
  amountOf,
  changeBetween,
  describeChange,
  describeEffect,
  growthOf,
  moneyKept,
  moneyOf,
  netChangeBetween,
  NO_CHANGE,
  unknownMoney,
  type Money,
  type NodeChange,
} from './node-change';
import { scaledDown } from './scaled-down';

const sizeOf = ({ allocatable = {} }: Machine) => [allocatable['cpu'], allocatable['memory']];

/** A patch may resize a pool's nodes and leave their instance type or their capacity, which then say nothing of them. */
function asResized({ added, removed }: NodeChange): NodeChange {
  const byType = groupBy(removed, (node) => instanceTypeOf(node) ?? '');
  const resized = (node: Machine): Machine => {
    const type = instanceTypeOf(node) ?? '';
    const old = byType.get(type);
    if (!old || old.some((each) => sameContent(sizeOf(each), sizeOf(node)))) return node;
    return {
      labels: Object.fromEntries(Object.entries(node.labels).filter(([key]) => !key.endsWith('/instance-type'))),
      allocatable: node.allocatable,
      capacity: old.some(({ capacity }) => sameContent(capacity, node.capacity)) ? undefined : node.capacity,
    };
  };
  return { added: added.map(resized), removed };
}

/** Undefined unless the autoscalers, running on, end with another number of nodes than the steps alone account for. */
function* onceScaledDown(
  prices: PriceListRecord,
  start: ClusterView,
  { view, policy }: Simulation,
  atOnce: NodeChange,
) {
  const after = yield* scaledDown(view, policy.scheduler);
  const before = after.isAtRest ? yield* scaledDown(start, policy.scheduler) : after;
  if (!before.isAtRest) return 'unknown';
  const net = netChangeBetween(prices, before.view, after.view);
  const isCheaper = growthOf(net) === 0 && (amountOf(prices, net).monthly ?? 0) < 0 && net.added.every(isNewIn(start));
  if (growthOf(net) === growthOf(atOnce) && !isCheaper) return undefined;
  if (atOnce.added.length === 0 && growthOf(net) > 0) return moneyKept(prices, 'It', net);
  return moneyOf(prices, net, `Once the autoscalers have removed what they may, it ${describeEffect(prices, net)}.`);
}

const isNewIn = (view: ClusterView) => (node: Machine) => !view.node(node.name ?? '');

/** `runsOn` lets the autoscalers remove nodes afterwards. `mayGrow` is for nodes that may come, and were not simulated. */
export function* priceWhatIf(
  start: ClusterView,
  simulation: Simulation,
  { runsOn, mayGrow }: { runsOn: boolean; mayGrow: boolean },
): Work<Money | undefined> {
  const prices = pricesIn(start);
  if (!prices) return undefined;
  const { view, events } = simulation;
  const change = asResized(changeBetween(start, view));
  if (mayGrow) {
    const known =
      describeChange(change) && `${capitalised(describeChange(change))}, which ${describeEffect(prices, change)}. `;
    return unknownMoney(
      prices,
      `${known}Nodes may come for the pods that fit nowhere, and what they would cost is not known.`,
    );
  }
  const later = runsOn ? yield* onceScaledDown(prices, start, simulation, change) : undefined;
  if (typeof later === 'object') return later;

  const still = (type: 'node-lost' | 'node-drained') => [
    ...new Set(events.flatMap((event) => (event.type === type && view.node(event.node.name)) || [])),
  ];
  const lost = still('node-lost');
  const isBlocked = new Set(events.flatMap((event) => (event.type === 'eviction-refused' ? event.pod.node : [])));
  const drained = still('node-drained').filter((node) => !lost.includes(node) && !isBlocked.has(node.name));
  const sentences = [
    describeChange(change)
      ? `${capitalised(describeChange(change))}, which ${describeEffect(prices, change)}.`
      : 'No node comes or goes, so the cost stays as it is.',
    lost.length > 0 && 'A lost node is no saving.',
    drained.length > 0 &&
      `Removing the drained ${agree(drained.length, 'node', 'nodes')} ${describeEffect(prices, { ...NO_CHANGE, removed: drained })}.`,
    later === 'unknown' && 'What autoscalers would remove afterwards is not known.',
  ];
  return moneyOf(prices, change, sentences.filter(Boolean).join(' '));
}
