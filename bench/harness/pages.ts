import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { Dashboard, launchChromium } from '../../test/support';
import { atMost, type Bench, kilobytes, whole } from './bench';
import type { Rig } from './rig';

const MAX_BYTES = 1e6;
const MAP = /\/api\/v1\/clusters\/[^/]+\/map(\?|$)/;

export interface Visit {
  name: string;
  /** Under the cluster's. */
  path: string;
  /** What a reader does there to get the results. */
  act?: (page: Page) => Promise<unknown>;
  /** Shown only with the results, so that an error or an empty page cannot pass for a light one. */
  shows: string | RegExp;
  /** The page draws the map, whose own answer is then left out. */
  hasMap?: boolean;
}

/** Presses the button of an answer that a large cluster gives only on request. */
export async function askFor(page: Page, what: string): Promise<void> {
  const button = page.getByRole('button', { name: `Work out ${what}` });
  if (await button.isVisible()) await button.click();
}

async function loadsOf({ page }: Dashboard): Promise<PerformanceResourceTiming[]> {
  const loads: PerformanceResourceTiming[] = await page.evaluate(
    'performance.getEntries().map((entry) => entry.toJSON()).filter((entry) => entry.decodedBodySize)',
  );
  // A refresh counts once, or the figure would depend on how long the page took.
  return [...new Map(loads.map((load) => [load.name, load])).values()];
}

/** Opens each page in Chromium with an empty cache, and reports all that it loads until its results are on show. */
export async function weighPages(bench: Bench, { server, nodes }: Rig, visits: readonly Visit[]): Promise<void> {
  const [browser, cluster] = await Promise.all([launchChromium(), server.cluster()]);
  const { screenshots } = bench.options;
  if (screenshots) mkdirSync(screenshots, { recursive: true });
  for (const { name, path, act, shows, hasMap } of visits) {
    const title = `Page at ${whole(nodes)} nodes: ${name}`;
    await bench.attempt(title, async () => {
      const dashboard = await Dashboard.open(browser, `${server.url}/clusters/${cluster.name}/${path}`);
      const { page } = dashboard;
      try {
        await dashboard.settled();
        await act?.(page);
        await dashboard.settled();
        await page.locator('main').getByText(shows).first().waitFor({ state: 'attached', timeout: 20_000 });
        const loads = (await loadsOf(dashboard)).filter((load) => !(hasMap && MAP.test(load.name)));
        const sum = (size: 'transferSize' | 'decodedBodySize', some = loads) =>
          some.reduce((total, load) => total + load[size], 0);
        const answers = loads.filter((load) => load.name.includes('/api/'));
        const files = loads.filter((load) => !answers.includes(load));
        bench.report({
          name: title,
          ...atMost(sum('decodedBodySize', answers) + sum('transferSize', files), MAX_BYTES, kilobytes),
          baseline: `all as sent: ${kilobytes(sum('transferSize'))}; all uncompressed: ${kilobytes(sum('decodedBodySize'))}`,
        });
      } finally {
        if (screenshots) await page.screenshot({ path: join(screenshots, `${name.replaceAll(/\W+/g, '-')}.png`) });
        await dashboard.close();
      }
    });
  }
  await browser.close();
}
