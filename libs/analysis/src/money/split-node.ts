// How one node's price is divided among its pods.
import {
  gpusIn,
  partsOfMachine,
  podRequests,
  resourcePricesFor,
  type NodeRecord,
  type PodRecord,
  type PriceListRecord,
  type ResourceList,
  type Resources,
} from '@bayplan/cluster';
import { sumOf } from '@bayplan/common';

export const PARTS = ['needed', 'waste', 'unmeasured'] as const;
export type Parts = Record<(typeof PARTS)[number], number>;

/** What is known of how a workload's pods use what they request. */
export interface Use {
  /** From 0 to 1. */
  readonly wastedShare: Resources;
  /** What one replica usually uses. */
  readonly typical: Resources;
}

/** OpenCost's proportions, for a node that has one price as a whole. */
const USUAL_WEIGHTS = { core: 7.46, gib: 1, gpu: 224 };

const RESOURCES = [
  { key: 'cpuMillis', amountIn: (amounts: ResourceList) => amounts['cpu'] ?? 0 },
  { key: 'memoryBytes', amountIn: (amounts: ResourceList) => amounts['memory'] ?? 0 },
  { key: undefined, amountIn: gpusIn },
] as const;

/** In the order of `RESOURCES`. */
function sharesOfPrice(prices: PriceListRecord, node: NodeRecord): number[] {
  const { core, gib, gpu = 0 } = resourcePricesFor(prices, node) ?? USUAL_WEIGHTS;
  const { cores, gibs, gpus } = partsOfMachine(node);
  const weights = [cores * core, gibs * gib, gpus * gpu];
  const sum = sumOf(weights, (weight) => weight);
  return weights.map((weight) => weight / (sum || 1));
}

/**
 * A pod pays for what it requests, and for what it uses above that out of the room that nobody requests. So the pods
 * of an overcommitted node never pay more than the node costs. What they leave of `price` is idle.
 */
export function splitNode(
  prices: PriceListRecord,
  node: NodeRecord,
  price: number,
  pods: readonly PodRecord[],
  useOf: (pod: PodRecord) => Use | undefined,
): Map<PodRecord, Parts> {
  const charges = pods.map((pod) => ({ pod, use: useOf(pod), parts: { needed: 0, waste: 0, unmeasured: 0 } }));
  const shares = sharesOfPrice(prices, node);
  for (const [i, { key, amountIn }] of RESOURCES.entries()) {
    if (!shares[i]) continue;
    const claims = charges.map(({ pod, use, parts }) => {
      const request = amountIn(podRequests(pod.spec));
      const above = key && use ? Math.max(0, use.typical[key] - request) : 0;
      return { parts, request, above, wastedShare: key && use?.wastedShare[key] };
    });
    const requested = sumOf(claims, ({ request }) => request);
    const room = Math.max(amountIn(node.allocatable), requested);
    if (room === 0) continue;
    const unitPrice = (price * shares[i]) / room;
    const granted = Math.min(1, (room - requested) / (sumOf(claims, ({ above }) => above) || 1));
    for (const { parts, request, above, wastedShare } of claims) {
      if (wastedShare === undefined) parts.unmeasured += unitPrice * request;
      else {
        parts.waste += unitPrice * request * wastedShare;
        parts.needed += unitPrice * (request * (1 - wastedShare) + above * granted);
      }
    }
  }
  return new Map(charges.map(({ pod, parts }) => [pod, parts]));
}
