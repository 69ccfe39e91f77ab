import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { changesBetween, findingsUnder, rankRisks } from '@bayplan/analysis/risks';
import { simulate } from '@bayplan/analysis/simulation';
import { budget, daemons, deployed, needs, node, stateful, ZONE } from '@bayplan/cluster/testing';
import { finish, namespacesMatching } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { nodes, zoned } from './judging';
import { ANY_ZONE, assess } from './surviving';
import { tightClusters } from './tight-clusters';

const SPOT = { 'karpenter.sh/capacity-type': 'spot' };
const inZoneA = { podSpec: { nodeSelector: { [ZONE]: 'a' } } };
const ranked = (priority) => ({ podSpec: { priority, priorityClassName: 'ranked' } });
const titles = ({ items }) => items.filter(({ tier }) => tier !== 'hygiene').map(({ title }) => title);

describe('the first screen', () => {
  it('has what is down, then what one failure would stop, then the rest', () => {
    const { items } = assess([
      nodes('a b c'),
      node('dead', { ready: false }),
      deployed('uneven', ['a', 'a', 'b']),
      deployed('stacked', ['c', 'c']),
      deployed('lost', ['dead', 'dead']),
      deployed('alone', ['a']),
    ]);
    expect(items.map(({ tier, title }) => [tier, title])).toEqual([
      ['down', 'shop/lost is down: dead failed'],
      ['one-failure', 'shop/stacked has every replica on c'],
      ['other', 'shop/uneven has too many replicas on a'],
      ['hygiene', 'shop/alone has a single replica'],
    ]);
  });

  it('makes one item of the findings that share a node, led by the workload that matters most', () => {
    const apps = ['a1', 'a2', 'a3'].map((name) => deployed(name, ['big', 'big']));
    const result = assess([
      nodes('x y'),
      node('big', { labels: SPOT }),
      apps,
      deployed('pay', ['big', 'big'], ranked(100)),
    ]);
    expect(result.items).toMatchObject([
      {
        id: 'node:big',
        title: '4 workloads have every replica on the spot node big',
        why: expect.stringMatching(/take that node back.*shop\/pay has the priority class ranked/),
        domain: { type: 'node', name: 'big' },
        findingId: 'node-colocation:shop:Deployment:pay',
        subjectCount: 4,
      },
    ]);
    expect(new Set(findingsUnder(result.ranking, 'node:big').map(({ rule }) => rule))).toEqual(
      new Set(['node-colocation', 'spot-only']),
    );
  });

  it('says how many workloads a zone would take in all, where other items have some of them', () => {
    const { items } = assess([zoned('a1 a2 b1'), deployed('x', ['a1', 'a1']), deployed('y', ['a1', 'a2'])]);
    expect(items.find(({ id }) => id === 'zone:a').why).toContain('that loss would stop 2 workloads in all');
  });

  it('makes one item of a lost zone, and tells what is down from what is short', () => {
    const lost = ['a1', 'a2'].map((name) => node(name, { zone: 'a', ready: false }));
    const result = assess([
      lost,
      zoned('b1 b2'),
      deployed('one', ['a1']),
      deployed('two', ['a2']),
      deployed('half', ['a1', 'b1']),
    ]);
    expect(result.items[0]).toMatchObject({
      title: '2 workloads are down: zone a failed',
      why: 'They do not serve now. 1 more is short of replicas.',
    });
    expect(titles(result)).toHaveLength(1);
  });

  it('does not tell of a rollout that the same Pending pod would block', () => {
    const result = assess([nodes('a'), deployed('huge', [null], { podSpec: needs('9') })]);
    expect(result.findings.map(({ rule }) => rule)).toContain('rollout-will-block');
    expect(result.items.map(({ title }) => title)).toEqual(['shop/huge is down: its pods get no node']);
  });

  it.each([
    ['a spot node', [node('b', { labels: SPOT }), deployed('z', ['b', 'b'])]],
    ['a priority', [node('b'), deployed('z', ['b', 'b'], ranked(10))]],
    ['a budget', [node('b'), deployed('z', ['b', 'b']), budget('z', { maxUnavailable: 1 })]],
    [
      'a Service',
      [
        node('b'),
        deployed('z', ['b', 'b']),
        {
          apiVersion: 'v1',
          kind: 'Service',
          metadata: { namespace: 'shop', name: 'z' },
          spec: { selector: { app: 'z' } },
        },
      ],
    ],
    ['no way back', [node('b'), stateful('z', ['b', 'b'])]],
  ])('puts %s first, among risks that are otherwise equal', (_, objects) => {
    const { items } = assess([nodes('a c'), deployed('plain', ['a', 'a']), objects]);
    expect(items.slice(0, 2).map(({ id }) => id)).toEqual(['node:b', 'node:a']);
  });

  it('puts an objective first too, and folds its finding into the item of its cause', () => {
    const objects = [zoned('a1 a2 b1'), deployed('plain', ['a1', 'a1']), deployed('z', ['a2', 'a2'])];
    const { items, ranking } = assess(objects, [{ ...ANY_ZONE, selector: { matchLabels: { app: 'z' } } }]);
    expect(items.map(({ id }) => id)).toEqual(['node:a2', 'node:a1']);
    expect(findingsUnder(ranking, 'node:a2').map(({ rule }) => rule)).toContain('objective-missed');
  });

  it('takes a single replica out of hygiene only where the cluster says that it matters', () => {
    const result = assess([nodes('a b'), deployed('plain', ['a']), deployed('vital', ['b'], ranked(1000))]);
    expect(result.items.map(({ tier, title }) => [tier, title])).toEqual([
      ['one-failure', 'shop/vital has a single replica'],
      ['hygiene', 'shop/plain has a single replica'],
    ]);
    expect(result.verdict.severity).toBeNull();
  });

  it("sets placeholders and the provider's workloads apart, unless one of the latter is down", () => {
    const managed = {
      namespace: 'kube-system',
      metadata: { labels: { 'addonmanager.kubernetes.io/mode': 'Reconcile' } },
    };
    const objects = [nodes('a b'), deployed('spare', ['a', 'a'], ranked(-10)), deployed('dns', ['b', 'b'], managed)];
    const result = assess(objects);
    expect(result).toMatchObject({ items: [], setApart: { managed: 1, placeholders: 1 }, verdict: { severity: null } });
    expect(findingsUnder(result.ranking, 'placeholders')).toMatchObject([
      { rule: 'node-colocation', severity: 'info' },
    ]);
    const down = assess([nodes('a b'), deployed('dns', [null], { ...managed, podSpec: needs('9') })]);
    expect(titles(down)).toEqual(['kube-system/dns is down: its pods get no node']);
  });

  it("takes kube-proxy for the provider's only on EKS", () => {
    const proxy = daemons('kube-proxy', ['a'], { containers: [{ name: 'main', image: 'proxy' }] }).map((object) => ({
      ...object,
      metadata: { ...object.metadata, namespace: 'kube-system' },
    }));
    const on = (labels) => assess([node('a', { labels }), proxy]).setApart.managed;
    expect([on({ 'eks.amazonaws.com/nodegroup': 'system' }), on({})]).toEqual([1, 0]);
  });

  it('can be narrowed to a namespace', () => {
    const { context, findings } = assess([
      nodes('a b'),
      deployed('web', ['a', 'a']),
      deployed('mail', ['a', 'a'], { namespace: 'ops' }),
    ]);
    const { items } = finish(rankRisks({ ...context, chosen: namespacesMatching(['ops']) }, findings));
    expect(items.flatMap((item) => item.findings.map(({ namespace }) => namespace))).toEqual(['ops']);
  });

  it.each([
    ['replicas-lost', ['a', 'b', 'down'], 'shop/web has lost replicas: down failed.'],
    ['node-colocation', ['a', 'a', 'a', 'b'], 'shop/web has too many replicas on a.'],
  ])('claims no more than has happened where %s is raised to critical', (rule, placement, message) => {
    const objects = [nodes('a b'), node('down', { ready: false }), deployed('web', placement)];
    expect(assess(objects, [], { severity: { [rule]: 'critical' } }).verdict).toMatchObject({
      message,
      severity: 'critical',
    });
  });
});

describe('the verdict', () => {
  it('is green while every replicated workload would serve on', () => {
    expect(assess([zoned('a1 b1'), deployed('web', ['a1', 'b1'])]).verdict).toEqual({
      message: 'No placement needs attention.',
      severity: null,
      findingId: null,
    });
  });

  it('is not green where a zone would keep one down, although its findings are only notes', () => {
    const result = assess([zoned('a1 a2 b1'), deployed('web', ['a1', 'a2'], inZoneA)]);
    expect(result.severities).toMatchObject({ critical: 0, warning: 0 });
    expect(result.verdict).toMatchObject({ message: 'shop/web has every replica in zone a.', severity: 'warning' });
    expect(result.items[0].why).toContain('It would stay down.');
  });

  it('is not green where preemption would keep a well-spread one down', () => {
    const sized = (priority) => ({ podSpec: { ...needs('3'), priority } });
    const result = assess([
      zoned('a1 b1 b2 a2'),
      deployed('low', ['a1', 'b1'], sized(0)),
      deployed('high', ['a2', 'b2'], sized(10)),
    ]);
    expect(result.verdict).toMatchObject({
      message: expect.stringMatching(/^shop\/low would go down with zone/),
      severity: 'warning',
    });
    expect(result.items[0]).toMatchObject({ findingId: null, why: expect.stringContaining('would preempt') });
  });

  it('leaves it open where an autoscaler may add the missing room', () => {
    const pooled = ['a1', 'a2', 'b1'].map((name) =>
      node(name, { zone: name[0], labels: { 'karpenter.sh/nodepool': 'p' } }),
    );
    const big = { podSpec: needs('3') };
    const { items } = assess([pooled, deployed('web', ['a1', 'a2'], big), deployed('filler', ['b1'], big)]);
    expect(items[0].why).toContain('would stay down unless an autoscaler adds a node');
  });

  it('says so where everything depends on the only zone', () => {
    expect(assess([zoned('a1 a2'), deployed('web', ['a1', 'a2'])]).verdict).toMatchObject({
      message: expect.stringContaining('the only zone'),
      severity: 'info',
    });
  });
});

it('counts as mended only what still runs and is rid of its risk', () => {
  const before = assess([
    nodes('a b c'),
    ['cured', 'deleted', 'same', 'fell'].map((name) => deployed(name, ['a', 'a'])),
  ]);
  const after = assess([
    nodes('a b c'),
    deployed('cured', ['a', 'b']),
    deployed('same', ['a', 'a']),
    deployed('fell', [null, null], { podSpec: needs('9') }),
    deployed('fresh', ['c', 'c']),
  ]);
  const { added, mended } = changesBetween(before.ranking, after.ranking, after.view);
  expect(mended.items.map(({ subject }) => subject)).toEqual(['shop/cured']);
  expect(added.items.map(({ subject }) => subject)).toEqual(['shop/fell', 'shop/fresh']);
});

it('drops no finding, and is never green where a what-if keeps a replicated workload down', () => {
  let outages = 0;
  fc.assert(
    fc.property(tightClusters, (view) => {
      const { findings, ranking, verdict } = assess(view);
      const placed = [...ranking.items.map((item) => item.findings), ...Object.values(ranking.setApart)].flat();
      expect(placed.map(({ id }) => id).sort()).toEqual(findings.map(({ id }) => id).sort());
      expect(new Set(ranking.items.map(({ id }) => id)).size).toBe(ranking.items.length);
      const steps = view.nodes().flatMap(({ name, labels }) => [
        ['lose-node', name],
        ['lose-zone', labels[ZONE]],
      ]);
      const keepsOneDown = [...new Map(steps.map(([type, name]) => [name, { type, name }])).values()].some((step) =>
        finish(simulate(view, [step], DEFAULT_SCHEDULER_CONFIG)).workloads.some(
          ({ replicasBefore, replicasAfter }) => replicasBefore > 1 && replicasAfter === 0,
        ),
      );
      outages += Number(keepsOneDown);
      expect(keepsOneDown && verdict.severity === null).toBe(false);
    }),
    { seed: 15, numRuns: 10 },
  );
  expect(outages).toBeGreaterThan(2);
});
