import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { poolWarnings } from '@bayplan/cluster';
import { node, viewOf } from '@bayplan/cluster/testing';
import { expect, it } from 'vitest';
import { scratch } from '../../../test/support/scratch';
import { poolsOf } from '../src/config/pools';
import { loadConfig } from '../src/config-file';
import { loadClusterSchedulers } from '../src/scheduler-config';

const file = join(scratch(), 'bayplan.yaml');

function load(content, env = {}) {
  writeFileSync(file, content);
  return loadConfig(file, env);
}

const shaped = (allocatable, more = '') => `{ name: a, max: 1, shape: { allocatable: { ${allocatable} }, ${more} } }`;

it("reads the manual's example", async () => {
  const [, example] = /```yaml\n(pools:.*?)```/s.exec(readFileSync('docs/configuration.md', 'utf8'));
  expect(poolsOf(await load(example), 'prod')).toMatchObject([
    { kind: 'ConfiguredPool', name: 'general', minSize: 3, maxSize: 12 },
    {
      minSize: 0,
      zones: ['eu-west-1a', 'eu-west-1b'],
      shape: {
        allocatable: { cpu: 7910, memory: 30 * 2 ** 30, pods: 110, 'nvidia.com/gpu': 1 },
        labels: { 'eks.amazonaws.com/nodegroup': 'gpu' },
        taints: [{ key: 'nvidia.com/gpu', effect: 'NoSchedule' }],
      },
    },
  ]);
});

it("gives a cluster its own pools in place of the others, and needs no scheduler's settings for that", async () => {
  const content =
    'clusters: [{ name: east, pools: [{ name: own, max: 2 }] }, { name: fixed, pools: [] }, { name: west }]';
  const config = await load(content, { BAYPLAN_POOLS: '[{ name: usual, max: 1 }]' });
  const names = ['east', 'fixed', 'west', 'other'].map((cluster) => poolsOf(config, cluster).map(({ name }) => name));
  expect(names).toEqual([['own'], [], ['usual'], ['usual']]);
  expect(loadClusterSchedulers(config, {}).size).toBe(0);
});

it.each([
  ['{ name: a }', '[0].max: A value is required'],
  ['{ name: a, min: 3, max: 2 }', '[0].max: Expected at least as many as min'],
  ['{ name: a, max: 2.5 }', '[0].max: Expected a whole number of nodes'],
  ['{ name: a, max: 1, maxSize: 2 }', '[0]: Unknown key maxSize. The keys here are name, min, max,'],
  ['{ name: a, max: 1 }, { name: a, max: 1 }', '[1].name: Two pools have this name'],
  ['{ name: a, max: 1, autoscaler: gke }', '[0].autoscaler: Expected one of karpenter, cluster-autoscaler'],
  ['{ name: a, max: 1, zones: [1] }', "[0].zones[0]: Expected a zone's name as text; put a number in quotes"],
  [shaped('cpu: 4'), '[0].shape.allocatable.memory: A value is required'],
  [shaped('cpu: 4, memory: 16GB'), '[0].shape.allocatable.memory: Expected a quantity such as'],
  [shaped('cpu: 4, memory: 16'), '[0].shape.allocatable.memory: Expected a size with its unit'],
  [shaped('cpu: 3920, memory: 1Gi'), '[0].shape.allocatable.cpu: Expected cores'],
  [shaped('cpu: 4, memory: 1Gi, gpu: 1'), '[0].shape.allocatable.gpu: Expected cpu, memory, pods,'],
  [shaped('cpu: 4, memory: 1Gi', 'labels: { v: 1.10 }'), '[0].shape.labels.v: Expected text; put a number'],
  [shaped('cpu: 4, memory: 1Gi', 'taints: [{ key: k, effect: NO_SCHEDULE }]'), '.effect: Expected one of NoSchedule'],
])('refuses %s', async (pools, message) => {
  await expect(load(`\npools: [${pools}]`)).rejects.toThrow(/bayplan\.yaml:2: pools\[/);
  await expect(load(`clusters: [{ name: c, pools: [${pools}] }]`)).rejects.toThrow(message);
});

it('warns of a pool that has neither a node nor a shape, with the nearest names', async () => {
  const view = viewOf(node('a', { labels: { agentpool: 'general' } }));
  const config = await load(
    `pools: [{ name: genral, max: 1 }, { name: general, max: 1 }, ${shaped('cpu: 1, memory: 1Gi')}]`,
  );
  for (const pool of poolsOf(config, 'prod')) view.put(pool);
  expect(poolWarnings(view)).toEqual([expect.stringContaining('"genral". The nearest is general.')]);
});

it('warns of a zone in which no node is, with the nearest ones', async () => {
  const view = viewOf(node('a', { zone: 'eu-west-1a', labels: { agentpool: 'general' } }));
  const config = await load('pools: [{ name: general, max: 1, zones: [eu-west-1a, eu-west1b] }]');
  for (const pool of poolsOf(config, 'prod')) view.put(pool);
  expect(poolWarnings(view)).toEqual([expect.stringContaining('"eu-west1b". The nearest is eu-west-1a.')]);
});
