import { expect, test } from 'vitest';
import { Dice } from '../../../test/support/dice';
import { formatCount } from '../src';

test('a count reads as the locale would write it', () => {
  const dice = new Dice(1);
  const counts = dice.times(
    200,
    200,
    () => dice.pick([1, 1, -1, 0.25, 0.125, 0.01, 1 / 3]) * dice.int(1, 10 ** dice.int(1, 9)),
  );
  for (const count of [0, 999, 1000, 1e21, ...counts]) expect(formatCount(count)).toBe(count.toLocaleString('en-US'));
});
