import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { namespace, node } from '@bayplan/cluster/testing';
import { environmentKeys } from '../apps/cli/src/config/keys';
import { bayplanJson, ControlPlane, outputOf, Postgres, scratch, startMetricsApi, toolPath, until } from './support';
import { manualsOptions, render } from './support/chart';
import { serve } from './support/drills';
import { KubeApi } from './support/kube-api';
import { needs } from './support/needs';

const ROOT = join(import.meta.dirname, '..');
const STANDBY = { replicas: 2, database: { urlSecret: 'database' } };

/** A launcher under which the folder is where a pod has its account. Nothing outside the process sees the mount. */
function withServiceAccountAt(folder) {
  const parent = '/var/run/secrets/kubernetes.io';
  const script = `mount -t tmpfs tmpfs /var/run && mkdir -p ${parent} && ln -s "$0" ${parent}/serviceaccount && exec "$@"`;
  const args = ['--map-root-user', '--mount', 'sh', '-c', script, folder];
  return spawnSync('unshare', [...args, 'true']).status === 0 ? ['unshare', ...args] : undefined;
}

needs(
  'helm',
  'kube-apiserver',
  'postgres',
)('the Helm chart', () => {
  let plane, postgres, token, config, manifests;
  let cpuMillis = 100;
  beforeAll(async () => {
    let hash;
    [plane, postgres, { token, hash }] = await Promise.all([
      ControlPlane.startComplete(),
      Postgres.start(),
      bayplanJson(['token', 'on-call']),
    ]);
    config = { access: { tokens: [{ name: 'on-call', hash }] } };
    await plane.create(namespace('ops', { 'pod-security.kubernetes.io/enforce': 'restricted' }));
    // Left to its default scores, the scheduler would put both replicas on the large node.
    for (const each of [node('large', { cpu: '64', memory: '256Gi', zone: 'x' }), node('small', { zone: 'y' })])
      await plane.create(each);
    await startMetricsApi(plane, () => ({ cpuMillis, memoryBytes: 2 ** 29 }));
    manifests = await render('bayplan', { config, ...STANDBY });
    await plane.kubectl(['apply', '-f', '-'], manifests);
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  /** The pod's arguments and configuration, with the account's token. */
  function startAsThePod(options) {
    const objects = parseAllDocuments(manifests).map((document) => document.toJS());
    const find = (kind) => objects.find((object) => object?.kind === kind);
    const folder = scratch();
    writeFileSync(join(folder, 'config.yaml'), find('ConfigMap').data['config.yaml']);
    const [, ...args] = find('Deployment').spec.template.spec.containers[0].args;
    return serve({
      ...options,
      args: args.map((arg) => arg.replace('/etc/bayplan', folder)),
      env: { BAYPLAN_USAGE_INTERVAL: '1s', ...options.env },
      headers: { authorization: `Bearer ${token}` },
    });
  }

  it('runs with its own account and configuration, lacks no permission, and finds no fault with itself', async () => {
    const running = async () => (await plane.list('Pod', 'ops')).filter(({ status }) => status.phase === 'Running');
    await until('both replicas to pass the restricted policy and run', async () => (await running()).length === 2);
    const kubeconfig = plane.writeKubeconfig({ token: await plane.serviceAccountToken('ops', 'bayplan') });
    const server = await startAsThePod({ kubeconfig, databaseUrl: await postgres.createDatabase() });

    await server.until('usage', async () => (await server.get('summary')).used);
    await expect.poll(() => server.cluster()).toMatchObject({ unreadKinds: [], warnings: [] });
    expect(await server.get('workloads/ops/Deployment/bayplan')).toMatchObject({ byNode: { large: 1, small: 1 } });
    expect((await server.all('findings')).filter(({ severity }) => severity !== 'info')).toEqual([]);
  });

  it('finds the cluster from inside a pod, and follows its token as the kubelet rotates it', async ({ skip }) => {
    const folder = scratch();
    const launcher = withServiceAccountAt(folder) ?? skip('this user may not make a mount namespace');
    const mountToken = (text) => {
      writeFileSync(join(folder, 'next'), text);
      renameSync(join(folder, 'next'), join(folder, 'token'));
    };
    await plane.kubectl(['-n', 'ops', 'create', 'secret', 'generic', 'lifetime']);
    const bound = ['--bound-object-kind=Secret', '--bound-object-name=lifetime'];
    const first = (await plane.kubectl(['-n', 'ops', 'create', 'token', 'bayplan', ...bound])).trim();
    mountToken(first);
    copyFileSync(plane.caFile, join(folder, 'ca.crt'));
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(plane.port) };
    const server = await startAsThePod({ launcher, env, databaseUrl: await postgres.createDatabase() });

    mountToken(await plane.serviceAccountToken('ops', 'bayplan'));
    await plane.kubectl(['-n', 'ops', 'delete', 'secret', 'lifetime']);
    const holderOfFirst = new KubeApi(plane.port, first, plane.caFile);
    await expect.poll(() => holderOfFirst.list('Node').catch(({ status }) => status)).toBe(401);
    // Open watches outlast a token, but each reading of usage is a new request.
    cpuMillis = 250;
    await expect.poll(() => server.get('nodes/small')).toMatchObject({ used: { cpuMillis: 250 } });
    expect(await server.cluster()).toMatchObject({ name: 'in-cluster', state: 'live', warnings: [] });
    expect((await server.get('timeline')).gaps).toEqual([]);
  });

  it.each(['get secrets', 'list configmaps', 'delete pods', 'patch deployments', 'create pods'])(
    'may not %s',
    async (action) => {
      const { stdout } = await plane.shell(`kubectl auth can-i ${action} -A --as system:serviceaccount:ops:bayplan`);
      expect(stdout.trim()).toBe('no');
    },
  );

  it('is valid with the embedded database, a sidecar and a volume too', async () => {
    const values = {
      config,
      clusterName: 'prod',
      service: { targetPort: 4180 },
      prometheus: { url: 'https://thanos.example', credentialsSecret: 'thanos', caConfigMap: 'authority' },
      extraContainers: [{ name: 'sign-in', image: 'oauth2-proxy' }],
      extraVolumes: [{ name: 'others', secret: { secretName: 'others' } }],
      extraVolumeMounts: [{ name: 'others', mountPath: '/etc/others' }],
    };
    const apply = ['apply', '--dry-run=server', '-o', 'json', '-f', '-'];
    const { items } = JSON.parse(await plane.kubectl(apply, await render('solo', values)));
    const specs = Object.fromEntries(items.map(({ kind, spec }) => [kind, spec]));
    expect(specs).toMatchObject({ PersistentVolumeClaim: {}, Service: { ports: [{ targetPort: 4180 }] } });
    const mounts = ['config', 'data', 'prometheus-ca', 'others'].map((name) => ({ name }));
    const variables = specs.Deployment.template.spec.containers[0].env.map(({ name }) => name).slice(1);
    expect(variables).toHaveLength(5);
    expect(environmentKeys().map(({ variable }) => variable)).toEqual(expect.arrayContaining(variables));
    expect(specs.Deployment.template.spec).toMatchObject({
      containers: [
        { args: expect.arrayContaining(['--cluster-name=prod']), volumeMounts: mounts },
        { name: 'sign-in' },
      ],
      volumes: mounts,
    });
  });

  it('has optional objects that the API server accepts, as far as it knows their kinds', async () => {
    const values = manualsOptions(config.access);
    values.networkPolicy.egress = [{ ports: [{ port: 443 }] }];
    const documents = parseAllDocuments(await render('a-release-with-the-longest-name-that-helm-allows-1234', values));
    const builtIn = documents.map((each) => each.toJS()).filter(({ apiVersion }) => !apiVersion.includes('coreos'));
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: builtIn });
    const names = await plane.kubectl(['apply', '--dry-run=server', '-o', 'name', '-f', '-'], list);
    expect(names.match(/^(ingress|networkpolicy|service.*-metrics|configmap.*-dashboard)/gm)).toHaveLength(4);
  });

  it('refuses values that cannot work', async () => {
    for (const values of [{}, { config: { access: null } }])
      await expect(render('bayplan', values)).rejects.toThrow('without sign-in');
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
    const { services } = JSON.parse(await resolve({ POSTGRES_PASSWORD: 'p@ss/word' }));
    expect(services.bayplan).toMatchObject({
      depends_on: { postgres: { condition: 'service_healthy' } },
      ports: [{ host_ip: '127.0.0.1' }],
    });
    expect(services.postgres.ports).toBeUndefined();
  });

  it('has no default password', async () => {
    const { services } = JSON.parse(await resolve({}));
    expect(services.postgres.environment).toEqual({ POSTGRES_USER: 'bayplan', POSTGRES_PASSWORD: '' });
  });
});

it("declares the image's data folder as a volume, after giving it to the image's user", () => {
  const dockerfile = readFileSync(join(ROOT, 'Dockerfile'), 'utf8');
  const [, folder] = /XDG_DATA_HOME=(\S+)/.exec(dockerfile);
  expect(dockerfile).toMatch(new RegExp(`-o 1000 .*${folder}\nVOLUME ${folder}\n`));
});
