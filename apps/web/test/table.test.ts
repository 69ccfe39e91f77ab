import { expect, it } from 'vitest';
import { toCsv } from '../src/ui/csv';
import { sortRows } from '../src/ui/table';

const columns = [{ key: 'value', label: 'Value', value: (row) => row }];

it.each([
  ['=1+1', "'=1+1"],
  ['+1', "'+1"],
  ['-1', "'-1"],
  [' @SUM(A1)', "' @SUM(A1)"],
  ['\tx', `"'\tx"`],
  ['a;=1', '"a;=1"'],
  ['say "hi",\nthen go', '"say ""hi"",\nthen go"'],
  ['web-1', 'web-1'],
  [-1.5, '-1.5'],
  [null, ''],
])('exports %j as %j', (cell, field) => {
  expect(toCsv([cell], columns)).toBe(`Value\r\n${field}\r\n`);
});

it('sorts what is unknown last, in either direction', () => {
  expect(sortRows([null, 2, 10, 0], columns, 'value')).toEqual([0, 2, 10, null]);
  expect(sortRows([null, 2, 10, 0], columns, '-value')).toEqual([10, 2, 0, null]);
});

it('sorts the numbers in names as numbers', () => {
  expect(sortRows(['node-10', 'node-9'], columns, 'value')).toEqual(['node-9', 'node-10']);
});

it('sorts by rank where the text has another order', () => {
  const order = ['critical', 'warning', 'info'];
  const ranked = [{ ...columns[0], rank: (row) => order.indexOf(row) }];
  expect(sortRows(order.toSorted(), ranked, 'value')).toEqual(order);
});
