/** Null is unknown, and is left empty. */
export type CsvCell = string | number | null;

function csvField(cell: CsvCell): string {
  if (typeof cell !== 'string') return cell === null ? '' : String(cell);
  // A spreadsheet runs text that starts like a formula, quoted or not.
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export const formatCsv = (lines: readonly (readonly CsvCell[])[]): string =>
  lines.map((cells) => `${cells.map(csvField).join(',')}\r\n`).join('');
