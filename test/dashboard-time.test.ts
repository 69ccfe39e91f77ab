import { afterAll, beforeAll, expect, it } from 'vitest';
import { BayplanServer, Dashboard, launchChromium } from './support';
import { needs } from './support/needs';

needs('chromium')("the demo's day", () => {
  let server, browser, dashboard, page;
  beforeAll(async () => {
    [server, browser] = await Promise.all([BayplanServer.start({ args: ['--demo'] }), launchChromium()]);
    dashboard = await Dashboard.open(browser, server.url);
    page = dashboard.page;
  });
  afterAll(async () => {
    await dashboard?.close().finally(() => Promise.all([browser.close(), server.stop()]));
  });

  const text = (locator) => expect.poll(() => locator.innerText());
  const shown = () => Date.parse(dashboard.query.at);

  it('has its alerts, rollouts and node changes marked', async () => {
    for (const kind of ['critical', 'rollout', 'node']) {
      await expect.poll(() => page.locator(`[data-mark=${kind}]`).count()).toBeGreaterThan(0);
    }
    await page.locator('[data-mark=critical]').first().hover();
    await text(page.getByRole('tooltip')).toMatch(/replicas are on/);
  });

  it('can be dragged to its start, played, and left with one key', async () => {
    const track = await page.getByTestId('track').boundingBox();
    await page.mouse.move(track.x + track.width - 1, track.y + 24);
    await page.mouse.down();
    await page.mouse.move(track.x + 2, track.y + 24, { steps: 3 });
    await page.mouse.up();
    await expect.poll(shown).toBeLessThan(Date.now() - 20 * 3_600_000);
    await text(page.getByTestId('mode')).toContain('Past');
    const then = await server.get('overview', { at: dashboard.query.at });
    expect(then.nodes.total).toBeLessThan((await server.get('overview')).nodes.total);
    await text(page.getByLabel('Counts')).toMatch(new RegExp(`${then.nodes.total}\\s+nodes`));

    const start = shown();
    await page.keyboard.press('p');
    await expect.poll(shown).toBeGreaterThan(start);
    await page.keyboard.press('l');
    await text(page.getByTestId('mode')).toContain('Demo');
    expect(dashboard.query).toEqual({});
  });

  it('compares an earlier instant with the present', async () => {
    await page.getByRole('slider').press('Home');
    await text(page.getByTestId('mode')).toContain('Past');
    const { at } = dashboard.query;
    await page.keyboard.press('c');
    await text(page.getByLabel('Comparison')).toMatch(/Node \S+ was added/);
    await text(page.getByLabel('Legend')).toContain('Pods arrive');
    expect(dashboard.query).toEqual({ since: at });
    expect(await dashboard.accessibilityFaults()).toEqual([]);
  });

  it('leads from a link that has outlived the history to the same view of the present', async () => {
    await dashboard.goto('/clusters/demo/map?at=2020-01-01T00:00:00Z&select=node:edge-a1');
    await text(page.getByRole('main')).toMatch(/not in the history.*begins at/s);
    await page.getByRole('button', { name: 'Show the present' }).click();
    await text(page.getByLabel('Inspector', { exact: true })).toContain('edge-a1');
  });

  it('says so when it cannot refresh what is on show', async () => {
    await dashboard.goto('/');
    await dashboard.settled();
    await page.route('**/overview', (route) => route.fulfill({ status: 502 }));
    await text(page.getByRole('alert')).toMatch(/out of date.*502/);
    await page.unrouteAll();
  });

  it('keeps in its link how many events are on show', async () => {
    const events = () => expect.poll(() => page.getByRole('main').locator('time').count());
    await dashboard.goto('/clusters/demo/alerts?tab=events');
    await page.getByRole('button', { name: 'Show earlier' }).click();
    await events().toBe(200);
    await page.reload();
    await events().toBe(200);
  });
});
