import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { node } from '@bayplan/cluster/testing';
import { bayplanJson, BayplanServer, ControlPlane, Dashboard, freePort, launchChromium, Postgres } from './support';
import { needs } from './support/needs';

/** Adds a context whose API server is a closed port. */
async function withDeadContext(kubeconfig) {
  const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  config.clusters.push({ name: 'down', cluster: { server: `https://127.0.0.1:${await freePort()}` } });
  config.contexts.push({ name: 'down', context: { cluster: 'down', user: config.users[0].name } });
  writeFileSync(kubeconfig, JSON.stringify(config));
  return kubeconfig;
}

needs(
  'kube-apiserver',
  'postgres',
  'chromium',
)('a fleet split between two processes', () => {
  let east, west, postgres, browser, first, second, token;
  beforeAll(async () => {
    let hash;
    [east, west, postgres, browser, { token, hash }] = await Promise.all([
      ControlPlane.start(),
      ControlPlane.start(),
      Postgres.start(),
      launchChromium(),
      bayplanJson(['token', 'on-call']),
    ]);
    await Promise.all([east.create(node('east-1')), west.create(node('west-1'))]);
    const databaseUrl = await postgres.createDatabase();
    const port = await freePort();
    const kubeconfig = await withDeadContext(east.writeKubeconfig({ context: 'east' }));
    [first, second] = await Promise.all([
      BayplanServer.start({
        kubeconfig,
        args: ['--context', 'east', '--context', 'down'],
        config: { publicUrl: 'http://localhost/bayplan', access: { tokens: [{ name: 'on-call', hash }] } },
        headers: { authorization: `Bearer ${token}` },
        databaseUrl,
      }),
      BayplanServer.start({
        kubeconfig: west.writeKubeconfig({ context: 'west' }),
        config: { publicUrl: `http://127.0.0.1:${port}` },
        port,
        databaseUrl,
      }),
    ]);
  });
  afterAll(async () => {
    await Promise.all([first?.stop(), second?.stop(), browser?.close()]);
    await Promise.all([east?.stop(), west?.stop(), postgres?.stop()]);
  });

  it('records one cluster, and stays ready, while another cannot be reached', async () => {
    await first.recorded();
    await expect.poll(() => first.get('/api/v1/clusters/down')).toMatchObject({ state: 'stale' });
    expect((await first.fetch('/api/v1/clusters/down/nodes')).status).toBe(503);
    expect((await first.fetch('/readyz')).status).toBe(200);
  });

  it('asks for sign-in under a sub-path, lists all clusters, and links to the process that holds each', async () => {
    await second.recorded();
    const dashboard = await Dashboard.open(browser, `${first.url}/bayplan/`);
    onTestFinished(() => dashboard.close());
    const { page } = dashboard;
    const signIn = async (text) => {
      await page.getByLabel('Token').fill(text);
      await page.keyboard.press('Enter');
    };
    await signIn('wrong');
    expect(await page.getByRole('alert').innerText()).toContain('unknown');
    expect(await dashboard.accessibilityFaults()).toEqual([]);

    await signIn(token);
    expect(await page.getByRole('link', { name: 'west' }).getAttribute('href')).toBe(`${second.url}/clusters/west/map`);
    expect(await page.getByRole('listitem').allInnerTexts()).toEqual(
      [/^east\s+Live/, /^down\s+Stale/, /^west\s+Elsewhere/].map((text) => expect.stringMatching(text)),
    );
    expect(await dashboard.accessibilityFaults()).toEqual([]);

    await page.getByRole('link', { name: 'east' }).click();
    await page.getByRole('navigation', { name: 'Pages' }).waitFor();
    await page.getByRole('button', { name: 'Sign out on-call' }).click();
    await page.getByLabel('Token').waitFor();
    expect(page.url()).toBe(`${first.url}/bayplan/clusters/east/map`);
  });
});
