import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { planSchema } from '@bayplan/api/plan';
import {
  budget,
  controller,
  needs as asks,
  node,
  pod,
  softAntiAffinity,
  spread,
  term,
  ZONE,
} from '@bayplan/cluster/testing';
import { BayplanServer, ControlPlane, runBayplan, scratch, Stage, until } from './support';
import { needs } from './support/needs';

const app = (name, podSpec) => controller('Deployment', name, { replicas: 2, podSpec });
const stacked = (name) => app(name, { ...asks('700m'), affinity: softAntiAffinity(term(name)) });

needs('kube-apiserver')("a plan's script, on a real control plane", () => {
  let plane: ControlPlane;
  let server: BayplanServer;
  beforeAll(async () => {
    plane = await ControlPlane.startComplete();
    server = await BayplanServer.start({ kubeconfig: plane.kubeconfig });
  });
  afterAll(async () => {
    await server?.stop();
    await plane?.stop();
  });

  /** The workloads are deployed before the last node joins, and Bayplan has a finding of this rule for each. */
  async function open(name, rule, nodes, workloads, ...others) {
    const stage = await Stage.open(plane, name);
    await stage.add(nodes.slice(0, -1), ...others);
    for (const workload of workloads) await stage.deploy(workload);
    await stage.add(nodes.at(-1));
    await until(`${rule} on every workload`, async () => {
      const [findings, pods] = await Promise.all([
        server.all('findings', { namespace: name, rule, severity: 'warning', details: false }),
        server.all('pods', { namespace: name, phase: 'Running' }),
      ]);
      return findings.length === workloads.length && pods.length === 2 * workloads.length;
    });
    return stage;
  }
  // A server refuses more than three at once.
  const inTurn = pLimit(2);
  const planFor = async ({ name }, query?) =>
    planSchema.parse(await inTurn(() => server.get('plan', { namespace: name, ...query })));

  it.concurrent('mends what there is room for, within a budget, and the past still has that plan', async () => {
    const names = ['one', 'two', 'three'];
    const nodes = [node('a', { cpu: '16' }), node('b', { cpu: '1500m' })];
    const stage = await open('tight', 'node-colocation', nodes, names.map(stacked), budget('two', { minAvailable: 1 }));
    await until('the budget to allow a disruption', async () =>
      (await planFor(stage, { only: 'deletions' })).steps.some(({ workload }) => workload.name === 'two'),
    );
    await server.recorded();
    const at = new Date().toISOString();
    const { stdout: script, stderr } = await runBayplan([
      'plan',
      '--server',
      server.url,
      '-n',
      'tight',
      '--only',
      'deletions',
      '-o',
      'script',
    ]);
    expect(stderr).toContain('warning: 2 steps clear 2 of 3 findings');

    expect(await plane.shell(script)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Every step is done.'),
    });
    expect(await Promise.all(names.map((name) => stage.placement(name)))).toEqual(['a b', 'a b', 'a a']);
    expect((await planFor(stage, { at })).summary).toMatch(/^2 steps clear 2 of 3 findings/);

    // Its first pod is gone, so a second run changes nothing.
    expect(await plane.shell(script)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Stopped at step 1: the UID of the Pod'),
    });
  });

  it.concurrent('stops before it changes anything, where the cluster is not as expected', async () => {
    const stage = await open('moved', 'node-colocation', [node('a'), node('b')], [stacked('web')]);
    const { script } = await planFor(stage, { only: 'patches' });
    const stopsWith = async (text) =>
      expect(await plane.shell(script)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(`Stopped at step 1: ${text}`),
      });

    const pods = await stage.podUids('web');
    await stage.patchNode('b', { spec: { unschedulable: true } });
    await stopsWith("the state of the Node moved-b is 'ready=True cordoned=true taints=");
    await plane.patch('Deployment', 'moved', 'web', {
      spec: { strategy: { rollingUpdate: { maxUnavailable: '100%' } } },
    });
    await stopsWith("the strategy of the Deployment moved/web is 'RollingUpdate 25%/100%'");
    expect(await stage.podUids('web')).toEqual(pods);
    await stage.scale('web', 3);
    await stopsWith("the number of replicas of the Deployment moved/web is '3', and the plan expects '2'.");
    await stage.settled('web', 3, await stage.restart('web'));
    await stopsWith("the revision of the Deployment moved/web is '2', and the plan expects '1'.");
  });

  it.concurrent('heeds a new budget, and stops after a step whose pod landed elsewhere than it should', async () => {
    const stage = await open('taken', 'node-colocation', [node('a'), node('b', { cpu: '1' })], [stacked('web')]);
    const { script } = await planFor(stage, { only: 'deletions' });
    const pods = await stage.podUids('web');
    await stage.add(budget('web', { maxUnavailable: 0 }));
    await until(
      'the budget to be counted',
      async () => (await plane.get('PodDisruptionBudget', 'taken', 'web')).status.observedGeneration,
    );
    expect(await plane.shell(`WAIT_SECONDS=1\n${script}`)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/may not be evicted .*disruption budget/),
    });
    expect(await stage.podUids('web')).toEqual(pods);

    await plane.remove('PodDisruptionBudget', 'taken', 'web');
    await stage.add(pod('filler', { nodeName: 'b', ...asks('1') }));
    expect(await plane.shell(script)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(
        'taken/web has more than 1 of its replicas in one place (replicas and place: 2 taken-a).',
      ),
    });
  });

  it.concurrent('spreads over zones, and Kustomize makes the same change from the patches', async () => {
    const nodes = ['x1', 'x2', 'y1'].map((name) => node(name, { zone: name[0] }));
    const web = app('web', {
      topologySpreadConstraints: [spread('web', 'zone', 'ScheduleAnyway')],
      affinity: softAntiAffinity(term('web')),
    });
    const stage = await open('zones', 'zone-colocation', nodes, [web]);
    const folder = scratch();
    const read = () => plane.kubectl(['-n', 'zones', 'get', 'deployment', 'web', '-o', 'yaml']);
    const { script, patches } = await planFor(stage, { only: 'patches' });
    writeFileSync(join(folder, 'web.yaml'), await read());
    writeFileSync(join(folder, 'plan.yaml'), patches);
    writeFileSync(join(folder, 'kustomization.yaml'), 'resources: [web.yaml]\npatches: [{ path: plan.yaml }]\n');

    expect(script).toContain(`(index .metadata.labels "${ZONE}")`);
    expect(await plane.shell(script)).toMatchObject({ status: 0 });
    expect(await stage.placement('web')).toMatch(/^x. y1$/);
    const built = parse(await plane.kubectl(['kustomize', folder]));
    expect(built.spec).toEqual(parse(await read()).spec);
    expect(built.spec).not.toEqual(parse(readFileSync(join(folder, 'web.yaml'), 'utf8')).spec);
  });
});
