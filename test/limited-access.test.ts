// The commands and the dashboard, with a token for one namespace. markers.test.ts has the API.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { BayplanServer, Dashboard, launchChromium, runBayplan, scratch } from './support';
import { needs } from './support/needs';
import { MARKER, twoTeams } from './support/two-teams';

let server, token;

beforeAll(async () => {
  const { stdout } = await runBayplan(['token', 'shop-team', '--namespace', 'shop,shop-*', '--cluster', 'prod']);
  token = /^ {2}(\S+)$/m.exec(stdout)[1];
  const prices = { currency: 'USD', instanceTypes: [{ name: 'm5.xlarge', hourly: 0.2 }] };
  const config = { ...parse(stdout.slice(stdout.indexOf('access:'))), prices };
  const file = join(scratch(), 'cluster.json');
  writeFileSync(file, JSON.stringify(twoTeams()));
  const headers = { authorization: `Bearer ${token}` };
  server = await BayplanServer.start({ args: ['-f', file, '--cluster-name', 'prod'], config, headers });
});

afterAll(() => server?.stop());

it('admits a token with the configuration that `bayplan token` prints', async () => {
  const grants = [{ role: 'viewer', clusters: ['prod'], namespaces: ['shop', 'shop-*'] }];
  expect(await server.get('/api/v1/me')).toMatchObject({ name: 'shop-team', grants });
});

it.each([
  [['explain', 'shop/urgent-abc12-0'], 'a pod of another team'],
  [['simulate', '--drain', 'd'], 'Your workloads are unharmed.'],
  [['cost', '-o', 'csv'], 'web'],
])('answers the command %j', async (args, expected) => {
  const { stdout, stderr } = await runBayplan([...args, '--server', server.url], { env: { BAYPLAN_TOKEN: token } });
  expect(stdout + stderr).toContain(expected);
  expect(stdout + stderr).not.toContain(MARKER);
});

it("counts other teams' rows of a what-if, and lists only its own", async () => {
  const { stdout } = await runBayplan(['simulate', '--lose-node', 'a', '--server', server.url], {
    env: { BAYPLAN_TOKEN: token },
  });
  expect(stdout).toMatch(/^shop\/web .*\nand \d+ workloads? of (another team|other teams)$/ms);
  expect(stdout).not.toContain('(others)');
});

needs('chromium')('the dashboard', () => {
  it('says whose view it is, is refused nothing, and shows the others as room', async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const extraHTTPHeaders = { authorization: `Bearer ${token}` };
    const dashboard = await Dashboard.open(browser, `${server.url}/clusters/prod/map`, { extraHTTPHeaders });
    const { page } = dashboard;
    const refused = [];
    page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
    for (const [path, expected] of [
      ['map?select=node:a', 'requested by others, in 2 pods'],
      ['nodes/a', '1.4 cores requested by others'],
      ['pods/shop/urgent-abc12-0', 'a pod of another team'],
      ['capacity', 'shop-team sees shop and shop-*.'],
    ]) {
      await dashboard.goto(`/clusters/prod/${path}`);
      await expect.poll(async () => (await page.innerText('body')).replaceAll(/\s+/g, ' ')).toContain(expected);
      await dashboard.settled();
      expect(await page.content()).not.toContain(MARKER);
      expect(await page.locator('a[href*="others"]').count()).toBe(0);
    }
    expect(refused).toEqual([]);
    await dashboard.close();
  });
});
