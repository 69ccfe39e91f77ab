// What the nodes cost, divided among those who take their room.
import {
  classOf,
  workloadKey,
  type ClusterView,
  type NodeRecord,
  type PriceListRecord,
  type Resources,
  type WorkloadRef,
} from '@bayplan/cluster';
import { groupBy, sumOf, type Work } from '@bayplan/common';
import { apportion, monthlyCentsOf } from './cents';
import { groupOf, type Group, type Grouping } from './groups';
import { PARTS, splitNode, type Parts, type Use } from './split-node';

/** As a report on usage has it. */
export interface MeasuredWorkload extends WorkloadRef {
  readonly requested: Resources;
  readonly waste: Resources | null;
  readonly containers: readonly Readonly<Record<keyof Resources, { readonly p50: number | null }>>[];
}

/** One group's pods in one namespace. */
export interface Share extends Group {
  readonly namespace: string;
  pods: number;
  unpricedPods: number;
  /** Those with a price whose usage is known. */
  measuredPods: number;
  readonly cents: Parts;
}

export interface Breakdown {
  readonly prices: PriceListRecord;
  readonly pricedNodes: number;
  readonly unpricedNodes: readonly NodeRecord[];
  readonly virtualNodes: number;
  /** The idle room and the shares add up to it exactly. */
  readonly totalCents: number;
  readonly idleCents: number;
  readonly shares: readonly Share[];
}

function useOf({ requested, waste, containers }: MeasuredWorkload): Use | undefined {
  const each = (amountOf: (key: keyof Resources) => number) => ({
    cpuMillis: amountOf('cpuMillis'),
    memoryBytes: amountOf('memoryBytes'),
  });
  if (!waste) return undefined;
  return {
    wastedShare: each((key) => Math.min(1, waste[key] / (requested[key] || 1))),
    typical: each((key) => sumOf(containers, (container) => container[key].p50 ?? 0)),
  };
}

/**
 * Rounds from the top down: the parts of the total, each part among the namespaces, and then within each. So every
 * grouping has the same totals, and a namespace's workloads add up to that namespace. Gives the idle room.
 */
function roundShares(shares: readonly Share[], totalCents: number): number {
  const sum = (some: readonly Share[], part: keyof Parts) => sumOf(some, ({ cents }) => cents[part]);
  // The order in which floating point adds must not decide a tie.
  const settled = (amount: number) => Number(amount.toPrecision(11));
  const taken = PARTS.map((part) => sum(shares, part));
  const idle = Math.max(0, totalCents - sumOf(taken, (amount) => amount));
  const [idleCents = 0, ...totals] = apportion(totalCents, [idle, ...taken].map(settled));
  const namespaces = [...groupBy(shares, ({ namespace }) => namespace).values()];
  for (const [p, part] of PARTS.entries()) {
    const ofNamespaces = apportion(
      totals[p] ?? 0,
      namespaces.map((own) => settled(sum(own, part))),
    );
    for (const [n, own] of namespaces.entries()) {
      const rounded = apportion(
        ofNamespaces[n] ?? 0,
        own.map(({ cents }) => cents[part]),
      );
      for (const [i, { cents }] of own.entries()) cents[part] = rounded[i] ?? 0;
    }
  }
  return idleCents;
}

/** A node is paid for whether or not it is Ready or cordoned. */
export function* breakDownCost(
  view: ClusterView,
  prices: PriceListRecord,
  measured: readonly MeasuredWorkload[],
  by: Grouping,
): Work<Breakdown> {
  const uses = new Map(measured.map((workload) => [workloadKey(workload), useOf(workload)]));
  const shares = new Map<string, Share>();
  const unpricedNodes: NodeRecord[] = [];
  let [totalCents, pricedNodes, virtualNodes] = [0, 0, 0];
  for (const node of view.nodes()) {
    const [price, { pods }] = [monthlyCentsOf(prices, node), view.load(node.name)];
    if (price !== undefined) [totalCents, pricedNodes] = [totalCents + price, pricedNodes + 1];
    else if (classOf(node) === 'regular') unpricedNodes.push(node);
    else virtualNodes++;
    const usesOnNode = new Map(
      pods.map((pod) => {
        const workload = view.workloadOf(pod);
        return [pod, workload && uses.get(workloadKey(workload))];
      }),
    );
    const split = price === undefined ? undefined : splitNode(prices, node, price, pods, (pod) => usesOnNode.get(pod));
    for (const pod of pods) {
      const [group, { namespace }, parts] = [groupOf(view, pod, by), pod, split?.get(pod)];
      const key = `${namespace}/${group.name ?? ''}`;
      const none = { pods: 0, unpricedPods: 0, measuredPods: 0, cents: { needed: 0, waste: 0, unmeasured: 0 } };
      const share = shares.get(key) ?? { ...group, namespace, ...none };
      shares.set(key, share);
      share.pods++;
      if (!parts) share.unpricedPods++;
      else if (usesOnNode.get(pod)) share.measuredPods++;
      for (const part of PARTS) share.cents[part] += parts?.[part] ?? 0;
    }
    yield;
  }
  const all = [...shares.values()];
  const idleCents = roundShares(all, totalCents);
  return { prices, pricedNodes, unpricedNodes, virtualNodes, totalCents, idleCents, shares: all };
}
