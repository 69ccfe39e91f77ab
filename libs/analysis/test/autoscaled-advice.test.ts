import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { savingsOf } from '@bayplan/analysis/usage';
import { container, node, viewOf } from '@bayplan/cluster/testing';
import { finish, sumOf } from '@bayplan/common';
import { mainOf, patched, replica, roomy, steady } from './advising';
import { sized, web } from './usage-samples';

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
