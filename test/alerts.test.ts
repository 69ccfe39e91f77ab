import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { digestBodySchema, webhookBodySchema } from '@bayplan/api/webhook';
import { deployed, node } from '@bayplan/cluster/testing';
import {
  BayplanServer,
  ControlPlane,
  Daemon,
  freePort,
  Postgres,
  query,
  Receiver,
  runBayplan,
  scratch,
  TcpProxy,
  toolPath,
  until,
} from './support';
import { atPath, configOf, heard, hook, SECRET, stackReplicas, TOKEN, writeFile } from './support/alert-stage';
import { needs } from './support/needs';

async function startReceiver() {
  const receiver = await Receiver.start();
  onTestFinished(() => receiver.stop());
  return receiver;
}

async function startServer(options) {
  const server = await BayplanServer.start(options);
  onTestFinished(() => server.kill());
  return server;
}

needs('kube-apiserver', 'postgres')('alerts on a live cluster', () => {
  let plane, postgres;
  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.startComplete(), Postgres.start()]);
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  it('are delivered once by a standby, after a kill -9 between firing and delivery', async () => {
    const receiver = await startReceiver();
    receiver.refuse({ status: 503, body: `Cannot POST /${TOKEN}` });
    const databaseUrl = await postgres.createDatabase();
    const options = {
      kubeconfig: plane.kubeconfig,
      databaseUrl,
      config: configOf(hook(receiver, { namespaces: ['killed'] })),
    };
    const first = await startServer(options);
    await first.recorded();
    const standby = await startServer(options);
    const stage = await stackReplicas(plane, 'killed');

    await expect
      .poll(() => standby.get('receivers'))
      .toMatchObject({
        items: [{ name: 'ops', state: 'failing', queued: 1, error: 'HTTP 503 Service Unavailable' }],
      });
    const metrics = await (await first.fetch('/metrics')).text();
    expect(metrics).toMatch(/bayplan_alert_delivery_attempts_total\{receiver="ops",result="retried"\} [1-9]/);
    const stored = await query(databaseUrl, 'SELECT d::text FROM deliveries d UNION ALL SELECT a::text FROM alerts a');
    await first.kill();
    receiver.accept();
    await receiver.waitFor('the alert');
    expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);

    const exposure = () => standby.get('exposure', { namespace: 'killed', period: '1h' });
    await expect.poll(async () => (await exposure()).items[0]?.minutesByRisk.node ?? 0).toBeGreaterThan(0);
    expect((await exposure()).unobservedMinutes).toBeGreaterThan(50);

    await stage.scale('web', 0);
    await expect
      .poll(() => heard(receiver))
      .toEqual(['alert.firing node-colocation', 'alert.resolved node-colocation']);
    for (const { json } of receiver.accepted) expect(webhookBodySchema.parse(json)).toEqual(json);
    const [{ id }] = await standby.all('alerts', { namespace: 'killed', state: 'resolved' });
    await expect
      .poll(() => standby.get(`alerts/${id}`))
      .toMatchObject({ deliveries: [{ state: 'delivered' }, { state: 'delivered' }] });

    const shown = JSON.stringify([first.log, standby.log, metrics, stored, await standby.get(`alerts/${id}`)]);
    expect(shown).toContain('HTTP 503');
    for (const secret of [TOKEN, SECRET, receiver.url]) expect(shown).not.toContain(secret);
  });

  it('wait out a silence, and a database that is down', async () => {
    const receiver = await startReceiver();
    const config = configOf(hook(receiver, { namespaces: ['silenced', 'outage'] }));
    const server = await startServer({
      kubeconfig: plane.kubeconfig,
      databaseUrl: await postgres.createDatabase(),
      config,
    });
    await server.recorded();
    const silence = await server.post('silences', {
      match: { namespace: 'silenced' },
      duration: '1h',
      comment: 'Moving',
    });
    await stackReplicas(plane, 'silenced');
    await expect
      .poll(() => server.all('alerts', { namespace: 'silenced' }))
      .toMatchObject([{ state: 'firing', silencedBy: [silence.id] }]);

    await postgres.stop('immediate');
    await stackReplicas(plane, 'outage');
    const firing = 'bayplan_alerts{cluster="lab",state="firing",severity="critical"} 2';
    await expect.poll(async () => (await server.fetch('/metrics')).text()).toContain(firing);
    expect((await server.fetch('alerts')).status).toBe(503);
    await postgres.restart();
    const namespaces = () =>
      receiver.accepted.flatMap(({ json }) => json.data.alerts.map(({ namespace }) => namespace));
    await expect.poll(namespaces).toEqual(['outage']);

    await expect
      .poll(async () => (await server.fetch(`silences/${silence.id}`, { method: 'DELETE' })).status)
      .toBe(200);
    await expect.poll(namespaces).toEqual(['outage', 'silenced']);
    expect(await server.all('silences')).toMatchObject([{ state: 'expired', comment: 'Moving', createdBy: null }]);
  });

  it('tell of a cluster that was never reached, once over a restart, and of its return', async () => {
    const receiver = await startReceiver();
    const link = await TcpProxy.start(plane.port);
    onTestFinished(() => link.stop());
    link.refuse();
    const options = {
      kubeconfig: plane.writeKubeconfig({ port: link.port }),
      databaseUrl: await postgres.createDatabase(),
      config: configOf(hook(receiver, { rules: ['cluster-stale'] })),
      waitFor: 'stale',
    };
    const first = await startServer(options);
    await receiver.waitFor('the alert');
    await first.stop();
    const second = await startServer(options);
    await expect.poll(() => second.all('alerts')).toMatchObject([{ state: 'firing' }]);
    link.resume();
    await expect.poll(() => heard(receiver)).toEqual(['alert.firing cluster-stale', 'alert.resolved cluster-stale']);
  });

  it('that Slack turned away arrive once its URL is mended, but for those silenced meanwhile', async () => {
    const [revoked, mended] = [await startReceiver(), await startReceiver()];
    revoked.refuse({ status: 404, body: 'no_service' });
    const options = { kubeconfig: plane.kubeconfig, databaseUrl: await postgres.createDatabase() };
    const slackAt = ({ url }) => configOf({ name: 'chat', type: 'slack', url, match: { namespaces: ['mended-*'] } });
    await Promise.all([stackReplicas(plane, 'mended-shop'), stackReplicas(plane, 'mended-dev')]);
    const first = await startServer({ ...options, config: slackAt(revoked) });
    const failing = (value) => `bayplan_alert_receiver_failing{cluster="lab",receiver="chat"} ${value}`;
    await expect.poll(async () => (await first.fetch('/metrics')).text()).toContain(failing(1));
    const silence = await first.post('silences', {
      match: { namespace: ['pay', '*-dev'] },
      duration: '1h',
      comment: 'x',
    });
    await first.kill();

    const second = await startServer({ ...options, config: slackAt(mended) });
    const told = () => mended.accepted.map(({ json }) => json.text.match(/mended-\w+(?=\/web)/g).join());
    await expect.poll(told).toEqual(['mended-shop']);
    await expect.poll(() => second.get('receivers')).toMatchObject({ items: [{ state: 'healthy', queued: 0 }] });
    await expect.poll(async () => (await second.fetch('/metrics')).text()).toContain(failing(0));
    await second.fetch(`silences/${silence.id}`, { method: 'DELETE' });
    await expect.poll(told).toEqual(['mended-shop', 'mended-dev']);
  });

  it('and exposure go on beside rows that the database refuses, and count a dead workload as down', async () => {
    const receiver = await startReceiver();
    const databaseUrl = await postgres.createDatabase();
    const server = await startServer({
      kubeconfig: plane.kubeconfig,
      databaseUrl,
      config: configOf(hook(receiver, { namespaces: ['odd', 'dying'], rules: ['node-colocation'] })),
    });
    await server.recorded();
    // Names are cleaned on the way in, so it takes this to have a value refused.
    for (const table of ['alerts', 'exposure_spans']) {
      await query(databaseUrl, `ALTER TABLE ${table} ADD CHECK (workload NOT LIKE 'odd/%' OR workload::int > 0)`);
    }
    await stackReplicas(plane, 'odd');
    await expect
      .poll(async () => (await server.cluster()).warnings.join('\n'))
      .toMatch(
        /(?=.*The alert node-colocation:odd:Deployment:web could not be stored)(?=.*The exposure of odd\/Deployment\/web)/s,
      );
    const stage = await stackReplicas(plane, 'dying');
    await expect
      .poll(() => receiver.accepted.flatMap(({ json }) => json.data.alerts.map(({ namespace }) => namespace)))
      .toEqual(['odd', 'dying']);
    const exposure = async () => (await server.all('exposure', { namespace: 'dying' }))[0];
    await expect.poll(exposure).toMatchObject({ risk: 'node', minutesByRisk: { down: 0 } });

    await stage.patchNode('b', { spec: { unschedulable: true } });
    const conditions = [{ type: 'Ready', status: 'Unknown' }];
    await plane.request('PATCH', `/api/v1/nodes/${stage.nodeName('a')}/status`, { status: { conditions } });
    await expect.poll(async () => (await exposure()).minutesByRisk.down).toBeGreaterThan(0);
    expect(await exposure()).toMatchObject({ risk: 'down' });
    expect(await server.all('alerts', { namespace: 'dying', rule: 'node-colocation' })).toMatchObject([
      { state: 'firing', hold: 'short-of-replicas', clearedAt: expect.any(String) },
    ]);
  });

  it('come with a digest, which is sent once by two replicas, late where both were down', async () => {
    const [receiver, databaseUrl] = [await startReceiver(), await postgres.createDatabase()];
    await stackReplicas(plane, 'digested');
    const schedule = `0 9 * * ${(new Date().getUTCDay() + 3) % 7}`;
    const receivers = [{ ...hook(receiver, { namespaces: ['digest*'] }), digest: { schedule } }];
    const options = { kubeconfig: plane.kubeconfig, databaseUrl, config: { alerts: { for: '1h', receivers } } };
    const digestOf = async (server) => (await server.get('receivers')).items[0].digest;
    const first = await startServer(options);
    await first.recorded();
    await expect.poll(() => digestOf(first)).toMatchObject({ lastSentAt: null });
    await first.stop();
    expect(receiver.requests).toEqual([]);

    await query(databaseUrl, `UPDATE receiver_digests SET due_after = due_after - interval '20 days'`);
    const replicas = await Promise.all([startServer(options), startServer(options)]);
    await receiver.waitFor('the digest');
    await expect.poll(async () => (await digestOf(replicas[0])).lastSentAt).toEqual(expect.any(String));
    const [collector, standby] = (await replicas[0].cluster()).role === 'collector' ? replicas : replicas.toReversed();
    await collector.kill();
    await expect.poll(async () => (await standby.cluster()).role).toBe('collector');
    await standby.recorded();
    expect(Date.parse((await digestOf(standby)).dueAt)).toBeGreaterThan(Date.now());
    await standby.stop();

    expect(receiver.requests).toHaveLength(1);
    const { url, report } = digestBodySchema.parse(receiver.requests[0].json).data;
    expect(url).toMatch(/\/clusters\/lab\/overview\?namespace=digest\*$/);
    expect(report.narrowedTo.namespaces).toEqual(['digested']);
    expect(report.risks.verdict.message).toMatch(/^digested\/web /);
  });

  needs('alertmanager')('in a real Alertmanager', () => {
    it("fire by the manual's route on their team, change severity and resolve", async () => {
      const example = (name) =>
        parse(new RegExp(`# ${name}\n(.*?)\`\`\``, 's').exec(readFileSync('docs/alerts.md', 'utf8'))[1]);
      const url = `http://127.0.0.1:${await freePort()}`;
      const alertmanager = new Daemon('alertmanager', toolPath('alertmanager'), [
        `--config.file=${writeFile('alertmanager.yml', example('alertmanager.yml'))}`,
        `--storage.path=${scratch()}`,
        `--web.listen-address=${new URL(url).host}`,
        '--cluster.listen-address=',
      ]);
      onTestFinished(() => alertmanager.stop());
      await until('Alertmanager', async () => (await fetch(`${url}/-/ready`)).ok);
      const active = async () => (await fetch(`${url}/api/v2/alerts`)).json();

      const stage = await stackReplicas(plane, 'managed');
      await stage.patchNode('b', { spec: { unschedulable: true } });
      await stage.scale('web', 4);
      await stage.patchNode('b', { spec: { unschedulable: null } });
      await stage.scale('web', 5);
      // Eligible, and too small for a replica.
      await stage.add(node('c', { cpu: '10m' }));
      expect(await stage.placement('web')).toBe('a a a a b');
      await plane.kubectl(['label', 'namespace', stage.name, 'team=payments', 'app.kubernetes.io/name=outer']);
      await plane.kubectl(['label', '-n', stage.name, 'deployment/web', 'app.kubernetes.io/name=web']);
      const [receiver] = example('bayplan.yaml').alerts.receivers;
      const config = configOf({ ...receiver, url, match: { namespaces: ['managed'] } });
      const server = await startServer({
        kubeconfig: plane.kubeconfig,
        databaseUrl: await postgres.createDatabase(),
        config,
      });
      const labels = {
        alertname: 'node-colocation',
        cluster: 'lab',
        namespace: 'managed',
        workload: 'web',
        team: 'payments',
        app_kubernetes_io_name: 'web',
      };
      await expect
        .poll(active)
        .toMatchObject([{ labels: { ...labels, severity: 'warning' }, receivers: [{ name: 'payments' }] }]);

      await plane.kubectl(['label', '--overwrite', 'namespace', stage.name, 'team=other']);
      await expect.poll(() => server.all('alerts', { namespaceSelector: 'team=other' })).toHaveLength(1);

      await stage.patchNode('b', { spec: { unschedulable: true } });
      const onB = (await stage.pods('web')).find(({ spec }) => spec.nodeName === stage.nodeName('b'));
      await plane.remove('Pod', stage.name, onB.metadata.name);
      await expect.poll(active).toMatchObject([
        {
          labels: { ...labels, severity: 'critical' },
          annotations: { runbook_url: expect.stringMatching(/docs\/rules\/node-colocation$/) },
        },
      ]);
      await stage.patchNode('b', { spec: { unschedulable: null } });
      await stage.scale('web', 6);
      expect(await stage.placement('web')).toBe('a a a a a b');
      const { summary } = await server.until('the milder finding', async () => {
        const [alert] = await server.all('alerts', { namespace: 'managed', rule: 'node-colocation' });
        return alert.severity === 'warning' && alert.worstSeverity === 'critical' && alert.finding;
      });
      await expect
        .poll(active)
        .toMatchObject([{ labels: { severity: 'critical' }, annotations: { summary, current_severity: 'warning' } }]);
      await plane.remove('Deployment', stage.name, 'web');
      await expect.poll(active).toEqual([]);
    });
  });
});

describe('bayplan alerts test', () => {
  it('sends each receiver a sample, and says which failed without its URL', async () => {
    const [good, bad] = [await startReceiver(), await startReceiver()];
    bad.refuse({ status: 404, body: 'no_service' });
    const config = configOf(hook(good), { name: 'chat', type: 'slack', url: `${bad.url}/${TOKEN}` });
    expect(await runBayplan(['alerts', 'test', '--config', writeFile('config.yaml', config)])).toMatchObject({
      status: 1,
      stdout:
        'RECEIVER  TYPE     RESULT\nops       webhook  delivered\nchat      slack    failed: HTTP 404 Not Found: no_service\n',
      stderr: '',
    });
    expect(atPath(good.accepted, `/${TOKEN}`)).toMatchObject([
      { json: { type: 'alert.firing', data: { test: true } } },
    ]);
  });
});

describe('sources that are not real', () => {
  it('the demo has a day of alerts, and notifies nobody', async () => {
    const receiver = await startReceiver();
    const server = await startServer({ args: ['--demo'], config: configOf(hook(receiver)) });
    const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
    const marks = async () => (await server.get('alert-marks', { from: hoursAgo(24), to: hoursAgo(1) })).items.length;
    await expect.poll(marks).toBeGreaterThan(2);
    expect(await server.get('receivers')).toEqual({ items: [] });
    await server.stop();
    expect(receiver.requests).toEqual([]);
  });

  it('a file has findings and no alerts', async () => {
    const file = writeFile('cluster.json', [node('a'), node('b'), ...deployed('web', ['a', 'a'])]);
    const server = await startServer({ args: ['-f', file] });
    expect(await server.all('findings', { severity: 'critical' })).toHaveLength(1);
    expect(await server.all('alerts')).toEqual([]);
    await expect(server.post('silences', { match: {}, duration: '1h', comment: 'x' })).rejects.toThrow(
      /400.*no history/,
    );
  });
});
