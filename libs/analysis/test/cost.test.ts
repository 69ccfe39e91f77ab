import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { breakDownCost, costRankKey, rankCost } from '@bayplan/analysis/money';
import { allocatableOfCluster, usageOfWorkloads } from '@bayplan/analysis/usage';
import { hourlyPriceOf, pricesIn } from '@bayplan/cluster';
import { container, daemons, deployed, namespace, needs, node, pod, recordOf } from '@bayplan/cluster/testing';
import { compareText, finish, namespacesMatching, sumOf } from '@bayplan/common';
import { TYPE, viewNow } from '../../simulator/test/pools';
import { hourly, priced } from './pricing';
import { sample } from './usage-samples';

const GPU = 'nvidia.com/gpu';
const rates = (core, gib, gpu?) => ({ capacityType: 'on-demand', core: hourly(core), gib: hourly(gib), gpu });
/** A node of 4 cores and 16Gi costs 80 for its cores and 16 for its memory. */
const BY_RESOURCE = priced({}, { resourcePrices: [rates(20, 1, hourly(300))] });

function cost(objects, { usage, by = 'workload', only } = {}) {
  const view = viewNow(objects);
  const context = { view, usage, allocatable: allocatableOfCluster(view), period: undefined };
  const measured = finish(usageOfWorkloads(context, view.workloads()));
  const { overview, items } = rankCost(
    finish(breakDownCost(view, pricesIn(view), measured, by)),
    only && namespacesMatching([only]),
  );
  return { ...overview, items: items.sort((a, b) => compareText(costRankKey(a), costRankKey(b))) };
}
const costsIn = ({ items }) => Object.fromEntries(items.map((item) => [item.name, item.cost]));

describe("a node's price", () => {
  const prices = priced({ medium: 140, 'medium spot': 50, large: 280 }, { resourcePrices: [rates(20, 1)] });
  const spot = { 'eks.amazonaws.com/capacityType': 'SPOT' };
  it.each([
    ['that of its instance type', { labels: { [TYPE]: 'medium' } }, 140],
    ['that of its capacity type', { labels: { [TYPE]: 'medium', ...spot } }, 50],
    ['that of its resources, for a type that is not listed', { labels: { [TYPE]: 'constructor' } }, 96],
    ['never the on-demand one for spot', { labels: { [TYPE]: 'large', ...spot } }, undefined],
    ['unknown with a GPU that has no price', { extra: { [GPU]: '1' } }, undefined],
    ['unknown without a size', { cpu: '0' }, undefined],
    ['none for a virtual node', { labels: { type: 'virtual-kubelet' } }, undefined],
    ['none on Fargate', { labels: { 'eks.amazonaws.com/compute-type': 'fargate' } }, undefined],
  ])('is %s', (_, options, monthly) => {
    expect(hourlyPriceOf(prices, recordOf(node('a', options)))?.toFixed(9)).toBe(monthly && hourly(monthly).toFixed(9));
  });

  it('counts a shared GPU once', () => {
    const shared = node('a', { extra: { [GPU]: '8' }, labels: { 'nvidia.com/gpu.count': '1' } });
    expect(cost([BY_RESOURCE, shared]).totals.nodes).toBe(396);
  });
});

describe('the cost of the nodes', () => {
  const web = deployed('web', ['a', 'a'], { podSpec: needs('1', '4Gi') });
  const usage = sample({ 'web-abc12-0': [250, 4096], 'web-abc12-1': [250, 4096] });

  it('is divided into what is needed, wasted and idle', () => {
    const answer = cost([BY_RESOURCE, node('a'), web], { usage });
    expect(answer.totals).toEqual({ nodes: 96, needed: 18, waste: 30, unmeasured: 0, idle: 48, otherNamespaces: 0 });
    expect(answer.summary).toBe(
      'The 1 node costs $96.00 a month, at the configured prices. Of that, $18.00 is needed, $30.00 is requested and not used and $48.00 is idle room.',
    );
  });

  it('has no waste, and not zero, where usage is unknown', () => {
    const { totals, items } = cost([BY_RESOURCE, node('a'), web]);
    expect([totals, items[0]]).toMatchObject([
      { waste: null, needed: null, unmeasured: 48 },
      { waste: null, cost: 48 },
    ]);
  });

  it('charges use above a request only to room that nobody requests', () => {
    const hog = deployed('hog', ['a'], { podSpec: { containers: [container({})] } });
    const both = sample({ 'web-abc12-0': [1000, 4096], 'web-abc12-1': [1000, 4096], 'hog-abc12-0': [3900, 0] });
    const answer = cost([BY_RESOURCE, node('a'), web, hog], { usage: both });
    expect(costsIn(answer)).toEqual({ 'shop/Deployment/web': 48, 'shop/Deployment/hog': 40 });
  });

  it("puts a GPU down to the pod that holds it, and a node's price is split in OpenCost's proportions", () => {
    const trainer = pod('trainer', { nodeName: 'a', containers: [container({ [GPU]: '1' })] });
    const machine = node('a', { labels: { [TYPE]: 'gpu' }, extra: { [GPU]: '2' } });
    const answer = cost([priced({ gpu: 4 * 7.46 + 16 + 2 * 224 }), machine, trainer]);
    expect(costsIn(answer)).toEqual({ 'shop/Pod/trainer': 224 });
  });

  it('counts what has no price as unpriced', () => {
    const nodes = [
      node('a', { labels: { [TYPE]: 'medium' } }),
      node('b', { labels: { [TYPE]: 'rare' } }),
      node('v', { labels: { type: 'virtual-kubelet' } }),
    ];
    const answer = cost([priced(), nodes, deployed('lost', ['b', 'v'])]);
    expect(answer).toMatchObject({
      nodes: { priced: 1, unpriced: 1, virtual: 1 },
      totals: { nodes: 140, idle: 140 },
      items: [{ pods: 2, unpricedPods: 2, cost: null, waste: null }],
      notes: ['1 node has no price, and is left out: rare.', expect.stringContaining('1 virtual')],
    });
    expect(cost([priced(), nodes.slice(1)]).totals).toBeNull();
  });

  it("goes by the workload's label, then the pod's, then the namespace's", () => {
    const team = (name) => ({ labels: { team: name } });
    const owned = deployed('web', ['a'], { metadata: team('own') }).map((each) =>
      each.kind === 'Pod' ? { ...each, metadata: { ...each.metadata, ...team('overruled') } } : each,
    );
    const pods = [
      pod('x', { nodeName: 'a', ...team('pod') }),
      pod('y', { nodeName: 'a' }),
      pod('z', { nodeName: 'a', namespace: 'other' }),
    ];
    const objects = [BY_RESOURCE, node('a'), namespace('shop', { team: 'space' }), owned, pods];
    const names = (by) => new Set(cost(objects, { by }).items.map(({ name }) => name));
    expect(names('label:team')).toEqual(new Set(['own', 'pod', 'space', null]));
    expect(names('label:constructor')).toEqual(new Set([null]));
  });

  const mirror = (nodeName) =>
    pod(`proxy-${nodeName}`, {
      nodeName,
      namespace: 'kube-system',
      metadata: { annotations: { 'kubernetes.io/config.mirror': 'x' } },
    });

  it('counts the static pods of all nodes as one, and no pod that has finished', () => {
    const done = pod('done', { nodeName: 'a', status: { phase: 'Succeeded' } });
    const { items } = cost([BY_RESOURCE, node('a'), node('b'), mirror('a'), mirror('b'), done]);
    expect(items).toMatchObject([{ name: 'kube-system/Pod/proxy', pods: 2 }]);
  });

  it('always adds up, to the cent and in every grouping', () => {
    const names = ['a', 'b', 'c'];
    const machine = fc.record({
      cpu: fc.constantFrom('0', '1', '3920m', '64'),
      memory: fc.constantFrom('1Gi', '15007Mi'),
      extra: fc.constantFrom(undefined, { [GPU]: '3' }),
      labels: fc.constantFrom({ [TYPE]: 'x' }, { [TYPE]: 'y' }, {}, { type: 'virtual-kubelet' }),
      ready: fc.boolean(),
    });
    const app = fc.record({
      nodes: fc.array(fc.constantFrom(...names, 'gone', null), { maxLength: 4 }),
      space: fc.constantFrom('shop', 'shop', 'data'),
      requests: fc.constantFrom({}, { cpu: '333m', memory: '100Mi' }, { cpu: '7', memory: '9Gi' }, { [GPU]: '2' }),
      use: fc.option(fc.tuple(fc.constantFrom(7, 211, 9000), fc.constantFrom(33, 2000, 20_000))),
      team: fc.constantFrom('red', 'blue', undefined),
    });
    const price = fc.integer({ min: 1, max: 1e8 }).map((cents) => cents / 100);
    const cents = (amount) => Math.round((amount ?? 0) * 100);
    const inputs = [
      fc.tuple(machine, machine, machine),
      fc.array(app, { minLength: 3, maxLength: 6 }),
      price,
      price,
      fc.boolean(),
    ];
    let divided = 0;
    fc.assert(
      fc.property(...inputs, (machines, apps, x, y, hasRates) => {
        const prices = priced({ x, y }, hasRates ? { resourcePrices: [rates(23.07, 3.09, 0.95)] } : {});
        const nodes = machines.map((options, i) => node(names[i], options));
        const objects = [
          [
            prices,
            nodes,
            namespace('shop'),
            daemons('agent', names),
            names.map(mirror),
            pod('bare', { nodeName: 'a' }),
          ],
          apps.map(({ nodes: where, space, requests, team }, i) =>
            deployed(`w${i}`, where, {
              namespace: space,
              podSpec: { containers: [container(requests)] },
              metadata: { labels: team && { team } },
            }),
          ),
        ];
        const readings = sample(
          Object.fromEntries(apps.flatMap(({ use }, i) => (use ? [[`w${i}-abc12-0`, use]] : []))),
        );
        const ask = (by, only?) => cost(objects, { usage: readings, by, only });
        const answers = [ask('workload'), ask('namespace'), ask('label:team'), ask('workload', 'shop')];
        const bill = sumOf(nodes, (each) => cents((hourlyPriceOf(prices, recordOf(each)) ?? 0) * 730));
        expect(Boolean(answers[0].totals) || bill === 0).toBe(true);
        if (!answers[0].totals) return;
        for (const { totals, items } of answers) {
          expect(Math.abs(cents(totals.nodes) - bill)).toBeLessThanOrEqual(nodes.length);
          const apart = cents(totals.idle) + cents(totals.otherNamespaces);
          expect(sumOf(items, (item) => cents(item.cost)) + apart).toBe(cents(totals.nodes));
          for (const part of ['needed', 'waste', 'unmeasured'])
            expect(sumOf(items, (item) => cents(item[part]))).toBe(cents(totals[part]));
          for (const { cost: whole, needed, waste, unmeasured } of items) {
            expect(cents(needed) + cents(waste) + cents(unmeasured)).toBe(cents(whole));
            expect(Math.min(needed, waste, unmeasured, totals.idle)).toBeGreaterThanOrEqual(0);
          }
        }
        expect([answers[1].totals, answers[2].totals]).toEqual([answers[0].totals, answers[0].totals]);
        expect(sumOf(answers[3].items, (item) => cents(item.cost))).toBe(cents(costsIn(answers[1]).shop));
        if (answers[0].totals.waste > 0) divided++;
      }),
      { seed: 18, numRuns: 100 },
    );
    expect(divided).toBeGreaterThan(20);
  });
});
