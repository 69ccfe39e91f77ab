import { COST_AMOUNTS, costRowsOf, csvHeadingOf, titleOfGrouping, type CostRow } from '@bayplan/api/cost-table';
import type { CostItem, CostOverview } from '@bayplan/api/money';
import { sumOf } from '@bayplan/common';
import { formatCount, formatCsv, formatMoney } from '@bayplan/format';
import { MAX_ROWS } from '../output/rows';
import { table } from '../output/table';
import { printable, renderWarnings, wrapped } from '../output/terminal';

export interface CostReport {
  readonly overview: CostOverview;
  readonly items: readonly CostItem[];
}

/** The rows that are cut off are summed in one, so that the table still adds up. */
function shortened(rows: readonly CostRow[]): CostRow[] {
  const cut = rows.slice(MAX_ROWS);
  if (cut.length < 2) return [...rows];
  const sum = (key: Exclude<keyof CostRow, 'name' | 'workload'>) =>
    cut.some((row) => row[key] !== null) ? sumOf(cut, (row) => row[key] ?? 0) : null;
  const more = {
    name: `(${formatCount(cut.length)} more; -o csv has all)`,
    workload: null,
    pods: sum('pods'),
    unpricedPods: sum('unpricedPods'),
    cost: sum('cost'),
    waste: sum('waste'),
    needed: sum('needed'),
    unmeasured: sum('unmeasured'),
  };
  return [...rows.slice(0, MAX_ROWS), more];
}

export function renderCost({ overview, items }: CostReport, by: string): (string | undefined)[] {
  const { own, rest } = costRowsOf(overview, items);
  const body = table(
    [...shortened(own), ...rest],
    [
      { title: titleOfGrouping(by).toUpperCase(), cell: ({ name }) => name },
      { title: 'PODS', right: true, cell: ({ pods }) => pods },
      { title: 'UNPRICED', right: true, cell: ({ unpricedPods }) => unpricedPods || undefined },
      ...COST_AMOUNTS.map(({ key, label }) => ({
        title: label.toUpperCase(),
        right: true,
        cell: (row: CostRow) => formatMoney(row[key], overview.prices.currency),
      })),
    ],
  );
  return [
    `${wrapped(overview.summary)}\n${wrapped(overview.basis)}`,
    renderWarnings(overview.warnings),
    overview.totals ? body : undefined,
    overview.notes.map((note) => wrapped(note)).join('\n'),
  ];
}

export function costAsCsv({ overview, items }: CostReport, by: string): string {
  const { own, rest } = costRowsOf(overview, items);
  return formatCsv([
    [titleOfGrouping(by), 'Pods', 'Unpriced pods', ...COST_AMOUNTS.map(({ label }) => csvHeadingOf(label, overview))],
    ...[...own, ...rest].map((row) => [
      printable(row.name),
      row.pods,
      row.unpricedPods,
      ...COST_AMOUNTS.map(({ key }) => row[key]),
    ]),
  ]);
}
