import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { deployed, namespace, node } from '@bayplan/cluster/testing';
import { openDatabase } from '@bayplan/history';
import { BayplanServer, ControlPlane, Postgres, route, runBayplan, scratch } from './support';
import { needs } from './support/needs';

// One history, followed from the embedded database to a server: each test goes on from the last.
needs('kube-apiserver', 'postgres')('the history of a live cluster', () => {
  const dataDir = scratch();
  const [deployment, set, ...pods] = deployed('web', [null, null]);
  const WEB = 'shop/Deployment/web';
  let plane: ControlPlane;
  let postgres: Postgres;
  let server: BayplanServer;
  let databaseUrl: string;
  let together: string;
  let unobserved: string;

  const instant = async () => {
    await server.recorded();
    return (await server.cluster()).recordedThrough;
  };
  const placement = async (query = {}) => (await server.all('pods', query)).map(({ node }) => node);
  const types = async (query = {}) => (await server.all('events', query)).map(({ type }) => type);

  async function startOn(nodeName, { metadata: { name } }) {
    const target = { kind: 'Node', name: nodeName };
    await plane.request('POST', `${route('Pod', 'shop', name)}/binding`, { metadata: { name }, target });
    await plane.patchStatus('Pod', 'shop', name, { phase: 'Running' });
  }

  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.start(), Postgres.start()]);
    for (const object of [namespace('shop'), node('a', { zone: 'east' }), node('b')]) await plane.create(object);
    server = await BayplanServer.start({ kubeconfig: plane.kubeconfig, dataDir });
    for (const object of [deployment, set, ...pods]) {
      for (const owner of object.metadata.ownerReferences ?? []) owner.uid = owner.name;
      await plane.create(object);
    }
    for (const pod of pods) await startOn('a', pod);
    await server.until('two replicas', async () => (await server.get(`workloads/${WEB}`)).replicas === 2);
    together = await instant();
  });
  afterAll(() => Promise.all([server?.kill(), plane?.stop(), postgres?.stop()]));

  it('gives an export while it serves, and refuses any other process on its folder', async () => {
    const [file, url] = [join(scratch(), 'history.jsonl.gz'), await postgres.createDatabase()];
    expect(await runBayplan(['export', file, '--data-dir', dataDir])).toMatchObject({ status: 0 });
    expect(await runBayplan(['import', file, '--database-url', url])).toMatchObject({ status: 0 });
    const copy = await openDatabase({ url });
    onTestFinished(() => copy.close());
    expect((await copy.limits.reach(1)).recordedThrough).toBeGreaterThanOrEqual(Date.parse(together));

    const { status, stderr } = await runBayplan(['import', file, '--data-dir', dataDir]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(`Another Bayplan process is using ${dataDir}`)]);
  });

  it('survives kill -9, and owns up to the gap', async () => {
    await server.kill();
    await plane.remove('Pod', 'shop', 'web-abc12-0');
    await plane.remove('Node', undefined, 'b');
    unobserved = new Date().toISOString();
    server = await server.restart();

    expect(await placement()).toEqual(['a']);
    expect(await placement({ at: together })).toEqual(['a', 'a']);
    expect(await server.get('nodes', { at: together })).not.toHaveProperty('gap');
    expect(await server.get('nodes', { at: unobserved })).toMatchObject({
      items: [{ name: 'a' }, { name: 'b' }],
      gap: { reason: 'Bayplan was not running' },
    });
    expect(await server.all('events', { node: 'b' })).toMatchObject([
      { type: 'gap' },
      { type: 'node-deleted', inferred: true },
      { type: 'gap-ended' },
    ]);
    expect(await types({ pod: 'shop/web-abc12-0' })).toEqual([
      'pod-created',
      'pod-bound',
      'pod-started',
      'gap',
      'pod-deleted',
      'gap-ended',
    ]);
  });

  it('pages through events in both orders', async () => {
    const all = await server.all('events');
    expect(await server.all('events', { limit: 1 })).toEqual(all);
    expect(await server.all('events', { limit: 2, order: 'newest' })).toEqual(all.toReversed());
    expect(await types({ workload: WEB, type: 'workload-created,pod-bound' })).toEqual([
      'workload-created',
      'pod-bound',
      'pod-bound',
    ]);
  });

  it('gives a diff, a timeline and the spread over time', async () => {
    expect((await server.get('diff', { from: together })).items.map(({ message }) => message)).toEqual([
      'Node b was removed',
      'Pod shop/web-abc12-0 went from a',
    ]);
    const timeline = await server.get('timeline', { buckets: 1 });
    expect(timeline).toMatchObject({ gaps: [{ to: expect.any(String) }], marks: [{ type: 'node-deleted' }] });
    expect(timeline.changes[0]).toBeGreaterThanOrEqual(8);
    const { points } = await server.get(`workloads/${WEB}/spread-series`);
    expect(points[0]).toMatchObject({ replicas: 0 });
    expect(points.slice(-2)).toMatchObject([{ mostOnOneNode: 2, byZone: { east: 2 } }, { replicas: 1 }]);
  });

  it.each([
    ['pods?at=2020-01-01T00:00:00Z', 'is before the history'],
    ['pods?at=2999-01-01T00:00:00Z', 'is in the future'],
    ['events?type=nonsense', 'type'],
    ['events?pod=nameless', 'NAMESPACE/NAME'],
    ['events?cursor=YWZ0ZXI6eA', 'cursor'],
    ['timeline?to=2020-01-01T00:00:00Z', 'outside the history'],
    ['diff?from=2021-01-01T00:00:00Z&to=2020-01-01T00:00:00Z', 'later than'],
  ])('refuses %s', async (path, cause) => {
    expect(await (await server.fetch(path)).json()).toMatchObject({
      status: 400,
      detail: expect.stringContaining(cause),
    });
  });

  it('flushes on SIGTERM, and moves to a server by export and import', async () => {
    await plane.create(node('c'));
    await server.until('the new node', async () => (await server.all('nodes')).length === 2);
    expect(await server.stop()).toMatchObject({ status: 0 });
    const file = join(scratch(), 'history.jsonl.gz');
    databaseUrl = await postgres.createDatabase();
    expect(await runBayplan(['export', file, '--data-dir', dataDir])).toMatchObject({ status: 0 });
    expect(await runBayplan(['import', file], { env: { DATABASE_URL: databaseUrl } })).toMatchObject({ status: 0 });

    const config = { publicUrl: 'https://first.example' };
    server = await server.restart({ dataDir: undefined, databaseUrl, config });
    expect(await placement({ at: together })).toEqual(['a', 'a']);
    expect(await server.all('events', { type: 'node-added' })).toMatchObject([{ node: 'c', inferred: false }]);
  });

  it('keeps a standby unready until the collector dies', async () => {
    const collector = server;
    onTestFinished(async () => void (await collector.kill()));
    server = await BayplanServer.start({ kubeconfig: plane.kubeconfig, databaseUrl });
    await expect.poll(() => server.cluster()).toMatchObject({ role: 'standby' });
    expect((await server.fetch('/readyz')).status).toBe(503);
    expect((await server.get('/api/v1/fleet')).items).toMatchObject([
      { collector: 'another-process', url: 'https://first.example' },
    ]);
    expect(await placement({ at: together })).toEqual(['a', 'a']);

    const before = await types();
    await collector.kill();
    await expect.poll(async () => (await server.fetch('/readyz')).status).toBe(200);
    await expect.poll(types).toEqual([...before, 'gap', 'gap-ended']);
  });

  it('goes on live while the database is down, and then catches up', async () => {
    await postgres.stop('immediate');
    await plane.create(node('d'));
    await expect.poll(() => server.all('nodes')).toHaveLength(3);
    expect((await server.fetch('events')).status).toBe(503);
    expect((await server.fetch('findings')).status).toBe(200);
    await postgres.restart();
    await expect
      .poll(() => server.all('events', { node: 'd', type: 'node-added' }))
      .toMatchObject([{ inferred: false }]);
  });

  it('reads the stored history by name while the cluster cannot be reached', async () => {
    await plane.kill('kube-apiserver');
    server = await server.restart({ waitFor: 'stale' });
    await expect.poll(() => placement({ at: together })).toEqual(['a', 'a']);
  });
});
