import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ControlPlane, Postgres, query, Receiver, TcpProxy } from './support';
import { stackReplicas } from './support/alert-stage';
import { additions, churn, listenTo, serve, statusOf } from './support/drills';
import { needs } from './support/needs';

needs('kube-apiserver', 'postgres')('failover on one PostgreSQL', () => {
  let plane, postgres;
  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.startComplete(), Postgres.start()]);
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  /** Interrupts the collector under churn, with an alert firing, which then resolves under the standby. */
  async function takeOver(name, signal, annotate) {
    const { config, heard } = await listenTo(name);
    // Alertmanager is told again and again without the outbox, and soon where it fails.
    const alertmanager = await Receiver.start();
    onTestFinished(() => alertmanager.stop());
    const [hook] = config.alerts.receivers;
    config.alerts.receivers.push({ name: 'am', type: 'alertmanager', url: alertmanager.url, match: hook.match });
    const options = { kubeconfig: plane.kubeconfig, databaseUrl: await postgres.createDatabase(), config };
    const collector = await serve(options);
    const standby = await serve(options);
    expect([await statusOf(collector, '/readyz'), await statusOf(standby, '/readyz')]).toEqual([200, 503]);
    expect(await statusOf(standby, '/healthz')).toBe(200);

    const stage = await stackReplicas(plane, name);
    await expect.poll(heard).toEqual(['alert.firing']);
    const stopChurn = churn(plane, `${name}-churn`);
    await standby.until('some churn', async () => (await additions(standby, `${name}-churn`)).length > 4);
    collector.signal(signal);
    const interruptedAt = performance.now();
    await expect.poll(() => statusOf(standby, '/readyz')).toBe(200);
    await annotate(`The standby was ready ${Math.round(performance.now() - interruptedAt)} ms after ${signal}`);
    await stage.scale('web', 0);
    await expect.poll(heard).toEqual(['alert.firing', 'alert.resolved']);
    await expect.poll(() => standby.get('receivers')).toMatchObject({ items: [{ queued: 0 }, { queued: 0 }] });
    await stopChurn();
    return { collector, standby, heard, alertmanager, databaseUrl: options.databaseUrl };
  }

  async function expectAllOnce(server, name) {
    const isKept = (each) => each.startsWith(`${name}-churn`) && each.endsWith('-kept');
    const real = (await plane.list('Node')).map(({ metadata }) => metadata.name).filter(isKept);
    const added = async () => (await additions(server, name)).map(({ node }) => node);
    await expect.poll(async () => (await added()).filter(isKept).sort()).toEqual(real.sort());
    const all = await added();
    expect(all).toEqual([...new Set(all)]);
    expect(await server.all('alerts', { namespace: name })).toMatchObject([{ state: 'resolved' }]);
    expect((await server.get('timeline')).gaps).toMatchObject([{ reason: expect.stringContaining('took over') }]);
  }

  it('follows a kill -9, with no history and no alert twice', async ({ annotate }) => {
    const { standby, heard } = await takeOver('killed', 'SIGKILL', annotate);
    await expectAllOnce(standby, 'killed');
    expect(heard()).toEqual(['alert.firing', 'alert.resolved']);
  });

  it('follows a freeze, and the collector that wakes writes and sends nothing', async ({ annotate }) => {
    const { collector, standby, heard, alertmanager, databaseUrl } = await takeOver('frozen', 'SIGSTOP', annotate);
    const leases = await query(databaseUrl, 'SELECT epoch, holder_key FROM leases');
    const sentBefore = alertmanager.requests.length;
    collector.signal('SIGCONT');
    await expect.poll(() => collector.cluster()).toMatchObject({ role: 'standby', state: 'live' });
    await collector.recorded();

    expect(await statusOf(collector, '/readyz')).toBe(503);
    expect(await query(databaseUrl, 'SELECT epoch, holder_key FROM leases')).toEqual(leases);
    await expectAllOnce(standby, 'frozen');
    expect(heard()).toEqual(['alert.firing', 'alert.resolved']);
    const sentSince = alertmanager.requests.slice(sentBefore).flatMap(({ json }) => json);
    expect(sentSince.filter(({ endsAt }) => !(Date.parse(endsAt) <= Date.now()))).toEqual([]);

    expect(await standby.stop()).toMatchObject({ status: 0 });
    await expect.poll(() => statusOf(collector, '/readyz')).toBe(200);
    await collector.recorded();
  });

  it('has a process ready while it collects any of its clusters, and answers there for all', async () => {
    const deadEnd = await TcpProxy.start(plane.port);
    onTestFinished(() => deadEnd.stop());
    deadEnd.refuse();
    const kubeconfig = plane.writeKubeconfig();
    const [both, far] = [kubeconfig, plane.writeKubeconfig({ port: deadEnd.port, context: 'far' })].map((file) =>
      JSON.parse(readFileSync(file, 'utf8')),
    );
    for (const list of ['clusters', 'users', 'contexts']) both[list].push(...far[list]);
    writeFileSync(kubeconfig, JSON.stringify(both));
    const databaseUrl = await postgres.createDatabase();
    const first = await serve({ kubeconfig, databaseUrl });
    const second = await serve({ kubeconfig, databaseUrl, args: ['--context', 'lab', '--context', 'far'] });
    const roles = async () => (await second.get('/api/v1/clusters')).items.map(({ role }) => role);

    expect(await roles()).toEqual(['standby', 'collector']);
    for (const route of ['/readyz', 'findings', 'events', 'alerts']) expect(await statusOf(second, route)).toBe(200);
    await first.kill();
    await expect.poll(roles).toEqual(['collector', 'collector']);
  });
});
