import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { DESCRIPTORS, KINDS, LISTED_KINDS, normalise } from '@bayplan/cluster';
import { byName } from '@bayplan/common';
import { node, pod, recordOf, viewOf } from '@bayplan/cluster/testing';
import { fileSource } from '@bayplan/sources/files';
import { diagnoseCluster, liveSource } from '@bayplan/sources/live';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { ApiClient } from '../libs/sources/src/client/api-client';
import { ResourceApi } from '../libs/sources/src/live/resource-api';
import { FIRST_LISTS, QUICK, RecordingSink } from '../libs/sources/test/recording-sink';
import { PREREQUISITES, richObjects, SECRET } from '../libs/sources/test/rich-objects';
import { bayplanJson, ControlPlane, listen, runBayplan, scratch, startMetricsApi, TcpProxy, until } from './support';
import { builtBinary } from './support/cli';
import { installIfCustom } from './support/custom-resources';
import { needs } from './support/needs';

const recordsOf = (state, kinds = KINDS) => kinds.flatMap((kind) => state.list(kind).sort(byName));
const isKept = (object) => normalise(object.kind, object).outcome === 'record';
const read = (source) => source.read({ usage: true, warn() {} });

needs('kube-apiserver')('sources, on a real API server', () => {
  let plane: ControlPlane;
  const tls = scratch();

  beforeAll(async () => {
    // One self-signed certificate serves as both the client's and its authority.
    const subject = ['-subj', '/CN=someone/O=system:masters', '-keyout', 'client.key', '-out', 'client.crt'];
    execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject], {
      cwd: tls,
      stdio: 'ignore',
    });
    plane = await ControlPlane.start({ apiServerFlags: { 'client-ca-file': join(tls, 'client.crt') } });
    for (const kind of LISTED_KINDS) await installIfCustom(plane, DESCRIPTORS[kind]);
    for (const object of [...PREREQUISITES, ...richObjects()]) await plane.create(object);
    await plane.remove('Pod', 'shop', 'rich', 3600);
  });
  afterAll(() => plane?.stop());

  function kubeconfigWith(cluster, user = { token: plane.token }) {
    const file = plane.writeKubeconfig({ user });
    const config = JSON.parse(readFileSync(file, 'utf8'));
    Object.assign(config.clusters[0].cluster, cluster);
    writeFileSync(file, JSON.stringify(config));
    return file;
  }
  const countNodes = async (kubeconfig) => (await read(await liveSource({ kubeconfig }))).state.count('Node');

  async function watchThroughProxy(timing) {
    const proxy = await TcpProxy.start(plane.port);
    onTestFinished(() => proxy.stop());
    const source = await liveSource(
      { kubeconfig: plane.writeKubeconfig({ port: proxy.port }) },
      { ...QUICK, ...timing },
    );
    const sink = RecordingSink.watching(source);
    await expect.poll(() => sink.status).toBe('live');
    return { proxy, sink };
  }

  it('makes the same records from protobuf as from JSON', async () => {
    const fromJson = recordsOf(viewOf((await plane.snapshot(LISTED_KINDS)).items.filter(isKept)), LISTED_KINDS);
    const source = await liveSource({ kubeconfig: plane.kubeconfig });
    const decoded = [];
    await expect
      .poll(async () =>
        recordsOf(
          (await source.read({ usage: false, warn() {}, onRecord: (_record, raw) => decoded.push(raw) })).state,
          LISTED_KINDS,
        ),
      )
      .toEqual(fromJson);
    // JSON would have brought every field, as it does for a custom resource, which has no protobuf.
    expect(JSON.stringify(decoded.filter(({ kind }) => kind !== 'Rollout'))).not.toContain('PASSWORD');
    expect(new Set(fromJson.map(({ kind }) => kind))).toEqual(new Set(LISTED_KINDS));
  });

  it('makes the same records and Events from a watch', async () => {
    const { sink } = await watchThroughProxy({});
    const changed = await plane.patch('Pod', 'shop', 'refused', { metadata: { labels: { seen: 'yes' } } });
    await expect.poll(() => sink.state.get('Pod', 'shop', 'refused')).toEqual(recordOf(changed));
    const about = { kind: 'Pod', namespace: 'shop', name: 'refused', uid: changed.metadata.uid };
    const event = { reason: 'FailedScheduling', message: 'No node fits.', count: 3 };
    const lastTimestamp = '2026-03-04T05:06:07Z';
    await plane.create({
      kind: 'Event',
      metadata: { namespace: 'shop', name: 'e' },
      involvedObject: about,
      lastTimestamp,
      ...event,
    });
    await expect.poll(() => sink.events).toMatchObject([{ ...event, about, at: Date.parse(lastTimestamp) }]);
  });

  it('reads what kubectl saves as it reads the cluster', async () => {
    const { state } = await read(await liveSource({ kubeconfig: plane.kubeconfig }));
    const folder = scratch();
    const saved = {
      'all.yaml': await plane.kubectl(['get', LISTED_KINDS.join(), '-A', '-o', 'yaml']),
      'manual.json': (
        await plane.shell(/^(kubectl get .*) > cluster\.json$/m.exec(readFileSync('docs/sources.md', 'utf8'))[1])
      ).stdout,
      'all.kyaml': (await plane.shell('KUBECTL_KYAML=true kubectl get nodes,pods -A -o kyaml')).stdout,
      'dump.txt': await plane.kubectl(['cluster-info', 'dump', '-A']),
    };
    for (const [name, text] of Object.entries(saved)) {
      writeFileSync(join(folder, name), text);
      const kinds = {
        'all.yaml': LISTED_KINDS,
        'manual.json': LISTED_KINDS.filter((kind) => !DESCRIPTORS[kind].mayBeAbsent && !DESCRIPTORS[kind].only),
      }[name] ?? ['Node', 'Pod'];
      expect(recordsOf((await read(fileSource([join(folder, name)]))).state, kinds), name).toEqual(
        recordsOf(state, kinds),
      );
    }
  });

  it('writes a snapshot without secrets that equals the cluster it was saved from', async () => {
    const metrics = await startMetricsApi(plane, () => ({ cpuMillis: 12.5, memoryBytes: 2 ** 20 }));
    onTestFinished(() => metrics.remove());
    const live = await read(await liveSource({ kubeconfig: plane.kubeconfig }));
    const file = join(scratch(), 'snapshot.json.gz');
    expect(await runBayplan(['snapshot', '--kubeconfig', plane.kubeconfig, file])).toMatchObject({ status: 0 });
    const redirected = join(scratch(), 'old.json');
    writeFileSync(redirected, '', { mode: 0o644 });
    execFileSync('sh', ['-c', '"$@" > "$0"', redirected, process.execPath, builtBinary(), 'snapshot', '-f', file]);
    expect([file, redirected].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
    const saved = await read(fileSource([file]));
    expect(recordsOf(saved.state)).toEqual(recordsOf(live.state));
    expect(live.usage.pods.size).toBeGreaterThan(0);
    expect([saved.usage.nodes, new Map(saved.usage.pods)]).toEqual([live.usage.nodes, new Map(live.usage.pods)]);
    expect(await runBayplan(['snapshot', '-f', file, file])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('exists already'),
    });

    const stdin = JSON.stringify(await plane.snapshot(LISTED_KINDS));
    expect(stdin).toContain(SECRET);
    for (const source of [
      ['-f', file],
      ['-f', '-'],
    ]) {
      const { stdout } = await runBayplan(['snapshot', ...source], source[1] === '-' ? { stdin } : {});
      expect(stdout).not.toContain(SECRET);
      expect(
        recordsOf(viewOf(JSON.parse(stdout).items.filter(({ kind }) => KINDS.includes(kind))), LISTED_KINDS),
      ).toEqual(recordsOf(live.state, LISTED_KINDS));
    }
  });

  it('signs in with a client certificate, from files or from a plugin', async () => {
    const [cert, key] = ['client.crt', 'client.key'].map((name) => join(tls, name));
    expect(await countNodes(kubeconfigWith({}, { 'client-certificate': cert, 'client-key': key }))).toBe(2);
    const status = { clientCertificateData: readFileSync(cert, 'utf8'), clientKeyData: readFileSync(key, 'utf8') };
    const exec = {
      command: process.execPath,
      args: ['-p', JSON.stringify(JSON.stringify({ status }))],
      interactiveMode: 'Never',
    };
    expect(await countNodes(kubeconfigWith({}, { exec }))).toBe(2);
    await expect(countNodes(kubeconfigWith({}, { token: 'expired' }))).rejects.toThrow('rejected the credentials');
  });

  it("verifies the server's certificate, under the name that is given", async () => {
    expect(await countNodes(kubeconfigWith({ 'tls-server-name': 'kubernetes.default' }))).toBe(2);
    await expect(countNodes(kubeconfigWith({ 'tls-server-name': 'other.example' }))).rejects.toThrow(
      'for another name',
    );
    await expect(countNodes(kubeconfigWith({ 'certificate-authority': undefined }))).rejects.toThrow(
      'is not signed by',
    );
    expect(
      await countNodes(kubeconfigWith({ 'certificate-authority': undefined, 'insecure-skip-tls-verify': true })),
    ).toBe(2);
  });

  it.each(['http', 'socks5'])('goes through a proxy that speaks %s', async (scheme) => {
    let tunnels = 0;
    function tunnel(client, greeting) {
      tunnels++;
      const upstream = net.connect(plane.port, '127.0.0.1').on('error', () => client.destroy());
      client.on('error', () => upstream.destroy()).write(greeting);
      client.pipe(upstream).pipe(client);
    }
    const greetSocks = (client) =>
      client.once('data', () => {
        client.write(Buffer.from([5, 0]));
        client.once('data', () => tunnel(client, Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0])));
      });
    const proxy =
      scheme === 'http'
        ? http.createServer().on('connect', (_request, client) => tunnel(client, 'HTTP/1.1 200 OK\r\n\r\n'))
        : net.createServer(greetSocks);
    onTestFinished(() => void proxy.close());
    expect(await countNodes(kubeconfigWith({ 'proxy-url': `${scheme}://127.0.0.1:${await listen(proxy)}` }))).toBe(2);
    expect(tunnels).toBeGreaterThan(0);
  });

  it('runs on nodes and pods alone, and the doctor names each permission that is missing', async () => {
    const rules = [
      { apiGroups: [''], resources: ['nodes', 'pods'], verbs: ['list', 'watch'] },
      { apiGroups: [''], resources: ['services'], verbs: ['list'] },
    ];
    const metadata = { name: 'least' };
    await plane.create({ kind: 'ClusterRole', metadata, rules });
    await plane.create({
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { kind: 'ClusterRole', name: 'least' },
      subjects: [{ kind: 'Group', name: 'least' }],
    });
    const kubeconfig = kubeconfigWith({}, { token: plane.token, as: 'someone', 'as-groups': ['other', 'least'] });
    await until('the role to apply', () => countNodes(kubeconfig));
    const sink = RecordingSink.watching(await liveSource({ kubeconfig }));
    await expect.poll(() => sink.status).toBe('live');
    const untold = ['Node', 'Pod', 'ConfigMap'];
    expect(sink.state.info.unreadKinds).toEqual(LISTED_KINDS.filter((kind) => !untold.includes(kind)).sort());

    const checks = Object.fromEntries(
      (await diagnoseCluster({ kubeconfig })).map(({ name, status, detail }) => [name, `${status}: ${detail}`]),
    );
    expect(checks).toMatchObject({
      credentials: 'ok: a token',
      pods: 'ok: list, watch',
      services: expect.stringMatching(/^failed: watch is forbidden/),
      'priorityclasses.scheduling.k8s.io': expect.stringMatching(
        /^warning: .* the rule .*resources: \[priorityclasses\]/,
      ),
      'deployments.apps': expect.stringMatching(/^failed: list is forbidden; needed for rollout/),
    });
    expect(await runBayplan(['doctor', '--kubeconfig', kubeconfig])).toMatchObject({ status: 1 });
    expect(await bayplanJson(['doctor', '--kubeconfig', plane.kubeconfig])).toMatchObject({ ok: true });
  });

  it('tells a custom resource that is not installed from one that is forbidden, and reads it once it may', async () => {
    // A registered kind stands in for a custom resource, so that this holds whichever ones are registered.
    const descriptor = DESCRIPTORS.PriorityClass;
    const original = { mayBeAbsent: undefined, ...descriptor };
    onTestFinished(() => void Object.assign(descriptor, original));
    const group = 'example.com';
    Object.assign(descriptor, { group, versions: ['v1'], apiVersions: [`${group}/v1`], mayBeAbsent: true });
    const metadata = { name: 'custom' };
    const allow = (apiGroups) => [{ apiGroups, resources: ['*'], verbs: ['list', 'watch'] }];
    const groups = Object.values(DESCRIPTORS).flatMap((known) => (known === descriptor ? [] : known.group));
    await plane.create({ kind: 'ClusterRole', metadata, rules: allow(groups) });
    const binding = { roleRef: { kind: 'ClusterRole', ...metadata }, subjects: [{ kind: 'User', ...metadata }] };
    await plane.create({ kind: 'ClusterRoleBinding', metadata, ...binding });
    const kubeconfig = kubeconfigWith({}, { token: plane.token, as: 'custom' });
    await until('the role to apply', () => countNodes(kubeconfig));

    const source = await liveSource({ kubeconfig }, QUICK);
    const sink = RecordingSink.watching(source);
    const warning = () => [...sink.warnings].find((text) => text.includes('priorityclasses'));
    const seen = () => [sink.status, sink.state.wasRead('PriorityClass'), sink.names('PriorityClass'), warning()];
    await expect.poll(seen).toEqual(['live', true, [], undefined]);
    expect((await read(source)).state.wasRead('PriorityClass')).toBe(true);
    expect(await diagnoseCluster({ kubeconfig })).toContainEqual({
      name: 'priorityclasses.example.com',
      status: 'ok',
      detail: 'not installed',
    });

    await installIfCustom(plane, descriptor);
    await plane.create({ apiVersion: `${group}/v1`, kind: 'PriorityClass', metadata, value: 1 });
    const rule = '{apiGroups: [example.com], resources: [priorityclasses], verbs: [list, watch]}';
    await expect.poll(seen).toEqual(['live', false, [], expect.stringContaining(rule)]);
    await plane.patch('ClusterRole', undefined, 'custom', { rules: allow(['*']) });
    await expect.poll(seen).toEqual(['live', true, ['custom'], undefined]);
    const lists = sink.listsOf('PriorityClass');
    await plane.remove('CustomResourceDefinition', undefined, 'priorityclasses.example.com');
    await expect.poll(() => sink.listsOf('PriorityClass')).toBeGreaterThan(lists);
    await expect.poll(seen).toEqual(['live', true, [], undefined]);
    expect(sink.losses).toEqual([]);
  });

  it('is lost in a silent hang, and then catches up on new connections without a list', async () => {
    const { proxy, sink } = await watchThroughProxy({ probeTimeoutMs: 1500 });
    const lists = sink.listsOf('Pod');
    proxy.freeze();
    await plane.create(pod('brief'));
    await plane.remove('Pod', 'shop', 'brief');
    await expect.poll(() => sink.losses.at(-1)).toMatch(/no answer/);
    proxy.resume('new-only');
    await expect
      .poll(() => [sink.status, sink.changes.some(({ before, after }) => before?.name === 'brief' && !after)])
      .toEqual(['live', true]);
    expect(sink.listsOf('Pod')).toBe(lists);
  });

  it('confirms the watches of a quiet cluster, whose canaries the server answers', async () => {
    const canary = vi.spyOn(ResourceApi.prototype, 'canaryAnswers');
    onTestFinished(() => canary.mockRestore());
    const { sink } = await watchThroughProxy({ watchSeconds: 1, watchSlackMs: 30_000 });
    const liveAt = Date.now();
    await expect.poll(() => sink.confirmedAt).toBeGreaterThan(liveAt + 1500);
    const answered = canary.mock.contexts.filter((_, i) => canary.mock.settledResults[i]?.value === true);
    expect(new Set(answered.map(({ kind }) => kind))).toEqual(new Set(LISTED_KINDS));
    expect([sink.losses, sink.lists.length]).toEqual([[], FIRST_LISTS]);
  });

  it('reads a list of several pages once from the cache, no older than its first page', async () => {
    const names = Array.from({ length: 501 }, (_, i) => `class-${i}`);
    let latest;
    for (const name of names)
      latest = await plane.create({ kind: 'StorageClass', metadata: { name }, provisioner: 'none' });
    const open = vi.spyOn(ApiClient.prototype, 'open');
    onTestFinished(() => open.mockRestore());
    const { state } = await read(await liveSource({ kubeconfig: plane.kubeconfig }));
    expect(names.filter((name) => !state.get('StorageClass', '', name))).toEqual([]);
    const queriesOf = (path) => open.mock.calls.flatMap(([request]) => (request.path === path ? [request.query] : []));
    expect(queriesOf('/api/v1/pods')).toEqual([{ limit: 500 }]);
    const [first, second] = queriesOf('/apis/storage.k8s.io/v1/storageclasses');
    expect([first, second.resourceVersionMatch]).toEqual([{ limit: 500 }, 'NotOlderThan']);
    expect(Number(second.resourceVersion)).toBeGreaterThanOrEqual(Number(latest.metadata.resourceVersion));
  });

  it('rides out a reset', async () => {
    const { proxy, sink } = await watchThroughProxy({});
    proxy.reset();
    await plane.create(pod('after-reset'));
    await expect.poll(() => sink.names('Pod')).toContain('after-reset');
    expect([sink.losses, sink.listsOf('Pod')]).toEqual([[], 1]);
  });

  it('follows an API server that comes back restored to an earlier state', async () => {
    const sink = RecordingSink.watching(await liveSource({ kubeconfig: plane.kubeconfig }, { ...QUICK, graceMs: 500 }));
    await plane.kill('etcd');
    cpSync(join(plane.dir, 'etcd'), join(plane.dir, 'backup'), { recursive: true });
    await plane.restart('etcd');
    for (let i = 0; i < 50; i++) await until('a node', () => plane.create(node(`undone-${i}`)));
    await expect.poll(() => [sink.status, sink.state.count('Node')]).toEqual(['live', 52]);

    await plane.kill('kube-apiserver');
    await plane.kill('etcd');
    await expect.poll(() => sink.losses.at(-1)).toBe('the connection was refused');
    rmSync(join(plane.dir, 'etcd'), { recursive: true });
    renameSync(join(plane.dir, 'backup'), join(plane.dir, 'etcd'));
    await plane.restart('etcd');
    await plane.restart('kube-apiserver');
    await expect.poll(() => [sink.status, sink.names('Node')]).toEqual(['live', ['bare', 'rich']]);
    await plane.create(node('later'));
    await expect.poll(() => sink.names('Node')).toContain('later');
  });
});
