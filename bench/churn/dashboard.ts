import { gzipSync } from 'node:zlib';
import { Dashboard, launchChromium } from '../../test/support';
import { atMost, type Bench, duration, kilobytes, mebibytes, percentile, times } from '../harness/bench';
import type { Rig } from '../harness/rig';

const PAN_STEPS = 60;

// As text, since tsx adds helpers to functions that the page does not have.
const TIME_FRAMES = `{
  const request = requestAnimationFrame;
  const frames = (window.frameTimes = new Map());
  window.requestAnimationFrame = (callback) => request((time) => {
    const start = performance.now();
    callback(time);
    queueMicrotask(() => frames.set(time, (frames.get(time) ?? 0) + performance.now() - start));
  });
}`;

/** The map of the large cluster in Chromium. Its first load and panning are reported at once. */
export async function openDashboard(bench: Bench, { server }: Rig) {
  const browser = await launchChromium();
  const dashboard = await Dashboard.open(browser, `${server.url}/healthz`);
  const { page } = dashboard;
  const session = await page.context().newCDPSession(page);
  const scripts: Promise<Buffer>[] = [];
  const noteScript = (response) => response.request().resourceType() === 'script' && scripts.push(response.body());
  page.on('response', noteScript);
  await dashboard.goto(`/clusters/${(await server.cluster()).name}/map`);
  const canvas = page.locator('main canvas').first();
  await canvas.waitFor();
  await dashboard.settled();
  page.off('response', noteScript);

  const loads: PerformanceResourceTiming[] = await page.evaluate(
    'performance.getEntries().map((entry) => entry.toJSON())',
  );
  const sum = (sizes: number[]) => sizes.reduce((total, size = 0) => total + size, 0);
  bench.report({
    name: 'First map, all that is transferred',
    ...atMost(sum(loads.map(({ transferSize }) => transferSize)), 1e6, kilobytes),
    baseline: `uncompressed: ${kilobytes(sum(loads.map(({ decodedBodySize }) => decodedBodySize)))}`,
  });
  const bodies = await Promise.all(scripts);
  bench.report({
    name: "First page's JavaScript, gzipped",
    ...atMost(sum(bodies.map((body) => gzipSync(body).length)), 250_000, kilobytes),
    baseline: `uncompressed: ${kilobytes(sum(bodies.map(({ length }) => length)))}`,
  });

  // A map that fits cannot be panned. Barely zoomed in, it has the most nodes to draw.
  const box = await canvas.boundingBox();
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -100);
  await page.mouse.down();
  await page.evaluate(TIME_FRAMES);
  for (let step = 0; step < PAN_STEPS; step++)
    await page.mouse.move(x + 40 * Math.sin(step / 5), y + 40 * Math.cos(step / 5));
  await page.mouse.up();
  const frameMs: number[] = await page.evaluate('[...frameTimes.values()]');
  bench.report({
    name: 'Script for a frame while panning, p95',
    ...atMost(percentile(frameMs, 0.95), 16, duration),
    baseline: `median of ${frameMs.length}: ${duration(percentile(frameMs, 0.5))}`,
  });
  await page.reload();
  await dashboard.settled();

  return {
    async heapBytes(): Promise<number> {
      await session.send('HeapProfiler.collectGarbage');
      return (await session.send('Runtime.getHeapUsage')).usedSize;
    },
    async close(earlyBytes: number): Promise<void> {
      const lateBytes = await this.heapBytes();
      bench.report({
        name: `Dashboard's heap after ${bench.options.seconds} s of churn`,
        ...atMost(lateBytes / earlyBytes, 1.25, times),
        baseline: `${mebibytes(lateBytes)}, against ${mebibytes(earlyBytes)} a tenth of the way in`,
      });
      await dashboard.close();
      await browser.close();
    },
  };
}
