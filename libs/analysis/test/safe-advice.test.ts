import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WorkloadRollup } from '@bayplan/analysis/rollups';
import {
  allocatableOfCluster,
  replicaReadingsOf,
  savingsOf,
  summariseUsage,
  withPatches,
  workloadUsage,
} from '@bayplan/analysis/usage';
import { clusterInfo } from '@bayplan/cluster';
import { container, node, pod, recordOf, viewOf } from '@bayplan/cluster/testing';
import { DAY_MS, finish, HOUR_MS, MINUTE_MS, sumOf } from '@bayplan/common';
import { MI, sample, sized, START, web, WEB } from './usage-samples';

const STEP_MS = 5 * MINUTE_MS;
const DAY = DAY_MS / STEP_MS;

const replica = (cpuMillis, more = {}) => ({ name: 'main', pod: 'a', cpuMillis, memoryBytes: 100 * MI, ...more });
const throttled = (share, periods = 3000) => ({ cfs: { periods, throttledPeriods: share * periods } });

function readings(replicasAt, { steps = DAY, first = 0, stepMs = STEP_MS, ...more } = {}) {
  const rollup = new WorkloadRollup();
  for (let step = first; step < first + steps; step++)
    rollup.add(replicasAt(step), { time: START + step * stepMs, weight: stepMs / 1000, coversMs: stepMs, ...more });
  return rollup;
}

const steady = (...replicas) => readings(() => replicas, { steps: 1, stepMs: DAY_MS });

const contextOf = (view) => ({
  view,
  allocatable: allocatableOfCluster(view),
  period: { from: START, to: START + 7 * DAY_MS },
});
const usageOf = (objects, rollup) => workloadUsage(contextOf(viewOf(objects)), WEB, rollup);
const mainOf = (objects, rollup) => usageOf(objects, rollup).containers[0];

function patched(objects, rollup) {
  const context = contextOf(viewOf(node('a', { cpu: '16' }), objects));
  return finish(withPatches(context, [workloadUsage(context, WEB, rollup)]))[0];
}

const roomy = web(sized({ cpu: '2', memory: '1Gi' }));
const limited = web(sized({ cpu: '1', memory: '1Gi' }, { cpu: '2' }));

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

describe('a VerticalPodAutoscaler', () => {
  const vpa = (spec, name = 'sizer') => ({
    apiVersion: 'autoscaling.k8s.io/v1',
    kind: 'VerticalPodAutoscaler',
    metadata: { namespace: 'shop', name },
    spec: { targetRef: { kind: 'Deployment', name: 'web' }, ...spec },
    status: { recommendation: { containerRecommendations: [{ containerName: 'main', target: { cpu: '250m' } }] } },
  });
  const policies = (...containerPolicies) => ({ resourcePolicy: { containerPolicies } });
  const OFF = { updatePolicy: { updateMode: 'Off' } };

  it.each([
    ['by default', [vpa({})], [true, true]],
    ['at creation only', [vpa({ updatePolicy: { updateMode: 'Initial' } })], [true, true]],
    ['that is off', [vpa(OFF)], [false, false]],
    ['beside one that is off', [vpa(OFF, 'a'), vpa({}, 'b')], [true, true]],
    ['of another workload', [vpa({ targetRef: { kind: 'StatefulSet', name: 'web' } })], [false, false]],
    ['for memory', [vpa(policies({ containerName: '*', controlledResources: ['memory'] }))], [false, true]],
    ['for no resource', [vpa(policies({ containerName: '*', controlledResources: [] }))], [false, false]],
    [
      'for other containers',
      [vpa(policies({ containerName: '*' }, { containerName: 'main', mode: 'Off' }))],
      [false, false],
    ],
    [
      'for this container',
      [vpa(policies({ containerName: '*', mode: 'Off' }, { containerName: 'main' }))],
      [true, true],
    ],
  ])('%s', (_, vpas, defers) => {
    const { cpuMillis, memoryBytes } = mainOf([roomy, vpas], steady(replica(100)));
    expect([cpuMillis, memoryBytes].map(({ recommendation }) => recommendation.code ?? recommendation.outcome)).toEqual(
      defers.map((does) => (does ? 'vertically-autoscaled' : 'change')),
    );
  });

  it('has its recommendation shown', () => {
    expect(mainOf([roomy, vpa({})], steady(replica(100))).cpuMillis.recommendation.reason).toContain('recommends 250m');
    expect(mainOf([roomy, vpa(OFF)], steady(replica(100))).cpuMillis.verticalAutoscaler).toEqual({
      name: 'sizer',
      setsRequest: false,
      request: 250,
    });
  });
});

describe('a HorizontalPodAutoscaler', () => {
  const at = (averageUtilization) => ({ resource: { name: 'cpu', target: { averageUtilization } } });
  const hpa = (metrics, metadata = {}) => ({
    kind: 'HorizontalPodAutoscaler',
    metadata: { namespace: 'shop', name: 'scaler', ...metadata },
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'web' }, metrics },
  });
  const stepsOf = ({ autoscalerChange }) =>
    autoscalerChange.command
      .split(' &&\n')
      .map((line) => /dry-run|rollout|patch (hpa|deployment)(?!.*dry-run)/.exec(line)[0]);

  it('gets a higher target after the rollout of a lower request, which the plain patch leaves alone', () => {
    const report = patched([roomy, hpa([at(40)])], steady(replica(869)));
    expect(report).toMatchObject({
      containers: [{ cpuMillis: { recommendation: { code: 'autoscaled' }, withTarget: { request: 1000 } } }],
      autoscalerChange: {
        autoscaler: 'scaler',
        targets: [{ resource: 'cpu', container: null, fromPercent: 40, toPercent: 80 }],
      },
    });
    expect(report.patch.body).not.toContain('cpu');
    expect(report.autoscalerChange.command).toContain('{"cpu":"1","memory":"115Mi"}');
    expect(stepsOf(report)).toEqual(['dry-run', 'patch deployment', 'rollout', 'patch hpa']);
    const view = viewOf(node('a', { cpu: '16' }), roomy);
    expect(finish(savingsOf(view, [report])).released.cpuMillis).toBe(2000);
  });

  it('gets a lower target before a higher request', () => {
    expect(stepsOf(patched([roomy, hpa([at(80)])], steady(replica(2500))))).toEqual(['patch hpa', 'patch deployment']);
  });

  it('gets no target over 90%', () => {
    const { containers, autoscalerChange } = patched([roomy, hpa([at(45)])], steady(replica(10)));
    expect([containers[0].cpuMillis.withTarget.request, autoscalerChange.targets[0].toPercent]).toEqual([1000, 90]);
  });

  it('does not mind the request where its target is an amount', () => {
    const metric = { resource: { name: 'cpu', target: { averageValue: '500m' } } };
    expect(patched([roomy, hpa([metric])], steady(replica(100)))).toMatchObject({
      autoscalerChange: null,
      patch: { body: expect.stringContaining('115m') },
    });
  });

  it('is not patched behind the back of KEDA', () => {
    const ownerReferences = [{ kind: 'ScaledObject', name: 'events', controller: true }];
    expect(patched([roomy, hpa([at(40)], { ownerReferences })], steady(replica(869))).autoscalerChange).toMatchObject({
      targets: [{ toPercent: 80 }],
      command: null,
      notes: [
        expect.stringContaining('ScaledObject events would undo'),
        expect.stringContaining('Raise the target only'),
      ],
    });
  });

  it('gets no command where the rollout cannot be awaited', () => {
    const [deployment, ...rest] = roomy;
    const paused = { ...deployment, spec: { ...deployment.spec, paused: true } };
    expect(patched([paused, rest, hpa([at(40)])], steady(replica(869))).autoscalerChange.command).toBeNull();
  });

  it.each([
    ['more than one', [roomy, hpa([at(40)]), hpa([at(50)], { name: 'second' })], 869],
    ['was not read', [roomy, hpa(undefined)], 869],
    ['over 90%', [roomy, hpa([at(85)])], 100],
    ['under 20%', [roomy, hpa([at(40)])], 9000],
    [
      'proxy has no request',
      [web({ containers: [container({ cpu: '2' }), container({}, { name: 'proxy' })] }), hpa([at(40)])],
      869,
    ],
  ])('gets no change: %s', (reason, objects, used) => {
    expect(mainOf(objects, steady(replica(used))).cpuMillis).toMatchObject({
      withTarget: null,
      recommendation: { code: 'autoscaled', reason: expect.stringContaining(reason) },
    });
  });

  it('keeps request times target, for the pod with its sidecar and for one container', () => {
    const [millis, percent] = [fc.integer({ min: 20, max: 2000 }), fc.integer({ min: 20, max: 120 })];
    let changes = 0;
    fc.assert(
      fc.property(
        fc.tuple(millis, millis),
        fc.tuple(millis, millis),
        percent,
        fc.option(percent),
        (asked, used, ofPod, ofMain) => {
          const proxy = container({ cpu: `${asked[1]}m` }, { name: 'proxy', restartPolicy: 'Always' });
          const own = ofMain ? [{ containerResource: { ...at(ofMain).resource, container: 'main' } }] : [];
          const objects = [
            web({ ...sized({ cpu: `${asked[0]}m` }), initContainers: [proxy] }, ['a']),
            hpa([at(ofPod), ...own]),
          ];
          const { containers, patch, autoscalerChange } = patched(
            objects,
            steady(replica(used[0]), replica(used[1], { name: 'proxy' })),
          );
          expect(patch.body).not.toContain('cpu');
          changes += Number(autoscalerChange !== null);
          for (const [name, before] of [
            [null, ofPod],
            ['main', ofMain],
          ].filter(([, target]) => target)) {
            const counted = containers
              .filter((one) => one.name === (name ?? one.name))
              .map(({ cpuMillis }) => cpuMillis);
            const after = autoscalerChange?.targets.find((target) => target.container === name)?.toPercent ?? before;
            const was = before * sumOf(counted, ({ request }) => request);
            const is = after * sumOf(counted, ({ request, withTarget }) => withTarget?.request ?? request);
            expect(Math.abs(is / was - 1)).toBeLessThan(0.026);
            expect(after).toBeGreaterThanOrEqual(20);
            expect(after).toBeLessThanOrEqual(Math.max(90, before));
          }
        },
      ),
      { seed: 18, numRuns: 80 },
    );
    expect(changes).toBeGreaterThan(30);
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
