import type { ScaleDownItem } from '@bayplan/api/scale-down';
import { groupBlockers, leadOfBlocker, VERDICT_LABELS } from '@bayplan/api/scale-down-wording';
import { counted, describeMoneyUnit, formatMoney, type PriceBasis } from '@bayplan/format';
import { countColumn, linkColumn, textColumn } from '../ui/columns';
import type { Column } from '../ui/table';
import { nodeSubject } from '../url/subject';

/** The first reason, and how many more the node's page has. */
export function reasonOf(item: ScaleDownItem): string {
  const [first, ...others] = groupBlockers(item);
  if (!first) return item.summary;
  const lead = item.fate ? `${item.summary} ` : '';
  const pods = leadOfBlocker(first, 1);
  return `${lead}${pods}${first.message}${others.length > 0 ? ` (${counted(others.length, 'more reason')})` : ''}`;
}

const priceColumn = (prices: PriceBasis): Column<ScaleDownItem> => ({
  ...countColumn('price', 'A month', 100, ({ monthlyPrice }: ScaleDownItem) => monthlyPrice ?? null),
  csvLabel: `Price (${describeMoneyUnit(prices)})`,
  text: ({ monthlyPrice }) => (monthlyPrice == null ? 'No price' : formatMoney(monthlyPrice, prices.currency)),
});

/** A column's key is the server's name for its order. */
export const scaleDownColumns = (prices?: PriceBasis): Column<ScaleDownItem>[] => [
  linkColumn('node', 'Node', 180, ({ node }) => nodeSubject(node)),
  textColumn('pool', 'Pool', 90, ({ pool }) => pool),
  ...(prices ? [priceColumn(prices)] : []),
  textColumn('verdict', 'Verdict', 120, ({ verdict }) => VERDICT_LABELS[verdict]),
  { ...textColumn('blockers', 'Why', prices ? 510 : 610, reasonOf), rank: ({ blockers }) => blockers.length, lines: 2 },
];
