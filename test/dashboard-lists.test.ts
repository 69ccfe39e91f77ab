import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { deployed, node } from '@bayplan/cluster/testing';
import { BayplanServer, Dashboard, launchChromium, scratch } from './support';
import { needs } from './support/needs';

needs('chromium')('the lists of a file with over 1,000 workloads', () => {
  let server, browser, dashboard, page;
  beforeAll(async () => {
    const file = join(scratch(), 'large.json');
    const nodes = Array.from({ length: 20 }, (_, index) => `n${index}`);
    const placesOf = (index) => Array(index % 50 === 7 ? 2 : 1).fill(nodes[index % 19]);
    const apps = Array.from({ length: 1020 }, (_, index) => deployed(`app-${index}`, placesOf(index)));
    writeFileSync(file, JSON.stringify([...nodes.map((name) => node(name)), ...apps.flat()]));
    [server, browser] = await Promise.all([BayplanServer.start({ args: ['-f', file] }), launchChromium()]);
    dashboard = await Dashboard.open(browser, `${server.url}/healthz`);
    page = dashboard.page;
  });
  afterAll(async () => {
    await dashboard?.close().finally(() => Promise.all([browser.close(), server.stop()]));
  });

  const text = (locator) => expect.poll(() => locator.innerText());

  async function exported() {
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
    return readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\r\n')
      .slice(1);
  }

  function recordQueries(list) {
    const queries = [];
    const record = (request) => {
      const { pathname, searchParams } = new URL(request.url());
      if (pathname.endsWith(`/v1/clusters/large.json/${list}`)) queries.push(Object.fromEntries(searchParams));
    };
    page.on('request', record);
    onTestFinished(() => void page.off('request', record));
    return queries;
  }

  it('load findings as they are scrolled to, and export them all', async () => {
    const [rows, queries] = [page.getByLabel('Findings').getByRole('listitem'), recordQueries('findings')];
    const all = await server.all('findings', { details: false, sort: 'subject' });
    await dashboard.goto('/clusters/large.json/findings?sort=subject');
    await expect.poll(() => rows.count()).toBe(100);
    await rows.last().scrollIntoViewIfNeeded();
    await expect.poll(() => dashboard.query).toEqual({ sort: 'subject', 'show-findings': '200' });
    await text(rows.nth(199)).toContain(all[199].summary);
    expect(queries.filter(({ cursor }) => cursor)).toMatchObject([{ limit: '100' }]);

    // A refresh asks for what is on show, and no more.
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
    await expect.poll(() => queries.at(-1).limit).toBe('200');
    expect(await exported()).toHaveLength(all.length);
    expect(await rows.count()).toBe(200);

    await page.getByRole('button', { name: /^Critical/ }).click();
    await expect.poll(() => dashboard.query).toEqual({ sort: 'subject', severity: 'critical' });
    const critical = all.filter(({ severity }) => severity === 'critical');
    await expect.poll(() => rows.count()).toBe(critical.length);
  });

  it('say that an export failed, and let a filter that is refused be changed', async () => {
    await dashboard.goto('/clusters/large.json/findings?rule=mistyped');
    await text(page.locator('main')).toMatch(/Could not load.*node-colocation/s);
    await page.getByLabel('Rule', { exact: true }).selectOption('');
    await page.getByLabel('Findings').getByRole('listitem').first().waitFor();
    await page.route('**/findings?*limit=1000*', (route) => route.abort(), { times: 1 });
    await page.getByText('Export CSV').click();
    await text(page.locator('main').getByRole('alert')).toContain('Nothing was exported');
  });

  it('sort workloads on the server, load them as they are scrolled to, and export them all', async () => {
    const table = page.getByRole('table', { name: 'Workloads' });
    const all = await server.all('workloads', { sort: '-replicas' });
    const names = all.map(({ namespace, name }) => `${namespace}/${name}`);
    await dashboard.goto('/clusters/large.json/workloads');
    await text(page.locator('main')).toContain(`100 of ${all.length.toLocaleString('en-US')} workloads`);
    await table.getByRole('button', { name: 'Replicas' }).click();
    await text(table.getByRole('row').nth(1)).toContain(names[0]);
    await table.evaluate(({ parentElement: scroller }) => scroller.scrollTo(0, scroller.scrollHeight));
    await text(table.locator('[aria-rowindex="102"]')).toContain(names[100]);
    expect(dashboard.query).toEqual({ sort: '-replicas', 'show-workloads': '200' });
    expect((await exported()).map((line) => line.split(',')[0])).toEqual(names);

    await table.getByRole('button', { name: 'Replicas' }).click();
    await expect.poll(() => dashboard.query).toEqual({ sort: 'replicas' });
    await text(table.getByRole('row').nth(1)).not.toContain(names[0]);
  });

  it('say that Usage has only the first workloads, and still open any other', async () => {
    const { namespace, kind, name } = (await server.all('usage/workloads')).at(-1);
    await dashboard.goto(`/clusters/large.json/usage?workload=${namespace}/${kind}/${name}`);
    await text(page.getByRole('dialog')).toContain(name);
    await text(page.locator('main')).toContain('only the first 150 of 1,020 workloads.');
  });
});
