import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WorkloadRollup } from '@bayplan/analysis/rollups';
import { allocatableOfCluster, replicaReadingsOf, summariseUsage, workloadUsage } from '@bayplan/analysis/usage';
import { clusterInfo } from '@bayplan/cluster';
import { pod, recordOf, viewOf } from '@bayplan/cluster/testing';
import { HOUR_MS, MINUTE_MS } from '@bayplan/common';
import {
  contextOf,
  DAY,
  limited,
  mainOf,
  patched,
  readings,
  replica,
  roomy,
  steady,
  STEP_MS,
  throttled,
  usageOf,
} from './advising';
import { MI, sample, sized, START, web, WEB } from './usage-samples';

describe('the data behind advice', () => {
  const hourly = (steps, first = 0) => readings(() => [replica(100)], { steps, first, stepMs: HOUR_MS });

  it('covers a week only with every day of one', () => {
    expect(mainOf(roomy, hourly(72)).data).toEqual({
      seconds: 72 * 3600,
      coversWeek: false,
      note: "3 days of data, which does not cover a week's cycle",
    });
    expect(mainOf(roomy, WorkloadRollup.decode(hourly(165).encode())).data.coversWeek).toBe(true);
    const workingDays = hourly(120);
    workingDays.absorb(hourly(120, 168));
    expect(mainOf(roomy, workingDays).data).toMatchObject({ seconds: 240 * 3600, coversWeek: false });
  });

  it('is said to lack what could not be read, once, and still gives advice', () => {
    const view = viewOf(limited);
    view.put(clusterInfo(undefined, ['VerticalPodAutoscaler']));
    const report = workloadUsage(
      contextOf(view),
      WEB,
      readings(() => [replica(100)], { killsUnread: true }),
    );
    expect(report).toMatchObject({
      unknowns: ['throttling', 'oom-kills', 'vertical-autoscalers', 'start-up'],
      containers: [{ throttling: null, cpuMillis: { recommendation: { request: 115 } } }],
    });
    expect(summariseUsage([report, report], allocatableOfCluster(view)).cluster.caveat).toBe(
      'CPU throttling, OOM kills and VerticalPodAutoscalers could not be read, so the advice may miss some.',
    );
  });

  it('is said to cover only some workloads, where the others have no usage', () => {
    const view = viewOf(roomy);
    const measured = usageOf(roomy, steady(replica(100, { ageMs: 0 })));
    const unmeasured = workloadUsage(contextOf(view), WEB, undefined);
    const caveatOf = (...reports) => summariseUsage(reports, allocatableOfCluster(view)).cluster.caveat;
    expect(caveatOf(measured, unmeasured, unmeasured)).toBe(
      'The waste counts only the 1 of 3 workloads whose usage is known.',
    );
    expect(caveatOf(measured, measured)).toBeNull();
    expect(caveatOf(unmeasured)).toBeNull();
  });

  it('lacks nothing where all was read, or where there is no limit to throttle', () => {
    expect(usageOf(limited, steady(replica(100, { ageMs: 0, ...throttled(0) }))).caveat).toBeNull();
    expect(usageOf(roomy, steady(replica(100, { ageMs: 0 }))).caveat).toBeNull();
  });
});

describe('throttling', () => {
  const during = (steps, cfs) =>
    readings((step) => [replica(100, step < steps ? cfs : throttled(0)), replica(100, throttled(0))]);

  it('of one replica for a quarter of an hour stops every cut, and is a risk and no waste', () => {
    const refusal = { recommendation: { code: 'throttled' } };
    expect(usageOf(limited, during(3, throttled(0.3)))).toMatchObject({
      waste: { cpuMillis: 0, memoryBytes: 0 },
      risks: [
        { code: 'cpu-throttled', message: expect.stringContaining('for 15m. Raise or remove its CPU limit of 2') },
      ],
      containers: [{ throttling: { seconds: 900 }, cpuMillis: refusal, memoryBytes: refusal }],
    });
  });

  it.each([
    ['brief', 2, throttled(0.9)],
    ['slight', DAY, throttled(0.2)],
    ['of a container that hardly runs', DAY, throttled(0.5, 20)],
  ])('is noise where it is %s', (_, steps, cfs) => {
    expect(usageOf(limited, during(steps, cfs))).toMatchObject({
      risks: [],
      containers: [{ cpuMillis: { recommendation: { request: 115 } } }],
    });
  });
});

describe('start-up', () => {
  const jvm = (cpuMillis) =>
    readings((step) => [step === 0 ? replica(cpuMillis, { ageMs: STEP_MS, peakMemoryBytes: 600 * MI }) : replica(100)]);

  it('sets a floor under the CPU request, and is in the peak of memory', () => {
    expect(usageOf(roomy, jvm(1200))).toMatchObject({
      waste: { cpuMillis: 2 * 800 },
      containers: [
        {
          cpuMillis: {
            startupPeak: 1200,
            recommendation: { request: 1200, reason: expect.stringContaining('to start') },
          },
          memoryBytes: { recommendation: { request: 690 * MI, reason: 'The peak of 600Mi at start-up, plus 15%.' } },
        },
      ],
    });
  });

  it('raises no CPU request, and is no peak where it is only a busy moment', () => {
    expect(mainOf(roomy, jvm(5000)).cpuMillis.recommendation.outcome).toBe('keep');
    expect(mainOf(roomy, jvm(180)).cpuMillis).toMatchObject({ startupPeak: null, recommendation: { request: 120 } });
  });

  it("is dated from a live pod's start, or from its container's kill", () => {
    const ago = (minutes) => new Date(START - minutes * MINUTE_MS).toISOString();
    const kill = { name: 'main', lastState: { terminated: { reason: 'OOMKilled', finishedAt: ago(1) } } };
    const pods = [{ startTime: ago(60) }, { startTime: ago(60), containerStatuses: [kill] }, {}].map((status) =>
      recordOf({ ...pod('p', { nodeName: 'a' }), status: { phase: 'Running', ...status } }),
    );
    expect(replicaReadingsOf(pods, sample({ p: [1, 1] })).map(({ ageMs }) => ageMs)).toEqual([
      HOUR_MS,
      MINUTE_MS,
      undefined,
    ]);
  });
});

describe('one busy replica among forty', () => {
  const busy = (which) =>
    readings((step) => Array.from({ length: 40 }, (_, i) => replica(i === which(step) ? 800 : 5, { pod: `web-${i}` })));

  it.each([
    ['stays', () => 0],
    ['moves every two hours', (step) => Math.floor(step / 24)],
    ['works for three hours a day', (step) => (step < 36 ? 0 : -1)],
  ])('is sized for when it %s', (_, which) => {
    expect(usageOf(roomy, busy(which))).toMatchObject({
      waste: { cpuMillis: 2 * 1200 },
      containers: [
        { leaderP95Millis: 800, cpuMillis: { p95: expect.closeTo(5, 0), recommendation: { request: 920 } } },
      ],
    });
  });

  it.each([
    ['is another each time', (step) => step % 40],
    ['works for an hour a day', (step) => (step < 12 ? 0 : -1)],
  ])('is left to the p95 when it %s', (_, which) => {
    expect(mainOf(roomy, busy(which))).toMatchObject({
      leaderP95Millis: null,
      cpuMillis: { recommendation: { request: 10 } },
    });
  });

  it('is a risk where it uses far more than its request', () => {
    expect(
      usageOf(
        web(sized({ cpu: '10m', memory: '1Gi' })),
        busy(() => 0),
      ).risks,
    ).toMatchObject([{ code: 'cpu-above-request' }]);
  });
});

describe('the QoS class', () => {
  it.each([
    ['Guaranteed', 'Burstable', sized({}, { cpu: '500m', memory: '1Gi' })],
    ['BestEffort', 'Burstable', sized({})],
    ['Burstable', 'Guaranteed', sized({ cpu: '10m', memory: '10Mi' }, { cpu: '100m', memory: '100Mi' })],
  ])('is said to go from %s to %s', (from, to, spec) => {
    expect(patched(web(spec), steady(replica(100)))).toMatchObject({
      qosChange: { from, to },
      notes: [expect.stringContaining(`from ${from} to ${to}`)],
    });
  });

  it('can stay while exclusive CPUs go', () => {
    expect(patched(web(sized({}, { cpu: '1', memory: '115Mi' })), steady(replica(1000)))).toMatchObject({
      qosChange: null,
      notes: [expect.stringContaining('exclusive CPUs')],
    });
  });
});

describe('any readings', () => {
  const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
  const anyReplica = fc.record({
    cpuMillis: fc.oneof(fc.nat(20), fc.nat(3000)),
    memoryBytes: fc.nat(2000 * MI),
    ageMs: optional(fc.nat(HOUR_MS)),
    peakMemoryBytes: optional(fc.nat(3000 * MI)),
    cfs: optional(fc.nat(12_000).map((throttledPeriods) => ({ periods: 36_000, throttledPeriods }))),
  });
  const anyHours = fc
    .array(fc.array(anyReplica, { minLength: 1, maxLength: 3 }), { minLength: 20, maxLength: 26 })
    .map((hours) => hours.map((replicas) => replicas.map((one, i) => ({ ...one, name: 'main', pod: `web-${i}` }))));
  const rollupOf = (hours, first = 0, end = hours.length) =>
    readings((step) => hours[step], { first, steps: end - first, stepMs: HOUR_MS });

  it('lower nothing after throttling or a kill', () =>
    fc.assert(
      fc.property(anyHours, fc.nat(4000), fc.nat(4000), fc.boolean(), (hours, cpu, memory, isKilled) => {
        const calm = hours.map((replicas) => replicas.map((one) => ({ ...one, cfs: undefined })));
        if (!isKilled) calm[7][0].cfs = throttled(0.26, 36_000).cfs;
        const rollup = rollupOf(calm);
        if (isKilled) rollup.addOomKill({ id: 1, container: 'main', at: START, limitBytes: 50 * MI });
        const { cpuMillis, memoryBytes } = mainOf(
          web(sized({ cpu: `${cpu}m`, memory: `${memory}Mi` }, { cpu: '4' })),
          rollup,
        );
        expect(cpuMillis.recommendation.request ?? cpu).toBeGreaterThanOrEqual(cpu);
        expect(memoryBytes.recommendation.request ?? memory * MI).toBeGreaterThanOrEqual(memory * MI);
      }),
      { seed: 18, numRuns: 60 },
    ));

  it('give the same advice however they are grouped, stored and merged', () =>
    fc.assert(
      fc.property(anyHours, fc.infiniteStream(fc.noBias(fc.nat(99))), (hours, cuts) => {
        function merged(first, end) {
          const cut = first + Math.floor((cuts.next().value / 100) * (end - first));
          if (cut === first) return WorkloadRollup.decode(rollupOf(hours, first, end).encode());
          const total = merged(first, cut);
          total.absorb(merged(cut, end));
          return WorkloadRollup.decode(total.encode());
        }
        const total = merged(0, 10);
        total.absorb(merged(10, hours.length));
        const whole = rollupOf(hours);
        expect(total.encode()).toEqual(whole.encode());
        expect(usageOf(limited, total)).toEqual(usageOf(limited, whole));
      }),
      { seed: 18, numRuns: 60 },
    ));
});
