import { expect, it } from 'vitest';
import { groupBlockers, leadOfBlocker } from '../src/scale-down-wording';

it.each([
  [[null], ''],
  [['shop/a', 'shop/b', 'shop/c'], 'shop/a and 2 more: '],
  [['(others)/pod-1', '(others)/pod-2'], '2 pods of other teams: '],
  [['(others)/pod-1', 'shop/a'], 'shop/a, and 1 pod of another team: '],
])('names the blockers %j, and counts those of other teams', (pods, expected) => {
  const [group] = groupBlockers({ blockers: pods.map((pod) => ({ code: 'budget', message: 'It stays.', pod })) });
  expect(leadOfBlocker(group, 1)).toBe(expected);
});
