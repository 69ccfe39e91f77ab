import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { namespace, node } from '@bayplan/cluster/testing';
import {
  bayplanJson,
  BayplanServer,
  ControlPlane,
  outputOf,
  scratch,
  startMetricsApi,
  toolPath,
  until,
} from './support';
import { needs } from './support/needs';

const ROOT = join(import.meta.dirname, '..');
const STANDBY = { replicas: 2, database: { urlSecret: 'database' } };

function render(release, values) {
  const args = ['template', release, join(ROOT, 'deploy/helm/bayplan'), '--namespace', 'ops', '--values', '-'];
  return outputOf(toolPath('helm'), args, { stdin: JSON.stringify(values) });
}

needs('helm', 'kube-apiserver')('the Helm chart', () => {
  let plane, token, config, manifests;
  beforeAll(async () => {
    let hash;
    [plane, { token, hash }] = await Promise.all([ControlPlane.startComplete(), bayplanJson(['token', 'on-call'])]);
    config = { access: { tokens: [{ name: 'on-call', hash }] } };
    await plane.create(namespace('ops', { 'pod-security.kubernetes.io/enforce': 'restricted' }));
    // Left to its default scores, the scheduler would put both replicas on the large node.
    for (const each of [node('large', { cpu: '64', memory: '256Gi', zone: 'x' }), node('small', { zone: 'y' })])
      await plane.create(each);
    await startMetricsApi(plane, () => ({ cpuMillis: 100, memoryBytes: 2 ** 29 }));
    manifests = await render('bayplan', { config, ...STANDBY });
    await plane.kubectl(['apply', '-f', '-'], manifests);
  });
  afterAll(() => plane?.stop());

  it('runs with its own account and configuration, lacks no permission, and finds no fault with itself', async () => {
    const running = async () => (await plane.list('Pod', 'ops')).filter(({ status }) => status.phase === 'Running');
    await until('both replicas to pass the restricted policy and run', async () => (await running()).length === 2);
    const account = await plane.serviceAccountToken('ops', 'bayplan');
    const file = join(scratch(), 'config.yaml');
    const { data } = parseAllDocuments(manifests)
      .map((document) => document.toJS())
      .find((object) => object?.kind === 'ConfigMap');
    writeFileSync(file, `${data['config.yaml']}usage: { interval: 1s }\n`);
    const kubeconfig = plane.writeKubeconfig({ token: account });
    const server = await BayplanServer.start({
      kubeconfig,
      args: ['--config', file],
      headers: { authorization: `Bearer ${token}` },
    });
    onTestFinished(async () => void (await server.stop()));

    await server.until('usage', async () => (await server.get('summary')).used);
    await expect.poll(() => server.cluster()).toMatchObject({ unreadKinds: [], warnings: [] });
    expect(await server.get('workloads/ops/Deployment/bayplan')).toMatchObject({ byNode: { large: 1, small: 1 } });
    expect((await server.all('findings')).filter(({ severity }) => severity !== 'info')).toEqual([]);
  });

  it.each(['get secrets', 'list configmaps', 'delete pods', 'patch deployments', 'create pods'])(
    'may not %s',
    async (action) => {
      const { stdout } = await plane.shell(`kubectl auth can-i ${action} -A --as system:serviceaccount:ops:bayplan`);
      expect(stdout.trim()).toBe('no');
    },
  );

  it('is valid with the embedded database too', async () => {
    const applied = await plane.kubectl(['apply', '--dry-run=server', '-f', '-'], await render('solo', { config }));
    expect(applied).toContain('persistentvolumeclaim/solo-bayplan created');
  });

  it('refuses values that cannot work', async () => {
    await expect(render('bayplan', {})).rejects.toThrow('without sign-in');
    await expect(render('bayplan', { config, replicas: 2 })).rejects.toThrow('serves one process');
  });
});

needs('docker-compose')('docker-compose.yml', () => {
  const resolve = (env) =>
    outputOf(toolPath('docker-compose'), ['--env-file=/dev/null', 'config', '--format=json'], {
      cwd: ROOT,
      env: { HOME: scratch(), ...env },
    });

  it('is valid, waits for a healthy database, and publishes on loopback only', async () => {
    const { services } = JSON.parse(await resolve({ POSTGRES_PASSWORD: 'p@ss/word', CONFIG_FILE: './bayplan.yaml' }));
    expect(services.bayplan).toMatchObject({
      depends_on: { postgres: { condition: 'service_healthy' } },
      ports: [{ host_ip: '127.0.0.1' }],
    });
    expect(services.postgres.ports).toBeUndefined();
  });

  it('has no default password', async () => {
    await expect(resolve({ CONFIG_FILE: './bayplan.yaml' })).rejects.toThrow('POSTGRES_PASSWORD');
  });
});
