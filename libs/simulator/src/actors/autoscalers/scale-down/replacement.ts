// Karpenter's consolidation may launch one node, if that is cheaper. Without prices, sizes stand in for them.
import {
  hourlyPriceOf,
  instanceTypeOf,
  isSpot,
  type AutoscaledPool,
  type Machine,
  type NodeRecord,
  type PriceListRecord,
} from '@bayplan/cluster';
import type { PlannedNode } from '../sketch';
import { relativeCostOf } from '../supply';
import type { Rehoused } from './rehousing';
import type { NoReplacement } from './verdict';

const SPOT_PRICE_SHARE = 0.5;

/** Of two shapes that are closer than this, either may be the cheaper. */
const PRICE_MARGIN = 0.1;

const guessPrice = (shape: Machine): number => relativeCostOf(shape) * (isSpot(shape) ? SPOT_PRICE_SHARE : 1);

/** Real prices where all these have one. They cannot be compared with sizes. */
export const pricerFor = (
  prices: PriceListRecord | undefined,
  shapes: readonly Machine[],
): ((shape: Machine) => number) =>
  prices && shapes.every((shape) => hourlyPriceOf(prices, shape) !== undefined)
    ? (shape) => hourlyPriceOf(prices, shape) ?? 0
    : guessPrice;

/** The options that would be launched for being cheaper, and whether one that is not among them might be. */
function cheaperThan(node: NodeRecord, { options }: PlannedNode, prices: PriceListRecord | undefined) {
  const priced = prices ? options.filter((each) => hourlyPriceOf(prices, each) !== undefined) : [];
  const priceOf = priced.length > 0 ? pricerFor(prices, [node]) : guessPrice;
  const price = priceOf(node);
  if (priceOf !== guessPrice) {
    const least = Math.min(...priced.map(priceOf));
    return {
      cheaper: priced.filter((each) => least < price && priceOf(each) === least),
      isClose: priced.length < options.length,
    };
  }
  return {
    cheaper: options.filter((each) => priceOf(each) < price * (1 - PRICE_MARGIN)),
    isClose: options.some(
      (each) => instanceTypeOf(each) !== instanceTypeOf(node) && priceOf(each) < price * (1 + PRICE_MARGIN),
    ),
  };
}

/** The nodes to launch, of which there may be none, or why it cannot be done. */
export function replacementOf(
  node: NodeRecord,
  pool: AutoscaledPool,
  { planned, unplaced }: Rehoused,
  prices: PriceListRecord | undefined,
): PlannedNode[] | NoReplacement {
  const [only] = planned;
  if (unplaced.length > 0) return { type: 'none' };
  if (!only) return [];
  if (planned.length > 1) return { type: 'several' };
  if (isSpot(node) && only.options.some(isSpot)) return { type: 'spot-to-spot' };
  const { cheaper, isClose } = cheaperThan(node, only, prices);
  if (cheaper.length > 0) return [{ ...only, options: cheaper }];
  const mayBeCheaper =
    (pool.source === 'configuration' && !pool.configured.shape) ||
    only.supply.offerings.some(({ allocatable }) => !allocatable) ||
    isClose;
  return { type: 'no-cheaper', mayBeCheaper };
}
