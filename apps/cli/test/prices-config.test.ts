import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../../../test/support/scratch';
import { pricingOf } from '../src/config/prices';
import { loadConfig } from '../src/config-file';
import { costAsCsv, renderCost } from '../src/reports/cost';

const file = join(scratch(), 'bayplan.yaml');

async function pricing(content, cluster = 'prod', env = {}) {
  writeFileSync(file, content);
  return pricingOf(await loadConfig(file, env), cluster);
}

it("reads the manual's example", async () => {
  const [, example] = /```yaml\n(prices:.*?)```/s.exec(readFileSync('docs/money.md', 'utf8'));
  const { prices, priceMetrics } = await pricing(example);
  expect([prices.currency, prices.nodePrices[1], prices.resourcePrices[0].gpu, priceMetrics]).toEqual([
    'EUR',
    { instanceType: 'm6i.xlarge', capacityType: 'spot', hourly: 0.08 },
    0.9,
    undefined,
  ]);
});

it("reads metrics unless prices are listed, and a cluster's own part inherits nothing", async () => {
  const content =
    'clusters: [{ name: east, prices: { metrics: karpenter } }, { name: west, prices: { metrics: off } }]';
  const env = { BAYPLAN_PRICES_CURRENCY: 'EUR', BAYPLAN_PRICES_INSTANCE_TYPES: '[{ name: m, hourly: 1 }]' };
  expect(await pricing(content, 'east', env)).toEqual({ priceMetrics: { sources: ['karpenter'], currency: 'USD' } });
  expect(await pricing(content, 'west', env)).toEqual({});
  expect(await pricing(content, 'other', env)).toMatchObject({ prices: { currency: 'EUR' } });
  expect((await pricing('{}')).priceMetrics.sources).toEqual(['opencost', 'karpenter']);
});

const listing = (entries) => `currency: USD\n  instanceTypes: [${entries}]`;

it.each([
  [listing('{ name: m, hourly: $0.2 }'), '3: prices.instanceTypes[0].hourly: Expected a price an hour such as 0.192'],
  [listing('{ name: m, hourly: 0 }'), '3: prices.instanceTypes[0].hourly: Expected more than zero'],
  [listing('{ name: m, hourly: .nan }'), '3: prices.instanceTypes[0].hourly: Expected a price an hour'],
  [listing('{ name: m, hourly: 0,2 }'), '3: prices.instanceTypes[0]'],
  [listing('{ name: m, monthly: 140 }'), 'Unknown key monthly. The keys here are name, capacityType and hourly'],
  [listing('{ name: m, hourly: 1, capacityType: SPOT }'), 'Expected one of on-demand, spot, reserved'],
  [listing('{ name: m, hourly: 1 }, { name: m, hourly: 2 }'), '[1]: An earlier entry has this name and capacity type'],
  [`${listing('{ name: m, hourly: 1 }')}\n  metrics: opencost`, '4: prices.metrics: Prices have one source'],
  ['instanceTypes: [{ name: m, hourly: 1 }]', 'prices.currency: Prices need their currency'],
  ['currency: €', '2: prices.currency: Expected a currency code'],
  ['currency: USD\n  resources: [{ coreHourly: 1 }]', '3: prices.resources[0].gibHourly: A value is required'],
])('refuses %j', async (content, message) => {
  await expect(pricing(`prices:\n  ${content}`)).rejects.toThrow(message);
});

const item = (name) => ({ name, pods: 1, unpricedPods: 0, cost: 0.1, needed: null, waste: null, unmeasured: 0.1 });
const overview = {
  prices: { source: 'demo', currency: 'EUR' },
  totals: { idle: 7 },
  summary: '',
  basis: '',
  warnings: [],
  notes: [],
};

it('CSV keeps text as text and the unknown empty, and names the currency and the source', () => {
  const [heading, ...rows] = costAsCsv({ overview, items: [item('=1+1,"x"'), item(null)] }, 'label:team').split('\r\n');
  expect(heading).toContain('team,Pods,Unpriced pods,"Cost (EUR a month, at made-up prices)"');
  expect(rows).toEqual([`"'=1+1,""x""",1,0,0.1,,,0.1`, '(no label),1,0,0.1,,,0.1', '(idle room),,,7,,,', '']);
});

it('a table that is cut short still adds up', () => {
  const items = Array.from({ length: 33 }, (_, i) => item(`n${i}`));
  expect(renderCost({ overview, items }, 'namespace')[2]).toMatch(/\(3 more.*€0\.30 +€0\.30\n\(idle room\) +- +€7\.00/);
});
