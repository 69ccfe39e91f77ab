import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { consolidate } from '@bayplan/analysis/capacity';
import { priceConsolidation, priceRightSizing, priceRightSizingBySums } from '@bayplan/analysis/money';
import { fixesFor } from '@bayplan/analysis/rules';
import { describeJudgedNode, holdersOf, priceScaleDown } from '@bayplan/analysis/scale-down';
import { pricesIn } from '@bayplan/cluster';
import { budget, hardAntiAffinity, node, term } from '@bayplan/cluster/testing';
import { finish, sumOf } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { groupNode, groupStatus, nodePool, NOW, pastNode, poolNode, TYPE, viewNow } from '../../simulator/test/pools';
import { amountOf, netChangeBetween } from '../src/money/node-change';
import { refuse } from './judging';
import { plan } from './planning';
import { priced } from './pricing';
import { app, judged, withPods } from './scaling-down';
import { ANY_NODE, assess } from './surviving';
import { drain, lose, patch, runOn, scale } from './what-if';

const PRICES = priced();
const AT = 'a month, at the configured prices';
const APART = { affinity: hardAntiAffinity(term('web')) };
const PINNED = { annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' } };

const group = (...names) => [
  groupStatus({ general: { size: names.length, max: 9 } }),
  names.map((name) => groupNode(name)),
];
const karpenters = (...names) => [nodePool('general', { zones: ['a'] }), names.map((name) => poolNode(name))];
const fixed = (name, type = 'medium') => node(name, { labels: { [TYPE]: type, agentpool: 'blue' } });
const clusterOf = (...objects) => viewNow(objects.flat(Infinity).map((each) => (each.metadata ? refuse(each) : each)));

function fixes(objects, rule = 'node-colocation') {
  const { context, findings } = assess(clusterOf(objects));
  const finding = findings.find((found) => found.rule === rule && found.workload.name === 'web');
  return finish(fixesFor(finding, { ...context, at: NOW }));
}
const hardRule = (objects) => fixes(objects).find(({ yaml }) => yaml?.includes('requiredDuringScheduling'));

describe('a fix', () => {
  const stacked = app('web', ['a1', 'a1'], '500m');

  it('says what its rule keeps, and nothing of money where there are no prices', () => {
    const message = `This hard rule keeps one more node: $140 ${AT}.`;
    const fix = hardRule([PRICES, group('a1', 'a2'), stacked]);
    expect(fix.money).toEqual({ source: 'configuration', currency: 'USD', monthly: 140, unpricedNodes: 0, message });
    expect(fix.costs.filter((cost) => cost.includes('keeps'))).toEqual([message]);
    expect(JSON.stringify(fixes([group('a1', 'a2'), stacked]))).not.toMatch(/money|month|\$\d/);
    expect(fixes([PRICES, karpenters('a1', 'a2'), stacked])[0].money.message).toContain(
      'This soft rule keeps one more',
    );
  });

  it.each([
    ['no autoscaler would remove the node', [fixed('a1'), fixed('a2')]],
    ['the nodes are full anyway', [group('a1', 'a2'), app('db', ['a1', 'a2'], '2500m')]],
    ['something else holds them too', [group('a1', 'a2'), withPods(app('db', ['a1', 'a2'], '100m'), PINNED)]],
  ])('keeps nothing where %s', (_, objects) => {
    const { money, costs } = hardRule([PRICES, objects, stacked]);
    expect([money.monthly, costs.join()]).toEqual([0, expect.not.stringMatching(/keeps|\$/)]);
  });

  it('keeps nothing where another rule of the same kind needs as many nodes', () => {
    const other = app('db', ['a1', 'a2'], '100m', { affinity: hardAntiAffinity(term('db')) });
    expect(hardRule([PRICES, group('a1', 'a2'), other, stacked]).money.monthly).toBe(0);
  });

  it('does not count a node that would go anyway, nor a new one twice', () => {
    expect(hardRule([PRICES, group('a1', 'a2', 'a3', 'a4'), stacked]).money.monthly).toBe(140);
    expect(hardRule([PRICES, karpenters('a1'), stacked]).money.monthly).toBe(140);
  });

  it('counts a kept node without a price as unknown', () => {
    expect(hardRule([priced({ other: 1 }), group('a1', 'a2'), stacked]).money).toMatchObject({
      monthly: null,
      unpricedNodes: 1,
      message: 'This hard rule keeps one more node: an unknown amount, since 1 node has no price.',
    });
  });

  it('a rule that asks for on-demand nodes costs what spot would have saved', () => {
    const pool = nodePool('general', { zones: ['a'] });
    pool.spec.template.spec.requirements.pop();
    const capacity = (type) => ({ labels: { 'karpenter.sh/capacity-type': type } });
    const nodes = [poolNode('a1', 'general', capacity('spot')), poolNode('a2', 'general', capacity('on-demand'))];
    const objects = [pool, nodes, app('web', ['a1', 'a1'], '300m'), app('db', ['a1', 'a2'], '2500m')];
    const found = fixes([priced({ medium: 140, 'medium spot': 50 }), objects], 'spot-only');
    expect(found[0].money.message).toBe(`This hard rule keeps one node from being replaced more cheaply: $90 ${AT}.`);
  });

  it('costs the nodes that it adds', () => {
    const found = fixes([PRICES, fixed('a1'), app('web', ['a1', null, null], '3')], 'unschedulable');
    expect(found.find(({ title }) => title.startsWith('Add 2')).costs).toContain(`Adding 2 nodes costs $280 ${AT}.`);
  });

  it('a plan counts once the node that two of its rules keep', () => {
    const both = [group('a1', 'a2'), stacked, app('api', ['a1', 'a1'], '400m')];
    const { steps, money } = plan(clusterOf(PRICES, both));
    expect([steps.length, money.message]).toEqual([2, `The new rules keep one more node: $140 ${AT}.`]);
    expect(plan(clusterOf(both)).money).toBeUndefined();
  });
});

describe('a scale-down', () => {
  function scaleDown(...objects) {
    const view = viewNow(objects);
    const nodes = judged(view);
    return finish(priceScaleDown(view, nodes, finish(holdersOf(nodes)), DEFAULT_SCHEDULER_CONFIG));
  }
  const kept = ({ holders }) =>
    Object.fromEntries(holders.map(({ workload, money }) => [workload.name, money?.monthly]));

  it('saves only the nodes that can go together', () => {
    const { money } = scaleDown(PRICES, group('a1', 'a2'), app('web', ['a1', 'a2'], '500m'));
    expect([money.monthly, money.message]).toEqual([
      -140,
      `When they are tried one after another, 1 node goes, which saves $140 ${AT}.`,
    ]);
    expect(scaleDown(group('a1', 'a2'))).toEqual({});
  });

  it('a rule that holds three nodes keeps two, since the pods need one', () => {
    const { holders } = scaleDown(PRICES, group('a1', 'a2', 'a3'), app('web', ['a1', 'a2', 'a3'], '500m', APART));
    expect(holders).toMatchObject([
      { alone: { nodes: 3 }, money: { monthly: 280, message: `Its hard rule keeps 2 more nodes: $280 ${AT}.` } },
    ]);
  });

  it('puts a node down to a mark or a budget, and to nobody where two workloads hold it', () => {
    const answer = scaleDown(
      PRICES,
      group('a1', 'a2', 'a3', 'a4'),
      app('full', ['a1'], '2500m'),
      withPods([...app('marked', ['a2', 'a4'], '100m'), ...app('shared', ['a4'], '100m')], PINNED),
      [app('guarded', ['a3'], '100m'), budget('guarded', { maxUnavailable: 0 })],
    );
    expect(kept(answer)).toEqual({ marked: 140, guarded: 140, shared: undefined });
  });

  it('gives no amount for a pod that just needs the room', () => {
    expect(kept(scaleDown(PRICES, karpenters('a1', 'a2'), app('web', ['a1', 'a2'], '3')))).toEqual({ web: undefined });
  });

  it('Karpenter replaces a node by price, whatever the size', () => {
    const pool = nodePool('general', { zones: ['a'], types: ['small', 'medium', 'large'] });
    const seen = ['small', 'large'].map((type) => pastNode(poolNode(`a-${type}`, 'general', { type })));
    const objects = [pool, seen, poolNode('a1'), app('web', ['a1'], '1')];
    const summary = (...prices) => describeJudgedNode(judged(viewNow(objects, prices))[0], NOW).summary;
    expect(summary()).toContain('such as small');
    expect(summary(priced({ small: 130, medium: 140, large: 100 }))).toContain('such as large');
    expect(summary(priced({ small: 150, medium: 140, large: 280 }))).toContain('keeps it');
    expect(scaleDown(objects, PRICES).money.monthly).toBe(-70);
  });
});

describe('emptied nodes', () => {
  const view = viewNow(PRICES, fixed('a'), fixed('b', 'large'), fixed('c', 'rare'), fixed('d', 'small'));
  const named = (...names) => names.map((name) => ({ node: name }));

  it('save their price, and at least that where one has none', () => {
    const full = viewNow(PRICES, fixed('a'), fixed('b'), app('web', ['a', 'b'], '1'));
    expect(priceConsolidation(full, finish(consolidate(full)).emptied).monthly).toBe(-140);
    expect(priceConsolidation(view, named('a', 'c'))).toMatchObject({
      monthly: -140,
      unpricedNodes: 1,
      message: `Removing the emptied nodes saves at least $140 ${AT} (1 node has no price).`,
    });
    expect(priceConsolidation(view, named('c')).monthly).toBeNull();
  });

  it('right-sizing saves only the nodes that could not go today', () => {
    const monthly = (today, then, unplaced = 0) =>
      priceRightSizing(view, named(...today), named(...then), unplaced).monthly;
    expect([monthly('a', 'ab'), monthly('ab', 'a'), monthly('a', 'b'), monthly('c', 'ab')]).toEqual([
      -280,
      280,
      0,
      null,
    ]);
    expect(monthly('', 'ab', 1)).toBeNull();
    expect(priceRightSizingBySums(view, view.nodes(), 2)).toMatchObject({
      monthly: null,
      message: expect.stringContaining('$70 to $280 a month'),
    });
  });
});

describe('a what-if', () => {
  const money = (objects, ...steps) => runOn(viewNow(PRICES, objects), ...steps).money;
  const pair = [fixed('a'), fixed('b'), app('web', ['a', 'b'], '1')];

  it('costs the nodes that come, and saves nothing by a loss or a drain', () => {
    expect(money(pair, { type: 'add-nodes', like: 'a', count: 2 }).message).toBe(
      `2 nodes come, which costs $280 ${AT}.`,
    );
    expect(money(pair, lose('a'))).toMatchObject({ monthly: 0, message: expect.stringContaining('is no saving') });
    expect(money(pair, drain('a'))).toMatchObject({
      monthly: 0,
      message: expect.stringContaining('Removing the drained node saves $140'),
    });
    expect(money([pair, budget('web', { maxUnavailable: 0 })], drain('a')).message).not.toContain('saves');
    expect(money([karpenters('a1', 'a2'), app('web', ['a1', 'a2'], '3')], lose('a1')).monthly).toBe(140);
    expect(runOn(viewNow(pair), lose('a')).money).toBeUndefined();
  });

  it('tells apart new nodes that have the same name in two runs, and another shape', () => {
    const [without, withIt] = ['medium', 'large'].map((type) => viewNow(PRICES, pair, fixed('general-new-1', type)));
    const prices = pricesIn(without);
    expect(amountOf(prices, netChangeBetween(prices, without, withIt)).monthly).toBe(140);
    expect(netChangeBetween(prices, without, without)).toEqual({ added: [], removed: [] });
  });

  it('has no known cost where an autoscaler that was not read may add nodes', () => {
    const unread = [poolNode('a1'), poolNode('a2'), app('web', ['a1', 'a2'], '3')];
    expect(money(unread, lose('a1'))).toMatchObject({
      monthly: null,
      message: expect.stringMatching(/^Nodes may come/),
    });
  });

  it('counts what autoscalers then remove or keep, but not what they would remove anyway', () => {
    const busy = [group('a1', 'a2', 'a3', 'a4'), app('web', ['a1', 'a2', 'a3'], '3')];
    expect([1, 3, 4, 5].map((replicas) => money(busy, scale('web', replicas)).monthly)).toEqual([-280, 0, 140, 280]);
    const loose = [group('a1', 'a2', 'a3'), app('web', ['a1', 'a1'], '500m')];
    expect(money(loose, patch('web', { template: { spec: APART } })).message).toBe(
      `It keeps one more node: $140 ${AT}.`,
    );
  });

  it("prices a pool's new nodes by their type, unless they were only resized", () => {
    const replace = (nodePatch) => money(pair, { type: 'replace-pool', name: 'blue', patch: nodePatch });
    const larger = { status: { allocatable: { cpu: '8' } } };
    expect(replace().monthly).toBe(0);
    expect(replace({ ...larger, metadata: { labels: { [TYPE]: 'large' } } }).monthly).toBe(280);
    expect(replace(larger)).toMatchObject({ monthly: null, unpricedNodes: 2 });
  });
});

describe('on random clusters', () => {
  const names = ['a1', 'a2', 'a3'];
  const apps = fc.array(
    fc.record({
      nodes: fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }),
      cpu: fc.constantFrom('100m', '400m', '1100m'),
    }),
    { minLength: 1, maxLength: 3 },
  );
  const deployedFrom = (all) => all.map(({ nodes, cpu }, i) => app(`w${i}`, nodes, cpu));

  it('no price changes a finding, so none pages anybody', () => {
    const pool = nodePool('general', { zones: ['a'], types: ['small', 'medium', 'large'], limits: { cpu: '18' } });
    const seen = ['small', 'large'].map((type) => pastNode(poolNode(`a-${type}`, 'general', { type })));
    const lists = [PRICES, priced({ small: 300, medium: 200, large: 100 })];
    let found = 0;
    fc.assert(
      fc.property(apps, (all) => {
        const objects = [
          pool,
          seen,
          names.map((name) => poolNode(name)),
          deployedFrom(all),
          app('big', [null], '1900m'),
        ];
        const findings = (...prices) => assess(clusterOf(objects, prices), [ANY_NODE]).findings;
        const without = findings();
        for (const prices of lists) expect(findings(prices)).toEqual(without);
        found += without.length;
      }),
      { seed: 18, numRuns: 12 },
    );
    expect(found).toBeGreaterThan(12);
  });

  it('a hard rule is said to keep the nodes that counting by hand gives', () => {
    // The pods are small enough to share one node, so the fewest nodes are as many as the largest ruled workload needs.
    const sizes = fc.record({ web: fc.integer({ min: 2, max: 3 }), ruled: fc.integer({ min: 1, max: 3 }) });
    const claimed = [];
    fc.assert(
      fc.property(sizes, fc.constantFrom(group, karpenters), ({ web, ruled }, pool) => {
        const db = app('db', names.slice(0, ruled), '100m', { affinity: hardAntiAffinity(term('db')) });
        const { money } = hardRule([PRICES, pool(...names, 'a4'), db, app('web', Array(web).fill('a1'), '100m')]);
        expect(money.monthly).toBe(140 * Math.max(0, web - ruled));
        claimed.push(money.monthly);
      }),
      { seed: 18, numRuns: 6 },
    );
    expect(sumOf(claimed, (monthly) => Number(monthly > 0))).toBeGreaterThan(1);
  });
});
