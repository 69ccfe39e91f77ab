import { describe, expect, it, vi } from 'vitest';
import { allFindings, DEFAULT_RULE_SETTINGS } from '@bayplan/analysis/findings';
import { RULES } from '@bayplan/analysis/rules';
import { daemons, deployed, node, stateful, viewOf } from '@bayplan/cluster/testing';
import { EVERY_NAMESPACE, finish } from '@bayplan/common';
import { parseInput, VIEW_ANSWERS } from '../src';

const view = viewOf(
  [node('a', { zone: 'x' }), node('b', { zone: 'x' }), node('c', { zone: 'y' })],
  deployed('web-10', ['a', 'a']),
  deployed('web-9', ['a', 'b', 'c', null]),
  deployed('api', ['a', 'a', 'a', 'b', 'c'], { namespace: 'constructor' }),
  deployed('cron', ['b'], { namespace: 'constructor' }),
  stateful('db', ['b', 'b', 'b']),
  daemons('logs', ['a', 'b', 'c']),
);
const judged = finish(allFindings({ view, rules: RULES, settings: DEFAULT_RULE_SETTINGS }));
const context = {
  view,
  visible: EVERY_NAMESPACE,
  run: async (work) => finish(work),
  cached: (_, compute) => compute(context),
  findings: async () => judged,
};
const ask = (name, query, changes) =>
  VIEW_ANSWERS[name]({ ...context, ...changes }, parseInput(name, { path: {}, query }));

async function all(name, query) {
  const pages = [await ask(name, { ...query, limit: 2 })];
  while (pages.at(-1).next) pages.push(await ask(name, { ...query, limit: 2, cursor: pages.at(-1).next }));
  return pages.flatMap(({ items }) => items);
}

describe('findings', () => {
  const brief = { details: 'false' };
  const ids = async (query) => (await all('findings', { ...brief, ...query })).map(({ id }) => id);

  it('are all listed, worst first and uncounted, unless more is asked', async () => {
    expect(await ids({})).toEqual(judged.map(({ id }) => id));
    expect(Object.keys(await ask('findings', brief))).toEqual(['items', 'next']);
  });

  it.each([
    {},
    { exactSeverity: 'critical' },
    { namespace: 'shop', kind: 'Deployment' },
    { text: 'WEB', rule: 'node-colocation' },
  ])('are counted under %j as each other choice would list them', async (query) => {
    const { counts } = await ask('findings', { ...brief, ...query, counts: 'true', limit: 1 });
    expect(counts).toMatchObject({ total: (await ids(query)).length, unfiltered: judged.length });
    expect(counts.total).toBeGreaterThan(0);
    const filters = { bySeverity: 'exactSeverity', byRule: 'rule', byNamespace: 'namespace', byKind: 'kind' };
    for (const [tally, filter] of Object.entries(filters)) {
      const values = Object.entries(counts[tally]);
      for (const [value, count] of values) expect(await ids({ ...query, [filter]: value })).toHaveLength(count);
      expect(values.reduce((sum, [, count]) => sum + count, 0)).toBe(
        (await ids({ ...query, [filter]: undefined })).length,
      );
    }
  });

  it('are found by subject, rule or summary, in any case', async () => {
    expect(await ids({ text: 'Shop/DB' })).toEqual(await ids({ workload: 'shop/StatefulSet/db' }));
    expect(await ids({ text: 'single-rep' })).toEqual(['single-replica:constructor:Deployment:cron']);
    expect(await ids({ text: 'both replicas are on a' })).toContain('node-colocation:shop:Deployment:web-10');
  });

  it('are sorted by rule or subject, and then worst first', async () => {
    const byRule = judged.toSorted((a, b) => a.rule.localeCompare(b.rule));
    expect(await ids({ sort: 'rule' })).toEqual(byRule.map(({ id }) => id));
    const names = (await all('findings', { ...brief, sort: 'subject' })).map(({ workload }) => workload.name);
    expect(names).toEqual(names.toSorted((a, b) => names.indexOf(a) - names.indexOf(b)));
    expect(names.indexOf('api')).toBeLessThan(names.indexOf('db'));
  });
});

describe('workloads', () => {
  const names = async (query) => (await all('workloads', query)).map(({ name }) => name);

  it('are listed by key, and need no findings, unless more is asked', async () => {
    const findings = vi.fn<() => void>();
    const page = await ask('workloads', {}, { findings });
    expect(page.items.map(({ name }) => name)).toEqual(['api', 'cron', 'logs', 'web-10', 'web-9', 'db']);
    expect([Object.keys(page), 'worstFinding' in page.items[0]]).toEqual([['items', 'next'], false]);
    expect(findings).not.toHaveBeenCalled();
    expect(await names({ search: 'shop' })).toEqual([]);
  });

  it.each(
    Object.entries({
      replicas: (row) => row.replicas,
      ready: (row) => row.readyReplicas,
      pending: (row) => row.pendingPods,
      nodes: (row) => Object.keys(row.byNode).length,
      zones: (row) => Object.keys(row.byZone).length,
      'node-skew': (row) => row.nodeSpread?.skew,
      'zone-skew': (row) => row.zoneSpread?.skew,
      'node-loss': (row) => row.nodeSpread?.shareLost,
      'zone-loss': (row) => row.zoneSpread?.shareLost,
      worst: ({ worstFinding }) => ({ critical: 0, warning: 1, info: 2 })[worstFinding?.severity],
    }),
  )('are sorted by %s as their own fields say', async (sort, valueOf) => {
    const valuesBy = async (order) => (await all('workloads', { sort: order, findings: 'true' })).map(valueOf);
    const values = await valuesBy(undefined);
    expect(new Set(values).size).toBeGreaterThan(1);
    expect(await valuesBy(sort)).toEqual(values.toSorted((a, b) => a - b));
    expect(await valuesBy(`-${sort}`)).toEqual(values.toSorted((a, b) => b - a));
  });

  it('are sorted rightly where the figures that are kept lack one', async () => {
    const { items } = await ask('workloads', { sort: '-replicas', limit: 1 }, { cached: async () => new Map() });
    expect(items).toMatchObject([{ name: 'api', replicas: 5 }]);
  });

  it('are found by namespace and name, and counted', async () => {
    expect(await names({ text: 'SHOP/w', sort: 'name' })).toEqual(['web-9', 'web-10']);
    expect((await ask('workloads', { kind: 'Deployment', namespace: 'shop', counts: 'true' })).counts).toEqual({
      total: 2,
      unfiltered: 6,
      byNamespace: { constructor: 2, shop: 2 },
      byKind: { DaemonSet: 1, Deployment: 2, StatefulSet: 1 },
    });
  });
});
