import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { controller, HOST, node, pod, spread } from '@bayplan/cluster/testing';
import {
  bayplanJson,
  BayplanServer,
  ControlPlane,
  Dashboard,
  launchChromium,
  Receiver,
  SCREENS,
  Stage,
} from './support';
import { SECRET, stackReplicas } from './support/alert-stage';
import { greenOn } from './support/green';
import { needs } from './support/needs';

const BASE = '/clusters/lab';
const CURED = 'node-colocation:shop:Deployment:web';

/** A route with parameters fails the test until it has an example here. */
const EXAMPLES = {
  'findings/:id': `findings/${CURED}`,
  'workloads/:namespace/:kind/:name': 'workloads/shop/Deployment/web',
  'pods/:namespace/:name': 'pods/shop/bare',
  'nodes/:name': 'nodes/shop-a',
  'incidents/:id': 'incidents/to-be-found',
  ':unknown(.+)': 'nowhere',
};

/** What a page shows only when it is asked to. Tabs are found by their links. */
const VIEWS = [
  'map?view=table',
  'map?select=node:shop-a',
  'map?select=pod:shop/bare',
  'map?select=pod:shop/waiting',
  'map?select=workload:shop/Deployment/web',
  `map?select=finding:${CURED}`,
  'alerts?state=all',
  'usage?workload=shop/Deployment/web',
  'what-if?table=matrix',
  'what-if?step=drain:shop-c',
];

const GREEN_WHEN_WELL = {
  '/': /^main: .*Live/,
  findings: /^main: No findings/,
  'alerts?tab=receivers': /^main: .*Healthy/,
  'map?select=pod:shop/waiting': /^canvas$/,
  'what-if?step=drain:shop-c': /Unharmed/,
};

/** A second name for the same API server makes a fleet. */
function withTwin(kubeconfig) {
  const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  config.contexts.push({ ...config.contexts[0], name: 'twin' });
  writeFileSync(kubeconfig, JSON.stringify(config));
  return kubeconfig;
}

const text = (locator) => expect.poll(() => locator.innerText());
const green = (page) => expect.poll(() => greenOn(page));
const notice = (page) => page.locator('header [role=alert]').first();

/** As a link does: the page is not loaded again. */
const follow = (page, to) =>
  page.evaluate(
    async (target) =>
      void (await document.querySelector('#app').__vue_app__.config.globalProperties.$router.push(target)),
    to,
  );

needs('kube-apiserver', 'chromium')('green', () => {
  let plane, receiver, server, browser, dashboard, page;
  beforeAll(async () => {
    let token, hash;
    [plane, browser, receiver, { token, hash }] = await Promise.all([
      ControlPlane.startComplete(),
      launchChromium(),
      Receiver.start(),
      bayplanJson(['token', 'on-call']),
    ]);
    const stage = await Stage.open(plane, 'shop');
    const topologySpreadConstraints = [spread('web', HOST, 'DoNotSchedule', { matchLabelKeys: ['pod-template-hash'] })];
    await stage.add(node('a'), node('b'));
    await stage.deploy(controller('Deployment', 'web', { replicas: 2, podSpec: { topologySpreadConstraints } }));
    await stage.add(node('c'), pod('bare', { nodeName: 'a' }), pod('waiting', { schedulerName: 'absent' }));
    server = await BayplanServer.start({
      kubeconfig: withTwin(plane.writeKubeconfig()),
      args: ['--context', 'lab', '--context', 'twin'],
      config: {
        // The pod that waits would become a finding after five minutes.
        rules: { severity: { 'never-scheduled': 'off' } },
        access: { tokens: [{ name: 'on-call', role: 'operator', hash }] },
        alerts: {
          for: '0s',
          groupWait: '0s',
          receivers: [{ name: 'ops', type: 'webhook', url: receiver.url, secret: SECRET }],
        },
      },
      headers: { authorization: `Bearer ${token}` },
    });
    dashboard = await Dashboard.open(browser, server.url);
    page = dashboard.page;
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Clusters' }).waitFor();
  });
  afterAll(async () => {
    server?.signal('SIGCONT');
    await dashboard
      ?.close()
      .finally(() => Promise.all([browser.close(), server.kill(), plane.stop(), receiver.stop()]));
  });

  const absence = async (id, query = '') => {
    const response = await server.fetch(`findings/${encodeURIComponent(id)}${query}`);
    return { media: response.headers.get('content-type'), code: response.status, ...(await response.json()) };
  };

  it("is not how an alert's link greets the death of the shared node", async () => {
    const id = 'node-colocation:dying:Deployment:web';
    const stage = await stackReplicas(plane, 'dying');
    await expect.poll(() => server.all('alerts', { finding: id })).toMatchObject([{ state: 'firing' }]);
    const status = { conditions: [{ type: 'Ready', status: 'Unknown' }] };
    await plane.request('PATCH', `/api/v1/nodes/${stage.nodeName('a')}/status`, { status });
    await expect
      .poll(() => absence(id))
      .toMatchObject({
        code: 404,
        media: expect.stringContaining('application/problem+json'),
        detail: expect.stringContaining('dying/web has 0 of 2 replicas ready. dying-a has failed.'),
        outcome: {
          state: 'down',
          findings: expect.arrayContaining([expect.objectContaining({ rule: 'replicas-lost' })]),
        },
      });

    EXAMPLES['incidents/:id'] =
      `incidents/${(await server.until('it', async () => (await server.all('incidents'))[0])).id}`;
    for (const path of [`map?select=finding:${id}`, `findings/${id}`]) {
      await dashboard.goto(`${BASE}/${path}`);
      const outcome = page.getByRole('main').getByRole('status');
      await text(outcome.filter({ hasText: 'replicas' })).toMatch(/It is down.*0 of 2 replicas ready/s);
      await green(page).toContainEqual(expect.stringMatching(/^frame: .*Live/));
      expect((await greenOn(page)).join()).not.toContain('It is down');
    }
    expect(await dashboard.accessibilityFaults()).toEqual([]);
    await page.getByRole('link', { name: 'See the loss' }).click();
    await text(page.getByLabel('What is at risk')).toContain('dying-a failed and took 2 replicas');

    await plane.kubectl(['delete', '--namespace=dying', 'deployment/web', 'node/dying-a', 'node/dying-b']);
    await expect.poll(() => absence(id)).toMatchObject({ outcome: { state: 'deleted' } });
    expect(await absence('node-colocation:dying:Deployment:never')).toMatchObject({ outcome: { state: 'not-found' } });
    expect(await absence('node-colocation:dying:Deployment:a\0b')).toMatchObject({ code: 404 });
    expect(await absence('nonsense')).toMatchObject({ outcome: { state: 'invalid-id' } });
  });

  describe('on every page', () => {
    /** The title of each, by its path. */
    const titles = new Map();
    /** These stay open, since old data is what could pass for current. */
    const tabs = new Map();
    let unobserved;

    const pageAt = (path) => tabs.get(path).page;

    async function expectNoGreenOn(tab, path, words) {
      await text(path === '/' ? tab.locator('body') : notice(tab)).toMatch(words);
      expect({ path, green: await greenOn(tab) }).toEqual({ path, green: [] });
    }

    async function expectNoGreenInOpenTabs(words) {
      for (const [path, tab] of tabs) await expectNoGreenOn(tab.page, path, words);
    }

    /** While Bayplan hangs, a page never finishes loading. */
    async function expectNoGreenOnAnyPage(words, { at = '', settles = true } = {}) {
      for (const [path, title] of titles) {
        await follow(page, at ? `${path}${path.includes('?') ? '&' : '?'}at=${at}` : path);
        expect(await page.title()).toBe(title);
        if (settles) await dashboard.settled();
        await expectNoGreenOn(page, path, words);
      }
    }

    async function expectWell() {
      for (const [path, found] of Object.entries(GREEN_WHEN_WELL)) {
        await green(pageAt(path)).toContainEqual(expect.stringMatching(found));
      }
      // Loaded afresh, so that it has visited no page when the next fault comes.
      await dashboard.goto(`${BASE}/nowhere`);
      await green(page).not.toEqual([]);
      await page.keyboard.press('Shift');
      await page.waitForFunction(() => performance.getEntries().some(({ name }) => name.includes('/assets/rest-')));
    }

    beforeAll(async () => {
      await server.until(
        'no alert to be open',
        async () => (await server.all('alerts', { state: 'open' })).length === 0,
      );
      for (const path of Object.keys(GREEN_WHEN_WELL)) {
        const tab = await dashboard.openTab(path === '/' ? path : `${BASE}/${path}`);
        await tab.useTheme(tabs.size % 2 === 0 ? 'light' : 'dark');
        tabs.set(path, tab);
      }
    });
    afterAll(() => Promise.all([...tabs.values()].map((tab) => tab.page.close())));

    it('is found while all is well, in text, in glyphs and on the canvas', async () => {
      expect(await server.all('findings')).toEqual([]);
      const routes = await page.evaluate(() =>
        document
          .querySelector('#app')
          .__vue_app__.config.globalProperties.$router.getRoutes()
          .filter(({ children, redirect }) => children.length === 0 && !redirect)
          .map(({ path }) => path),
      );
      const pages = routes.flatMap((route) => /^\/clusters\/:cluster\/(.+)/.exec(route)?.[1] ?? []);
      expect(routes.filter((route) => !route.startsWith('/clusters/')).sort()).toEqual(['/', '/:unknown(.+)']);
      expect(pages.filter((path) => path.includes(':')).sort()).toEqual(Object.keys(EXAMPLES).sort());

      const paths = new Set(
        [...pages.map((path) => EXAMPLES[path] ?? path), ...VIEWS].map((path) => `${BASE}/${path}`),
      );
      for (const path of paths) {
        await follow(page, path);
        await dashboard.settled();
        await green(page).not.toEqual([]);
        titles.set(path, await page.title());
        for (const link of await page.locator('main nav a').all()) paths.add(await link.getAttribute('href'));
      }
      await expectWell();
    });

    it('goes while Bayplan hangs with its sockets open, and comes back', async () => {
      server.signal('SIGSTOP');
      onTestFinished(() => server.signal('SIGCONT'));
      await expectNoGreenInOpenTabs(/not answering|connection to Bayplan is lost/);
      await text(pageAt('findings').getByRole('main')).toMatch(/No findings as of \d/);
      expect(await pageAt('/').getByRole('main').innerText()).not.toContain('Live');
      await expectNoGreenOnAnyPage(/not answering|connection to Bayplan is lost/, { settles: false });
      server.signal('SIGCONT');
      await expectWell();
    });

    it('goes while the API server is stopped, and comes back', async () => {
      await plane.kill('kube-apiserver');
      await expectNoGreenInOpenTabs(/lost the cluster|Stale.*Stale/s);
      await text(pageAt('findings').getByRole('main')).toMatch(/No findings as of \d/);
      expect(await absence(CURED)).toMatchObject({ outcome: { state: 'unknown' } });
      await expectNoGreenOnAnyPage(/lost the cluster/);
      await follow(page, `${BASE}/findings/${CURED}`);
      await text(page.getByRole('main')).toContain('Whether it holds is not known');
      await plane.restart('kube-apiserver');
      await expectWell();
    });

    it('goes while Bayplan is stopped, and comes back', async () => {
      await server.stop();
      await expectNoGreenInOpenTabs(/connection to Bayplan is lost/);
      unobserved = new Date().toISOString();
      await expectNoGreenOnAnyPage(/connection to Bayplan is lost/);
      await page.getByRole('button', { name: 'Sign out on-call' }).click();
      await text(page.getByRole('dialog')).toMatch(/still signed in.*cannot be reached/s);
      server = await server.restart();
      await expectWell();
    });

    it('is absent inside a gap', async () => {
      await server.recorded();
      await expectNoGreenOnAnyPage(/not observed/, { at: unobserved });
      expect(await absence(CURED, `?at=${unobserved}`)).toMatchObject({ outcome: { state: 'unknown' }, gap: {} });

      const phone = pageAt('findings');
      await phone.setViewportSize(SCREENS.phone);
      await follow(phone, `${BASE}/findings?at=${unobserved}`);
      await text(phone.getByRole('main')).toMatch(/No findings as of \d/);
      await text(phone.getByLabel('Counts')).toMatch(new RegExp(`${unobserved.slice(11, 19)} UTC.*3\\s+nodes`, 's'));
    });
  });

  describe('with one answer held back', () => {
    /** Until the function that it returns is called. */
    async function hold(tab, url) {
      const held = [];
      await tab.route(url, (route) => void held.push(route));
      return async () => {
        await Promise.allSettled(held.map((route) => route.continue()));
        await tab.unrouteAll();
      };
    }

    const setHidden = (hidden) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, hidden);

    const INTERRUPTIONS = {
      'the tab was hidden': () => setHidden(true).then(() => setHidden(false)),
      'the laptop slept': () =>
        page.evaluate(() => {
          const { now } = Date;
          Date.now = () => now() + 3_600_000;
        }),
    };

    async function openFindings() {
      await dashboard.goto(`${BASE}/findings`);
      await green(page).toContainEqual(expect.stringMatching(/No findings/));
    }

    it.each(Object.keys(INTERRUPTIONS))('waits for it after %s', async (interruption) => {
      await openFindings();
      const release = await hold(page, '**/findings?*');
      const asked = page.waitForRequest('**/findings?*');
      await INTERRUPTIONS[interruption]();
      await asked;
      expect(await greenOn(page)).toEqual([]);
      await release();
      await green(page).toContainEqual(expect.stringMatching(/No findings/));
    });

    it('goes when a refresh hangs, but not for a what-if that takes as long', async () => {
      const { page: whatIf } = await dashboard.openTab(`${BASE}/what-if`);
      const finishWhatIf = await hold(whatIf, '**/simulations');
      await follow(whatIf, `${BASE}/what-if?step=drain:shop-c`);
      await openFindings();
      const release = await hold(page, '**/findings?*');
      await INTERRUPTIONS['the tab was hidden']();
      await text(notice(page)).toMatch(/may be out of date.*unusually long/s);
      expect(await greenOn(page)).toEqual([]);
      await text(page.getByRole('main')).toMatch(/No findings as of \d/);

      await green(whatIf).not.toEqual([]);
      expect(await notice(whatIf).count()).toBe(0);
      await Promise.all([release(), finishWhatIf()]);
      await green(page).toContainEqual(expect.stringMatching(/No findings/));
      await green(whatIf).toContainEqual(expect.stringMatching(/Unharmed/));
    });
  });
});
