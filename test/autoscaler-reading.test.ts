import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { ClusterState, DESCRIPTORS } from '@bayplan/cluster';
import { needs as requesting, node, ownedBy, stateful } from '@bayplan/cluster/testing';
import { HistoryReader, openDatabase, Recorder } from '@bayplan/history';
import { fileSource } from '@bayplan/sources/files';
import { diagnoseCluster, liveSource } from '@bayplan/sources/live';
import { nodeClaim as poolClaim, nodePool as describedPool, poolNode } from '../libs/simulator/test/pools';
import { ApiClient } from '../libs/sources/src/client/api-client';
import { configMap, nodeClaim, nodePool, yamlStatus } from '../libs/sources/test/autoscaler-objects';
import { QUICK, RecordingSink } from '../libs/sources/test/recording-sink';
import { SECRET } from '../libs/sources/test/rich-objects';
import { ControlPlane, Postgres, query, runBayplan, scratch, until } from './support';
import { installIfCustom } from './support/custom-resources';
import { serve } from './support/drills';
import { route } from './support/kube-routes';
import { needs } from './support/needs';

const NAMES = DESCRIPTORS.ConfigMap.only.names;
const { rules } = parse(
  /^rules:\n(?: .*\n)+/m.exec(readFileSync('deploy/helm/bayplan/templates/rbac.yaml', 'utf8'))[0],
);
const read = (source) => source.read({ usage: false, warn() {} });

needs('kube-apiserver', 'postgres')("the autoscalers' objects, with the chart's rules", () => {
  let plane, postgres, kubeconfig;
  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.start(), Postgres.start()]);
    const metadata = { name: 'chart' };
    await plane.create({ kind: 'ClusterRole', metadata, rules });
    const binding = { roleRef: { kind: 'ClusterRole', ...metadata }, subjects: [{ kind: 'User', ...metadata }] };
    await plane.create({ kind: 'ClusterRoleBinding', metadata, ...binding });
    kubeconfig = plane.writeKubeconfig({ user: { token: plane.token, as: 'chart' } });
    await until('kube-system', () => plane.create(configMap('settings', { status: SECRET })));
    await plane.create(configMap(NAMES[1], { priorities: '1: [a]' }));
    await until('the role to apply', async () => read(await liveSource({ kubeconfig })));
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  it('are asked for by name, and are picked up when their autoscaler is installed', async () => {
    const open = vi.spyOn(ApiClient.prototype, 'open');
    onTestFinished(() => open.mockRestore());
    const source = await liveSource({ kubeconfig }, QUICK);
    const sink = RecordingSink.watching(source);
    const seen = () => ['ConfigMap', 'NodePool', 'NodeClaim'].flatMap(sink.names);
    await expect.poll(() => [sink.status, seen()]).toEqual(['live', [NAMES[1]]]);

    await plane.create(yamlStatus(Date.now(), { name: 'general' }));
    for (const kind of ['NodePool', 'NodeClaim', 'Rollout', 'VerticalPodAutoscaler'])
      await installIfCustom(plane, DESCRIPTORS[kind]);
    for (const object of [nodePool('pool'), nodeClaim('claim')]) await plane.create(object);
    await expect.poll(seen).toEqual([...NAMES.toSorted(), 'pool', 'claim']);
    for (const group of [{ name: 'general' }, { name: 'general', max: 11 }])
      await plane.request('PUT', route('ConfigMap', 'kube-system', NAMES[0]), yamlStatus(Date.now() + 10_000, group));
    const updates = () => sink.changes.filter(({ before }) => before?.kind === 'ConfigMap');
    await expect.poll(updates).toMatchObject([{ after: { status: { groups: [{ maxSize: 11 }] } } }]);

    const { state } = await read(source);
    expect([state.count('ConfigMap'), state.info.unreadKinds, sink.losses]).toEqual([2, [], []]);
    expect(
      (await diagnoseCluster({ kubeconfig })).filter(({ name }) => /configmaps|karpenter|argoproj/.test(name)),
    ).toEqual(Array.from({ length: 4 }, () => expect.objectContaining({ status: 'ok', detail: 'list, watch' })));
    const asked = open.mock.calls.map(([request]) => `${request.path} ${request.query?.fieldSelector}`);
    expect(new Set(asked.filter((request) => request.includes('configmaps')))).toEqual(
      new Set(NAMES.map((name) => `/api/v1/namespaces/kube-system/configmaps metadata.name=${name}`)),
    );
    for (const what of ['configmaps', 'configmap settings'])
      expect((await plane.shell(`kubectl get ${what} -n kube-system --as chart`)).stderr).toContain('Forbidden');
  });

  it("are saved by the manual's commands, without any other ConfigMap", async () => {
    await plane.create(node('plain'));
    const commands = readFileSync('docs/sources.md', 'utf8').matchAll(/^(kubectl get .*) >> cluster\.json$/gm);
    const outputs = await Promise.all([...commands].map(([, command]) => plane.shell(command)));
    const file = join(scratch(), 'cluster.json');
    const base = [node('plain'), { kind: 'PodList', items: [] }];
    writeFileSync(file, JSON.stringify(base) + outputs.map(({ stdout }) => stdout).join(''));
    expect(readFileSync(file, 'utf8')).not.toContain(SECRET);
    const { state } = await read(fileSource([file]));
    expect(['ConfigMap', 'NodePool', 'NodeClaim'].map((kind) => state.count(kind))).toEqual([2, 1, 1]);

    const config = join(scratch(), 'bayplan.yaml');
    writeFileSync(config, 'pools: [{ name: genral, max: 3 }]');
    expect((await runBayplan(['check', '-f', file, '--config', config])).stderr).toContain('nearest are general');
  });

  it('hold back the alert for a pod whose node is on its way, and say live and in the past why a node stays', async () => {
    const own = poolNode('a1', 'live', { cpu: '1' });
    const claim = { ...poolClaim('b2', 0), metadata: poolNode('b2', 'live').metadata };
    const refusal = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', lastTransitionTime: new Date() };
    const podSpec = { ...requesting('2'), nodeSelector: { 'karpenter.sh/nodepool': 'live' } };
    const [set, waiting] = stateful('late', [null], { namespace: 'default', podSpec });
    await plane.create(own);
    await plane.create(describedPool('live', { disruption: { consolidateAfter: 'Never' } }));
    await plane.create(claim);
    const { metadata } = await plane.create(set);
    const placed = { ...waiting.metadata, namespace: 'default', ...ownedBy({ ...set, metadata }) };
    await plane.create({ ...waiting, metadata: placed, status: { phase: 'Pending', conditions: [refusal] } });
    const server = await serve({ kubeconfig, databaseUrl: await postgres.createDatabase() });
    const severity = async () => (await server.all('findings', { rule: 'unschedulable' }))[0]?.severity;
    const blockers = async (at = '') => (await server.get(`nodes/a1/scale-down${at}`)).blockers.map(({ code }) => code);
    await expect.poll(severity).toBe('info');
    expect(await blockers()).toEqual(['pool-policy']);
    const then = new Date().toISOString();

    await plane.request('DELETE', '/apis/karpenter.sh/v1/nodeclaims/b2');
    await plane.request('DELETE', '/apis/karpenter.sh/v1/nodepools/live');
    await expect.poll(severity).toBe('critical');
    await expect.poll(blockers).toEqual([]);
    await server.recorded();
    expect(await blockers(`?at=${then}`)).toEqual(['pool-policy']);
    const { scaleUp } = await server.get(`pods/default/late-0/explanation?at=${then}`);
    expect(scaleUp).toMatchObject({ answer: 'on-its-way', node: { pool: 'live', zones: ['b'] } });
  });

  it('leave past nodes that outlast a takeover and a restart, and that a standby knows too', async () => {
    const pools = ['first', 'unseen'].map((name) => ({ name, max: 3 }));
    const options = { kubeconfig, databaseUrl: await postgres.createDatabase(), config: { pools } };
    for (const { name } of pools) await plane.create(node(name, { labels: { agentpool: name } }));
    const collector = await serve(options);
    await plane.remove('Node', undefined, 'first');
    await expect.poll(async () => (await collector.fetch('nodes/first')).status).toBe(404);
    await collector.recorded();
    const removedAt = Date.now();

    // A configured pool without any node, present or past, has a warning.
    const poolWarnings = async (server) => (await server.cluster()).warnings.filter((text) => text.includes('pool'));
    const standby = await serve(options);
    await expect.poll(() => poolWarnings(standby)).toEqual([]);
    await collector.stop();
    await expect.poll(() => standby.cluster()).toMatchObject({ role: 'collector' });
    await standby.recorded();
    await standby.stop();
    await plane.remove('Node', undefined, 'unseen');
    const restarted = await serve(options);
    await expect.poll(() => poolWarnings(restarted)).toEqual([]);
    const types = (await restarted.all('events')).map(({ type }) => type).filter((type) => !type.startsWith('gap'));
    expect(types).toEqual(['node-deleted', 'node-deleted']);

    const database = await openDatabase({ url: options.databaseUrl });
    onTestFinished(() => database.close());
    const [{ id }] = await query(options.databaseUrl, 'SELECT id FROM clusters');
    const reader = new HistoryReader(database, id, new Recorder({ database, view: new ClusterState(), now: Date.now }));
    const ownAt = async (time) => {
      const view = await reader.at(time, Date.now());
      return [
        view
          .list('PastNode')
          .map((record) => record.node)
          .sort(),
        view.count('ConfiguredPool'),
      ];
    };
    expect(await ownAt(removedAt)).toEqual([['first'], 2]);
    expect(await ownAt(Date.now())).toEqual([['first', 'unseen'], 2]);
  });
});
