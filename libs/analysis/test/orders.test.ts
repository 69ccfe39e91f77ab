import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { failureMatrix, simulate } from '@bayplan/analysis/simulation';
import { deployed, hardAntiAffinity, needs, node, pod, term, viewOf, ZONE } from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { harmToWorkloads } from '../src/simulation/harm';
import { basisOf, worstRun } from '../src/simulation/orders';
import { anyFit, carryOut, tightClusters } from './tight-clusters';

const run = (view, ...steps) => finish(simulate(view, steps, DEFAULT_SCHEDULER_CONFIG));
const drain = (name) => ({ type: 'drain', name });
const app = (name, nodes, cpu, podSpec) => deployed(name, nodes, { podSpec: { ...needs(cpu), ...podSpec } });
const withRoom = (name, cpu, disk) => [
  node(name, { labels: { disk } }),
  pod(`on-${name}`, { nodeName: name, ...needs(`${4 - cpu}`) }),
];

describe('several drains', () => {
  const db = app('db', ['old-db'], '1', { nodeSelector: { disk: 'ssd' } });
  const old = [node('old-db', { labels: { disk: 'ssd' } }), db, node('old-web'), app('web', ['old-web'], '1')];
  const view = viewOf(withRoom('a', 1, 'hdd'), withRoom('b', 1, 'ssd'), old);

  it('cordon every node first, and then go in the order given', () => {
    const { verdict, orders, pods } = run(view, drain('old-db'), drain('old-web'));
    expect({ verdict, orders }).toEqual({
      verdict: 'interrupted',
      orders: { tried: 1, bounded: false, bestVerdict: 'interrupted' },
    });
    expect(pods.map(({ toNode }) => toNode)).toEqual(['b', 'a']);
  });

  it('give the worse verdict where a tie decides, and say so', () => {
    expect(run(view, drain('old-web'), drain('old-db'))).toMatchObject({
      verdict: 'outage',
      orders: { bestVerdict: 'interrupted', bounded: false },
      summary: expect.stringMatching(/stays down: shop\/db.*on ties between nodes: at best the verdict is interrupted/),
    });
  });

  it('leave a workload serving that has a replica on each node', () => {
    const pair = viewOf(node('a'), node('b'), node('c'), app('web', ['a', 'b'], '1'));
    expect(run(pair, drain('a'), drain('b')).verdict).toBe('unharmed');
  });
});

describe('a loss', () => {
  it.each([
    ['a-large', 'b-small'],
    ['b-large', 'a-small'],
  ])('has the worse verdict where the order of pods decides: %s, %s', (large, small) => {
    const view = viewOf(
      withRoom('roomy', 3),
      withRoom('tight', 1),
      node('both'),
      app(large, ['both'], '3'),
      app(small, ['both'], '1'),
    );
    const expected = { verdict: 'outage', orders: { bestVerdict: 'interrupted' } };
    expect(run(view, { type: 'lose-node', name: 'both' })).toMatchObject(expected);
    const { items } = finish(failureMatrix(view, DEFAULT_SCHEDULER_CONFIG));
    expect(items.find(({ name }) => name === 'both')).toMatchObject(expected);
  });

  it('is proved from a few nodes of many only where those are enough', () => {
    const lose = (rules) => {
      const others = Array.from({ length: 200 }, (_, n) => node(`n${n}`, { zone: n < 150 ? 'near' : 'far' }));
      const apart = (name) =>
        app(name, ['both'], '1', { affinity: hardAntiAffinity(...rules.map((it) => term(it, ZONE))) });
      return run(viewOf(others, node('both'), ['a', 'b', 'c'].map(apart)), { type: 'lose-node', name: 'both' });
    };
    expect(lose(['other'])).toMatchObject({ verdict: 'interrupted', orders: { tried: 1 } });
    // Three that repel each other have two zones.
    expect(lose(['a', 'b', 'c'])).toMatchObject({ verdict: 'outage', orders: { tried: 25 } });
  });

  it("has a pod wait for the lost node, where only another's anti-affinity there keeps it out", () => {
    const guard = pod('guard', { nodeName: 'lost', affinity: hardAntiAffinity(term('web', ZONE)) });
    const view = viewOf(node('lost', { zone: 'z' }), node('other', { zone: 'z' }), guard, app('web', ['lost'], '1'));
    const { pods } = run(view, { type: 'lose-node', name: 'lost' });
    expect(pods.find(({ workload }) => workload?.name === 'web').outcome).toBe('waiting');
  });

  it('says when it could not afford every order, and needs none where room is plentiful', () => {
    const names = Array.from({ length: 100 }, (_, n) => `n${n}`);
    const idle = Array.from({ length: 2400 }, (_, n) => node(`idle${n}`, { cpu: '100m' }));
    const lose = (cpu) => {
      const pods = [app('web', Array(100).fill('big'), '1'), app('job', ['big'], '1')];
      return run(
        viewOf(
          idle,
          node('big', { cpu: '200' }),
          names.map((name) => node(name, { cpu })),
          pods,
        ),
        { type: 'lose-node', name: 'big' },
      );
    };
    expect(lose('2').orders).toMatchObject({ tried: 1, bounded: false });
    expect(lose('1')).toMatchObject({
      orders: { bounded: true },
      summary: expect.stringContaining('To bound the work'),
    });
  });
});

describe('any tight cluster', () => {
  const holds = (numRuns, check) =>
    fc.assert(fc.property(tightClusters, check), { seed: 3, numRuns, endOnFailure: true });

  it('has a matrix that agrees with each what-if', () =>
    holds(4, (view) => {
      for (const { type, name, verdict, summary, orders } of finish(failureMatrix(view, DEFAULT_SCHEDULER_CONFIG))
        .items) {
        expect(run(view, { type: `lose-${type}`, name })).toMatchObject({ verdict, summary, orders });
      }
    }));

  it('counts the replicas after a loss by their differences as a scan counts them', () =>
    holds(40, (view) => {
      const { simulation, pods, workloads } = finish(
        worstRun(finish(basisOf(view, DEFAULT_SCHEDULER_CONFIG)), [{ type: 'lose-node', name: 'n0' }], {
          isSettled: () => true,
        }),
      );
      expect(workloads).toEqual(finish(harmToWorkloads(view, simulation, pods)));
    }));

  it('strands as many pods in every order, where one order is said to be enough', () => {
    let proved = 0;
    holds(60, (view) => {
      const { orders, after, pods } = run(view, drain('n0'), drain('n1'));
      if (orders.tried > 1 || pods.length === 0) return;
      proved++;
      for (let way = 0; way < 8; way++)
        expect(carryOut(view, ['n0', 'n1'], anyFit(way)).pendingPods().size).toBe(after.pendingPods);
    });
    expect(proved).toBeGreaterThan(10);
  });
});
