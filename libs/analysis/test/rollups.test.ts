import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { packCluster } from '@bayplan/analysis/capacity';
import { PackingRollup, WorkloadRollup } from '@bayplan/analysis/rollups';
import { finish, HOUR_MS } from '@bayplan/common';
import { needs, node, pod, viewOf } from '@bayplan/cluster/testing';

const START = Date.UTC(2026, 0, 5);

function rollupOf(values, firstAt = START) {
  const rollup = new WorkloadRollup();
  for (const [i, value] of values.entries()) {
    const reading = { time: firstAt + i * 30_000, weight: 30, coversMs: 30_000 };
    rollup.add([{ name: 'main', pod: 'a', cpuMillis: value / 1000, memoryBytes: value }], reading);
  }
  return rollup;
}

const stored = (rollup) => rollup.constructor.decode(rollup.encode());

describe('a workload rollup', () => {
  const value = fc.oneof(fc.constant(0), fc.nat(5000), fc.integer({ min: 1, max: 2 ** 40 }));

  it('keeps every quantile within 1% and the peak exact, however it is split, stored and merged', () =>
    fc.assert(
      fc.property(
        fc.array(fc.array(value, { minLength: 1, maxLength: 60 }), { minLength: 1, maxLength: 8 }),
        (parts) => {
          let total = new WorkloadRollup();
          for (const [i, part] of parts.entries()) {
            total.absorb(stored(rollupOf(part, START + i * HOUR_MS)));
            total = stored(total);
          }
          const sorted = parts.flat().sort((a, b) => a - b);
          const { memoryBytes, cpuMillis, coveredMs } = total.containers.get('main');
          for (const share of [0.01, 0.5, 0.95, 1]) {
            const exact = sorted[Math.ceil(share * sorted.length - 1e-9) - 1];
            expect(Math.abs(memoryBytes.quantile(share) - exact)).toBeLessThanOrEqual(exact * 0.010001);
            expect(Math.abs(cpuMillis.quantile(share) * 1000 - exact)).toBeLessThanOrEqual(exact * 0.010001);
          }
          expect(memoryBytes.peak).toBe(sorted.at(-1));
          expect(coveredMs).toBe(sorted.length * 30_000);
        },
      ),
      { seed: 5, numRuns: 200 },
    ));

  it('takes in the same readings and the same kill only once', () => {
    const [total, later] = [rollupOf([1, 2]), rollupOf([3], START + HOUR_MS)];
    later.addOomKill({ id: 7, container: 'main', at: START, limitBytes: 9 });
    total.absorb(later);
    const once = total.encode();
    total.absorb(later);
    expect(total.encode()).toEqual(once);
    expect([...stored(total).containers.get('main').oomKills]).toEqual([[7, 9]]);
  });

  it('does not cover the same time twice across a quick restart', () => {
    const total = rollupOf([1]);
    total.absorb(rollupOf([1], START + 5000));
    expect(total.containers.get('main').coveredMs).toBe(35_000);
  });

  it('takes throttling and peaks that come later from another source, once', () => {
    const [total, detail] = [rollupOf([1000, 2000, 3000]), new WorkloadRollup()];
    const replicas = [
      { name: 'main', peakMemoryBytes: 9000, cfs: { periods: 600, throttledPeriods: 300 } },
      { name: 'main', ageMs: 1000, peakCpuMillis: 700, cfs: { periods: 600, throttledPeriods: 600 } },
    ];
    detail.addDetail(replicas, { time: START + 60_000, coversMs: 60_000 });
    total.absorb(detail);
    total.absorb(detail);
    const seen = stored(total).containers.get('main');
    expect(seen).toMatchObject({
      coveredMs: 90_000,
      throttling: { readMs: 60_000, throttledMs: 60_000, periods: 600, throttledPeriods: 300, atStartupMs: 60_000 },
      startup: { cpuMillis: 700 },
    });
    expect([seen.memoryBytes.peak, seen.memoryBytes.quantile(1)]).toEqual([9000, expect.closeTo(3000, -2)]);
  });

  it('does not grow with readings', () => {
    const steady = (count) => rollupOf(Array.from({ length: count }, (_, i) => 1e8 + (i % 50) * 1e6)).encode().length;
    expect(steady(100_000)).toBeLessThan(Math.min(300, 2 * steady(100)));
  });

  it('reads the first stored format, and refuses what it cannot read', () => {
    const bytes = Buffer.from(
      '0180b0d0dbb833e0d40301046d61696e90bf0503b4051e231e4b1ee807a846038e081e221e4b1ec0843dc0a8a50400',
      'hex',
    );
    const { memoryBytes, coveredMs } = WorkloadRollup.decode(bytes).containers.get('main');
    expect([memoryBytes.quantile(0.5), memoryBytes.peak, coveredMs]).toEqual([expect.closeTo(2000, -2), 9000, 90_000]);
    expect(stored(WorkloadRollup.decode(bytes)).containers.get('main')).toMatchObject({
      coveredMs: 90_000,
      throttling: { readMs: 0 },
      startup: undefined,
      lead: { comparedWeight: 0 },
    });
    expect(() => WorkloadRollup.decode(bytes.subarray(0, 20))).toThrow('cut short');
    expect(() => WorkloadRollup.decode(Uint8Array.of(3))).toThrow('newer Bayplan');
  });
});

describe('a packing rollup', () => {
  const point = (cpu, cpuMillis?) => {
    const usage = { time: 0, nodes: new Map(cpuMillis ? [['a', { cpuMillis, memoryBytes: 1 }]] : []), pods: new Map() };
    return finish(packCluster(viewOf(node('a'), pod('p', { nodeName: 'a', ...needs(cpu) })), usage)).cluster;
  };

  it('keeps the means of each five minutes, in which missing usage is not zero', () => {
    const [first, second] = [new PackingRollup(), new PackingRollup()];
    first.add(point('1', 600), START);
    first.add(point('1'), START + 60_000);
    second.add(point('4', 1000), START + 120_000);
    second.add(point('4'), START + 20 * 60_000);
    const total = stored(first);
    total.absorb(second);
    total.absorb(second);
    expect(
      [...stored(total).steps].map(([offsetMs, mean]) => [offsetMs / 60_000, mean.point().cpuMillis]),
    ).toMatchObject([
      [0, { allocatable: 4000, requested: 2000, used: 800, measured: 4000 }],
      [20, { allocatable: 4000, requested: 4000, used: null, measured: 0 }],
    ]);
  });
});
