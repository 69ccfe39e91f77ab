import { expect, it } from 'vitest';
import { heightsOf, stepsOf } from '../src/chart/plot';

const iso = (seconds) => new Date(seconds * 1000).toISOString();
const points = (...seconds) => seconds.map((value) => ({ time: iso(value), value }));
const brief = (steps) => steps.map(({ time, point }) => `${time / 1000}:${point?.value ?? '-'}`).join(' ');

it('leaves a hole where a step has no point', () => {
  expect(brief(stepsOf(points(0, 10, 40), { stepMs: 10_000 }))).toBe('0:0 10:10 20:- 40:40 50:-');
});

it('holds a value until the next, but not through a gap', () => {
  const gaps = [
    { from: iso(5), to: iso(8) },
    { from: iso(30), to: null },
  ];
  expect(brief(stepsOf(points(0, 20), { to: iso(60), gaps }))).toMatch(/^0:0 5:- 8:0 20:20 30:- 60:/);
});

it('has no steps without points', () => {
  expect(stepsOf([], { to: iso(60) })).toEqual([]);
});

it('stacks what is known, and never draws the unknown as zero', () => {
  const steps = stepsOf(points(1, 2), { stepMs: 1000 });
  const series = [{ value: ({ value }) => (value === 1 ? null : value) }, { value: () => 5 }];
  expect(heightsOf(steps, series, true)).toEqual([
    [null, 2, null],
    [5, 7, null],
  ]);
});

it('ends a step that is under way at the present', () => {
  const steps = stepsOf([{ time: new Date(0).toISOString() }], { stepMs: 300_000, present: 40_000 });
  expect(steps.map(({ time }) => time)).toEqual([0, 40_000]);
});
