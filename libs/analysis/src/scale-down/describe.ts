import { objectKey, poolOf, zoneOf, type PriceListRecord } from '@bayplan/cluster';
import { compareText } from '@bayplan/common';
import type { Hold, ScaleDownVerdict } from '@bayplan/simulator';
import { monthlyPriceOf } from '../money';
import { describeNodeHold } from '../wording';
import { codeOf, standingOf } from './codes';
import { summariseNode } from './wording';

/** What somebody set comes before a mere lack of room. */
const rankOf = ({ why, pod }: Hold) =>
  why === 'fits-nowhere' ? 3 : why === 'above-threshold' ? 2 : Number(Boolean(pod));

export function describeJudgedNode(verdict: ScaleDownVerdict, now: number, prices?: PriceListRecord) {
  const { node, autoscaler, mayGo, fate, holds } = verdict;
  const blockers = holds
    .map((hold) => ({ hold, pod: hold.pod ? objectKey(hold.pod) : null }))
    .sort((a, b) => rankOf(a.hold) - rankOf(b.hold) || compareText(a.pod ?? '', b.pod ?? ''))
    .map(({ hold, pod }) => ({ code: codeOf(hold), pod, message: describeNodeHold(hold, now) }));
  return {
    node: node.name,
    pool: poolOf(node) ?? null,
    zone: zoneOf(node) ?? null,
    autoscaler: autoscaler ?? null,
    verdict: standingOf(verdict),
    mayGo,
    fate: fate?.type ?? null,
    summary: summariseNode(verdict, now),
    blockers,
    ...(prices && { monthlyPrice: monthlyPriceOf(prices, node) }),
  };
}
