import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allFindings, DEFAULT_RULE_SETTINGS } from '@bayplan/analysis/findings';
import { DAY_MS, HOUR_MS, WorkloadRollup } from '@bayplan/analysis/rollups';
import {
  allocatableOfCluster,
  rankKey,
  RecentPeaks,
  savingsOf,
  shareNode,
  summariseUsage,
  usageOfWorkloads,
  workloadUsage,
} from '@bayplan/analysis/usage';
import { clusterInfo, compareText, finish } from '@bayplan/cluster';
import { container, controller, deployed, needs, node, ownedBy, pod, viewOf } from '@bayplan/cluster/testing';

const MI = 2 ** 20;
const START = Date.UTC(2026, 0, 5);
const WEB = { namespace: 'shop', kind: 'Deployment', name: 'web' };
const period = { from: START, to: START + 2 * DAY_MS };

const contextOf = (view, rest = {}) => ({
  view,
  allocatable: allocatableOfCluster(view),
  period,
  kubeContext: 'prod',
  ...rest,
});
const sized = (requests, limits?) => ({ containers: [container(requests, { limits })] });
const web = (podSpec, nodes = ['a', 'a']) => deployed('web', nodes, { podSpec });

/** Hours of one steady container. */
function steady(cpuMillis, mebibytes, { hours = 24, name = 'main' } = {}) {
  const rollup = new WorkloadRollup();
  for (let hour = 0; hour < hours; hour++) {
    rollup.add([{ name, cpuMillis, memoryBytes: mebibytes * MI }], {
      time: START + hour * HOUR_MS,
      weight: 3600,
      coversMs: HOUR_MS,
    });
  }
  return rollup;
}

const sample = (pods) => ({
  time: START,
  nodes: new Map(),
  pods: new Map(
    Object.entries(pods).map(([name, [cpuMillis, mebibytes]]) => [
      `shop/${name}`,
      [{ name: 'main', cpuMillis, memoryBytes: mebibytes * MI }],
    ]),
  ),
});

const killed = (objects) =>
  objects.map((it) => {
    const lastState = { terminated: { reason: 'OOMKilled', finishedAt: new Date(START + HOUR_MS).toISOString() } };
    return it.kind === 'Pod'
      ? { ...it, status: { ...it.status, containerStatuses: [{ name: 'main', lastState }] } }
      : it;
  });

const report = (objects, rollup, workload = WEB) =>
  workloadUsage(contextOf(viewOf(node('a'), objects)), workload, rollup);
const advice = ({ containers }, index = 0) => [
  containers[index].cpuMillis.recommendation,
  containers[index].memoryBytes.recommendation,
];

describe('a workload', () => {
  it('has percentiles, coverage, waste and a patch', () => {
    const result = report(web(sized({ cpu: '1', memory: '2Gi' }, { memory: '4Gi' })), steady(200, 400));
    expect(result).toMatchObject({
      pods: 2,
      requested: { cpuMillis: 2000, memoryBytes: 4096 * MI },
      waste: { cpuMillis: 1600, memoryBytes: 2 * 1648 * MI },
      wasteShare: 0.4,
      risk: 0,
      containers: [{ coverage: 0.5, cpuMillis: { request: 1000, limit: null, p50: 200, p95: 200, peak: 200 } }],
    });
    expect(result.patch.command).toBe(
      'kubectl --context=prod -n shop patch deployment web --type strategic -p ' +
        `'{"spec":{"template":{"spec":{"containers":[{"name":"main","resources":{"requests":{"cpu":"230m","memory":"460Mi"}}}]}}}}'`,
    );
  });

  it('has unknown usage, not zero, without data', () => {
    expect(report(web(needs('1')), undefined)).toMatchObject({
      waste: null,
      patch: null,
      containers: [{ coverage: 0, cpuMillis: { p95: null, recommendation: { code: 'too-little-data' } } }],
    });
  });

  it('is judged by the single reading where there are no rollups, and gets no recommendation', () => {
    const usage = sample({ 'web-abc12-0': [100, 50], 'web-abc12-1': [300, 70] });
    const result = workloadUsage(contextOf(viewOf(node('a'), web(needs('1'))), { period: undefined, usage }), WEB);
    expect(result.containers).toMatchObject([
      {
        coverage: null,
        cpuMillis: { peak: 300, recommendation: { reason: expect.stringContaining('has one reading') } },
      },
    ]);
  });
});

describe('a recommendation', () => {
  const roomy = sized({ cpu: '1', memory: '1Gi' });
  const autoscaler = (metrics) => ({
    kind: 'HorizontalPodAutoscaler',
    metadata: { namespace: 'shop', name: 'scaler' },
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'web' }, metrics },
  });

  it('needs 20 hours of data', () => {
    expect(advice(report(web(roomy), steady(10, 10, { hours: 19 })))[0]).toEqual({
      outcome: 'refused',
      code: 'too-little-data',
      reason: 'A recommendation needs 20 hours of data, and this has 19 hours.',
    });
  });

  it('leaves alone only the resource and container that an autoscaler targets', () => {
    const outcomes = (metrics) =>
      advice(report([web(roomy), autoscaler(metrics)], steady(10, 10))).map((it) => it.code ?? it.outcome);
    expect(outcomes([{ resource: { name: 'cpu' } }])).toEqual(['autoscaled', 'change']);
    expect(outcomes([{ containerResource: { name: 'memory', container: 'main' } }])).toEqual(['change', 'autoscaled']);
    expect(outcomes([{ containerResource: { name: 'memory', container: 'other' } }])).toEqual(['change', 'change']);
  });

  it('is withheld where autoscalers cannot be read, or the pod is sized as a whole', () => {
    const view = viewOf(node('a'), web(roomy));
    view.put(clusterInfo(undefined, ['HorizontalPodAutoscaler']));
    expect(advice(workloadUsage(contextOf(view), WEB, steady(10, 10)))[0].code).toBe('autoscalers-unread');
    expect(advice(report(web({ ...roomy, resources: { requests: { cpu: '2' } } }), steady(10, 10)))[0].code).toBe(
      'pod-level',
    );
  });

  it('goes above the limit at which a container was killed, and lowers nothing', () => {
    const result = report(killed(web(sized({ cpu: '1', memory: '400Mi' }, { memory: '400Mi' }))), steady(10, 100));
    expect(advice(result)).toMatchObject([
      { code: 'oom-killed' },
      { outcome: 'change', request: 500 * MI, limit: 500 * MI },
    ]);
    expect(result).toMatchObject({
      waste: { memoryBytes: 0 },
      risks: [{ code: 'oom-killed' }],
      containers: [{ oomKills: 2 }],
    });
  });

  it('does not ratchet up once the limit has been raised', () => {
    const rollup = steady(10, 100);
    rollup.addOomKill({ id: 1, container: 'main', at: START, limitBytes: 400 * MI });
    expect(advice(report(web(sized({ memory: '500Mi' }, { memory: '500Mi' })), rollup))[1].outcome).toBe('keep');
  });

  it('keeps a request that is close, and never raises one to the floor', () => {
    const outcomes = advice(report(web(sized({ cpu: '240m', memory: '32Mi' })), steady(200, 8))).map(
      (it) => it.outcome,
    );
    expect(outcomes).toEqual(['keep', 'keep']);
  });

  it('says when pods would stop being Guaranteed', () => {
    expect(report(web(sized({}, { cpu: '1', memory: '1Gi' })), steady(10, 10)).notes).toEqual([
      expect.stringContaining('Burstable'),
    ]);
  });

  it('patches no injected container', () => {
    const [deployment] = web(roomy);
    const [, ...rest] = web({ containers: [...roomy.containers, container({ cpu: '1' }, { name: 'proxy' })] });
    const result = report([deployment, rest], steady(10, 10, { name: 'proxy' }));
    expect([advice(result, 1)[0].code, result.patch]).toEqual(['injected', null]);
  });

  it("patches a CronJob's sidecar in its place", () => {
    const podSpec = {
      initContainers: [container({ cpu: '1', memory: '100Mi' }, { name: 'proxy', restartPolicy: 'Always' })],
    };
    const { spec, ...job } = controller('CronJob', 'web', { podSpec });
    const { patch } = report({ ...job, spec: { jobTemplate: { spec } } }, steady(1, 1, { name: 'proxy' }), {
      ...WEB,
      kind: 'CronJob',
    });
    expect(JSON.parse(patch.body).spec.jobTemplate.spec.template.spec).toEqual({
      initContainers: [{ name: 'proxy', resources: { requests: { cpu: '10m' } } }],
    });
  });

  it('gives no patch for a custom resource', () => {
    const owned = pod('p', {
      nodeName: 'a',
      metadata: ownedBy({ kind: 'Cluster', metadata: { name: 'web' } }),
      ...roomy,
    });
    expect(report(owned, steady(1, 1), { ...WEB, kind: 'Cluster' })).toMatchObject({
      patch: null,
      notes: [expect.stringContaining('no patch')],
    });
  });

  it('always covers the peak, stays within the limit, and is kept once it is applied', () =>
    fc.assert(
      fc.property(fc.nat(4000), fc.nat(4000), fc.integer({ min: 1, max: 6000 }), (request, spare, peak) => {
        const [, memory] = advice(
          report(web(sized({ memory: `${request}Mi` }, { memory: `${request + spare + 1}Mi` })), steady(1, peak)),
        );
        if (memory.outcome === 'keep') return void expect(request).toBeGreaterThanOrEqual(peak);
        const limit = memory.limit ?? (request + spare + 1) * MI;
        expect(memory.request).toBeGreaterThan(peak * MI);
        expect(memory.request).toBeLessThanOrEqual(limit);
        const applied = web(sized({ memory: String(memory.request) }, { memory: String(limit) }));
        expect(advice(report(applied, steady(1, peak)))[1].outcome).toBe('keep');
      }),
      { seed: 5 },
    ));
});

describe('a cluster', () => {
  const names = ['a', 'b', 'c', 'd'];
  const reportsOf = (view, rollups) =>
    finish(usageOfWorkloads(contextOf(view), view.workloads(), new Map(Object.entries(rollups))));

  it('ranks waste and risk by workload and namespace', () => {
    const view = viewOf(
      node('a'),
      web(needs('1', '1Gi')),
      deployed('cache', ['a'], { namespace: 'data', podSpec: sized({ cpu: '100m' }, { memory: '1Gi' }) }),
      deployed('batch', ['a'], { namespace: 'data' }),
      deployed('silent', ['a'], { namespace: 'apps' }),
      deployed('unused', []),
    );
    const reports = reportsOf(view, {
      'shop/Deployment/web': steady(100, 100),
      'data/Deployment/cache': steady(50, 1000),
      'data/Deployment/batch': steady(900, 500),
    });
    const order = (by) =>
      reports.toSorted((a, b) => compareText(rankKey(a, by), rankKey(b, by))).map(({ name }) => name);
    expect(order('waste')).toEqual(['web', 'cache', 'batch', 'silent']);
    expect(order('risk').slice(0, 2)).toEqual(['cache', 'batch']);
    expect(summariseUsage(reports, allocatableOfCluster(view), 'risk').namespaces[0].name).toBe('data');
    expect(summariseUsage(reports, allocatableOfCluster(view)).namespaces).toMatchObject([
      { name: 'shop', waste: { cpuMillis: 1800 }, workloadsAtRisk: 0 },
      { name: 'data', waste: { cpuMillis: 50 }, workloadsAtRisk: 2, recommendations: 2 },
      { name: 'apps', waste: null },
    ]);
  });

  it('gives the total as nodes freed, under the rules of the pods', () => {
    const savings = (podSpec, cpuMillis) => {
      const view = viewOf(
        names.map((name) => node(name)),
        web(podSpec, names),
      );
      return finish(savingsOf(view, reportsOf(view, { 'shop/Deployment/web': steady(cpuMillis, 110) })));
    };
    expect(savings(needs('3'), 200)).toMatchObject({
      workloads: 1,
      released: { cpuMillis: 4 * 2770, memoryBytes: 0 },
      nodesFreeToday: 0,
      nodesFreed: 3,
      method: 'placement',
    });
    const ports = [{ hostPort: 80 }];
    expect(savings({ containers: [container({ cpu: '3' }, { ports })] }, 200).nodesFreed).toBe(0);
    expect(savings(needs('500m'), 3000)).toMatchObject({ nodesFreeToday: 3, nodesFreed: -3, unplacedPods: 0 });
    expect(savings(needs('500m'), 3900).unplacedPods).toBe(4);
  });
});

describe('sharing a node', () => {
  const share = (pods, usage?) => {
    const view = viewOf(
      node('a', { cpu: '30' }),
      Object.entries(pods).map(([name, spec]) => pod(name, { nodeName: 'a', ...spec })),
    );
    return shareNode(view, view.node('a'), usage).pods;
  };
  const contended = (pods) => share(pods).map(({ cpuMillis }) => cpuMillis.contended);

  it('divides CPU by requests, and passes on what limits leave over', () => {
    expect(contended({ a: needs('5'), b: needs('4') })).toEqual([16_667, 13_333]);
    expect(contended({ a: sized({ cpu: '5' }, { cpu: '6' }), b: needs('4'), c: needs('2') })).toEqual([
      6000, 16_000, 8000,
    ]);
    expect(contended({ a: sized({}, { cpu: '6' }), b: sized({}), c: sized({}) })).toEqual([6000, 12_000, 12_000]);
    const halfLimited = {
      containers: [container({}, { limits: { cpu: '1' } }), container({ cpu: '1' }, { name: 'other' })],
    };
    expect(contended({ a: halfLimited })).toEqual([30_000]);
  });

  it('evicts those above their request first, by priority and then by excess, and never critical pods', () => {
    const pods = {
      within: needs('1', '1Gi'),
      little: needs('1', '100Mi'),
      much: needs('1', '100Mi'),
      important: { ...needs('1', '100Mi'), priority: 1000 },
      critical: { ...sized({}), priority: 2e9 },
      unmeasured: sized({}, { cpu: '1', memory: '1Gi' }),
    };
    const usage = sample({
      within: [1, 900],
      little: [1, 150],
      much: [1, 400],
      important: [1, 900],
      critical: [1, 900],
    });
    expect(share(pods, usage).map(({ name, qos, eviction }) => [name, qos, eviction.rank, eviction.reason])).toEqual([
      ['much', 'Burstable', 1, '300Mi above its request'],
      ['little', 'Burstable', 2, '50Mi above its request'],
      ['important', 'Burstable', 3, '800Mi above its request'],
      ['within', 'Burstable', 4, 'within its request'],
      ['critical', 'BestEffort', null, 'never: system-critical'],
      ['unmeasured', 'Guaranteed', null, 'usage unknown'],
    ]);
  });
});

describe('findings on requests and usage', () => {
  const RULES = ['missing-requests', 'memory-near-limit', 'memory-above-request', 'node-overcommitted'];
  const found = (podSpec, rest = {}) =>
    finish(allFindings({ view: viewOf(node('a'), web(podSpec, ['a'])), settings: DEFAULT_RULE_SETTINGS, ...rest }))
      .filter(({ rule }) => RULES.includes(rule))
      .map(({ rule, severity }) => `${severity} ${rule}`);
  const using = (mebibytes) => ({ usage: sample({ 'web-abc12-0': [1, mebibytes] }) });
  const limited = sized({ cpu: '1' }, { memory: '1000Mi' });

  it.each([
    [sized({ cpu: '1' }), using(900), ['info missing-requests']],
    [{ ...sized({}), resources: { requests: { cpu: '1', memory: '1Gi' } } }, using(900), []],
    [limited, {}, []],
    [limited, using(899), []],
    [limited, using(900), ['info memory-near-limit']],
    [needs('1', '16Mi'), using(100), []],
    [needs('1', '400Mi'), using(600), ['info memory-above-request']],
    [sized({ cpu: '1', memory: '1Gi' }, { cpu: '40', memory: '23Gi' }), {}, []],
    [sized({ cpu: '1', memory: '1Gi' }, { memory: '24Gi' }), {}, ['info node-overcommitted']],
    [needs('5'), {}, ['info node-overcommitted']],
  ])('judge case %#', (podSpec, context, expected) => expect(found(podSpec, context)).toEqual(expected));

  it('hold for half an hour after a peak, through lower readings and through none', () => {
    const recentPeaks = new RecentPeaks();
    recentPeaks.advance(START + 29 * 60_000);
    recentPeaks.add(WEB, [{ name: 'main', cpuMillis: 1, memoryBytes: 950 * MI }]);
    recentPeaks.advance(START + 59 * 60_000);
    expect(found(limited, { recentPeaks, ...using(100) })).toEqual(['info memory-near-limit']);
    expect(found(limited, { recentPeaks })).toEqual(['info memory-near-limit']);
    recentPeaks.advance(START + HOUR_MS);
    expect(found(limited, { recentPeaks, ...using(100) })).toEqual([]);
  });
});
