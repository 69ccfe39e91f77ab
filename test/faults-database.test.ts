import { setTimeout as sleep } from 'node:timers/promises';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { BayplanServer, ControlPlane, Postgres, query, runBayplan, TcpProxy } from './support';
import { stackReplicas } from './support/alert-stage';
import { additions, addNode, listenTo, serve, statusOf, WITH_FAULTS } from './support/drills';
import { needs } from './support/needs';

const STORED = ['events', 'timeline', 'alerts', 'silences', 'usage', '/api/v1/fleet'];

needs('kube-apiserver', 'postgres')('a database that fails', () => {
  let plane, postgres;
  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.startComplete(), Postgres.start()]);
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  async function proxied(url) {
    const proxy = await TcpProxy.start(postgres.port);
    onTestFinished(() => proxy.stop());
    return { proxy, databaseUrl: url.replace(`:${postgres.port}/`, `:${proxy.port}/`) };
  }

  async function expectToRideOut(name, databaseUrl, { begin, outageMs, end, cause }) {
    const { config, heard } = await listenTo(name);
    const server = await serve({ kubeconfig: plane.kubeconfig, databaseUrl, config });
    const before = (await server.cluster()).recordedThrough;
    const feed = io(server.url, { path: '/api/v1/feed', auth: { cluster: 'lab' }, forceNew: true });
    onTestFinished(() => void feed.disconnect());
    let fed = '';
    feed.on('batch', (batch) => (fed += JSON.stringify(batch.changes)));
    await new Promise((resolve) => feed.once('sync', resolve));

    await begin();
    const lasted = sleep(outageMs);
    // This one is under way before the server can know.
    expect(await statusOf(server, 'events')).toBe(503);
    await stackReplicas(plane, name);
    await expect
      .poll(() => server.all('findings', { namespace: name }))
      .toContainEqual(expect.objectContaining({ rule: 'node-colocation', severity: 'critical' }));
    await expect.poll(() => fed).toContain(`${name}-b`);
    await expect.poll(() => server.metric('bayplan_history_waiting_entries')).toBeGreaterThan(0);
    await lasted;
    for (const route of [...STORED, `pods?at=${before}`]) {
      const problem = await (await server.fetch(route)).json();
      expect(problem, route).toMatchObject({ status: 503, detail: expect.stringMatching(cause) });
    }
    for (const route of ['/healthz', '/readyz', 'overview', 'map']) expect(await statusOf(server, route)).toBe(200);
    expect(server.log.match(/Cannot reach PostgreSQL/g)).toHaveLength(1);

    await end();
    await server.recorded();
    await expect.poll(() => additions(server, name)).toMatchObject([{ inferred: false }, { inferred: false }]);
    expect((await server.get('timeline')).gaps).toEqual([]);
    await expect.poll(heard).toEqual(['alert.firing']);
    await expect.poll(async () => (await server.cluster()).warnings.join()).not.toContain('Cannot');
    return server;
  }

  it('is outlived while it is stopped for a minute, and caught up with', async () => {
    const server = await expectToRideOut('stopped', await postgres.createDatabase(), {
      begin: () => postgres.stop('immediate'),
      outageMs: 60_000,
      end: () => postgres.restart(),
      cause: /Can't reach database server|ECONNREFUSED/,
    });
    expect(server.log).toMatch(/Can reach PostgreSQL at .* again/);
  });

  it('is outlived while it is frozen, though its connections never come back, and holds up no exit', async () => {
    const { proxy, databaseUrl } = await proxied(await postgres.createDatabase());
    const server = await expectToRideOut('frozen', databaseUrl, {
      begin: () => proxy.freeze(),
      // Longer than a lease's term.
      outageMs: 9000,
      end: () => proxy.resume('new-only'),
      cause: /does not answer/,
    });
    proxy.freeze();
    expect(await server.stop()).toMatchObject({ status: 0 });
    expect(server.log).toContain('The last changes were not recorded');
  });

  it('is opened again when its thread has crashed', async () => {
    const server = await serve({ kubeconfig: plane.kubeconfig, env: WITH_FAULTS });
    server.signal('SIGHUP');
    await expect.poll(() => server.log).toContain('its thread has ended');
    await addNode(plane, server, 'crashed');
    await server.recorded();
    await expect.poll(() => additions(server, 'crashed')).toMatchObject([{ inferred: false }]);
    expect(await server.stop()).toMatchObject({ status: 0 });
  });

  const refusalOf = async (databaseUrl) => {
    const args = ['serve', '--port', '0', '--kubeconfig', plane.kubeconfig, '--database-url', databaseUrl];
    const { status, stderr } = await runBayplan(args);
    expect(status).toBe(2);
    return stderr;
  };

  async function startedWithout(url) {
    const { proxy, databaseUrl } = await proxied(url);
    proxy.refuse();
    const server = await BayplanServer.start({ kubeconfig: plane.kubeconfig, databaseUrl });
    onTestFinished(() => server.kill());
    return { proxy, server };
  }

  it('is waited for where it is down at the start, with a live view but unready, and nothing is lost', async () => {
    const { proxy, server } = await startedWithout(await postgres.createDatabase());
    await addNode(plane, server, 'early');
    const statuses = await Promise.all(['/healthz', '/readyz', 'findings'].map((route) => statusOf(server, route)));
    expect(statuses).toEqual([200, 503, 200]);
    for (const route of STORED) expect(await statusOf(server, route), route).toBe(503);
    await expect.poll(() => server.log).toMatch(/Cannot reach PostgreSQL at 127.0.0.1:\d+.*(ECONN|terminated)/);

    await proxy.resume();
    await server.recorded();
    expect(await statusOf(server, '/readyz')).toBe(200);
    expect(await additions(server, 'early')).toMatchObject([{ inferred: false }]);
  });

  it('ends a start that waiting cannot mend, as soon as that is known', async () => {
    const cause = /Cannot open PostgreSQL at 127.0.0.1:\d+\/mistyped: database "mistyped" does not exist/;
    expect(await refusalOf(postgres.url('mistyped'))).toMatch(cause);
    const { proxy, server } = await startedWithout(postgres.url('mistyped'));
    await proxy.resume();
    expect(await server.exited).toMatchObject({ status: 2 });
    expect(server.log).toMatch(cause);
  });

  it('is refused untouched where a newer version has had it', async () => {
    const databaseUrl = await postgres.createDatabase();
    await (await serve({ kubeconfig: plane.kubeconfig, databaseUrl })).stop();
    await query(
      databaseUrl,
      "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', 'x', '9999_later', now())",
    );
    const contents = () => query(databaseUrl, "SELECT database_to_xml(true, false, '')::text");
    const before = await contents();
    expect(await refusalOf(databaseUrl)).toContain('belongs to a newer Bayplan');
    expect(await contents()).toEqual(before);
  });
});
