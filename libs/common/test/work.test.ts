import { expect, it } from 'vitest';
import { Dice } from '../../../test/support/dice';
import { finish, mapInSteps, sortInSteps } from '../src';

it.each([0, 1, 512, 513, 3001])('sorts and maps %i items in steps as it would at once, ties included', (length) => {
  const dice = new Dice(length + 1);
  const items = Array.from({ length }, (_, index) => ({ index, rank: dice.int(0, 40) }));
  const byRank = (a, b) => a.rank - b.rank;
  expect(finish(sortInSteps(items, byRank))).toEqual(items.toSorted(byRank));
  expect(finish(mapInSteps(items, ({ index }) => index))).toEqual([...items.keys()]);
});
