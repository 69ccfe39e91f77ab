import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { controllerOf, isActive } from '@bayplan/cluster';
import { finish } from '@bayplan/common';
import {
  argoRevision,
  argoRollout,
  budget,
  controller,
  needs,
  node,
  recordOf,
  rolledOut,
  viewOf,
} from '@bayplan/cluster/testing';
import { extraPodsOf, inPlaceRestartOf, restartOf, simulate, splitByWeight, stagesOf } from '@bayplan/simulator';

const WEB = { namespace: 'shop', kind: 'Rollout', name: 'web' };
const weights = (...all) => all.map((setWeight) => ({ setWeight }));
const routed = (steps, more?) => ({ canary: { trafficRouting: {}, steps, ...more } });
const sizes = (replicas, strategy) =>
  stagesOf(recordOf(argoRollout('web', { replicas, strategy }))).map(({ fresh, stable }) => `${fresh}+${stable}`);

/** Each pod takes one core of the only node. */
const onCores = (cpu, replicas, strategy, ...more) =>
  viewOf(
    node('a', { cpu: String(cpu) }),
    rolledOut('web', Array(replicas).fill('a'), { strategy, podSpec: needs('1') }),
    more,
  );

function roll(view, rollout = restartOf(view, WEB, controllerOf(view, WEB).template, undefined, 'new')) {
  const simulation = finish(simulate(view, [{ type: 'roll-out', rollout }]));
  const { finished } = simulation.events.findLast(({ type }) => type === 'rollout-rested');
  return { finished, fewest: simulation.fewestReplicas(WEB).ready, pods: podsIn(simulation.view) };
}

/** Such as "new@a". */
const podsIn = (view) =>
  [...view.podsOf(WEB)]
    .filter(isActive)
    .map((pod) => `${pod.labels['rollouts-pod-template-hash']}@${pod.node ?? '-'}`)
    .sort();

describe('the sizes of the revisions', () => {
  it.each([
    [10, 10, false, 1, 9],
    [10, 1, false, 1, 9],
    [10, 1, true, 1, 10],
    [10, 99, false, 9, 1],
    [10, 15, false, 2, 8],
    [3, 25, true, 1, 3],
    [1, 49, false, 0, 1],
    [1, 50, false, 1, 0],
    [1, 10, true, 1, 1],
  ])('%i replicas at weight %i, with surge %s, are %i new and %i stable', (replicas, weight, surge, fresh, stable) => {
    expect(splitByWeight(replicas, weight, surge)).toEqual({ fresh, stable });
  });

  it('keep the stable revision whole behind a traffic router, unless it scales dynamically', () => {
    const steps = [
      ...weights(10),
      { setCanaryScale: { replicas: 3 } },
      { setCanaryScale: { matchTrafficWeight: true } },
    ];
    expect(sizes(4, routed(steps))).toEqual(['1+4', '3+4', '1+4', '4+0']);
    expect(sizes(4, routed(weights(25, 75), { dynamicStableScale: true }))).toEqual(['1+3', '3+1', '4+0']);
    expect(sizes(4, routed(weights(1), { minPodsPerReplicaSet: 2 }))).toEqual(['2+4', '4+0']);
  });

  it('show a preview before a blue-green is scaled up in full', () => {
    expect(sizes(4, { blueGreen: { previewReplicaCount: 1 } })).toEqual(['1+4', '4+0']);
  });
});

describe('an update', () => {
  it('finishes exactly where there is room for its extra pods, and keeps the replicas that its strategy promises', () => {
    const steps = fc.array(fc.integer({ min: 0, max: 100 }), { maxLength: 3 });
    const rising = steps.map((all) => weights(...all.sort((a, b) => a - b)));
    const strategies = fc.oneof(
      fc.record({ canary: fc.record({ steps: rising, maxSurge: fc.nat(2), maxUnavailable: fc.nat(1) }) }),
      fc.tuple(rising, fc.boolean()).map(([all, dynamicStableScale]) => routed(all, { dynamicStableScale })),
      fc.option(fc.nat(2), { nil: undefined }).map((previewReplicaCount) => ({ blueGreen: { previewReplicaCount } })),
    );
    fc.assert(
      fc.property(fc.integer({ min: 2, max: 6 }), strategies, (replicas, strategy) => {
        const extra = extraPodsOf(recordOf(argoRollout('web', { replicas, strategy })));
        const { maxSurge, maxUnavailable = 0 } = strategy.canary ?? {};
        const { finished, fewest, pods } = roll(onCores(replicas + extra, replicas, strategy));
        expect([finished, pods]).toEqual([true, Array(replicas).fill('new@a')]);
        expect(fewest).toBeGreaterThanOrEqual(replicas - (maxSurge === 0 ? 1 : maxUnavailable));
        expect(extra > 0 && roll(onCores(replicas + extra - 1, replicas, strategy)).finished).toBe(false);
      }),
      { seed: 17, numRuns: 80 },
    );
  });

  it("keeps new pods off the stable ones' nodes where the strategy requires that", () => {
    const strategy = { blueGreen: { antiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} } } };
    const web = rolledOut('web', ['a', 'b'], { strategy });
    expect(roll(viewOf(node('a'), node('b'), node('c'), web)).pods).toEqual(['new@c', 'new@c']);
    expect(roll(viewOf(node('a'), node('b'), web))).toMatchObject({
      finished: false,
      pods: ['abc12@a', 'abc12@b', 'new@-', 'new@-'],
    });
  });

  it('follows from a change to the Deployment that it refers to', () => {
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'base' };
    const base = (cpu) =>
      controller('Deployment', 'base', { replicas: 0, labels: { app: 'web' }, podSpec: needs(cpu) });
    const view = viewOf(node('a'), base('100m'), rolledOut('web', ['a', 'a'], { workloadRef }));
    const after = finish(simulate(view, [{ type: 'apply-workload', controller: recordOf(base('1')) }])).view;
    const cpu = [...after.podsOf(WEB)].filter(isActive).map(({ spec }) => spec.containers[0].requests.cpu);
    expect([cpu, after.count('Pod')]).toEqual([[1000, 1000], 2]);
  });
});

it('restarts pods within their revision and without a surge, as far as a budget allows', () => {
  const restart = (view) => roll(view, inPlaceRestartOf(view, controllerOf(view, WEB)));
  expect(restart(onCores(3, 3, { blueGreen: {} }))).toEqual({
    finished: true,
    fewest: 2,
    pods: Array(3).fill('abc12@a'),
  });
  expect(restart(onCores(3, 3, { blueGreen: {} }, budget('web', { maxUnavailable: 0 })))).toMatchObject({
    finished: false,
    fewest: 3,
  });
});

it('scales both revisions of a canary that waits at a step', () => {
  const status = { currentPodHash: 'new', stableRS: 'old', currentStepIndex: 1 };
  const view = viewOf(
    node('a'),
    argoRollout('web', { replicas: 2, status, strategy: { canary: { steps: [...weights(50), { pause: {} }] } } }),
    argoRevision('web', 'old', ['a']),
    argoRevision('web', 'new', ['a']),
  );
  const { view: after } = finish(simulate(view, [{ type: 'scale', workload: WEB, replicas: 4 }]));
  expect(podsIn(after)).toEqual(['new@a', 'new@a', 'old@a', 'old@a']);
});
