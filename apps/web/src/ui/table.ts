export type Cell = string | number | null;

export interface Column<Row> {
  readonly key: string;
  readonly label: string;
  /** What is sorted and exported. Null is unknown, and sorts last either way. */
  value(row: Row): Cell;
  /** What is shown, where that is not the value. */
  text?(row: Row): string;
  /** The heading in CSV, where the value has a unit that the text spells out. */
  readonly csvLabel?: string;
  /** Aligned right, and sorted from the largest. */
  readonly numeric?: boolean;
  /** The least, in pixels. Spare room is shared in proportion. */
  readonly width?: number;
}

const collator = new Intl.Collator('en', { numeric: true });

/** `sort` is a column's key, after a minus sign for descending order. */
export function sortRows<Row>(rows: readonly Row[], columns: readonly Column<Row>[], sort: string): readonly Row[] {
  const direction = sort.startsWith('-') ? -1 : 1;
  const column = columns.find(({ key }) => key === sort.replace(/^-/, ''));
  if (!column) return rows;
  const compare = (a: Cell, b: Cell) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(`${a}`, `${b}`));
  };
  return rows
    .map((row) => ({ row, value: column.value(row) }))
    .sort((a, b) => compare(a.value, b.value))
    .map(({ row }) => row);
}

function csvField(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null ? '' : String(cell);
  // A spreadsheet runs text that starts like a formula, quoted or not.
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function toCsv<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): string {
  const lines = [
    columns.map(({ label, csvLabel }) => csvLabel ?? label),
    ...rows.map((row) => columns.map((column) => column.value(row))),
  ];
  return lines.map((cells) => `${cells.map(csvField).join(',')}\r\n`).join('');
}

export function downloadCsv(name: string, csv: string): void {
  const link = document.createElement('a');
  // Without the byte order mark, Excel reads UTF-8 as the local code page.
  link.href = URL.createObjectURL(new Blob(['\ufeff', csv], { type: 'text/csv' }));
  link.download = `${name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
