import { describe, expect, it } from 'vitest';
import { argoRollout, needs, pod, rolledOut } from '@bayplan/cluster/testing';
import { against, ALONE, failing, linted, NEW_IMAGE, ON_EACH, running, told, web, zoned } from './linting';

const CANARY = { canary: { steps: [{ setWeight: 25 }] } };
const BLUE_GREEN = { blueGreen: { activeService: 'web' } };
const rollout = (strategy, podSpec?) => argoRollout('web', { replicas: 3, strategy, podSpec });

describe('a rollout that hangs on a Pending pod', () => {
  it.each([
    ['only the old pods are in the way', web(3, needs('3500m')), ['rollout-will-block web']],
    ['no node is large enough', web(3, needs('64')), ['unschedulable web']],
    ['the replicas would not all fit either', web(4, needs('3500m')), ['rollout-will-block web', 'unschedulable web']],
  ])('is told by its mistake where %s', async (_, changed, expected) => {
    const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
    const manifests = [{ ...changed, spec: { ...changed.spec, strategy } }];
    expect(await failing(manifests, against(running(ON_EACH, needs('3'))))).toEqual(expected);
  });

  it.each([
    [{ 'rollout-will-block': 'off' }, ['warning unschedulable web']],
    [{ unschedulable: 'critical' }, ['critical unschedulable web', 'warning rollout-will-block web']],
  ])('still fails the gate as configured with %o', async (severity, expected) => {
    const cluster = against(running(ON_EACH, ALONE));
    expect(await told([web(3, { ...ALONE, ...NEW_IMAGE })], { ...cluster, severity })).toEqual(expected);
  });
});

describe('an Argo Rollout that hangs', () => {
  it.each([
    [needs('64'), 'unschedulable', 'containers[0].resources'],
    [ALONE, 'rollout-will-block', 'affinity.podAntiAffinity'],
  ])('is told at what changed, and not at its strategy', async (podSpec, rule, field) => {
    const cluster = against(rolledOut('web', ON_EACH, { strategy: CANARY }));
    const { findings } = await linted([rollout(CANARY, podSpec)], cluster);
    expect(findings).toMatchObject([{ rule, location: { field: `spec.template.spec.${field}` } }]);
    expect(findings[0].fixes).not.toEqual([]);
    expect(JSON.stringify(findings)).not.toContain('under way');
  });

  it("on its strategy's antiAffinity is not said to allow one pod to a node", async () => {
    const antiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: {} };
    const manifests = [rollout({ blueGreen: { ...BLUE_GREEN.blueGreen, antiAffinity } })];
    const [everywhere] = (await linted(manifests, against(rolledOut('web', ON_EACH, { strategy: BLUE_GREEN }))))
      .findings;
    expect(everywhere.message).toContain('off the nodes of the stable ones, which run on all 3 eligible nodes');
    expect(everywhere.location.field).toBe('spec.strategy');

    const full = pod('big', { nodeName: 'c1', ...needs('4') });
    const { findings } = await linted(
      manifests,
      against(full, rolledOut('web', ['a1', 'a1', 'b1'], { strategy: BLUE_GREEN })),
    );
    const { message } = findings.find(({ rule }) => rule === 'rollout-will-block');
    expect(message).toMatch(/ruled out by anti-affinity.*c1 .*full/);
    expect(message).not.toMatch(/one pod to a node|all 3 eligible/);
  });

  it.each([
    [[], 'none fits'],
    [zoned('a2'), 'not all of them fit'],
  ])('says whether any of its extra pods fit', async (spare, clause) => {
    const podSpec = { containers: [{ ...needs('3').containers[0], image: NEW_IMAGE.containers[0].image }] };
    const cluster = against(spare, rolledOut('web', ON_EACH, { strategy: BLUE_GREEN, podSpec: needs('3') }));
    const { findings } = await linted([rollout(BLUE_GREEN, podSpec)], cluster);
    expect(findings).toMatchObject([
      { summary: expect.stringContaining(`3 extra pods beside the stable ones, and ${clause}`) },
    ]);
    expect(JSON.stringify(findings)).toContain('Would have room without the old pods');
  });
});

describe('what Argo Rollouts refuses', () => {
  const steps = (...all) => ({ canary: { steps: all } });
  const services = { stableService: 'web', canaryService: 'next' };

  it.each([
    ['', {}],
    ['.canary.maxSurge', { canary: { maxSurge: 0, maxUnavailable: '0%' } }],
    ['.canary.maxsurge', { canary: { maxsurge: 1 } }],
    ['.canary.steps[0].setWeight', steps({ setWeight: 150 })],
    ['.canary.steps[1].setweight', steps({ pause: {} }, { setweight: 20 })],
    ['.canary.steps[0]', steps({ pause: null })],
    ['.canary.steps[0]', steps({ setWeight: 20, pause: {} })],
    ['.canary.steps[0].setCanaryScale', steps({ setCanaryScale: { replicas: 1 } })],
    ['.canary.dynamicStableScale', { canary: { dynamicStableScale: true } }],
    ['.canary.stableService', { canary: { stableService: 'web', canaryService: 'web' } }],
    ['.canary.canaryService', { canary: { stableService: 'web', trafficRouting: { nginx: {} } } }],
    ['.canary.antiAffinity', { canary: { antiAffinity: {} } }],
    ['.blueGreen.activeService', { blueGreen: {} }],
    ['.blueGreen.previewService', { blueGreen: { activeService: 'web', previewService: 'web' } }],
  ])('is critical at spec.strategy%s', async (field, strategy) => {
    expect(await linted([rollout(strategy)], against())).toMatchObject({
      findings: [{ rule: 'invalid-manifest', severity: 'critical', location: { field: `spec.strategy${field}` } }],
      objects: { judged: 1, changed: 1 },
    });
  });

  it.each([
    [BLUE_GREEN],
    [{ canary: { maxSurge: 0, fromNewerArgo: true } }],
    [steps({ setWeight: 0 }, { plugin: { name: 'a/b' } }, { setWeight: 100 })],
    [{ canary: { ...services, trafficRouting: { nginx: {}, maxTrafficWeight: 1000 }, steps: [{ setWeight: 150 }] } }],
    [{ canary: { trafficRouting: { istio: { destinationRule: { name: 'web' } } }, dynamicStableScale: true } }],
  ])('is not %j', async (strategy) => {
    expect(await told([rollout(strategy)])).toEqual([]);
  });

  it('is noted for a Rollout without a strategy, whose pods are still judged', async () => {
    const { findings, notes } = await linted([rollout(null, needs('64'))], against());
    expect(findings).toMatchObject([{ rule: 'unschedulable' }]);
    expect(notes.join()).toContain('until it has a strategy');
  });
});

it.each([
  ['argoproj.io/v1alpha1', 'RollOut', ['the nearest is Rollout']],
  ['argoproj.io/v1alpha1', 'Rollouts', ['the nearest is Rollout']],
  ['scheduling.k8s.io/v1', 'Priorityclass', ['the nearest is PriorityClass']],
  ['argoproj.io/v1', 'Rollout', ['there is no Rollout in this version; use argoproj.io/v1alpha1']],
  ['argoproj.io/v1alpha1', 'RolloutManager', []],
  ['argoproj.io/v1alpha1', 'Workflow', []],
  ['rollouts.kruise.io/v1beta1', 'Rollout', []],
])('tells whether %s has a kind %s', async (apiVersion, kind, messages) => {
  const { findings } = await linted([{ ...rollout(CANARY), apiVersion, kind }]);
  expect(findings).toMatchObject(
    messages.map((text) => ({ severity: 'critical', message: expect.stringContaining(text) })),
  );
});
