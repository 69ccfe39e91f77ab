import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { BayplanServer, Dashboard, launchChromium, SCREENS } from './support';
import { needs } from './support/needs';

const STACKED = 'node-colocation:payments:Deployment:checkout';

needs('chromium')("the demo's pages", () => {
  let server, browser, dashboard, page;
  beforeAll(async () => {
    [server, browser] = await Promise.all([BayplanServer.start({ args: ['--demo'] }), launchChromium()]);
    dashboard = await Dashboard.open(browser, server.url);
    page = dashboard.page;
  });
  afterEach(async () => {
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await page.setViewportSize(SCREENS.laptop);
  });
  afterAll(async () => {
    await dashboard?.close().finally(() => Promise.all([browser.close(), server.stop()]));
  });

  const open = (path) => dashboard.goto(`/clusters/demo/${path}`);
  const text = (locator) => expect.poll(() => locator.innerText());
  const main = () => page.locator('main');
  const link = (name) => main().getByRole('link', { name });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const items = (label) => main().getByRole('list', { name: label, exact: true }).locator('> li');
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());

  async function fitsAPhone() {
    await page.setViewportSize(SCREENS.phone);
    await dashboard.settled();
    await expect.poll(() => page.locator('main .page').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  }

  /** Changes what the server answers, for what the demo never has: receivers, gaps and viewers. */
  const amend = (url, change) =>
    page.route(url, async (route) =>
      route.fulfill({ json: change(await (await route.fetch({ headers: { accept: 'application/json' } })).json()) }),
    );

  it('plan the fixes together, save the script, and leave a workload out', async () => {
    await open('findings?namespace=edge');
    await link('Plan the fixes together').click();
    await text(page.getByLabel('Summary')).toMatch(/^\d+ steps clear /);
    await text(main()).toMatch(/1\. edge\/login: .*Clears\s+node-colocation.*\d\. edge\/gateway: /s);
    expect(await dashboard.accessibilityFaults()).toEqual([]);
    const [download] = await Promise.all([page.waitForEvent('download'), button('Script').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(/^#!\/bin\/sh\n.*begin \d 'edge\/gateway: /s);

    await button('Leave out').first().click();
    await expect.poll(() => dashboard.query.findings).toContain('rollout-will-block:edge:Deployment:gateway');
    await text(main()).toMatch(/^(?!.*edge\/login).*edge\/gateway: /s);
    await open('plan?namespace=data');
    await text(main()).toMatch(/What remains.*data\/search-indexer.*Why: .*To mend: Add 1 node like/s);
    await fitsAPhone();
  });

  it('are narrowed to a team from the keyboard, and stay so from page to page', async () => {
    async function choose(...texts) {
      await page.getByRole('button', { name: /^Namespaces/ }).press('Enter');
      await page.getByRole('option', { name: 'All namespaces' }).waitFor();
      for (const typed of texts) await page.keyboard.type(`${typed}\n`);
    }
    await open('overview');
    await choose('edge', 'media');
    expect(await dashboard.accessibilityFaults()).toEqual([]);
    await page.keyboard.press('Escape');
    await text(main()).toContain('It covers only the namespaces edge and media.');
    await choose('retail');
    await text(main()).toMatch(/^(?!.*edge\/).*It covers only the namespaces payments and shop/s);
    await page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name: 'Workloads' }).click();
    await text(main()).toMatch(/^(?!.*gateway)Workloads.*checkout/s);
    expect(dashboard.query).toEqual({ 'namespace-labels': 'team=retail' });
    await page.getByRole('button', { name: /^Only/ }).click();
    await text(main()).toContain('gateway');
  });

  describe('findings', () => {
    it('are filtered through the address, and lead to a fix to copy', async () => {
      await dashboard.settled();
      await page.keyboard.press('g');
      await page.keyboard.press('f');
      await items('Findings').first().getByRole('img', { name: 'critical' }).waitFor();
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await page.getByRole('button', { name: /^Critical/ }).click();
      await button('Namespaces: All').click();
      await page.getByRole('option', { name: /^payments/ }).click();
      await button('Done').click();
      await expect.poll(() => dashboard.query).toEqual({ severity: 'critical', namespace: 'payments' });
      await page.reload();
      await expect.poll(() => items('Findings').count()).toBe(1);

      await link(/checkout/).press('Enter');
      const { causes, fixes } = await server.get(`findings/${STACKED}`);
      await text(page.getByLabel('Causes')).toContain(causes[0].message);
      await button('Copy command').first().click();
      await expect.poll(clipboard).toBe(fixes[0].command);
      await button('YAML').first().click();
      await button('Copy YAML').first().click();
      await expect.poll(clipboard).toBe(fixes.find(({ yaml }) => yaml).yaml);
      await text(items('Alerts').first()).toMatch(/Firing.*Fired as critical/s);
      expect((await server.fetch(`/${await link('About node-colocation').getAttribute('href')}`)).status).toBe(200);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await fitsAPhone();
    });

    it('can be silenced by an operator, and the silence ended', async () => {
      const comment = '<b>Moving</b> on Monday';
      await open(`findings/${STACKED}`);
      await button('Silence').click();
      await page.getByLabel('Every alert in payments').check();
      await button('1d').click();
      await page.getByLabel('Why, for whoever').fill(comment);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await button('Silence for 1d').click();
      await text(page.getByLabel('What is at risk')).toContain('Silenced');
      const [silence] = (await server.get('silences')).items;
      expect(silence).toMatchObject({ match: { namespace: 'payments' }, comment, state: 'active' });
      expect(Date.parse(silence.endsAt) - Date.parse(silence.startsAt)).toBe(86_400_000);

      await amend('**/api/v1/me', (caller) => ({
        ...caller,
        role: 'viewer',
        grants: caller.grants.map((grant) => ({ ...grant, role: 'viewer' })),
      }));
      await open('alerts?tab=silences');
      await text(main()).toMatch(/Only an operator.*<b>Moving<\/b> on Monday/s);
      expect(
        await main()
          .getByRole('button', { name: /End now|New silence/ })
          .count(),
      ).toBe(0);
      await page.unrouteAll({ behavior: 'ignoreErrors' });
      await page.reload();
      await button('End now').click();
      await text(items('Silences').first()).toContain('Ended');
    });

    it('keep their history once they no longer hold, and can be seen as they were', async () => {
      const [alert] = (await server.get('alerts', { state: 'resolved' })).items;
      await open('alerts?state=all');
      await items('Alerts').filter({ hasText: 'Resolved' }).first().getByRole('button').click();
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await link('Open the finding').click();
      await text(main()).toMatch(/It is at risk in another way.*3 of 3 replicas ready.*Fired as.*Resolved/s);
      await link(/^See it at/).click();
      await page.getByLabel('What is at risk').waitFor();
      expect(dashboard.query.at).toBe(alert.firedAt);
      await text(items('Alerts').first().getByRole('button')).toContain('Firing');
    });
  });

  describe('alerts', () => {
    it('say which receiver is failing, and what was not delivered', async () => {
      const [error, time] = ['It answered with status 503', new Date().toISOString()];
      const health = { name: 'pager', type: 'webhook', minSeverity: 'warning', state: 'failing', queued: 2, failed: 1 };
      await amend('**/receivers', () => ({ items: [{ ...health, lastDeliveredAt: null, error }] }));
      const delivery = { id: '1', receiver: 'pager', type: 'firing', state: 'failed', attempts: 9, error };
      await amend('**/api/**/alerts/*', (alert) => ({
        ...alert,
        deliveries: [{ ...delivery, createdAt: time, lastAttemptAt: time }],
      }));
      await open('alerts');
      await text(main()).toContain(`Alerts are not reaching pager: ${error}`);
      await items('Alerts').first().getByRole('button').click();
      await text(items('Deliveries')).toMatch(/Failed\s+pager.*9 attempts.*503/s);
      await fitsAPhone();
      await link('Receivers').click();
      await text(items('Receivers')).toMatch(/Failing.*2 messages queued/s);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
    });

    it('rank workloads by exposure', async () => {
      await open('alerts?tab=exposure&singles=exclude');
      const [{ workload }] = (await server.get('exposure', { singleReplicas: 'exclude' })).items;
      await text(page.getByRole('row').nth(1)).toContain(`${workload.namespace}/${workload.name}`);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
    });

    it('come with events, which mark gaps and link to their instant on the map', async () => {
      const [event] = (await server.get('events', { type: 'node-cordoned', order: 'newest' })).items;
      const gap = { from: '2020-01-01T00:00:00Z', to: '2020-01-01T00:05:00Z', reason: 'Bayplan was stopped' };
      await amend('**/events?*', (answer) => ({
        ...answer,
        items: answer.items.map((item) => ({ ...item, inferred: item.id === event.id })),
        gaps: [gap],
      }));
      await open(`alerts?tab=events&events=nodes&node=${event.node}`);
      const entry = main().getByRole('listitem').filter({ hasText: event.message }).first();
      await text(entry).toContain('Inferred');
      await text(main().getByRole('listitem').last()).toMatch(/Not observed for 5m. Bayplan was stopped.\s+Gap/);
      expect(await main().innerText()).not.toContain('was bound');
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await entry.getByRole('link').click();
      await expect.poll(() => dashboard.query).toEqual({ at: event.time, select: `node:${event.node}` });
      await text(page.getByRole('region', { name: 'Inspector' })).toContain('Cordoned');
    });
  });

  describe('a workload', () => {
    it('shows its replicas against its own rules, and leads to why one is where it is', async () => {
      await open('workloads');
      await text(page.getByRole('row').filter({ hasText: 'checkout' })).toMatch(/node-colocation.*100%/s);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await link('checkout').click();
      await expect
        .poll(() => items('Replicas by zone').locator('h3').allInnerTexts())
        .toEqual([/2 replicas/, /0 replicas/, /0 replicas/].map((count) => expect.stringMatching(count)));
      await text(main()).toMatch(
        /Soft anti-affinity by node.*Broken.*one failure from an outage.*more replicas? fits?/s,
      );
      const chart = page.getByRole('slider', { name: 'Crowding on nodes' });
      await chart.locator('canvas').waitFor();
      expect(await chart.getAttribute('aria-valuetext')).toContain('Most on one node 2');
      // The chart may scroll under the pointer, which would pick a step too.
      await page.mouse.move(0, 0);
      await chart.press('Home');
      await expect.poll(() => chart.getAttribute('aria-valuetext')).toContain('Most on one node 0');
      // This draws it again, as new data does.
      await dashboard.useTheme('dark');
      await dashboard.settled();
      expect(await chart.getAttribute('aria-valuetext')).toContain('Most on one node 0');
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await fitsAPhone();

      await page.getByRole('table', { name: 'Pods' }).getByRole('link').first().click();
      await text(page.getByLabel('What decided it')).toMatch(/^Recorded.*payments-a1.*Self-check/s);
      await text(main()).toMatch(/Did not exist yet.*payments-c1/s);
    });

    it('is reached from the palette, with the patch that right-sizes it', async () => {
      const { namespace, kind, name } = (await server.get('usage/workloads')).items.find(({ patch }) => patch);
      await open('findings');
      await dashboard.settled();
      await page.keyboard.press('/');
      await page.getByRole('combobox', { name: /^Find/ }).fill(name);
      await page
        .getByRole('option')
        .filter({ hasText: `${kind} in ${namespace}` })
        .first()
        .click({ modifiers: ['Shift'] });
      await button('Copy the patch command').click();
      await expect.poll(clipboard).toMatch(new RegExp(`^kubectl .*patch .*${name}`));
    });
  });

  describe('why here', () => {
    it('gives the scores of a deleted pod, with the deciding plugin first', async () => {
      let explanation;
      for (const { pod } of (await server.get('events', { type: 'pod-deleted', order: 'newest' })).items) {
        explanation = await server.get(`pods/${pod.namespace}/${pod.name}/explanation`);
        if (
          explanation.status === 'deleted' &&
          explanation.decidingPlugin &&
          explanation.nodes.some(({ total }) => total > 0)
        )
          break;
      }
      await open(`pods/${explanation.pod}`);
      await text(page.getByLabel('What decided it')).toContain(explanation.summary);
      await text(main()).toMatch(/Deleted.*The scheduler counts/s);
      await text(items('Score plugins').first()).toMatch(new RegExp(`${explanation.decidingPlugin}\\s+Decided it`));
      const chosen = explanation.nodes.find(({ name }) => name === explanation.node);
      await text(items('Nodes by score').first()).toMatch(
        new RegExp(`${chosen.name}\\s+Chosen.*${chosen.total}\\s+best`, 's'),
      );
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await fitsAPhone();
    });

    it('leads from a pending pod on the map to the smallest change', async () => {
      await open('map');
      await page
        .getByLabel('Pending pods')
        .getByRole('link', { name: /search-indexer/ })
        .click();
      await link('Why is it pending?').click();
      // Which of the two is best depends on how full the nodes are just then.
      await text(items('Changes').first()).toContain('Best');
      await text(main()).toContain('Add 1 node like');
      await text(main()).toMatch(/Lower the CPU request.*kubectl -n data patch/s);
      await text(items('Filter funnel').last()).toContain('none left');
      await text(main()).toMatch(/Current.*The model says\s+The same.*Nearest misses/s);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
    });
  });
});
