import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { deployed, node } from '@bayplan/cluster/testing';
import { createToken } from '../apps/server/src/access/tokens';
import { CLUSTER_RESTART_KEYS, RESTART_KEYS } from '../apps/server/src/reload/restart-keys';
import {
  BayplanServer,
  ControlPlane,
  Dashboard,
  launchChromium,
  outputOf,
  Postgres,
  Receiver,
  scratch,
  toolPath,
} from './support';
import { atPath, SECRET, stackReplicas } from './support/alert-stage';
import { needs } from './support/needs';

const [admin, team] = [createToken(), createToken()];
const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });
const ADMIN = { name: 'admin', hash: admin.hash };
const TEAM = { name: 'team', hash: team.hash };
const BASE = { access: { tokens: [ADMIN, TEAM] } };

describe('a server whose configuration changes', () => {
  let server, args;
  const rules = async () => (await server.all('findings', { severity: 'critical' })).map(({ rule }) => rule);
  const statusOf = async (headers) => (await fetch(`${server.url}/api/v1/me`, { headers })).status;
  const configStatus = () => server.get('/api/v1/config-status');

  async function connect(extraHeaders) {
    const auth = { cluster: (await server.cluster()).name };
    const socket = io(server.url, { path: '/api/v1/feed', auth, extraHeaders, reconnection: false, forceNew: true });
    onTestFinished(() => void socket.close());
    await expect.poll(() => socket.connected).toBe(true);
    return socket;
  }

  beforeAll(async () => {
    const file = join(scratch(), 'cluster.json');
    writeFileSync(file, JSON.stringify([node('a'), node('b'), ...deployed('web', ['a', 'a'])]));
    args = ['-f', file];
    server = await BayplanServer.start({ args, config: {}, headers: bearer(admin) });
  });
  beforeEach(() => server.reload(BASE));
  afterAll(() => server?.kill());

  it("refuses the manual's example with its line, and takes it once it is corrected", async () => {
    const manual = readFileSync('docs/configuration.md', 'utf8').split('## Reloading')[1];
    const example = `${/```yaml\n([^`]+)```/.exec(manual)[1]}access: ${JSON.stringify(BASE.access)}`;
    const fault = server.configFile + /^ {4}bayplan\.yaml(.+)$/m.exec(manual)[1];
    const loadedAt = await server.metric('bayplan_config_last_reload_success_timestamp_seconds');

    await server.reload(example);
    server.signal('SIGHUP');
    expect((await configStatus()).refused.faults).toEqual([fault]);
    expect(await rules()).toEqual(['node-colocation']);
    expect(await server.metric('bayplan_config_last_reload_successful')).toBe(0);
    expect(await server.metric('bayplan_config_last_reload_success_timestamp_seconds')).toBe(loadedAt);

    writeFileSync(server.configFile, example.replace('5 minutes', '5m'));
    await expect.poll(rules).toEqual([]);
    expect(await configStatus()).toMatchObject({ refused: null, needsRestart: [] });
    expect(await server.metric('bayplan_config_last_reload_successful')).toBe(1);
    expect(await server.metric('bayplan_config_last_reload_success_timestamp_seconds')).toBeGreaterThan(loadedAt);
    expect(server.log.split(fault)).toHaveLength(2);
  });

  it.each([{ namespaces: ['shop'] }, { clusters: ['other'] }])(
    'keeps the faults from a caller with %o',
    async (scope) => {
      await server.reload({ access: { tokens: [ADMIN, { ...TEAM, ...scope }] } });
      await server.reload({ [`marker-${Object.keys(scope)[0]}`]: 1 });
      const told = await (await server.fetch('/api/v1/config-status', { headers: bearer(team) })).json();
      expect(told.refused.faults).toEqual([]);
      expect((await configStatus()).refused.faults).toEqual([expect.stringContaining('marker')]);
    },
  );

  it('closes the sockets of callers who are revoked or limited, and no others', async () => {
    const proxy = { addresses: ['127.0.0.1'] };
    await server.reload({ access: { tokens: [ADMIN, TEAM], proxy } });
    const signedIn = await server.fetch('/api/v1/sign-in', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ token: team.token }),
    });
    const cookie = { cookie: signedIn.headers.get('set-cookie').split(';')[0] };
    const inGroup = (group) => ({ 'x-forwarded-user': group, 'x-forwarded-groups': group });
    const sockets = await Promise.all(
      [bearer(admin), inGroup('sre'), inGroup('dev'), bearer(team), cookie].map(connect),
    );

    const groups = [{ name: 'sre' }, { name: 'dev', namespaces: ['shop'] }];
    await server.reload({ access: { tokens: [ADMIN], proxy, groups } });
    expect(await Promise.all([bearer(team), cookie].map(statusOf))).toEqual([401, 401]);
    await expect.poll(() => sockets.map(({ connected }) => connected)).toEqual([true, true, false, false, false]);
    await connect(inGroup('dev'));
  });

  it('admits nobody once the last token has gone, also on loopback', async () => {
    const socket = await connect(bearer(admin));
    for (const config of [{}, { limits: { sockets: 9 } }]) {
      await server.reload(config);
      expect(await Promise.all([{}, bearer(admin)].map(statusOf))).toEqual([401, 401]);
    }
    await expect.poll(() => socket.connected).toBe(false);
    await server.until('the warning', () => server.log.includes('admits nobody'));
  });

  it('answers by the new objectives, prices and pools, and tells its sockets', async () => {
    const topics = new Set();
    (await connect(bearer(admin))).on('batch', (batch) => batch.topics.forEach((topic) => topics.add(topic)));
    const currency = async () => (await server.get('usage/cost')).overview?.prices.currency;
    const prices = (unit) => ({ currency: unit, resources: [{ coreHourly: 0.03, gibHourly: 0.004 }] });
    expect(await currency()).toBeUndefined();

    const objectives = [{ name: 'tier-1', survive: 'node' }];
    await server.reload({ ...BASE, objectives, prices: prices('EUR'), pools: [{ name: 'nowhere', max: 3 }] });
    await expect.poll(rules).toContain('objective-missed');
    expect((await server.get('objectives')).items).toMatchObject([{ name: 'tier-1', state: 'missed' }]);
    expect(await currency()).toBe('EUR');
    expect((await server.cluster()).warnings.join()).toContain('nowhere');
    await expect.poll(() => [...topics].sort()).toEqual(['config', 'findings', 'objects', 'usage']);

    await server.reload({ ...BASE, prices: prices('GBP') });
    expect(await currency()).toBe('GBP');
    await expect.poll(rules).toEqual(['node-colocation']);
    expect((await server.get('objectives')).items).toEqual([]);
    expect((await server.cluster()).warnings.join()).not.toContain('nowhere');
  });

  it('names the keys that need a restart, keeps their old values, and applies the rest', async () => {
    const clusters = [{ name: (await server.cluster()).name, prometheus: { url: 'http://127.0.0.1:9' } }];
    await server.reload({ access: { tokens: [ADMIN] }, publicUrl: 'https://bayplan.example/sub', clusters });
    expect((await configStatus()).needsRestart).toEqual(['publicUrl', 'clusters[].prometheus']);
    expect(await server.metric('bayplan_config_restart_needed')).toBe(1);
    expect(await statusOf(bearer(team))).toBe(401);
    const signedOut = await server.fetch('/api/v1/sign-out', { method: 'POST' });
    expect(signedOut.headers.get('set-cookie')).not.toContain('/sub');
    await server.reload(BASE);
    expect(await server.metric('bayplan_config_restart_needed')).toBe(0);
  });

  it('outlives SIGHUP without a file', async () => {
    const bare = await BayplanServer.start({ args });
    onTestFinished(() => bare.kill());
    bare.signal('SIGHUP');
    await bare.until('the warning', () => bare.log.includes('no configuration file to read again'));
    expect((await bare.fetch('/healthz')).status).toBe(200);
  });

  needs('chromium')('in the dashboard', () => {
    it('shows a refusal until it is mended, and the sign-in page after a revocation', async () => {
      const browser = await launchChromium();
      onTestFinished(() => browser.close());
      const { page } = await Dashboard.open(browser, server.url);
      await page.request.post(`${server.url}/api/v1/sign-in`, { data: { token: team.token } });
      await page.goto(server.url);
      const text = () => page.locator('body').innerText();
      await expect.poll(text).toMatch(/1\s+critical/);

      await server.reload({ ...BASE, alerts: { for: 'soon' } });
      await expect.poll(text).toMatch(/refused its new configuration[^]*config\.yaml:1: alerts\.for/);
      await server.reload({ ...BASE, rules: { severity: { 'node-colocation': 'off' } } });
      await expect.poll(text).not.toMatch(/refused|1\s+critical/);
      await server.reload({ access: { tokens: [ADMIN] } });
      await expect.poll(text).toContain('Sign in');
    });
  });
});

needs('kube-apiserver', 'postgres')('a live cluster', () => {
  it('pages nobody again when receivers, rules and objectives are reloaded', async () => {
    const [plane, postgres, receiver] = await Promise.all([
      ControlPlane.startComplete(),
      Postgres.start(),
      Receiver.start(),
    ]);
    onTestFinished(async () => void (await Promise.all([plane.stop(), postgres.stop(), receiver.stop()])));
    const at = (path, name = path) => ({
      type: 'webhook',
      secret: SECRET,
      name,
      url: `${receiver.url}/${path}`,
    });
    const heardAt = (path) =>
      atPath(receiver.accepted, `/${path}`)
        .flatMap(({ json }) => json.data.alerts.map(({ reason, rule }) => `${reason} ${rule}`))
        .sort();
    const objective = (more) => [{ name: 'tier-1', survive: 'node', namespaces: ['reloaded', ...more] }];
    const configWith = (receivers, rest) => ({ alerts: { for: '0s', groupWait: '0s', receivers }, ...rest });
    const BOTH = ['new node-colocation', 'new objective-missed'];
    await stackReplicas(plane, 'reloaded');
    receiver.refuse({ status: 503, headers: { 'retry-after': '3600' } });
    const server = await BayplanServer.start({
      kubeconfig: plane.kubeconfig,
      databaseUrl: postgres.url(),
      config: configWith([at('broken', 'ops')]),
    });
    onTestFinished(async () => void (await server.kill()));
    await server.until('a failed attempt', async () => (await server.get('receivers')).items[0].state === 'failing');

    receiver.accept();
    await server.reload(configWith([at('mended', 'ops'), at('steady')], { objectives: objective([]) }));
    await expect.poll(() => ['mended', 'steady'].map(heardAt)).toEqual([BOTH, BOTH]);
    await expect.poll(async () => (await server.get('objectives')).items[0].history?.misses).toHaveLength(1);

    const rules = { failureDomains: ['rack'] };
    await server.reload(configWith([at('rotated', 'ops'), at('steady')], { objectives: objective(['other']), rules }));
    const off = { objectives: objective([]), rules: { severity: { 'node-colocation': 'off' } } };
    await server.reload(configWith([at('rotated', 'ops'), at('added')], off));
    await expect
      .poll(() => ['rotated', 'added'].map(heardAt))
      .toEqual([['resolved node-colocation'], ['new objective-missed']]);
    await expect
      .poll(async () => (await server.get('receivers')).items)
      .toMatchObject([
        { name: 'ops', state: 'healthy', queued: 0 },
        { name: 'added', state: 'healthy', queued: 0 },
      ]);
    expect(['broken', 'mended', 'steady'].map(heardAt)).toEqual([[], BOTH, BOTH]);
    expect(await server.all('alerts', { namespace: 'reloaded' })).toHaveLength(2);
    expect(await server.metric('bayplan_alert_messages_queued')).toBe(0);
  });
});

needs('helm')('the chart', () => {
  it('replaces its pods for just what they cannot reload', async () => {
    async function podOf(changes) {
      const args = ['template', 'deploy/helm/bayplan', '--show-only', 'templates/deployment.yaml', '--values', '-'];
      return outputOf(toolPath('helm'), args, { stdin: JSON.stringify({ config: { ...BASE, ...changes } }) });
    }
    const receivers = (url) => ({ alerts: { receivers: [{ name: 'chat', type: 'slack', url }] } });
    const before = await podOf({});
    expect(before).not.toContain('subPath');
    const reloadable = {
      ...receivers('https://chat.example'),
      access: { tokens: [ADMIN] },
      objectives: [{ name: 'tier-1', survive: 'node' }],
      clusters: [{ name: 'prod', pools: [{ name: 'general', max: 3 }] }],
    };
    expect(await podOf(reloadable)).toBe(before);
    const needingRestart = [
      ...RESTART_KEYS.map((key) => ({ [key]: 'changed' })),
      ...CLUSTER_RESTART_KEYS.map((key) => ({ clusters: [{ name: 'prod', [key]: 'changed' }] })),
      receivers('${NEW_VARIABLE}'),
    ];
    for (const changes of needingRestart) expect(await podOf(changes), JSON.stringify(changes)).not.toBe(before);
  });
});
