import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { container, controller, node } from '@bayplan/cluster/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  ControlPlane,
  Daemon,
  Dashboard,
  freePort,
  launchChromium,
  Postgres,
  query,
  Receiver,
  Stage,
  startMetricsApi,
  TcpProxy,
  until,
} from './support';
import { KubeApi } from './support/kube-api';
import { needs } from './support/needs';

async function startReceiver() {
  const receiver = await Receiver.start();
  onTestFinished(() => receiver.stop());
  return receiver;
}

needs('kube-apiserver')('the control plane', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.startComplete();
  });
  afterAll(() => plane?.stop());

  it('is reached by a client that first read its certificate before it was written', async () => {
    const caFile = `${plane.dir}/late.crt`;
    writeFileSync(caFile, '');
    const client = new KubeApi(plane.port, plane.token, caFile);
    await expect(client.request('GET', '/readyz')).rejects.toThrow(/certificate/);
    copyFileSync(plane.caFile, caFile);
    expect(await client.request('GET', '/readyz')).toBe('ok');
  });

  it('has the real scheduler bind the pod that fits and refuse the other, and serves its usage', async () => {
    const stage = await Stage.open(plane, 'fit');
    await stage.add(node('a', { cpu: '4' }));
    await stage.deploy(
      controller('Deployment', 'web', { replicas: 2, podSpec: { containers: [container({ cpu: '3' })] } }),
    );
    expect(await stage.placement('web')).toBe('- a');

    await startMetricsApi(plane, () => ({ cpuMillis: 250, memoryBytes: 2 ** 26 }));
    expect(await plane.kubectl(['top', 'pods', '-n', 'fit'])).toMatch(/250m +64Mi/);
  });

  it("gives tokens that have a ServiceAccount's rights and no more", async () => {
    await plane.create({ kind: 'ServiceAccount', metadata: { namespace: 'kube-system', name: 'reader' } });
    const kubeconfig = plane.writeKubeconfig({ token: await plane.serviceAccountToken('kube-system', 'reader') });
    await expect(plane.kubectl(['--kubeconfig', kubeconfig, 'get', 'nodes'])).rejects.toThrow(
      /Forbidden.*kube-system:reader/,
    );
  });
});

needs('postgres')('PostgreSQL', () => {
  it('keeps its data over a restart', async () => {
    const postgres = await Postgres.start();
    onTestFinished(() => postgres.stop());
    const url = await postgres.createDatabase();
    await query(url, 'CREATE TABLE kept AS SELECT 42 AS answer');
    await postgres.stop('immediate');
    await expect(query(url, 'SELECT 1')).rejects.toThrow('ECONNREFUSED');
    await postgres.restart();
    expect(await query(url, 'TABLE kept')).toEqual([{ answer: 42 }]);
  });
});

needs('chromium')('Chromium', () => {
  it('opens a page on loopback', async () => {
    const receiver = await startReceiver();
    receiver.reply = { status: 200, headers: { 'content-type': 'text/html' }, body: '<h1>Served</h1>' };
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(receiver.url);
    expect(await page.textContent('h1')).toBe('Served');
  });

  it("has axe find a page's faults in each theme, as often as it is asked", async () => {
    const receiver = await startReceiver();
    const body = `<html lang="en"><title>Faulty</title><style>[data-theme=dark] h1 { color: #eee }</style>
      <main><h1>Faint</h1><button></button></main>
      <script>
        const dark = matchMedia('(prefers-color-scheme: dark)');
        (dark.onchange = () => (document.documentElement.dataset.theme = dark.matches ? 'dark' : 'light'))();
      </script>`;
    receiver.reply = { status: 200, headers: { 'content-type': 'text/html' }, body };
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const dashboard = await Dashboard.open(browser, receiver.url);
    const faults = async () => (await dashboard.accessibilityFaults()).map((fault) => fault.split(':')[0]);
    expect(await faults()).toEqual(['light button-name', 'dark color-contrast']);
    expect(await faults()).toEqual(['light button-name', 'dark color-contrast']);
  });
});

describe('faults', () => {
  it('the proxy holds a request while frozen, and resets it while refusing', async () => {
    const receiver = await startReceiver();
    const proxy = await TcpProxy.start(Number(new URL(receiver.url).port));
    onTestFinished(() => proxy.stop());
    const url = `http://127.0.0.1:${proxy.port}`;

    proxy.freeze();
    const held = fetch(`${url}/held`);
    await until('the connection', () => proxy.connections === 1);
    await fetch(`${receiver.url}/direct`);
    expect(receiver.requests.map(({ path }) => path)).toEqual(['/direct']);
    proxy.resume();
    expect(await (await held).text()).toBe('ok');
    proxy.refuse();
    await expect(fetch(url)).rejects.toThrow('fetch failed');
  });

  it('a port stays locked against other test processes while nothing listens on it', async () => {
    const rival = createSocket('udp4');
    onTestFinished(() => void rival.close());
    await expect(once(rival.bind(await freePort(), '127.0.0.1'), 'listening')).rejects.toThrow('EADDRINUSE');
  });

  it('no server or folder outlives a test process that is killed', async () => {
    const script = `
      const { Daemon } = await import('./test/support/processes');
      const { scratch } = await import('./test/support/scratch');
      const serve = "require('http').createServer((_, r) => r.end()).listen(0, '127.0.0.1', function () { console.log(this.address().port) })";
      const folder = scratch();
      new Daemon('server', process.execPath, ['-e', serve], { onLine: (port) => console.log(JSON.stringify({ folder, port })) });`;
    const victim = new Daemon('test process', process.execPath, [
      '--import',
      'tsx',
      '--input-type=module',
      '-e',
      script,
    ]);
    const { folder, port } = await until('its server', () => JSON.parse(victim.log), { signal: victim.signal });
    const remains = async () => [
      existsSync(folder),
      await fetch(`http://127.0.0.1:${port}`).then(
        () => true,
        () => false,
      ),
    ];
    expect(await remains()).toEqual([true, true]);

    await victim.stop('SIGKILL');
    await expect.poll(remains).toEqual([false, false]);
  });
});
