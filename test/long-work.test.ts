import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { unpackNodes } from '@bayplan/api/explanation-packing';
import { ASKS_FOR_PROGRESS } from '@bayplan/api/progress';
import { arrivalsAt, departuresFrom, nodesOf } from '../apps/web/src/map/model';
import { overlayOfSimulation } from '../apps/web/src/map/overlay';
import { BayplanServer, Daemon, Dashboard, launchChromium, writeSyntheticCluster, until } from './support';
import { builtBinary, isolatedEnv } from './support/cli';
import { needs } from './support/needs';

// Far more work than a test waits for, so a slot that comes free was given up.
const REPLACEMENTS = Array<string>(4).fill('general');
const FLAGS = ['--scale', 'shop/cart=10000', ...REPLACEMENTS.flatMap((pool) => ['--replace-pool', pool])];
const LINK = `step=scale:shop/cart=10000${REPLACEMENTS.map((pool) => `&step=replace-pool:${pool}`).join('')}`;
const COUNTED = /Simulating\W+[\d,]+ scheduling attempts/;
/** A redraw begins with a carriage return, which ends a line of the log. */
const AS_TERMINAL = '--import=data:text/javascript,process.stderr.isTTY=true';

let file, server;
beforeAll(async () => {
  file = writeSyntheticCluster({ nodes: 310, podsPerNode: 3 });
  server = await BayplanServer.start({ args: ['-f', file] });
});
afterAll(() => server?.stop());

const expectRunning = (count) =>
  expect.poll(() => server.metric('bayplan_simulations_running'), { timeout: 10_000 }).toBe(count);

it('gives a quick error its own status, also to a client that asks for progress', async () => {
  const [plain, asking] = await Promise.all(
    [{}, ASKS_FOR_PROGRESS].map(async (headers) => {
      const response = await server.fetch('nodes/nowhere', { headers });
      return [response.status, response.headers.get('content-type'), await response.text()];
    }),
  );
  expect(asking).toEqual(plain);
  expect(plain[0]).toBe(404);
});

it('draws the same nodes from an abridged what-if as from the whole', async () => {
  const body = {
    steps: [
      { type: 'add-nodes', like: (await server.get('nodes')).items.at(-1).name },
      { type: 'lose-zone', name: 'eu-west-1a' },
    ],
  };
  const [map, whole, abridged] = await Promise.all([
    server.get('map'),
    server.post('simulations', body),
    server.post('simulations?abridge=true', body),
  ]);
  const drawn = (simulation) =>
    nodesOf(map, 'zone', overlayOfSimulation(simulation)).map((node) => [
      node.name,
      node.change,
      node.requested,
      arrivalsAt(node),
      departuresFrom(node),
    ]);
  expect([whole.abridged, abridged.pods.length < whole.pods.length]).toEqual([undefined, true]);
  expect(drawn(abridged)).toEqual(drawn(whole));
});

it.each(['shop/Deployment/cart', 'data/Deployment/trainer'])(
  'loses nothing in packing the explanation of %s',
  async (workload) => {
    const [{ namespace, name }] = await server.all('pods', { workload });
    const route = `pods/${namespace}/${name}/explanation`;
    const [whole, packed] = [await server.get(route), await server.get(route, { abridge: true })];
    expect(packed.abridged.verdicts.length).toBeLessThan(whole.nodes.length);
    expect(unpackNodes(packed)).toEqual(whole);
  },
);

it.each(['--server', '-f'])('shows progress with %s, and stops at Ctrl-C', async (source) => {
  const isRemote = source === '--server';
  const args = [AS_TERMINAL, builtBinary(), 'simulate', source, isRemote ? server.url : file, ...FLAGS];
  const command = new Daemon('bayplan simulate', process.execPath, args, { env: isolatedEnv() });
  onTestFinished(async () => void (await command.stop('SIGKILL')));
  await until('progress', () => COUNTED.test(command.log), { signal: command.signal });
  await expectRunning(isRemote ? 1 : 0);
  expect(await command.stop('SIGINT')).toMatchObject({ signal: 'SIGINT' });
  await expectRunning(0);
});

needs('chromium')('the dashboard of a large cluster', () => {
  let browser, dashboard, page;
  const open = async (path) => dashboard.goto(`/clusters/${(await server.cluster()).name}/${path}`);
  const press = (name) => page.getByRole('button', { name }).click();
  beforeAll(async () => {
    browser = await launchChromium();
    dashboard = await Dashboard.open(browser, `${server.url}/healthz`);
    page = dashboard.page;
  });
  afterAll(() => dashboard?.close().finally(() => browser.close()));

  it('shows progress, and cancels on request and when the page is left', async () => {
    await open(`what-if?${LINK}`);
    await page.getByText(COUNTED).waitFor();
    await expectRunning(1);
    await press('Cancel');
    await expectRunning(0);
    expect(await page.getByRole('region', { name: 'Outcome' }).innerText()).toContain('Cancelled');
    await press('Work out the outcome');
    await expectRunning(1);
    await page.getByRole('link', { name: 'Findings', exact: true }).click();
    await expectRunning(0);
  });

  it.each([
    ['what-if?step=lose-zone:eu-west-1a&table=pods', undefined],
    ['what-if?table=matrix', 'Work out the single failures'],
  ])('says the same from the abridged answer as from the whole, at %s', async (path, button) => {
    const loadAll = page.getByRole('button', { name: 'Load all' });
    const verdict = async () =>
      (await page.getByRole('region', { name: 'Outcome' }).innerText()).replace(/^Asked.*/, '');
    await open(path);
    if (button) await press(button);
    const [rows] = await page
      .getByText(/have only [\d,]+ of [\d,]+ rows/)
      .innerText()
      .then((text) => /[\d,]+(?= rows)/.exec(text));
    const abridged = await verdict();
    await loadAll.click();
    await page.getByText(new RegExp(`^\\s*${rows} (pods|failures)`)).waitFor();
    expect([await verdict(), await loadAll.count()]).toEqual([abridged, 0]);
  });

  it('starts no long work unasked', async () => {
    const asked = [];
    page.on('request', (request) =>
      asked.push(...(/v1.*\/(failure-matrix|consolidation|plan)\b/.exec(request.url())?.slice(1) ?? [])),
    );
    for (const path of ['plan', 'capacity', 'what-if']) {
      await open(path);
      await page.getByText('Not worked out yet').waitFor();
    }
    expect(asked).toEqual([]);
    await press('Work out the single failures');
    await page.getByText('Losing a node').waitFor();
    expect(asked).toEqual(['failure-matrix']);
  });
});
