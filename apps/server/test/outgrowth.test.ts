import { expect, it } from 'vitest';
import { Outgrowth } from '../src/history/outgrowth';

it('warns once of a sustained rate, and stops when that passes', () => {
  const outgrowth = new Outgrowth();
  outgrowth.check(0, 0, 0);
  for (let i = 0; i < 90_000; i++) outgrowth.countChange();
  expect(outgrowth.check(1000, 0, 0)).toBeUndefined();
  expect(outgrowth.check(300_000, 0, 0)).toContain('it takes 300 changes a second');
  expect(outgrowth.check(301_000, 0, 0)).toBeUndefined();
  expect(outgrowth.warning).toContain('bayplan export');
  outgrowth.check(600_000, 0, 0);
  expect(outgrowth.warning).toBeUndefined();
});

it('warns of size, and of dropped changes', () => {
  expect(new Outgrowth().check(0, 2 ** 34, 0)).toContain('it holds 16Gi');
  expect(new Outgrowth().check(0, 0, 1)).toContain('could not keep up');
});
