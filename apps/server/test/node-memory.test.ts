import { pino } from 'pino';
import { expect, it } from 'vitest';
import { MAX_PAST_NODES, PAST_NODE_LASTS_MS, priceList, pricesIn } from '@bayplan/cluster';
import { node, pod, recordOf } from '@bayplan/cluster/testing';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { nodeClaim, yamlStatus } from '../../../libs/sources/test/autoscaler-objects';
import { ObservedCluster } from '../src/clusters/observed-cluster';

const START = Date.UTC(2031, 0, 1);
const at = (seconds) => new Date(START + seconds * 1000).toISOString();
const labelsOf = (pool, type = 'm5') => ({ 'karpenter.sh/nodepool': pool, 'node.kubernetes.io/instance-type': type });
const member = (name, pool, { type, ...options } = {}) => node(name, { labels: labelsOf(pool, type), ...options });

async function follow(pools = []) {
  let sink;
  const source = { origin: 'cluster', watch: async (given) => void (sink = given) };
  const cluster = new ObservedCluster('test', source, DEFAULT_SCHEDULER_CONFIG, pino({ level: 'silent' }), 1000, pools);
  void cluster.run(new AbortController().signal);
  await sink.live(START);
  const put = (...objects) => objects.forEach((object) => sink.change({ op: 'put', record: recordOf(object) }, START));
  const remove = (...objects) =>
    objects.forEach((object) => sink.change({ op: 'delete', ref: recordOf(object) }, START));
  const pass = (...objects) => (put(...objects), remove(...objects));
  return { cluster, sink, put, remove, pass, past: () => cluster.view.list('PastNode') };
}

it('keeps the last node of each pool, type and zone, without the taints of its leaving', async () => {
  const { pass, put, past } = await follow();
  const taints = ['team', 'karpenter.sh/disrupted', 'node.kubernetes.io/unreachable'].map((key) => ({ key }));
  put(yamlStatus(START, { name: 'MachineDeployment/default/md' }));
  pass(member('a', 'p', { zone: 'x' }), member('b', 'p', { zone: 'x', taints }), member('c', 'p', { zone: 'y' }));
  pass(node('of-no-pool'), member('unsized', 'q', { cpu: '0' }), node('md-zh8pf-xq6j6'));
  expect(past()).toMatchObject([
    { node: 'b', taints: [{ key: 'team' }], allocatable: { cpu: 4000 }, goneAt: START },
    { node: 'c' },
    { node: 'md-zh8pf-xq6j6' },
  ]);
});

it('knows how long a node took after its claim or its pods have gone', async () => {
  const { sink, put, remove, pass, past } = await follow();
  const nodes = [member('a', 'claimed'), member('b', 'awaited', { metadata: { creationTimestamp: at(60) } })];
  put(...nodes);
  sink.contact(START);
  const conditions = [{ type: 'Initialized', status: 'True', lastTransitionTime: at(45) }];
  pass(nodeClaim('c', { metadata: { creationTimestamp: at(0) }, status: { nodeName: 'a', conditions } }));
  const status = { conditions: [{ type: 'PodScheduled', status: 'True', lastTransitionTime: at(90) }] };
  const waited = pod('p', { nodeName: 'b', metadata: { creationTimestamp: at(0) }, status });
  put(waited);
  sink.contact(START);
  remove(waited, ...nodes);
  pass(member('later', 'claimed'));
  expect(past()).toMatchObject([{ node: 'later', startupMs: 45_000 }, { startupMs: 90_000 }]);
});

it('counts a claim that was launched and never registered, unless a real node is known', async () => {
  const { pass, past } = await follow();
  const launched = (name, pool) =>
    nodeClaim(name, { metadata: { labels: labelsOf(pool) }, status: { allocatable: { cpu: '2' } } });
  pass(member('real', 'p'));
  pass(launched('second', 'p'), launched('only', 'q'), nodeClaim('refused', { metadata: { labels: labelsOf('r') } }));
  expect(past().map((record) => record.node)).toEqual(['real', 'only']);
});

it("forgets the old and the surplus, and spares a quiet pool's last", async () => {
  const { sink, pass, past } = await follow();
  pass(member('gpu', 'quiet'));
  sink.contact(START + 1000);
  for (let i = 0; i < 2 * MAX_PAST_NODES; i++) pass(member(`n-${i}`, 'busy', { type: `type-${i}` }));
  sink.contact(START + 2000);
  expect([past().length, past().some((record) => record.node === 'gpu')]).toEqual([MAX_PAST_NODES, true]);
  sink.contact(START + PAST_NODE_LASTS_MS + 2000);
  expect(past()).toEqual([]);
});

it('keeps the configured pools whatever a source lists, and warns of one until a node of it is seen', async () => {
  const pool = { kind: 'ConfiguredPool', uid: 'u', namespace: '', name: 'p', labels: {}, minSize: 0, maxSize: 3 };
  const { cluster, sink, pass } = await follow([pool]);
  await sink.list('ConfiguredPool', []);
  expect([cluster.view.list('ConfiguredPool'), cluster.warnings]).toEqual([[pool], [expect.stringContaining('"p"')]]);
  pass(member('a', 'p'));
  sink.contact(START);
  expect(cluster.warnings).toEqual([]);
});

it("keeps the prices that it is given in place of a source's, and can replace them at any time", async () => {
  const [demo, own, newer] = ['USD', 'EUR', 'GBP'].map((currency) => priceList({ currency, nodePrices: [] }));
  const { cluster, sink } = await follow();
  const told = [];
  cluster.observe({ changed: ({ after }) => told.push(after?.currency) });
  cluster.setPrices(own);
  await sink.list('PriceList', [demo]);
  for (const prices of [newer, { ...newer }, undefined]) cluster.setPrices(prices);
  expect([told, pricesIn(cluster.view)]).toEqual([['EUR', 'GBP', 'USD'], demo]);
});
