import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { findingSchema } from '@bayplan/api/findings';
import {
  argoRollout,
  container,
  controller,
  hardAntiAffinity,
  HOST,
  needs as asks,
  node,
  pod,
  softAntiAffinity,
  spread,
  term,
  viewOf,
  ZONE,
} from '@bayplan/cluster/testing';
import { changeOf, commandOf, EditTarget, rollBackCall } from '../libs/analysis/src/edits';
import { bayplanJson, BayplanServer, ControlPlane, scratch, Stage, until } from './support';
import { installRollouts, startRevision } from './support/argo';
import { needs } from './support/needs';

const soft = { affinity: softAntiAffinity(term('app')) };
const app = (replicas, podSpec, rest?) => controller('Deployment', 'app', { replicas, podSpec, ...rest });

/** In place of `expect.poll`, which loses track of concurrent tests. */
const becomes = (probe, expected) =>
  vi.waitFor(async () => expect(await probe()).toEqual(expected), { timeout: 60_000, interval: 200 });

needs('kube-apiserver')('findings on a cluster with the real scheduler', () => {
  let plane: ControlPlane;
  let server: BayplanServer;
  beforeAll(async () => {
    plane = await ControlPlane.startComplete();
    await installRollouts(plane);
    server = await BayplanServer.start({ kubeconfig: plane.kubeconfig });
  });
  afterAll(async () => {
    await server?.stop();
    await plane?.stop();
  });

  const findingOf = async ({ name }, rule, query?) =>
    (await server.all('findings', { namespace: name, rule, ...query }))[0];
  const gistOf = async (stage, rule) => {
    const finding = await findingOf(stage, rule);
    return finding && [finding.severity, ...finding.causes.map(({ code }) => code).sort()];
  };
  /** Watches of different kinds share no order, so a step waits until Bayplan has seen the one before it. */
  const seen = (stage, count) =>
    becomes(async () => (await server.all('pods', { namespace: stage.name, phase: 'Running' })).length, count);
  async function open(name, ...nodes) {
    const stage = await Stage.open(plane, name);
    await stage.add(nodes);
    await becomes(async () => (await server.all('nodes', { search: `${name}-` })).length, nodes.length);
    return stage;
  }

  it.concurrent('explain a co-location from the past, and end when their fix has run', async () => {
    const stage = await open('late', node('a'), node('b'));
    await stage.add(pod('filler', { nodeName: 'b', ...asks('3950m') }));
    await seen(stage, 1);
    await stage.deploy(app(2, soft));
    await seen(stage, 3);
    await plane.remove('Pod', stage.name, 'filler');
    await stage.add(node('c'), node('d'));

    const message =
      'Both replicas are on late-a. When the second was placed, late-b was full (3.95 of 4 cores requested), and late-c and late-d did not exist.';
    await becomes(async () => (await findingOf(stage, 'node-colocation'))?.message, message);
    const { id } = await findingOf(stage, 'node-colocation', { details: false });
    const finding = findingSchema.parse(await server.get(`findings/${id}`));
    expect(finding).toMatchObject({ severity: 'critical', causes: [{ certain: true }, { certain: true }] });
    expect(await (await server.fetch('/metrics')).text()).toMatch(
      /^bayplan_crowded_replicas_ratio\{.*namespace="late".*\} 1$/m,
    );
    await server.recorded();
    const at = new Date().toISOString();

    expect(finding.fixes[0].action).toBe('delete-pod');
    await plane.shell(finding.fixes[0].command);
    await stage.settled('app', 2);
    await seen(stage, 2);
    await becomes(async () => (await server.fetch(`findings/${id}`)).status, 404);
    expect(await findingOf(stage, 'node-colocation', { at })).toMatchObject({ id, message });
  });

  it.concurrent("blame a rollout's old pods", async () => {
    const stage = await open('rollout', node('a', { unschedulable: true }), node('b'));
    await stage.deploy(
      app(2, soft, { minReadySeconds: 3, strategy: { rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } } }),
    );
    await seen(stage, 2);
    await stage.patchNode('a', { spec: { unschedulable: null } });
    await becomes(() => gistOf(stage, 'node-colocation'), ['critical', 'other-nodes-unavailable']);
    await stage.settled('app', 2, await stage.restart('app'));
    expect(await stage.placement('app')).toBe('a a');
    await becomes(() => gistOf(stage, 'node-colocation'), ['critical', 'old-revision-counted', 'outscored']);
  });

  it.concurrent('blame a scale-down', async () => {
    const stage = await open('shrink', ...['a1', 'a2', 'b1', 'b2'].map((name) => node(name, { zone: name[0] })));
    await stage.deploy(app(4, { topologySpreadConstraints: [spread('app', ZONE), spread('app', HOST)] }));
    const annotations = { 'controller.kubernetes.io/pod-deletion-cost': '10' };
    for (const { metadata, spec } of await stage.pods('app')) {
      if (spec.nodeName.startsWith('shrink-a'))
        await plane.patch('Pod', stage.name, metadata.name, { metadata: { annotations } });
    }
    await seen(stage, 4);
    await stage.scale('app', 2);
    await becomes(() => gistOf(stage, 'zone-colocation'), ['warning', 'scale-down']);
  });

  it.concurrent('find the domain that keeps pods Pending beside free room', async () => {
    const stage = await open(
      'domain',
      node('a'),
      node('b'),
      node('c', { taints: [{ key: 'control-plane', effect: 'NoSchedule' }] }),
    );
    await stage.deploy(app(4, { topologySpreadConstraints: [spread('app', HOST)] }));
    await becomes(() => gistOf(stage, 'unschedulable'), ['warning', 'unusable-domain']);
  });

  it.concurrent('foresee a rollout that then does block, until a node joins', async () => {
    const stage = await open('block', node('a'), node('b'));
    await stage.deploy(app(2, { affinity: hardAntiAffinity(term('app')) }));
    await becomes(() => gistOf(stage, 'rollout-will-block'), ['warning', 'too-few-nodes']);
    const old = await stage.restart('app');
    await stage.settled('app', 3);
    expect(await stage.placement('app')).toBe('- a b');
    await stage.add(node('c'));
    await stage.settled('app', 2, old);
    await becomes(() => server.all('findings', { namespace: stage.name }), []);
  });

  const run = async (command) => expect(await plane.shell(command)).toMatchObject({ stderr: '' });
  const commandWith = async (stage, rule, text) =>
    (await findingOf(stage, rule))?.fixes.find(({ command }) => command?.includes(text))?.command;

  it.concurrent(
    "patch the Deployment that has an Argo Rollout's template, live, in the past and on a file",
    async () => {
      const stage = await open('argo', node('a'), node('b', { unschedulable: true }));
      const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'app' };
      await stage.add(app(0, {}), argoRollout('app', { replicas: 2, workloadRef }));
      const kruise = {
        apiVersion: 'rollouts.kruise.io/v1alpha1',
        kind: 'Rollout',
        metadata: { name: 'app' },
        spec: { workloadRef },
      };
      await plane.kubectl(['-n', stage.name, 'create', '-f', '-'], JSON.stringify(kruise));
      await startRevision(plane, stage.name, 'app', 'one');
      await seen(stage, 2);
      await stage.patchNode('b', { spec: { unschedulable: null } });
      const command = await until('a patch', () => commandWith(stage, 'node-colocation', ' patch deployment app '));
      const id = 'node-colocation:argo:Rollout:app';
      await server.recorded();
      const at = new Date().toISOString();
      const file = join(scratch(), 'cluster.json');
      const kinds = 'nodes,pods,deploy,rs,rollouts.argoproj.io,rollouts.rollouts.kruise.io';
      writeFileSync(file, await plane.kubectl(['get', kinds, '-n', stage.name, '-o', 'json']));

      await run(command);
      const old = await stage.podUids('app');
      await startRevision(plane, stage.name, 'app', 'two');
      await stage.settled('app', 4);
      await plane.patch('ReplicaSet', stage.name, 'app-one', { spec: { replicas: 0 } });
      await stage.settled('app', 2, old);
      expect(await stage.placement('app')).toBe('a b');
      await becomes(() => findingOf(stage, 'node-colocation'), undefined);

      const patch = command.slice(command.indexOf(' -n '));
      const fixes = expect.arrayContaining([expect.objectContaining({ command: expect.stringContaining(patch) })]);
      expect(await findingOf(stage, 'node-colocation', { at })).toMatchObject({ id, fixes });
      expect(await bayplanJson(['findings', id, '-f', file])).toMatchObject({ id, fixes });
    },
  );

  it.concurrent('lower one request of an Argo Rollout, and keep the rest of its containers', async () => {
    const stage = await open('custom', node('a'));
    const env = [{ name: 'MODE', value: 'kept' }];
    const containers = [
      { name: 'proxy', image: 'proxy', env },
      container(undefined, { limits: { cpu: '5', memory: '1Gi' }, env }),
    ];
    await stage.add(
      argoRollout('app', { replicas: 1, podSpec: { containers }, strategy: { canary: { maxUnavailable: 1 } } }),
    );
    await startRevision(plane, stage.name, 'app', 'one');
    await run(await until('a patch', () => commandWith(stage, 'unschedulable', '--type=json')));
    const resources = { ...containers[1].resources, requests: { cpu: '4', memory: '1Gi' } };
    const { spec } = await plane.get('Rollout', stage.name, 'app');
    expect(spec.template.spec.containers).toEqual([containers[0], { ...containers[1], resources }]);
    await startRevision(plane, stage.name, 'app', 'two');
    await seen(stage, 1);

    const workload = { namespace: stage.name, kind: 'Rollout', name: 'app' };
    const target = new EditTarget(viewOf(await plane.get('Rollout', stage.name, 'app')), workload);
    const changes = new Map([['proxy', { requests: { cpu: 100 } }]]);
    const edits = [
      { type: 'restart' },
      { type: 'resize', changes },
      { type: 'spread', topologyKey: HOST },
      { type: 'set-replicas', to: 3 },
    ];
    await run(commandOf(target, changeOf(target, edits), undefined));
    await plane.kubectl(rollBackCall(workload));
    expect(await plane.get('Rollout', stage.name, 'app')).toMatchObject({
      spec: {
        replicas: 3,
        restartAt: expect.stringMatching(/:\d\dZ$/),
        template: {
          spec: {
            containers: [{ env, resources: { requests: { cpu: '100m' } } }, { env }],
            topologySpreadConstraints: [{ topologyKey: HOST }],
          },
        },
      },
      status: { abort: true },
    });
  });

  it('link to pages that the server itself has', async () => {
    const page = await server.fetch('/docs/rules/node-colocation');
    expect(page.headers.get('content-type')).toContain('text/html');
    expect(await page.text()).toContain('<a href="../rules/causes">');
    expect((await server.fetch('/docs/rules/causes')).status).toBe(200);
    expect((await server.fetch('/docs/rules/README')).url).toBe(`${server.url}/docs/rules`);
    expect((await server.fetch('/docs/rules/node-collocation')).status).toBe(404);
  });
});
