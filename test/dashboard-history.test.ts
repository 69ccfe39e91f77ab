import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { controller, node } from '@bayplan/cluster/testing';
import { BayplanServer, ControlPlane, Dashboard, launchChromium, SCREENS, Stage } from './support';
import { needs } from './support/needs';

// A drain, a restart of Bayplan, and then the failure of the node that the pods went to.
needs('kube-apiserver', 'chromium')('an incident, read afterwards', () => {
  const [DRAINED, FAILED, BROKEN] = [
    'gke-prod-europe-west4-pool-3f2a91bc-x7kq',
    'gke-prod-europe-west4-pool-3f2a91bc-m2zd',
    'new',
  ];
  let plane, stage, server, browser, dashboard, page, cluster, beforeDrain, evicted, replacements;

  const apiPods = async () => (await stage.pods('api')).map(({ metadata }) => metadata.name).sort();
  const open = async (path) => {
    await dashboard.goto(`/clusters/${cluster}/${path}`);
    await dashboard.settled();
  };
  const text = (locator) => expect.poll(() => locator.innerText());
  const main = () => page.getByRole('main');
  const seen = (what, query) => server.until(what, async () => (await server.get('events', query)).items.length > 0);

  beforeAll(async () => {
    [plane, browser] = await Promise.all([ControlPlane.startComplete(), launchChromium()]);
    stage = await Stage.open(plane, 'shop');
    await stage.add(node(DRAINED));
    await stage.deploy(controller('Deployment', 'api', { replicas: 2 }));
    await stage.deploy(controller('StatefulSet', 'db', { replicas: 1, serviceName: 'db' }));
    await stage.add(node(FAILED));
    server = await BayplanServer.start({ kubeconfig: plane.kubeconfig });
    await server.recorded();
    ({ name: cluster, recordedThrough: beforeDrain } = await server.cluster());

    evicted = await apiPods();
    const uids = [...(await stage.podUids('api')), ...(await stage.podUids('db'))];
    await plane.kubectl(['drain', stage.nodeName(DRAINED)]);
    await Promise.all([stage.settled('api', 2, uids), stage.settled('db', 1, uids)]);
    replacements = await apiPods();
    await server.stop();
    server = await server.restart();
    await plane.patchStatus('Node', undefined, stage.nodeName(FAILED), {
      conditions: [{ type: 'Ready', status: 'False' }],
    });
    await stage.add(node(BROKEN, { ready: false }));
    await seen('the broken node', { type: 'node-added' });
    dashboard = await Dashboard.open(browser, server.url);
    page = dashboard.page;
  });
  afterAll(async () => {
    await Promise.resolve(dashboard?.close()).finally(() =>
      Promise.all([browser?.close(), server?.kill(), plane?.stop()]),
    );
  });

  it('is compared: the evicted pods are on the drained node, and their replacements are not', async () => {
    const { items } = await server.get('diff', { from: beforeDrain });
    const left = items.filter(({ fromNode }) => fromNode === stage.nodeName(DRAINED));
    expect(left.map(({ fromName }) => fromName)).toEqual([...evicted, 'db-0']);
    expect(left.map(({ name }) => name)).toEqual([...replacements, 'db-0']);
    await open(`map?since=${beforeDrain}`);
    await text(page.getByLabel('Comparison')).toContain('Node shop-new was added, and is not Ready');
  });

  it('has the gap and the failure of its node in the timelines of a workload and a pod', async () => {
    for (const path of ['workloads/shop/Deployment/api', `pods/shop/${replacements[0]}`]) {
      await open(path);
      await text(main()).toMatch(/m2zd stopped being Ready.*Not observed for \w+.*Gap/s);
      expect(await main().innerText()).not.toContain('shop-new joined');
      await text(main()).toContain('Node down');
    }
  });

  it('has its events under the name that other pages print, and none under a name of nothing', async () => {
    await open('alerts?tab=events');
    await page.getByLabel('Pod or workload').fill('shop/api');
    await text(main()).not.toContain('db-0');
    await text(main()).toContain(`Pod shop/${evicted[0]} was deleted`);
    await page.getByLabel('Show', { exact: true }).selectOption('workloads');
    await text(main()).toMatch(/No such change was seen, but .*Not observed/s);
    expect(await dashboard.accessibilityFaults()).toEqual([]);
    await page.getByLabel('Pod or workload').fill('shop/ap');
    await text(main()).toContain('No pod or workload is named “shop/ap”');
    await page.getByRole('button', { name: 'Deployment shop/api' }).click();
    await text(main()).toContain('Not observed');
    await page.getByRole('button', { name: /^Namespaces/ }).click();
    await page.getByLabel('A name, or a label').fill('shpo');
    await page.getByRole('option', { name: 'shpo' }).click();
    await page.keyboard.press('Escape');
    await text(main()).toContain('No namespace is named “shpo”');
  });

  it('leads from the name of a deleted pod to its page, at a time when it existed', async () => {
    await open('map');
    await page.keyboard.press('/');
    await page.getByRole('combobox', { name: /^Find/ }).fill(evicted[0]);
    await page.keyboard.press('Enter');
    await text(main()).toMatch(new RegExp(`${evicted[0]}.*On ${stage.nodeName(DRAINED)}`, 's'));
    expect(await server.get(`pods/shop/${evicted[0]}`, { at: dashboard.query.at })).toMatchObject({ name: evicted[0] });
  });

  it('shows and sets the exact instant on a phone', async () => {
    const phone = await Dashboard.open(browser, server.url, {
      viewport: SCREENS.phone,
      timezoneId: 'Asia/Kolkata',
      isMobile: true,
      hasTouch: true,
    });
    const second = Math.ceil(Date.parse(beforeDrain) / 1000) * 1000;
    const local = new Date(second + 5.5 * 3_600_000).toISOString().slice(0, 19);
    const button = phone.page.getByTitle('Go to a time');
    await button.click();
    const choose = async (time) => {
      await phone.page.getByLabel('Show the cluster at').fill(time.slice(0, 16));
      await phone.page.getByLabel('Second').selectOption(time.slice(17));
      await phone.page.getByRole('button', { name: 'Show', exact: true }).click();
    };
    await choose('2020-01-01T10:00:01');
    await text(phone.page.getByRole('dialog')).toContain('That is before the history');
    await choose(local);
    await expect.poll(() => phone.query.at).toBe(new Date(second).toISOString());
    await text(button).toContain(local.slice(11));
    const { x, width } = await phone.page.getByRole('button', { name: 'Live' }).boundingBox();
    expect(x + width).toBeLessThanOrEqual(SCREENS.phone.width);
    await phone.close();
  });

  describe('with a time that is none', () => {
    const FUTURE = '9999-12-31T23:59:59.999Z';
    const BAD = [
      ['yesterday', /RFC 3339/],
      ['', /RFC 3339/],
      ['0000-01-01T00:00:00Z', /1970/],
      ['9999-12-31T23:59:59-05:00', /9999/],
      ['2026-02-30T00:00:00Z', /no such day/],
      ['2026-01-31T09:30:00', /time zone/],
    ];

    it('is an error in the dashboard, and not the present', async () => {
      for (const [index, [time, cause]] of BAD.entries()) {
        await dashboard.goto(`/clusters/${cluster}/map?${index % 2 ? 'since' : 'at'}=${time}`);
        await text(main().getByRole('alert')).toMatch(cause);
        expect(await page.getByTestId('mode').innerText()).not.toContain('Live');
      }
      await page.getByRole('button', { name: 'Show the present' }).click();
      await text(page.getByTestId('mode')).toContain('Live');
    });

    it('is a 400 that names the cause on every route, and no time is a fault', async () => {
      const { paths } = await server.get('/api/openapi.json');
      const names = { cluster, namespace: 'shop', kind: 'Deployment', name: 'api', id: 'x' };
      const asked = Object.entries(paths).flatMap(([path, methods]) =>
        Object.entries(methods).flatMap(([method, { parameters = [] }]) =>
          parameters
            .filter(({ schema }) => schema?.format === 'date-time')
            .map(({ name }) => ({ method, name, path: path.replace(/\{(\w+)\}/g, (_, key) => names[key]) })),
        ),
      );
      expect(asked.length).toBeGreaterThan(30);
      const wrong = [];
      for (const { method, name, path } of asked) {
        const post = {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ steps: [{ type: 'drain', name: 'shop-new' }] }),
        };
        const ask = async (time) => {
          const response = await server.fetch(`${path}?${name}=${time}`, method === 'post' ? post : {});
          return `${response.status} ${(await response.json()).detail}`;
        };
        for (const [time, cause] of [...BAD, ['2026-01-31T10:30:00+01:00', /%2B/]]) {
          const answer = await ask(time);
          if (!answer.startsWith('400 ') || !cause.test(answer)) wrong.push(`${path}?${name}=${time}: ${answer}`);
        }
        for (const time of ['1970-01-01T00:00:00Z', FUTURE]) {
          const answer = await ask(time);
          // A range may reach beyond the history, but the present must not pass for a future instant.
          if (answer.startsWith('5') || (name === 'at' && time === FUTURE && !answer.startsWith('400 ')))
            wrong.push(`${path}?${name}=${time}: ${answer}`);
        }
      }
      expect(wrong).toEqual([]);
    });
  });
});
