import { afterAll, beforeAll, expect, it } from 'vitest';
import { hourlyPriceOf } from '@bayplan/cluster';
import { node, recordOf, viewOf } from '@bayplan/cluster/testing';
import { MetricsStore, samplesOf, STORES } from '../../../test/support/metrics-store';
import { needs } from '../../../test/support/needs';
import { PRICE_SERIES, Prometheus, readPrices } from '../src';

const NOW = Date.now();
const LONG_AGO = NOW - 3 * 86_400_000;
const around = (time, value) => samplesOf(time - 600_000, time + 3_600_000, value);
const opencost = (name, value, labels = {}, time = NOW) => ({
  name: PRICE_SERIES.opencost,
  labels: { cluster: 'one', node: name, ...labels },
  samples: around(time, value),
});
const offering = (type, capacityType, zone, value, labels = {}) => ({
  name: PRICE_SERIES.karpenter,
  labels: { cluster: 'one', instance_type: type, capacity_type: capacityType, zone, ...labels },
  samples: around(NOW, value),
});
const SERIES = [
  opencost('a1', 0.5, { pod: 'earlier' }, LONG_AGO),
  opencost('a1', 0.2, { job: 'first' }),
  opencost('a1', 0.2, { job: 'second' }),
  opencost('a1', Number.NaN, { job: 'third' }),
  opencost('a1', 9, { cluster: 'two' }),
  opencost('host', 0.2, { exported_node: 'a2' }),
  opencost('a3', 0.3),
  opencost('b-zero', 0),
  opencost('b-nan', Number.NaN),
  opencost('gone', 5),
  offering('m', 'on-demand', 'a', 0.21, { pod: 'leader' }),
  offering('m', 'on-demand', 'a', 0.21, { pod: 'standby' }),
  offering('m', 'on-demand', 'b', 0.21),
  offering('m', 'spot', 'a', 0.07),
  offering('m', 'spot', 'b', 0.09),
  offering('m', 'reserved', 'a', 2.1e-8),
  offering('zero', 'on-demand', 'b', 0),
  offering('unseen', 'on-demand', 'a', 3),
];

const machine = (name, type = 'm', capacityType = 'on-demand', more?) =>
  node(name, {
    zone: name[0],
    labels: { 'node.kubernetes.io/instance-type': type, 'karpenter.sh/capacity-type': capacityType },
    ...more,
  });
const NODES = [machine('a1'), machine('a2'), machine('a3'), machine('b-zero', 'zero'), machine('b-nan', 'nan')];

for (const kind of STORES) {
  needs(kind, 'promtool')(`prices in a real ${kind}`, () => {
    let store;
    beforeAll(async () => void (store = await MetricsStore.start(SERIES, kind)));
    afterAll(() => store?.stop());

    function read(sources, { cluster = 'one', now = NOW, nodes = NODES } = {}) {
      const view = viewOf(nodes);
      view.setNow(now);
      return readPrices(new Prometheus({ url: store.url, labels: { cluster } }), view, { sources, currency: 'EUR' });
    }
    const pricesOf = (prices, nodes) => nodes.map((each) => hourlyPriceOf(prices, recordOf(each)));

    it("OpenCost's count once, are never zero, and reach new nodes of the same kind and size", async () => {
      const prices = await read(['opencost', 'karpenter']);
      expect(prices).toMatchObject({ source: 'opencost', currency: 'EUR', exceptions: { a3: 0.3 } });
      expect(pricesOf(prices, NODES)).toEqual([0.2, 0.2, 0.3, undefined, undefined]);
      const withGpu = machine('a9', 'm', 'on-demand', { extra: { 'nvidia.com/gpu': '1' } });
      expect(pricesOf(prices, [machine('c1'), machine('a8', 'm', 'spot'), withGpu])).toEqual([
        0.2,
        undefined,
        undefined,
      ]);
    });

    it('the list does not change as like nodes come and go', async () => {
      const [one, two] = [NODES.slice(0, 1), NODES.slice(0, 2)];
      expect(await read(['opencost'], { nodes: one })).toEqual(await read(['opencost'], { nodes: two }));
    });

    it("Karpenter's go by zone, and leave out reservations and types that were never seen", async () => {
      const prices = await read(['opencost', 'karpenter'], { nodes: [machine('c1'), machine('b2', 'zero')] });
      const spot = ['a1', 'b1', 'c1'].map((name) => machine(name, 'm', 'spot'));
      const none = [machine('a1', 'm', 'reserved'), machine('b1', 'zero'), machine('a1', 'unseen')];
      expect(prices.source).toBe('karpenter');
      expect(pricesOf(prices, [machine('c1'), ...spot])).toEqual([0.21, 0.07, 0.09, undefined]);
      expect(pricesOf(prices, none)).toEqual([undefined, undefined, undefined]);
    });

    it("a file has the prices of its time, or else today's, and a cluster without series has none", async () => {
      const at = async (now) => pricesOf(await read(['opencost'], { now }), NODES)[0];
      expect([await at(LONG_AGO), await at(LONG_AGO - 86_400_000)]).toEqual([0.5, 0.2]);
      expect(await read(['opencost', 'karpenter'], { cluster: 'three' })).toBeUndefined();
    });
  });
}
