import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { budget, controller, node } from '@bayplan/cluster/testing';
import { BayplanServer, ControlPlane, Stage, until } from './support';
import { addNode, listenTo } from './support/drills';
import { needs } from './support/needs';

needs('kube-apiserver')('a kind that becomes forbidden', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.startComplete();
  });
  afterAll(() => plane?.stop());

  const rulesFor = (apiGroups) => [{ apiGroups, resources: ['*'], verbs: ['get', 'list', 'watch'] }];
  const allow = (...groups) => plane.patch('ClusterRole', undefined, 'reader', { rules: rulesFor(groups) });

  it('makes the cluster stale, is never recorded as deleted, and resolves no alert', async () => {
    const metadata = { name: 'reader' };
    await plane.create({ kind: 'ClusterRole', metadata, rules: rulesFor(['*']) });
    const roleRef = { kind: 'ClusterRole', name: 'reader' };
    await plane.create({ kind: 'ClusterRoleBinding', metadata, roleRef, subjects: [{ kind: 'User', name: 'reader' }] });
    const stage = await Stage.open(plane, 'shop');
    await stage.add(node('a'), budget('web', { minAvailable: 1 }));
    await stage.deploy(controller('Deployment', 'web', { replicas: 1 }));

    const { config, heard } = await listenTo('shop');
    config.alerts.receivers[0].minSeverity = 'info';
    const kubeconfig = plane.writeKubeconfig({ user: { token: plane.token, as: 'reader' } });
    let server = await BayplanServer.start({ kubeconfig, config });
    onTestFinished(() => server.kill());
    const blocked = async () =>
      (await server.all('alerts')).filter(({ finding }) => finding.rule === 'budget-blocks-drain');
    const workloadEvents = async () => (await server.all('events')).filter(({ type }) => type.startsWith('workload-'));
    await expect.poll(blocked).toMatchObject([{ state: 'firing' }]);
    await until('the alert to be told', () => heard().length > 0);
    // A gap starts no earlier than the history does, and the last contact trails the present.
    const told = new Date().toISOString();
    await until('a contact within the history', async () => (await server.cluster()).lastContactAt > told);

    await allow('', 'batch', 'autoscaling', 'storage.k8s.io');
    for (let i = 0; (await server.cluster()).state === 'live'; i++) {
      await addNode(plane, server, `passing-${i}`);
      await server.recorded();
      await plane.remove('Node', undefined, `passing-${i}`);
    }
    const { staleReason, lastContactAt } = await server.cluster();
    expect(staleReason).toMatch(/^cannot read \w+: the API server answered 403: .* restart Bayplan/);
    await expect
      .poll(async () => (await server.get('timeline')).gaps)
      .toMatchObject([{ from: lastContactAt, to: null }]);

    server = await server.restart();
    await server.recorded();
    expect((await server.cluster()).unreadKinds).toEqual(expect.arrayContaining(['Deployment', 'PodDisruptionBudget']));
    await expect.poll(blocked).toMatchObject([{ state: 'firing', hold: 'kind-unread' }]);

    await allow('*');
    await expect.poll(async () => (await server.cluster()).unreadKinds).toEqual([]);
    await expect.poll(blocked).toMatchObject([{ state: 'firing', hold: null }]);
    await server.recorded();
    expect(await workloadEvents()).toEqual([]);
    expect(heard()).not.toContain('alert.resolved');
  });
});
