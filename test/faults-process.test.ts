import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ControlPlane, Postgres, runBayplan } from './support';
import { additions, addNode, churn, serve } from './support/drills';
import { needs } from './support/needs';

needs('kube-apiserver', 'postgres')('a process that is interrupted under churn', () => {
  let plane, postgres;
  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.start(), Postgres.start()]);
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  const keptNodes = async (server, prefix, query?) =>
    (await server.all('nodes', query)).map(({ name }) => name).filter((name) => name.match(`^${prefix}-\\d+-kept$`));

  it('flushes on SIGTERM, and refuses a second process on its folder', async () => {
    let server = await serve({ kubeconfig: plane.kubeconfig });
    const stopChurn = churn(plane, 'term');
    const { dataDir } = server.options;
    const second = await runBayplan(['serve', '--port', '0', '--kubeconfig', plane.kubeconfig, '--data-dir', dataDir]);
    expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining('Another Bayplan process is using') });
    await addNode(plane, server, 'term-0000-kept');
    const seen = await keptNodes(server, 'term');
    // It gives up with status 1 where it takes too long.
    expect(await server.stop()).toMatchObject({ status: 0 });
    await stopChurn();

    server = await serve(server.options);
    const observed = (await additions(server, 'term')).filter(({ inferred }) => !inferred);
    expect(observed.map(({ node }) => node)).toEqual(expect.arrayContaining(seen));
  });

  it.each([
    { database: 'PostgreSQL', prefix: 'server', rounds: 20 },
    { database: 'the embedded database', prefix: 'embedded', rounds: 20 },
  ])(
    'loses nothing before recordedThrough in $rounds rounds of kill -9, on $database',
    { timeout: 900_000 },
    async ({ prefix, rounds }) => {
      const databaseUrl = prefix === 'server' ? await postgres.createDatabase() : undefined;
      let server = await serve({ kubeconfig: plane.kubeconfig, databaseUrl });
      const stopChurn = churn(plane, prefix);
      const promises = [];
      for (let round = 0; round < rounds; round++) {
        // Only the live view is asked, since a read of the history would flush it.
        const seen = await server.until('a node', async () => (await keptNodes(server, prefix)).sort().join());
        await server.recorded();
        promises.push({ seen: seen.split(','), through: (await server.cluster()).recordedThrough });
        // The kill comes at another point of the writing each time.
        await sleep((round * 137) % 500);
        await server.kill();
        server = await serve(server.options);
      }
      await stopChurn();

      const added = await additions(server, prefix);
      expect(new Set(added.map(({ node }) => node)).size).toBe(added.length);
      for (const { seen, through } of promises) {
        expect(await keptNodes(server, prefix, { at: through })).toEqual(expect.arrayContaining(seen));
        expect(await server.get('nodes', { at: through, limit: 1 })).not.toHaveProperty('gap');
      }
      expect((await server.get('timeline')).gaps).toHaveLength(rounds);
    },
  );

  it('records an API server that is restored to an earlier state, and keeps what was undone', async () => {
    const [etcd, backup] = ['etcd', 'backup'].map((name) => join(plane.dir, name));
    await plane.kill('etcd');
    cpSync(etcd, backup, { recursive: true });
    await plane.restart('etcd');
    const server = await serve({ kubeconfig: plane.kubeconfig, databaseUrl: await postgres.createDatabase() });
    await addNode(plane, server, 'undone');
    await server.recorded();
    const at = (await server.cluster()).recordedThrough;

    await plane.kill('kube-apiserver');
    await plane.kill('etcd');
    await server.reaches('stale');
    rmSync(etcd, { recursive: true });
    renameSync(backup, etcd);
    await plane.restart('etcd');
    await plane.restart('kube-apiserver');
    await expect
      .poll(() => server.all('events', { node: 'undone', type: 'node-added,node-deleted' }))
      .toMatchObject([
        { type: 'node-added', inferred: false },
        { type: 'node-deleted', inferred: true },
      ]);
    expect(await server.get('nodes/undone', { at })).toMatchObject({ name: 'undone' });
    await server.reaches('live');
    await addNode(plane, server, 'later');
    expect(await additions(server, 'later')).toMatchObject([{ inferred: false }]);
  });
});
