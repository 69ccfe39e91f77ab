import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { budget, deployed } from '@bayplan/cluster/testing';
import { nodePool, poolNode } from '../libs/simulator/test/pools';
import { BayplanServer, Dashboard, launchChromium, scratch, SCREENS, writeSyntheticCluster } from './support';
import { needs } from './support/needs';

// The tolerations make it longer than a server accepts in a request line.
const MANIFEST = `# 100% & hush
apiVersion: v1
kind: Secret
metadata: { name: hush }
stringData: { password: hush }
---
apiVersion: v1
kind: Pod
metadata: { name: giant }
spec:
  tolerations: [${Array.from({ length: 300 }, (_, index) => `{ key: ${'x'.repeat(50)}${index} }`)}]
  containers: [{ name: app, image: app, env: [{ name: KEY, value: hush }], resources: { requests: { cpu: 500 } } }]`;

needs('chromium')('capacity in the dashboard', () => {
  let server, browser, dashboard, page;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(() => dashboard.close());
  afterAll(() => browser?.close());

  function serve(argsOf) {
    beforeAll(async () => {
      server = await BayplanServer.start({ args: argsOf(), timeoutMs: 300_000 });
    }, 300_000);
    afterAll(() => server?.stop());
  }
  async function open(path, options = {}) {
    const url = `${server.url}/clusters/${encodeURIComponent((await server.cluster()).name)}/${path}`;
    dashboard = await Dashboard.open(browser, url, options);
    page = dashboard.page;
    await dashboard.settled();
  }
  const text = (locator) => expect.poll(() => locator.innerText());
  const main = () => page.getByRole('main');
  const outcome = () => page.getByRole('region', { name: 'Outcome' });
  const link = (name) => main().getByRole('link', { name, exact: true }).first();
  const button = (name) => main().getByRole('button', { name, exact: true });
  const table = (name) => page.getByRole('table', { name, exact: true });
  const row = (name, index) => table(name).getByRole('row').nth(index);
  const steps = () => expect.poll(() => new URL(page.url()).searchParams.getAll('step'));

  async function exported(name) {
    const download = page.waitForEvent('download');
    await page
      .locator('.data-table', { has: table(name) })
      .getByRole('button', { name: 'Export CSV' })
      .click();
    const lines = readFileSync(await (await download).path(), 'utf8')
      .trim()
      .split('\r\n');
    return lines.map((line) => line.split(','));
  }

  describe('on the demo', () => {
    serve(() => ['--demo']);

    it('checks pasted and chosen manifests, and sends no Secret', async () => {
      await open('what-if');
      await link('Check manifests').click();
      await main()
        .getByLabel('Paste rendered manifests')
        .fill(MANIFEST.replaceAll(/env: .*?\], /g, ''));
      const sent = page.waitForRequest(/\/lint/);
      await button('Check').click();
      expect((await sent).postData()).not.toContain('hush');
      await text(outcome()).toMatch(/Pod default\/giant[^]*too small for 500 cores[^]*12\s*containers:/);
      expect(page.url()).toMatch(/what-if\/manifests$/);
      expect(await dashboard.accessibilityFaults()).toEqual([]);

      const chooser = page.waitForEvent('filechooser');
      await button('Choose files').click();
      const template = {
        name: 'raw.yaml',
        mimeType: 'text/yaml',
        buffer: Buffer.from('kind: {{ .Values.kind }}\n{{ end }}'),
      };
      await (await chooser).setFiles(template);
      await text(outcome()).toContain('raw.yaml, line 1: this is a template');
    });

    it('leads from the standing matrix to what the loss of a zone does', async () => {
      await open('what-if');
      await text(page.getByTestId('mode')).toContain('What-if');
      // The zone of the indexer, which is wherever the demo's scheduler put it.
      const outage = outcome().getByRole('link', { name: /^eu-west-1\w Outage/ });
      const [, zone] = /eu-west-1(\w)/.exec(await outage.innerText());
      await outage.click();
      await steps().toEqual([`lose-zone:eu-west-1${zone}`]);
      const isInZone = (node) => node.at(-2) === zone;
      await text(outcome()).toMatch(/Down at once.*data\/search-indexer\s+stays down/s);
      await text(outcome()).toMatch(
        /do not start \(\d+\).*nodes are available.*No node will come.*Pods that wait.*Left out or assumed/s,
      );
      // Karpenter's nodes come and go.
      await text(table('Before and after')).toMatch(/Usable nodes\s+2\d\s+1\d/);
      await text(page.getByLabel('Legend')).toContain('Pods arrive');
      expect(await dashboard.accessibilityFaults()).toEqual([]);

      await button('See all: Where pods land').click();
      const [, ...placed] = await exported('What-if pods');
      expect(placed.length).toBeGreaterThan(8);
      // A node that Karpenter has yet to add has no zone in its name.
      for (const [, result, from, to] of placed.filter(([pod]) => !pod.startsWith('ml/'))) {
        expect([result, isInZone(from), isInZone(to)]).toEqual(['placed', true, false]);
      }
    });

    it('takes steps by keyboard, from the map and a form, and keeps them in its link', async () => {
      await open('what-if?click=drain');
      await page.getByRole('application').press('ArrowRight');
      await page.keyboard.press('Enter');
      await steps().toEqual([expect.stringMatching(/^drain:edge-/)]);

      await page.keyboard.press('a');
      await page.getByLabel('Step', { exact: true }).selectOption('scale');
      await page.getByLabel('Workload', { exact: true }).fill('shop/cartt');
      await page.keyboard.press('Enter');
      await text(page.getByRole('dialog').getByRole('alert')).toContain('whole number');
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await page.getByLabel('Replicas').fill('5');
      await page.keyboard.press('Enter');
      await text(outcome()).toMatch(/cannot be simulated.*shop\/cartt.*\bcart\b/s);
      await page.goBack();

      await button('Add a step').click();
      await page.getByLabel('Step', { exact: true }).selectOption('apply');
      await page.getByLabel('Namespace, for').fill('shop');
      const manifest = page.getByLabel('Manifest, as');
      await manifest.fill(MANIFEST);
      // A selection that ends outside the dialog leaves it open, and a click outside loses no text.
      await manifest.hover();
      await page.mouse.down();
      await page.mouse.move(5, 5, { steps: 3 });
      await page.mouse.up();
      expect(await manifest.evaluate((field) => field.selectionEnd - field.selectionStart)).toBeGreaterThan(0);
      await page.mouse.click(5, 5);
      await manifest.waitFor({ state: 'detached' });
      await button('Add a step').click();
      expect(await manifest.inputValue()).toBe(MANIFEST);
      await button('Simulate').click();
      await expect.poll(() => page.locator(':focus').allInnerTexts()).toEqual(['Add a step']);
      await button('Loses it').click();
      await expect.poll(() => dashboard.query.click).toBeUndefined();
      expect(page.url()).not.toContain('hush');
      await page.reload();
      await text(outcome()).toMatch(/shop\/giant.*Insufficient cpu/s);
      await page.getByRole('button', { name: /^2 Apply/ }).click();
      expect(await manifest.inputValue()).toContain('name: giant');
    });

    it('goes from the inspector to a node, how it is shared, and its loss', async () => {
      await open('map?select=node:payments-a1');
      await link('Open node').click();
      await text(main()).toMatch(/node-colocation.*If it were lost\s+Interrupted.*Timeline/s);
      await button('CPU share').click();
      await text(row('Pods on payments-a1', 1)).toContain('payments/');
      const [heading, ...pods] = await exported('Pods on payments-a1');
      const contended = pods.reduce(
        (sum, pod) => sum + Number(pod[heading.indexOf('Under contention (millicores)')]),
        0,
      );
      expect(contended / (await server.get('nodes/payments-a1')).allocatable.cpuMillis).toBeCloseTo(1, 1);
      expect(await dashboard.accessibilityFaults()).toEqual([]);

      await link('What if I lose it').click();
      await text(outcome()).toMatch(/payments\/checkout\s+back with 2 of 2/);
    });

    it('shows a node that has gone, and then as it was', async () => {
      await open('nodes/spot-b1');
      await text(main()).toMatch(/has left the cluster.*Timeline.*spot-b1/s);
      await link('See it just before').click();
      await text(page.getByTestId('mode')).toContain('Past');
      expect(Date.parse(dashboard.query.at)).toBeLessThan(Date.now());
      await text(main()).toMatch(/eu-west-1b.*allocatable/s);
      await link('What if I lose it').click();
      await text(page.getByTestId('mode')).toMatch(/What-if\s+as of/);
      await table('Before and after').waitFor();
    });

    it('narrows capacity to a pool, and tries its consolidation', async () => {
      await open('capacity');
      await text(main()).toMatch(/Not counted: 1 virtual node.*could be emptied/s);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await link('payments').click();
      await page.getByLabel('Resource').selectOption('memory');
      await expect.poll(() => dashboard.query).toEqual({ pool: 'payments', by: 'node', resource: 'memory' });
      await text(main()).toMatch(/Memory, mean over.*Consolidation of payments/s);
      await dashboard.settled();
      const [heading, ...nodes] = await exported('Memory by node in pool payments');
      const { items } = await server.get('capacity/nodes', { pool: 'payments' });
      expect(nodes.map((node) => [node[0], Number(node[heading.indexOf('Allocatable (bytes)')])])).toEqual(
        items.map(({ name, memoryBytes }) => [name, memoryBytes.allocatable]),
      );

      await main()
        .getByRole('link', { name: /^What if I drain/ })
        .click();
      await steps().toContainEqual(expect.stringMatching(/^drain:payments-/));
      await table('Before and after').waitFor();
    });

    it('ranks waste and risk, and leads from the plot to a patch and its what-if', async () => {
      await open('usage');
      await text(row('Workloads by waste', 1)).toContain('shop/recommendations');
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await button('Risk').click();
      await text(row('Workloads by risk', 1)).toMatch(/media\/transcoder.*limit/s);
      await button('Recommendations').click();
      await text(row('CPU recommendations', 1)).toContain('p95');
      expect((await exported('CPU recommendations')).join('\n')).toMatch(/hours/);

      await link('shop').click();
      await expect.poll(() => dashboard.query.namespace).toBe('shop');
      await dashboard.settled();
      await page.getByRole('slider', { name: /requested against used/ }).press('End');
      await page.keyboard.press('Enter');
      await text(page.getByRole('dialog')).toContain('kubectl -n shop patch deployment recommendations');
      await link('What if I patch it').click();
      await steps().toEqual(['patch:shop/Deployment/recommendations']);
      await text(outcome()).toMatch(/Where pods land.*shop\/recommendations/s);
    });
  });

  describe("on a file with Karpenter's pool", () => {
    serve(() => {
      const file = join(scratch(), 'cluster.json');
      const nodes = ['a1', 'a2', 'b1'].map((name) => poolNode(name));
      const items = [
        nodePool('general'),
        ...nodes,
        ...deployed('ledger', ['a1', 'a2']),
        budget('ledger', { minAvailable: 2 }),
      ];
      writeFileSync(file, JSON.stringify({ kind: 'List', items }));
      return ['-f', file];
    });

    it('leads from the workload that holds nodes to the blocker of one', async () => {
      await open('capacity');
      await text(main()).toContain('2 pods of shop/ledger hold 2 nodes that nothing else does');
      await text(row('Scale-down', 1)).toMatch(/b1.*May go/s);
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await page.getByLabel('Held by').selectOption('shop/Deployment/ledger');
      await text(row('Scale-down', 1)).toMatch(/a1.*Stays/s);
      await row('Scale-down', 1).getByRole('link').click();
      await text(page.getByRole('list', { name: 'Blockers' })).toMatch(/budget.*ledger-abc12-0.*needs 2 healthy/s);
    });

    it('pages and filters on the server', async () => {
      const first = await server.get('capacity/scale-down', { code: 'budget', sort: '-node', limit: 1 });
      const second = await server.get('capacity/scale-down', { code: 'budget', sort: '-node', cursor: first.next });
      expect([first, second]).toMatchObject([{ items: [{ node: 'a2' }] }, { items: [{ node: 'a1' }], next: null }]);
    });
  });

  describe('on a file without usage', () => {
    serve(() => ['-f', writeSyntheticCluster({ nodes: 30, podsPerNode: 5 })]);

    it('says on a phone what a file cannot show, with nothing wider than the screen', async () => {
      const node = 'ip-10-0-0-4.eu-west-1.compute.internal';
      await open('capacity', { viewport: SCREENS.phone });
      const base = new URL(page.url()).pathname.replace(/capacity$/, '');
      for (const [path, expected] of [
        ['capacity?by=node', /Used\s+Unknown.*30 nodes.*A file has no trend/s],
        ['usage', /Usage is unknown.*This file has no pod metrics/s],
        [`nodes/${node}`, /A file has no trend.*A file has no timeline/s],
        ['nodes/absent', /There is no such node/],
        [`what-if?step=lose-node:${node}`, /shop\/checkout\s+back with 3 of 3/],
        ['what-if?step=scale:web', /cannot be read/],
      ]) {
        await dashboard.goto(base + path);
        await text(main()).toMatch(expected);
        await dashboard.settled();
        expect(await main().innerText(), path).not.toContain('Could not load');
        expect(await page.locator('main > *').evaluate((top) => top.scrollWidth), path).toBeLessThanOrEqual(
          SCREENS.phone.width,
        );
      }
    });
  });
});
