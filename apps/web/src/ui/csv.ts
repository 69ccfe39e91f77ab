import { formatCsv, formatTime } from '@bayplan/format';
import type { Column } from './table';

export type CsvColumn<Row> = Pick<Column<Row>, 'label' | 'csvLabel' | 'value'>;

export function toCsv<Row>(rows: readonly Row[], columns: readonly CsvColumn<Row>[]): string {
  const lines = [
    columns.map(({ label, csvLabel }) => csvLabel ?? label),
    ...rows.map((row) => columns.map((column) => column.value(row))),
  ];
  return formatCsv(lines);
}

/** File systems allow 255 bytes. The end is kept, since that is where ARNs and the names of nodes differ. */
const MAX_PART_LENGTH = 100;

const fileSafe = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(-MAX_PART_LENGTH)
    .replace(/^-|-$/g, '');

/** As in `prod_cpu-by-pool_20260105T093000Z.csv`. */
export const csvFileName = (cluster: string, table: string, time: number): string =>
  `${fileSafe(cluster) || 'cluster'}_${fileSafe(table)}_${formatTime(time).replace(/[-:]|\.\d+/g, '')}.csv`;
