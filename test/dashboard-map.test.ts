import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { BayplanServer, Dashboard, launchChromium, SCREENS, writeSyntheticCluster } from './support';
import { needs } from './support/needs';

const FIRST_NODE = 'ip-10-0-0-4.eu-west-1.compute.internal';
const MIDDLE_NODE = 'ip-10-1-0-98.eu-west-1.compute.internal';

needs('chromium')('the map of a file', () => {
  let server, browser, dashboard, page;
  beforeAll(async () => {
    const file = writeSyntheticCluster({ nodes: 300, podsPerNode: 5 });
    [server, browser] = await Promise.all([BayplanServer.start({ args: ['-f', file] }), launchChromium()]);
  });
  afterEach(() => dashboard.close());
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  async function open(path, options = {}) {
    dashboard = await Dashboard.open(browser, server.url + path, options);
    page = dashboard.page;
    await page.getByRole('application').waitFor();
    await dashboard.settled();
  }
  const text = (locator) => expect.poll(() => locator.innerText());
  const groups = () => expect.poll(() => page.getByLabel('Groups of nodes').getByRole('listitem').allInnerTexts());
  const inspector = () => page.getByLabel('Inspector', { exact: true });

  it('leads from the first screen to a fix to copy, with little JavaScript', async () => {
    await open('/');
    await text(page.getByTestId('mode')).toContain('File');
    const scriptBytes = await page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .reduce((sum, entry) => sum + (entry.name.endsWith('.js') ? entry.encodedBodySize : 0), 0),
    );
    expect(scriptBytes).toBeGreaterThan(20_000);
    expect(scriptBytes).toBeLessThan(250_000);
    expect(await dashboard.accessibilityFaults()).toEqual([]);

    await text(page.getByTestId('verdict')).toContain('data/trainer is down');
    await page.getByRole('link', { name: /shop\/checkout has every replica on/ }).click();
    await groups().toEqual(
      [/1a: .*, 3 pods/, /1b: .*, 0 pods/, /1c: .*, 0 pods/].map((line) => expect.stringMatching(line)),
    );
    await page.getByRole('button', { name: 'Copy command' }).click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/^kubectl .*checkout/);
    expect(await dashboard.accessibilityFaults()).toEqual([]);
  });

  it('goes by keyboard from the palette to a card, and its link shows the same on another screen', async () => {
    await open('/');
    await page.keyboard.press('/');
    await page.keyboard.type('ip-10-0-0-4.');
    await page.getByRole('option', { name: FIRST_NODE }).waitFor();
    expect(await dashboard.accessibilityFaults()).toEqual([]);
    await page.keyboard.press('Enter');
    await text(inspector()).toContain('checkout-');
    await text(inspector()).toContain('All 3 replicas are on');

    const podsAsked = page.waitForRequest((request) => /map\/pods.*%2C/.test(request.url()));
    await page.keyboard.press('z');
    await podsAsked;
    await expect.poll(() => dashboard.query.zoom).toMatch(/^\d{3}@/);
    await page.setViewportSize({ width: 1500, height: 900 });
    await page.reload();
    await text(page.getByLabel('Legend')).toContain('Requested');
    await text(inspector()).toContain(FIRST_NODE);

    await page.getByRole('application').press('ArrowRight');
    await page.keyboard.press('Enter');
    await expect.poll(() => dashboard.query.select).toBe('node:ip-10-0-0-7.eu-west-1.compute.internal');
    await page.keyboard.press('Escape');
    await page.keyboard.press('0');
    await expect.poll(() => dashboard.query).toEqual({});
  });

  it('colours the nodes by why they refuse a pending pod', async () => {
    await open('/');
    await page
      .getByLabel('Pending pods')
      .getByRole('link', { name: /trainer/ })
      .click();
    await text(page.getByLabel('Legend')).toMatch(/No room \(29\d\)/);
    await page.getByRole('application').press('ArrowDown');
    await text(page.getByRole('tooltip')).toMatch(/cpu/i);
    expect(await dashboard.accessibilityFaults()).toEqual([]);
  });

  it('groups and filters, and exports the same as a table', async () => {
    await open('/');
    await page.getByLabel('Group', { exact: true }).selectOption('label:rack');
    await groups().toHaveLength(12);
    await page.getByLabel('Filter by node label').fill('rack in (');
    await text(page.getByRole('alert')).toContain('is not a label selector');
    await page.getByLabel('Filter by node label').fill('rack=r3');
    await page.getByRole('button', { name: 'Show as a table' }).click();
    await page.getByText('25 nodes', { exact: true }).waitFor();
    await page.getByRole('button', { name: 'CPU req.' }).click();
    await expect
      .poll(() => dashboard.query)
      .toEqual({ group: 'label:rack', 'node-labels': 'rack=r3', view: 'table', sort: '-cpu' });
    expect(await dashboard.accessibilityFaults()).toEqual([]);

    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
    const [heading, ...rows] = readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\r\n')
      .map((line) => line.split(','));
    const column = (name) => rows.map((row) => row[heading.indexOf(name)]);
    const requested = column('CPU req. (%)').map(Number);
    expect(requested).toEqual(requested.toSorted((a, b) => b - a));
    expect(column('CPU used (%)')).toEqual(Array(25).fill(''));
  });

  it('shows the packing of just the nodes on the screen, by keyboard and under the filters', async () => {
    await open('/');
    await page.keyboard.press('b');
    const pictures = page.getByRole('toolbar');
    await pictures.first().waitFor();
    await dashboard.settled();
    expect(await pictures.count()).toBeLessThan(20);
    await text(page.getByLabel('Legend')).toMatch(/CPU requested.*Use unknown.*Free/s);
    expect(await dashboard.accessibilityFaults()).toEqual([]);

    await pictures.first().getByRole('button').first().focus();
    await page.keyboard.press('ArrowRight');
    const second = (await pictures.first().getByRole('button').nth(1).getAttribute('aria-label')).split('. ')[0];
    await text(page.getByRole('tooltip')).toContain(second);
    await page.keyboard.press('Enter');
    await expect.poll(() => dashboard.query).toEqual({ view: 'packing', select: `pod:${second}` });
    await text(inspector()).toContain('Requests');
    await dashboard.settled();
    expect(await page.getByRole('listitem').and(page.locator('[aria-setsize="300"]')).count()).toBeGreaterThan(0);

    await dashboard.goto(`/?view=packing&resource=memory&select=node:${MIDDLE_NODE}`);
    await page.getByRole('toolbar', { name: MIDDLE_NODE }).waitFor();
    await text(page.getByLabel('Legend')).toContain('memory requested');
    await page.getByLabel('Filter by name').fill(FIRST_NODE);
    await expect
      .poll(() => pictures.evaluateAll((all) => all.map((it) => it.ariaLabel)))
      .toEqual([`Packing of ${FIRST_NODE}`]);
  });

  it('needs only the first script, and a page that lacks the second says so', async () => {
    await open('/');
    await page.route('**/assets/rest-*', (route) => route.abort());
    await page.reload();
    await page.getByRole('application').waitFor();
    await page.getByRole('link', { name: 'Findings', exact: true }).click();
    await page.getByText('This part of the dashboard did not load').waitFor();
    expect(dashboard.problems.splice(0)).toEqual([expect.stringContaining('dynamically imported module')]);
    await page.unrouteAll();
    await page.getByRole('button', { name: 'Reload' }).click();
    await page.getByRole('heading', { name: 'Findings', level: 1 }).waitFor();
  });

  it("links a cause's nodes by their short names", async () => {
    await open('/');
    const [{ id }] = (await server.get('findings', { rule: 'unschedulable', details: 'false' })).items;
    const { causes } = await server.get(`findings/${id}`);
    const [{ node }] = causes.find(({ nodes }) => nodes).nodes.rows;
    await dashboard.goto(`/?select=finding:${id}`);
    await page
      .getByLabel('Nodes of this cause')
      .getByRole('link', { name: node.split('.')[0], exact: true })
      .click();
    await text(page.getByRole('toolbar', { name: `Packing of ${node}` })).toContain('Free');
  });

  it('shows the whole of a what-if and a plan on a phone', async () => {
    await open('/', { viewport: SCREENS.phone });
    const base = new URL(page.url()).pathname.replace(/map$/, '');
    const hidden = (element) => element.scrollHeight - element.clientHeight + element.scrollWidth - element.clientWidth;
    await dashboard.goto(`${base}what-if?step=lose-node:${FIRST_NODE}`);
    await page.getByLabel('What happens').waitFor();
    expect(await page.getByRole('region', { name: 'Outcome' }).evaluate(hidden)).toBe(0);
    await dashboard.goto(`${base}capacity`);
    expect(await page.getByRole('list', { name: 'Consolidation moves' }).evaluate(hidden)).toBe(0);
  });

  it('grows on a wall screen, and still picks the node under the pointer', async () => {
    await open('/', { viewport: SCREENS.wall });
    const verdictSize = await page.getByTestId('verdict').evaluate((line) => getComputedStyle(line).fontSize);
    expect(Number.parseFloat(verdictSize)).toBeGreaterThan(18);

    await dashboard.goto(`/?zoom=300@${MIDDLE_NODE}`);
    await text(page.getByLabel('Legend')).toContain('Requested');
    const { width, height } = await page.getByRole('application').boundingBox();
    await page.getByRole('application').click({ position: { x: width / 2, y: height / 2 + 120 } });
    await expect.poll(() => dashboard.query.select).toBe(`node:${MIDDLE_NODE}`);
  });

  it('fits a phone, and shows hostile text as text', async () => {
    await open(`/?select=${encodeURIComponent('node:<img src=x>')}`, { viewport: SCREENS.phone });
    await text(inspector()).toContain('<img src=x>');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(SCREENS.phone.width);
  });
});
