import { expect, it, onTestFinished } from 'vitest';
import { node, viewOf } from '@bayplan/cluster/testing';
import { PRICE_SERIES, Prometheus } from '@bayplan/prometheus';
import { MetricsStore, samplesOf } from '../../../test/support/metrics-store';
import { needs } from '../../../test/support/needs';
import { PriceReaders } from '../src/prices/price-readers';
import { Settings } from '../src/settings';

needs('prometheus', 'promtool')('prices from Prometheus', () => {
  it('outlast its outage, and series that vanish, and follow a reload', async () => {
    const samples = samplesOf(Date.now() - 300_000, Date.now() + 3_600_000, 0.2);
    const store = await MetricsStore.start([{ name: PRICE_SERIES.opencost, labels: { node: 'a' }, samples }]);
    onTestFinished(() => store.stop());
    const [given, logged, observers] = [[], [], []];
    const log = (line) => logged.push(line);
    const cluster = {
      view: viewOf(node('a')),
      hasSynced: true,
      log: { warn: log, info: log },
      observe: (observer) => observers.push(observer),
      setPrices: (prices) => given.push(prices),
    };
    const priceMetrics = { sources: ['opencost'], currency: 'USD' };
    const clusters = [{ name: 'test', prometheus: new Prometheus({ url: store.url }) }];
    const settings = new Settings({ clusters, config: { priceMetrics }, configure: (config) => config });
    const readers = new PriceReaders({ named: () => cluster }, settings);
    onTestFinished(() => readers.onModuleDestroy());
    const refresh = observers[0].synced;

    refresh();
    await expect.poll(() => given).toMatchObject([{ source: 'opencost', nodePrices: [{ hourly: 0.2 }] }]);
    await store.stop();
    refresh();
    await expect.poll(() => logged).toEqual([expect.stringMatching(/^Cannot read prices: Prometheus at/)]);
    await store.restart();
    cluster.view = viewOf(node('unknown-to-opencost'));
    refresh();
    await expect.poll(() => logged[1]).toBe('Can read prices again');
    expect(given).toHaveLength(1);

    cluster.view = viewOf(node('a'));
    settings.replace({ priceMetrics: { ...priceMetrics, currency: 'EUR' } });
    await expect.poll(() => given.map(({ currency }) => currency)).toEqual(['USD', 'EUR']);
  });
});
