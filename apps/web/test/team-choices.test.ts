import { expect, it } from 'vitest';
import { choicesFor, describeChosen, toggled } from '../src/team/choices';

const NONE = { names: '', labels: '' };
const known = {
  hasLabels: true,
  items: ['old-pay', 'pay', 'shop'].map((name) => ({ name, workloads: 1, labels: { team: 'pay', env: 'prod' } })),
};
const offered = (text, pinned = NONE, from = known) => choicesFor(from, text, pinned).map(({ value }) => value);

it('offers what is chosen, then the labels that name owners, then the names', () => {
  expect(offered('', { names: 'shop,gone', labels: '' })).toEqual([
    'All namespaces',
    'shop',
    'gone',
    'team=pay',
    'old-pay',
    'pay',
  ]);
});

it('offers the exact name first, and takes a pattern or a selector as it is typed', () => {
  expect(offered('pay')).toEqual(['pay', 'old-pay', 'team=pay']);
  expect(offered('env')).toEqual(['env=prod', 'env']);
  expect([offered('sh*'), offered('env in (a,b)')]).toEqual([['sh*'], ['env in (a,b)']]);
  expect(offered('a=b', NONE, { items: [], hasLabels: false })).toEqual([]);
});

it('adds names up, and puts a label in their place', () => {
  const names = ['a', 'b', 'c', 'd', 'b'].map((value) => ({ type: 'name', value })).reduce(toggled, NONE);
  expect([names.names, describeChosen(names)]).toEqual(['a,c,d', 'a and 2 more']);
  expect(toggled(names, { type: 'label', value: 'team=pay' })).toEqual({ names: '', labels: 'team=pay' });
});
