// What the commands and the dashboard both say of a scale-down.
import { groupBy, OTHERS } from '@bayplan/common';
import { atPrices, counted, formatMoney, listed, type PriceBasis } from '@bayplan/format';
import type { ScaleDownHolder, ScaleDownItem } from './scale-down';
import { countOthers } from './simulation-digest';

export const VERDICT_LABELS: Record<ScaleDownItem['verdict'], string> = {
  leaving: 'Leaving',
  'may-go': 'May go',
  stays: 'Stays',
  unknown: 'Not known',
  'no-autoscaler': 'No autoscaler',
};

/** Each message once, with all the pods that it is about. Other teams' have no names, so `others` counts them. */
export const groupBlockers = ({ blockers }: Pick<ScaleDownItem, 'blockers'>) =>
  [...groupBy(blockers, ({ message }) => message)].map(([message, alike]) => {
    const all = alike.flatMap(({ pod }) => pod ?? []);
    const pods = all.filter((pod) => !pod.startsWith(`${OTHERS}/`));
    const others = all.length > pods.length ? countOthers(all.length - pods.length, 'pod') : undefined;
    return { code: alike[0]?.code, message, pods, others };
  });

/** What comes before a blocker's message, such as "shop/web-0 and 3 more: ". */
export function leadOfBlocker({ pods, others }: ReturnType<typeof groupBlockers>[number], most: number): string {
  const who = [pods.length > 0 && listed(pods, most), others].filter(Boolean).join(', and ');
  return who && `${who}: `;
}

/** "11 nodes, by 12 pods". */
export const describeHeld = ({ nodes, pods }: ScaleDownHolder['alone']): string | undefined =>
  nodes > 0 ? `${counted(nodes, 'node')}, by ${counted(pods, 'pod')}` : undefined;

/** Empty where there are no prices. */
export function describePrice({ monthlyPrice }: ScaleDownItem, prices: PriceBasis | undefined): string {
  if (!prices) return '';
  if (monthlyPrice == null) return 'It has no price.';
  return `It costs ${formatMoney(monthlyPrice, prices.currency, 'whole')} a month, ${atPrices(prices)}.`;
}
