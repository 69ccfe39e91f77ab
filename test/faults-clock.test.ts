import { afterAll, beforeAll, expect, it } from 'vitest';
import { ControlPlane, Postgres, startMetricsApi } from './support';
import { stackReplicas } from './support/alert-stage';
import { additions, addNode, listenTo, serve, statusOf, WITH_FAULTS } from './support/drills';
import { needs } from './support/needs';

needs('kube-apiserver', 'postgres')('a clock that steps back an hour', () => {
  let plane, postgres;
  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.startComplete(), Postgres.start()]);
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  it('stops neither the history, the lease, alerts nor the ageing of usage', async () => {
    const metrics = await startMetricsApi(plane, () => ({ cpuMillis: 10, memoryBytes: 2 ** 20 }));
    const { config, heard } = await listenTo('clock');
    const server = await serve({
      kubeconfig: plane.kubeconfig,
      databaseUrl: await postgres.createDatabase(),
      config: { ...config, usage: { interval: '1s' } },
      env: WITH_FAULTS,
    });
    const stage = await stackReplicas(plane, 'clock');
    await expect.poll(heard).toEqual(['alert.firing']);
    const used = async () => (await server.get('nodes/clock-a')).used;
    await expect.poll(used).toMatchObject({ cpuMillis: 20 });

    metrics.failing = true;
    server.signal('SIGUSR2');
    await expect.poll(() => server.metric('bayplan_clock_lead_seconds')).toBeGreaterThan(3000);
    await expect.poll(used).toBeNull();
    metrics.failing = false;
    await expect.poll(used).toMatchObject({ cpuMillis: 20 });

    await addNode(plane, server, 'late-1');
    await stage.scale('web', 0);
    await expect.poll(heard).toEqual(['alert.firing', 'alert.resolved']);
    await addNode(plane, server, 'late-2');
    const [first, second] = await additions(server, 'late');
    expect(Date.parse(second.time) - Date.parse(first.time)).toBeGreaterThan(500);
    expect(await statusOf(server, `nodes/late-1?at=${first.time}`)).toBe(200);
    expect(await statusOf(server, `nodes/late-2?at=${first.time}`)).toBe(404);
    await expect.poll(async () => (await server.cluster()).recordedThrough > second.time).toBe(true);
    const times = (await server.all('events')).map(({ time }) => time);
    expect(times).toEqual(times.toSorted());
    expect((await server.get('timeline')).gaps).toEqual([]);
    expect(await server.cluster()).toMatchObject({ role: 'collector', state: 'live' });
  });
});
