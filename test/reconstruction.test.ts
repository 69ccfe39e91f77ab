import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { CASES, ONLY_A } from '../libs/prometheus/test/placement-cases';
import { Story } from '../libs/prometheus/test/story';
import { BayplanServer, MetricsStore, runBayplan, scratch } from './support';
import { needs } from './support/needs';

const { play, says } = CASES['nodes that were cordoned'];

needs('prometheus', 'promtool')('a saved cluster with a Prometheus', () => {
  let [store, source] = [];
  beforeAll(async () => {
    const [story, file] = [play(new Story('saved')), join(scratch(), 'cluster.json')];
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: story.objects }));
    store = await MetricsStore.start(story.series());
    source = ['-f', file, '--prometheus-url', store.url];
  });
  afterAll(() => store?.stop());

  it.each([
    [['check'], `b and c were cordoned. ${ONLY_A} This is reconstructed from Prometheus.`],
    [['findings', 'node-colocation:shop:Deployment:app'], 'This is reconstructed from Prometheus.'],
    [['explain', 'shop/app-2'], ONLY_A],
  ])('has a reconstructed cause in %j', async (command, text) => {
    expect((await runBayplan([...command, ...source])).stdout.replaceAll(/\s+/g, ' ')).toContain(text);
  });

  it('has one in the API', async () => {
    const server = await BayplanServer.start({ args: source });
    onTestFinished(async () => void (await server.stop()));
    await expect
      .poll(() => server.get('findings/node-colocation:shop:Deployment:app'))
      .toMatchObject({ message: says, causes: [{ certain: true, reconstructed: true }] });
    await expect.poll(async () => (await server.get('pods/shop/app-2/explanation')).reconstructed).toContain(ONLY_A);
  });
});
