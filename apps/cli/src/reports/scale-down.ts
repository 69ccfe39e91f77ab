import type { ScaleDown, ScaleDownItem } from '@bayplan/api/scale-down';
import {
  describeHeld,
  describePrice,
  groupBlockers,
  leadOfBlocker,
  VERDICT_LABELS,
} from '@bayplan/api/scale-down-wording';
import { workloadKey } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { counted, listed } from '@bayplan/format';
import { MAX_ROWS, remainder } from '../output/rows';
import { table } from '../output/table';
import { heading, printable, renderWarnings, wrapped } from '../output/terminal';

const MAX_REASONS = 3;

type NodeReport = Pick<ScaleDown, 'items' | 'warnings' | 'notes' | 'prices'>;

function renderNode(item: ScaleDownItem, most: number, prices: ScaleDown['prices']): string {
  const groups = groupBlockers(item);
  const lines = groups
    .slice(0, most)
    .map((group) => wrapped(`[${group.code}] ${leadOfBlocker(group, most)}${group.message}`, '      ', '    '));
  const more = groups.length > most ? [`    and ${counted(groups.length - most, 'more reason')}; --node has all`] : [];
  const title = printable(item.pool ? `${item.node} (${item.pool})` : item.node);
  return [title, wrapped(`${item.summary} ${describePrice(item, prices)}`.trim(), '  '), ...lines, ...more].join('\n');
}

/** Nodes of which there is nothing to say but the same sentence are named together. */
function renderSection(
  verdict: ScaleDownItem['verdict'],
  items: readonly ScaleDownItem[],
  prices: ScaleDown['prices'],
): string {
  const body =
    verdict === 'unknown' || verdict === 'no-autoscaler'
      ? [...groupBy(items, ({ summary }) => summary)]
          .slice(0, MAX_ROWS)
          .map(([summary, alike]) => `${wrapped(listed(alike.map(({ node }) => node)))}\n${wrapped(summary, '  ')}`)
          .join('\n')
      : items
          .slice(0, MAX_ROWS)
          .map((item) => renderNode(item, MAX_REASONS, prices))
          .join('\n') + remainder(items.length, 'node');
  return `${heading(`${VERDICT_LABELS[verdict]} (${items.length})`)}\n${body}`;
}

const renderNotes = (notes: readonly string[]) => notes.map((note) => wrapped(note)).join('\n');

export const renderNodeScaleDown = ({ items, warnings, notes, prices }: NodeReport): (string | undefined)[] => [
  ...items.map((item) => renderNode(item, Infinity, prices)),
  renderWarnings(warnings),
  renderNotes(notes),
];

export function renderScaleDown(
  report: NodeReport & Pick<ScaleDown, 'summary' | 'holders' | 'money'>,
): (string | undefined)[] {
  const { summary, items, holders, warnings, notes, money, prices } = report;
  const byWorkload = table(holders, [
    { title: 'WORKLOAD', cell: ({ workload }) => workloadKey(workload) },
    { title: 'HOLDS ALONE', cell: ({ alone }) => describeHeld(alone) },
    { title: 'HOLDS WITH OTHERS', cell: ({ withOthers }) => describeHeld(withOthers) },
    { title: 'WHY', cell: ({ codes }) => codes.join(', ') },
  ]);
  const shown = items.some(({ autoscaler }) => autoscaler) ? items : [];
  return [
    wrapped(money ? `${summary} ${money.message}` : summary),
    renderWarnings(warnings),
    holders.length > 0 ? byWorkload : undefined,
    renderNotes(
      holders.flatMap(({ workload, money: kept }) => (kept ? `${workloadKey(workload)}: ${kept.message}` : [])),
    ),
    ...[...groupBy(shown, ({ verdict }) => verdict)].map(([verdict, own]) => renderSection(verdict, own, prices)),
    renderNotes(notes),
  ];
}
