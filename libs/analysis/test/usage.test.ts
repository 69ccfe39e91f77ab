import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WorkloadRollup } from '@bayplan/analysis/rollups';
import { compareText, DAY_MS, finish, HOUR_MS } from '@bayplan/common';
import {
  allocatableOfCluster,
  rankKey,
  savingsOf,
  summariseUsage,
  usageOfWorkloads,
  withPatches,
  workloadUsage,
} from '@bayplan/analysis/usage';
import { clusterInfo } from '@bayplan/cluster';
import { container, controller, deployed, needs, node, ownedBy, pod, viewOf } from '@bayplan/cluster/testing';
import { MI, sample, sized, START, web, WEB } from './usage-samples';

const period = { from: START, to: START + 2 * DAY_MS };

const contextOf = (view, rest = {}) => ({
  view,
  allocatable: allocatableOfCluster(view),
  period,
  kubectlTarget: { context: 'prod' },
  ...rest,
});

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

const killed = (objects) =>
  objects.map((it) => {
    const lastState = { terminated: { reason: 'OOMKilled', finishedAt: new Date(START + HOUR_MS).toISOString() } };
    return it.kind === 'Pod'
      ? { ...it, status: { ...it.status, containerStatuses: [{ name: 'main', lastState }] } }
      : it;
  });

function report(objects, rollup, workload = WEB) {
  const context = contextOf(viewOf(node('a'), objects));
  return finish(withPatches(context, [workloadUsage(context, workload, rollup)]))[0];
}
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
      riskScore: 0,
      containers: [{ coverage: 0.5, cpuMillis: { request: 1000, limit: null, p50: 200, p95: 200, peak: 200 } }],
    });
    expect(result.patch.command).toBe(
      'kubectl --context=prod -n shop patch deployment web --type=strategic -p ' +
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
      reason: 'A recommendation needs 20 hours of data, and this has 19h.',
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
      expect.stringContaining('from Guaranteed to Burstable'),
      expect.stringContaining('main would lose its exclusive CPUs'),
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

  it('gives no patch whose rollout would hang', () => {
    const busy = (cpu) => report(deployed('web', ['a'], { podSpec: needs('2500m') }), steady(cpu, 100));
    expect(JSON.parse(busy(3000).patch.body).spec.strategy).toEqual({
      rollingUpdate: { maxSurge: 0, maxUnavailable: 1 },
    });
    expect(busy(5000)).toMatchObject({ patch: null, notes: [expect.stringContaining('would not finish')] });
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
        const advised = memory.request ?? request * MI;
        const limit = memory.limit ?? (request + spare + 1) * MI;
        expect(advised).toBeGreaterThan(peak * MI);
        expect(advised).toBeLessThanOrEqual(limit);
        const applied = web(sized({ memory: String(advised) }, { memory: String(limit) }));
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
