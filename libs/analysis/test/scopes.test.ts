import { describe, expect, it } from 'vitest';
import { consolidate, packCluster } from '@bayplan/analysis/capacity';
import { WorkloadRollup } from '@bayplan/analysis/rollups';
import { DAY_MS, finish, namespacesMatching } from '@bayplan/common';
import { allocatableOfCluster, savingsOf, workloadUsage } from '@bayplan/analysis/usage';
import { deployed, needs, node, pod, viewOf } from '@bayplan/cluster/testing';
import { MI } from './usage-samples';

const inPool = (name, zone, pool) => node(name, { zone, labels: { 'karpenter.sh/nodepool': pool } });
const nodes = [inPool('a', 'x', 'web'), inPool('b', 'x', 'batch'), inPool('c', 'y', 'web'), inPool('d', 'y', 'web')];

describe('a zone or a pool', () => {
  const view = viewOf(nodes, deployed('web', ['a', 'b', 'c', 'd']));

  it.each([
    [{ zone: 'x' }, ['a', 'b'], { pool: null, zone: 'x', nodes: 2 }],
    [{ zone: 'y', pool: 'web' }, ['c', 'd'], { pool: 'web', zone: 'y', nodes: 2 }],
    [{ pool: 'batch' }, ['b'], { pool: 'batch', zone: null, nodes: 1 }],
  ])('%j has only its own nodes emptied', (wanted, emptied, scope) => {
    const plan = finish(consolidate(view, wanted));
    expect(plan.emptied.map((it) => it.node).toSorted()).toEqual(emptied);
    expect(plan).toMatchObject({ nodes: 4, scope, freed: { cpuMillis: 4000 * emptied.length } });
  });

  it('has its own part of each pool', () => {
    expect(finish(packCluster(view, undefined, { zone: 'y' }))).toMatchObject({
      cluster: { nodes: 4 },
      pools: [{ name: 'web', nodes: 2, cpuMillis: { requested: 200 } }],
    });
  });
});

it("saves in a namespace only what that namespace's recommendations do", () => {
  const podSpec = needs('3');
  const view = viewOf(
    nodes,
    deployed('web', ['a', 'b', 'c'], { podSpec }),
    deployed('mail', ['d'], { podSpec, namespace: 'ops' }),
  );
  const day = new WorkloadRollup();
  day.add([{ name: 'main', cpuMillis: 200, memoryBytes: 110 * MI }], { time: DAY_MS, weight: 1, coversMs: DAY_MS });
  const context = { view, allocatable: allocatableOfCluster(view), period: { from: 0, to: DAY_MS } };
  const reports = view.workloads().map((workload) => workloadUsage(context, workload, day));
  expect(finish(savingsOf(view, reports))).toMatchObject({ workloads: 2, nodesFreed: 3 });
  expect(
    finish(savingsOf(view, reports, undefined, { ...namespacesMatching(['ops']), description: 'ops' })),
  ).toMatchObject({
    workloads: 1,
    released: { cpuMillis: 2770 },
    nodesFreed: 1,
    note: expect.stringContaining('every recommendation in ops'),
  });
});

describe('the largest pod of a scope', () => {
  const largest = (...objects) => finish(packCluster(viewOf(objects))).cluster.largestPod?.byCpu;

  it.each(['node.kubernetes.io/disk-pressure', 'ToBeDeletedByClusterAutoscaler'])(
    'is not asked to tolerate %s',
    (key) => {
      expect(largest(node('a', { taints: [{ key, effect: 'NoSchedule' }] }))).toBeUndefined();
    },
  );

  it('leaves the room that preemption has made for another', () => {
    const preemptor = pod('urgent', { ...needs('3'), status: { phase: 'Pending', nominatedNodeName: 'a' } });
    expect(largest(node('a'), preemptor).cpuMillis).toBe(1000);
  });
});
