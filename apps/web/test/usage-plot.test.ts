import { expect, it } from 'vitest';
import { CPU, MEMORY } from '../src/capacity/resources';
import { dotsOf, scaleOf } from '../src/usage/scatter';

const container = (name, request, p95) => ({
  name,
  cpuMillis: { request, p95, peak: 9999 },
  memoryBytes: { request: 2 ** 30, p95: 1, peak: 2 ** 29 },
});
const workloads = [
  {
    risks: [{ code: 'oom-killed', container: 'app' }],
    containers: [container('app', 2000, 150), container('idle', null, 0), container('unread', 100, null)],
  },
];

it('plots the p95 of CPU and the peak of memory, and leaves out what is unknown', () => {
  expect(dotsOf(workloads, CPU)).toMatchObject({
    dots: [
      { container: 'idle', request: null, used: 0 },
      { container: 'app', request: 2000, used: 150, atRisk: false },
    ],
    unknown: 1,
  });
  expect(dotsOf(workloads, MEMORY).dots[0]).toMatchObject({ container: 'app', used: 2 ** 29, atRisk: true });
});

it('has a place on its logarithmic scale for every amount, zero included', () => {
  const { ticks, along } = scaleOf(dotsOf(workloads, CPU).dots, CPU);
  expect(ticks).toEqual([1, 10, 100, 1000, 10_000]);
  expect([along(0), along(100)]).toEqual([0, 0.5]);
  expect(scaleOf([], MEMORY).ticks).toHaveLength(2);
});
