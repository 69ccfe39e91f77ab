// Nodes' prices from the series that OpenCost or Karpenter export.
import {
  billingTypeOf,
  classOf,
  hourlyPriceOf,
  instanceTypeOf,
  ON_DEMAND,
  priceList,
  sizeOfMachine,
  zoneOf,
  type ClusterView,
  type NodePrice,
  type PriceListContent,
  type PriceListRecord,
} from '@bayplan/cluster';
import { compareText, groupBy, MINUTE_MS } from '@bayplan/common';
import type { Prometheus } from '../client/prometheus';
import { duration, ownLabel, withExported, type Matchers } from '../client/promql';

export const PRICE_SERIES = {
  opencost: 'node_total_hourly_cost',
  karpenter: 'karpenter_cloudprovider_instance_type_offering_price_estimate',
};

export interface PriceMetrics {
  /** The first that has any prices is taken. */
  readonly sources: readonly (keyof typeof PRICE_SERIES)[];
  /** The series do not say it. */
  readonly currency: string;
}

/** It bridges a restart of the exporter. */
const LOOK_BACK_MS = 15 * MINUTE_MS;
/** Karpenter gives a reservation a ten-millionth of its price, so that it is chosen first. */
const PAID_BY_THE_HOUR = [ON_DEMAND, 'spot'];

type Found = Pick<PriceListContent, 'nodePrices' | 'exceptions'>;
type Ask = (labels: readonly string[], matchers?: Matchers) => Promise<{ values: string[]; hourly: number }[]>;

/** A series that is scraped twice counts once. Zero, NaN and infinity are what exporters give for no price. */
const askFor =
  (prometheus: Prometheus, metric: string, at: number, signal?: AbortSignal): Ask =>
  async (labels, matchers = {}) => {
    const latest = `last_over_time(${prometheus.selector(metric, matchers)}[${duration(LOOK_BACK_MS)}])`;
    const samples = await prometheus.instant(`max by (${withExported(...labels)}) (${latest} > 0 < Inf)`, at, signal);
    const rows = samples.map((sample) => ({
      values: labels.map((label) => ownLabel(sample.labels, label) ?? ''),
      hourly: sample.value,
    }));
    return [...groupBy(rows, ({ values }) => values.join()).values()].flatMap((alike) =>
      alike.toSorted((a, b) => b.hourly - a.hourly).slice(0, 1),
    );
  };

/**
 * One price for each kind of node, by zone only where zones differ. So nodes that are yet to come have a price, and
 * the list, which the history stores, does not change each time that a node does.
 */
function condense(prices: readonly NodePrice[]): NodePrice[] {
  const inOrder = <T>(groups: Map<string, T>) => [...groups].sort(([a], [b]) => compareText(a, b));
  const kinds = groupBy(prices, ({ instanceType, capacityType, size }) => [instanceType, capacityType, size].join());
  return inOrder(kinds).flatMap(([, alike]) => {
    // The price for any zone is tried last.
    const zones = inOrder(groupBy(alike, ({ zone = '' }) => zone)).reverse();
    const medians = zones.flatMap(([, own]) => own.toSorted((a, b) => a.hourly - b.hourly)[own.length >> 1] ?? []);
    const isUniform = new Set(medians.map(({ hourly }) => hourly)).size === 1;
    return isUniform ? medians.slice(0, 1).map((price) => ({ ...price, zone: undefined })) : medians;
  });
}

async function fromOpenCost(view: ClusterView, ask: Ask): Promise<Found> {
  const priced = (await ask(['node'])).flatMap(({ values: [name = ''], hourly }) => {
    const node = view.node(name);
    return node && classOf(node) === 'regular' ? { node, hourly } : [];
  });
  const nodePrices = condense(
    priced.map(({ node, hourly }) => ({
      instanceType: instanceTypeOf(node),
      capacityType: billingTypeOf(node),
      zone: zoneOf(node),
      size: sizeOfMachine(node),
      hourly,
    })),
  );
  const usual = priceList({ source: 'opencost', currency: '', nodePrices });
  const odd = priced.filter(({ node, hourly }) => hourlyPriceOf(usual, node) !== hourly);
  return { nodePrices, exceptions: Object.fromEntries(odd.map(({ node, hourly }) => [node.name, hourly])) };
}

/** A cloud has thousands of offerings. Only the instance types that Bayplan can simulate are asked for. */
async function fromKarpenter(view: ClusterView, ask: Ask): Promise<Found> {
  const configured = view.list('ConfiguredPool').map(({ shape }) => ({ labels: shape?.labels ?? {} }));
  const shapes = [...view.nodes(), ...view.list('NodeClaim'), ...view.list('PastNode'), ...configured];
  const types = [...new Set(shapes.flatMap((shape) => instanceTypeOf(shape) ?? []))];
  if (types.length === 0) return { nodePrices: [] };
  const rows = await ask(['instance_type', 'capacity_type', 'zone'], {
    instance_type: types,
    capacity_type: PAID_BY_THE_HOUR,
  });
  const prices = rows.map(({ values: [instanceType, capacityType = '', zone], hourly }) => ({
    instanceType,
    capacityType,
    zone: zone || undefined,
    hourly,
  }));
  return { nodePrices: condense(prices) };
}

const READERS = { opencost: fromOpenCost, karpenter: fromKarpenter };

/** Undefined where the series hold no price for this cluster. An old file gets today's, if none of its time is left. */
export async function readPrices(
  prometheus: Prometheus,
  view: ClusterView,
  { sources, currency }: PriceMetrics,
  signal?: AbortSignal,
): Promise<PriceListRecord | undefined> {
  const now = Date.now();
  for (const at of view.now > 0 && now - view.now > LOOK_BACK_MS ? [view.now, now] : [now]) {
    for (const source of sources) {
      const found = await READERS[source](view, askFor(prometheus, PRICE_SERIES[source], at, signal));
      if (found.nodePrices.length > 0) return priceList({ source, currency, ...found });
    }
  }
  return undefined;
}
