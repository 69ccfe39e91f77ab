import { afterAll, beforeAll, expect, it } from 'vitest';
import { bayplanJson, BayplanServer } from './support';

let server;
beforeAll(async () => {
  server = await BayplanServer.start({});
});
afterAll(() => server?.stop());

it('is what `serve` shows without a kubeconfig, and it says so', async () => {
  expect(await server.cluster()).toMatchObject({ name: 'demo', origin: 'demo' });
  expect(server.log).toContain('no kubeconfig context');
});

it('tells its story through the real rules and replay, and raises no other alarm', async () => {
  const findings = (await server.all('findings')).filter(({ severity }) => severity !== 'info');
  const causesOf = ({ causes }) =>
    causes
      .filter(({ certain }) => certain)
      .map(({ code }) => code)
      .sort();
  expect(
    Object.fromEntries(findings.map((finding) => [`${finding.rule} ${finding.workload.name}`, causesOf(finding)])),
  ).toEqual({
    // A node that a burst brings is one more that joined later.
    'node-colocation ranker': expect.arrayContaining(['evicted', 'other-nodes-full']),
    'node-colocation checkout': ['nodes-joined-later', 'other-nodes-full'],
    'node-colocation login': ['other-nodes-unavailable'],
    'early-spill thumbnailer': ['outscored'],
    'unschedulable search-indexer': ['no-node-comes', 'other-nodes-full'],
    'rollout-will-block search-indexer': ['no-node-comes', 'other-nodes-full'],
    'rollout-will-block gateway': ['no-node-comes', 'too-few-nodes'],
  });
});

it('blames the lack of CPU for its pending pod, though taints refuse more nodes', async () => {
  const [{ namespace, name }] = await server.all('pods', { phase: 'Pending', namespace: 'data', search: 'indexer' });
  expect(await server.get(`pods/${namespace}/${name}/explanation`)).toMatchObject({
    decidingPlugin: 'NodeResourcesFit',
  });
});

it('says who evicted a replica and who preempted a batch pod, with and without its history', async () => {
  const both = expect.arrayContaining(
    [
      { actor: 'karpenter', reason: 'Underutilized', name: /^ranker-/ },
      { actor: 'scheduler', reason: null, name: /^embeddings-/ },
    ].map(({ name, ...by }) =>
      expect.objectContaining({
        ...by,
        certain: true,
        pod: expect.objectContaining({ name: expect.stringMatching(name) }),
      }),
    ),
  );
  expect(await server.all('removals', { namespace: 'ml' })).toEqual(both);
  expect((await bayplanJson(['removals', '--demo'])).items).toEqual(both);
  expect(await server.all('removals', { actor: 'deleted' })).toEqual([]);
});

it('opens with a day of history and usage', async () => {
  const at = new Date(Date.now() - 24 * 3_600_000).toISOString();
  const nodes = await server.all('nodes', { at });
  expect(nodes.filter(({ pool }) => pool === 'payments').map(({ name }) => name)).toEqual([
    'payments-a1',
    'payments-b1',
  ]);
  const wasteful = await server.get('usage/workloads', { sort: 'waste', limit: 1 });
  expect(wasteful.items).toMatchObject([{ namespace: 'shop', name: 'recommendations' }]);
});

it('has no gap in its trend between that day and the present', async () => {
  const { points, resolutionSeconds } = await server.get('capacity/series', { period: '6h' });
  const times = points.map(({ time }) => Date.parse(time) / 1000);
  expect(new Set(times.slice(1).map((time, i) => time - times[i]))).toEqual(new Set([resolutionSeconds]));
});

it('keeps changing', async () => {
  const uids = async () => (await server.all('pods')).map(({ uid }) => uid).join();
  const first = await uids();
  await expect.poll(uids).not.toBe(first);
});
