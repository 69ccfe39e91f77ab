// What the commands and the dashboard both say of a scale-down.
import { groupBy } from '@bayplan/common';
import { atPrices, counted, formatMoney, type PriceBasis } from '@bayplan/format';
import type { ScaleDownHolder, ScaleDownItem } from './scale-down';

export const VERDICT_LABELS: Record<ScaleDownItem['verdict'], string> = {
  leaving: 'Leaving',
  'may-go': 'May go',
  stays: 'Stays',
  unknown: 'Not known',
  'no-autoscaler': 'No autoscaler',
};

/** Each message once, with all the pods that it is about. */
export const groupBlockers = ({ blockers }: Pick<ScaleDownItem, 'blockers'>) =>
  [...groupBy(blockers, ({ message }) => message)].map(([message, alike]) => ({
    code: alike[0]?.code,
    message,
    pods: alike.flatMap(({ pod }) => pod ?? []),
  }));

/** "11 nodes, by 12 pods". */
export const describeHeld = ({ nodes, pods }: ScaleDownHolder['alone']): string | undefined =>
  nodes > 0 ? `${counted(nodes, 'node')}, by ${counted(pods, 'pod')}` : undefined;

/** Empty where there are no prices. */
export function describePrice({ monthlyPrice }: ScaleDownItem, prices: PriceBasis | undefined): string {
  if (!prices) return '';
  if (monthlyPrice == null) return 'It has no price.';
  return `It costs ${formatMoney(monthlyPrice, prices.currency, 'whole')} a month, ${atPrices(prices)}.`;
}
