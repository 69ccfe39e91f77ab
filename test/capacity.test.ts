import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { WorkloadRollup } from '@bayplan/analysis/rollups';
import { DAY_MS, finish, HOUR_MS, MINUTE_MS } from '@bayplan/common';
import { allocatableOfCluster, patchFor, workloadUsage } from '@bayplan/analysis/usage';
import {
  budget,
  container,
  controller,
  hardAntiAffinity,
  needs as asks,
  node,
  pod,
  spread,
  term,
  viewOf,
  ZONE,
} from '@bayplan/cluster/testing';
import {
  bayplanJson,
  BayplanServer,
  ControlPlane,
  Dashboard,
  launchChromium,
  MetricsStore,
  runBayplan,
  scratch,
  Stage,
  startMetricsApi,
  until,
} from './support';
import { route } from './support/kube-routes';
import { needs } from './support/needs';
import { containerSeries, ownerSeries } from './support/usage-series';

const MI = 2 ** 20;
const POOL = 'karpenter.sh/nodepool';

const deployment = (name, replicas, podSpec) => controller('Deployment', name, { replicas, podSpec });

needs('kube-apiserver')('capacity on a real control plane', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.startComplete();
  });
  afterAll(() => plane?.stop());

  const capacity = (...args) => bayplanJson(['capacity', '--kubeconfig', plane.kubeconfig, '-o', 'json', ...args]);

  it('carries out a consolidation plan, and strands no pod', async () => {
    const stage = await Stage.open(plane, 'pack');
    const sized = (name, zone, cpu) => node(name, { zone, cpu, labels: { [POOL]: 'pack' } });
    await stage.add(
      sized('a', 'x', '8'),
      sized('b', 'y', '6'),
      sized('c', 'x', '4'),
      sized('d', 'y', '5'),
      sized('e', 'y', '3'),
    );
    await stage.add(sized('f', 'x', '1'), pod('debug', { nodeName: 'f' }), controller('DaemonSet', 'agent'));
    await stage.settled('agent', 6);
    const apps = { web: 4, db: 2, worker: 5 };
    await stage.deploy(deployment('db', apps.db, { ...asks('1500m'), affinity: hardAntiAffinity(term('db')) }));
    await stage.deploy(
      deployment('web', apps.web, { ...asks('900m'), topologySpreadConstraints: [spread('web', ZONE)] }),
    );
    await stage.deploy(deployment('worker', apps.worker, asks('1')));
    await stage.add(budget('web', { maxUnavailable: 1 }));

    const plan = await capacity('--consolidate', '--pool', 'pack');
    expect(plan.emptied.length).toBeGreaterThanOrEqual(2);
    expect(plan.nodes - plan.emptied.length).toBeGreaterThanOrEqual(plan.lowerBound.nodes);
    expect(plan.keptAlive).toContainEqual(
      expect.objectContaining({ node: 'pack-f', blockers: [expect.objectContaining({ code: 'bare-pod' })] }),
    );

    const emptied = plan.emptied.map((it) => it.node);
    await plane.shell(plan.command);
    expect(plan.emptied.flatMap((it) => it.moves).length).toBeGreaterThanOrEqual(2);
    for (const { node: name } of plan.emptied) {
      const old = (await plane.list('Pod', 'pack')).filter(
        ({ spec, metadata }) => spec.nodeName === name && metadata.labels.app !== 'agent',
      );
      // Not kubectl, which waits five seconds whenever the budget refuses.
      await Promise.all(
        old.map(({ metadata }) =>
          until(`${metadata.name} to be evicted`, async () => (await plane.evict('pack', metadata.name)) === 'evicted'),
        ),
      );
      for (const [app, replicas] of Object.entries(apps))
        await stage.settled(
          app,
          replicas,
          old.map(({ metadata }) => metadata.uid),
        );
    }
    expect((await plane.list('Pod', 'pack')).filter(({ spec }) => !spec.nodeName)).toEqual([]);
    await plane.shell(plan.emptied[0].command);
    const left = (await plane.list('Pod', 'pack')).filter(({ spec }) => emptied.includes(spec.nodeName));
    expect(left.map(({ metadata }) => metadata.labels.app)).toEqual(emptied.map(() => 'agent'));
  });

  needs('chromium')('the dashboard', () => {
    it('keeps the plan that is being followed, and shows its progress', async () => {
      const stage = await Stage.open(plane, 'follow');
      const pooled = (name) => node(name, { labels: { [POOL]: 'follow' } });
      await stage.add(pooled('a'), pooled('b'));
      await stage.deploy(deployment('web', 1, asks('500m')));
      await stage.deploy(deployment('api', 2, { ...asks('1'), affinity: hardAntiAffinity(term('api')) }));
      await stage.add(node('x'), node('y'));
      const server = await BayplanServer.start({ kubeconfig: plane.kubeconfig });
      const browser = await launchChromium();
      onTestFinished(async () => void (await Promise.all([browser.close(), server.stop()])));
      const plan = await server.get('capacity/consolidation', { pool: 'follow' });
      const path = `clusters/${encodeURIComponent((await server.cluster()).name)}/capacity?pool=follow`;
      const dashboard = await Dashboard.open(browser, `${server.url}/${path}`);
      const { page } = dashboard;
      const card = page.locator('section', { hasText: 'Consolidation of follow' }).last();
      const text = () => expect.poll(() => card.innerText());

      await text().toMatch(/2 of 2 nodes could be emptied.*interrupts 1 workload.*follow\/web.*cordon follow-/s);
      await page.waitForFunction(() => Object.keys(localStorage).some((key) => key.startsWith('bayplan-plan')));
      await plane.shell(plan.command);
      await text().toMatch(new RegExp(`0 of 2 nodes emptied.*drain ${plan.emptied[0].node}`, 's'));
      await plane.shell(plan.emptied[0].command);
      await page.reload();
      await text().toMatch(new RegExp(`1 of 2 nodes emptied.*drain ${plan.emptied[1].node}.*Empty.*pods left`, 's'));
      expect(await dashboard.accessibilityFaults()).toEqual([]);
      await plane.shell(plan.emptied[1].command);
      await text().toMatch(/2 of 2 nodes emptied.*The plan is done/s);
      await page.getByRole('button', { name: 'Make a new plan' }).click();
      await text().toContain('No node can be emptied');
      await dashboard.close();
    });
  });

  it.each([
    ['room', {}],
    ['spread', { topologySpreadConstraints: [spread('web', ZONE)] }],
  ])('predicts how many replicas fit, and the refusal of the next: %s', async (name, rules) => {
    const stage = await Stage.open(plane, name);
    await stage.add(
      node('a', { zone: 'x', cpu: '5' }),
      node('b', { zone: 'x', memory: '5Gi' }),
      node('c', { zone: 'y', pods: '2' }),
    );
    await stage.deploy(deployment('web', 1, { ...asks('1', '2Gi'), ...rules }));
    const { fits, stoppedBy } = await capacity('--headroom', `${name}/web`);
    await stage.scale('web', 1 + fits + 1);
    const refusals = async () =>
      (await stage.pods('web')).filter(({ spec }) => !spec.nodeName).map(({ status }) => status.conditions[0].message);
    await expect.poll(refusals).toEqual([expect.stringContaining(name === 'room' ? stoppedBy : 'topology spread')]);
    expect(fits).toBe(name === 'room' ? 8 : 4);
  });

  it('gives a patch that the API server takes, and that changes nothing else', async () => {
    const stage = await Stage.open(plane, 'patch');
    const containers = [
      container({}, { limits: { cpu: '2', memory: '100Mi' } }),
      container({ cpu: '1' }, { name: 'other' }),
    ];
    await stage.add(deployment('web', 0, { containers }));
    const view = viewOf(await plane.list('Deployment', 'patch'));
    const day = new WorkloadRollup();
    day.add([{ name: 'main', cpuMillis: 200, memoryBytes: 100 * MI }], { time: DAY_MS, weight: 1, coversMs: DAY_MS });
    const context = { view, allocatable: allocatableOfCluster(view), period: { from: 0, to: DAY_MS } };
    const [workload] = view.workloads();
    const { patch } = finish(patchFor({ view }, workload, workloadUsage(context, workload, day).containers));
    expect(await plane.shell(patch.command)).toMatchObject({ status: 0 });
    const { spec } = await plane.get('Deployment', 'patch', 'web');
    expect(spec.template.spec.containers.map(({ resources }) => resources)).toEqual([
      { requests: { cpu: '230m', memory: '115Mi' }, limits: { cpu: '2', memory: '115Mi' } },
      { requests: { cpu: '1' } },
    ]);
  });

  it("changes requests and an autoscaler's targets together, or neither", async () => {
    const stage = await Stage.open(plane, 'pair');
    const proxy = container({ cpu: '200m', memory: '100Mi' }, { name: 'proxy', restartPolicy: 'Always' });
    await stage.add(node('a'));
    await stage.deploy(deployment('web', 1, { ...asks('800m', '200Mi'), initContainers: [proxy] }));
    const target = (averageUtilization) => ({ type: 'Utilization', averageUtilization });
    const metricsAt = (cpu, memory) => [
      { type: 'Pods', pods: { metric: { name: 'queued' }, target: { type: 'AverageValue', averageValue: '5' } } },
      { type: 'Resource', resource: { name: 'cpu', target: target(cpu) } },
      { type: 'ContainerResource', containerResource: { name: 'memory', container: 'main', target: target(memory) } },
    ];
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
    const spec = { scaleTargetRef, maxReplicas: 3, metrics: metricsAt(30, 80) };
    await plane.create({ kind: 'HorizontalPodAutoscaler', metadata: { namespace: 'pair', name: 'web' }, spec });
    const kinds = ['Deployment', 'ReplicaSet', 'Pod', 'HorizontalPodAutoscaler'];
    const view = viewOf(await plane.list('Node'), await Promise.all(kinds.map((kind) => plane.list(kind, 'pair'))));
    const day = new WorkloadRollup();
    day.add([{ name: 'main', cpuMillis: 260, memoryBytes: 400 * MI }], { time: DAY_MS, weight: 1, coversMs: DAY_MS });
    const context = { view, allocatable: allocatableOfCluster(view), period: { from: 0, to: DAY_MS } };
    const [workload] = view.workloads();
    const advice = finish(patchFor({ view }, workload, workloadUsage(context, workload, day).containers));
    expect(advice.patch).toBeNull();

    const setMetrics = (metrics) =>
      plane.request('PATCH', route('HorizontalPodAutoscaler', 'pair', 'web'), { spec: { metrics } });
    const state = async () => [
      (await plane.get('Deployment', 'pair', 'web')).spec.template.spec.containers[0].resources.requests,
      (await plane.get('HorizontalPodAutoscaler', 'pair', 'web')).spec.metrics,
    ];
    await setMetrics(metricsAt(35, 80));
    expect((await plane.shell(advice.autoscalerChange.command)).status).toBe(1);
    expect(await state()).toEqual([{ cpu: '800m', memory: '200Mi' }, metricsAt(35, 80)]);
    await setMetrics(metricsAt(30, 80));
    expect(await plane.shell(advice.autoscalerChange.command)).toMatchObject({ status: 0 });
    expect(await state()).toEqual([{ cpu: '300m', memory: '460Mi' }, metricsAt(60, 35)]);
  });

  needs('prometheus', 'promtool')('with Prometheus and no metrics API', () => {
    it('advises at once, from a command, a saved file and a server, and shows no credential', async () => {
      const stage = await Stage.open(plane, 'past');
      await stage.add(node('a'));
      await stage.deploy(deployment('web', 1, asks('2', '1Gi')));
      const [{ metadata }] = await stage.pods('web');
      const now = Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS;
      const [gone, present] = [
        { from: now - DAY_MS, to: now - HOUR_MS },
        { from: now - HOUR_MS, to: now + HOUR_MS },
      ];
      const lived = (name, set, life) => [
        ...containerSeries({ namespace: 'past', pod: name, container: 'main' }, { ...life, cores: 0.4 }),
        ownerSeries({ namespace: 'past', pod: name }, `ReplicaSet/${set}`, life),
      ];
      const store = await MetricsStore.start([
        ...lived('web-old-a', 'web-old', { ...gone, bytes: 600 * MI }),
        ownerSeries({ namespace: 'past', replicaset: 'web-old' }, 'Deployment/web', gone),
        ...lived(metadata.name, metadata.ownerReferences[0].name, { ...present, bytes: 200 * MI }),
        ...containerSeries({ id: '/', node: 'past-a' }, { ...present, cores: 1.5 }),
      ]);
      onTestFinished(() => store.stop());
      const flag = ['--prometheus-url', store.url.replace('//', '//me:hunter2@')];
      const source = ['--kubeconfig', plane.kubeconfig];
      const config = { retention: { maxAge: '2d' }, usage: { interval: '1s' } };
      const server = await BayplanServer.start({ kubeconfig: plane.kubeconfig, args: flag, config });
      onTestFinished(async () => void (await server.stop()));
      await server.until('the rollups to be filled', async () => {
        const { prometheus } = await server.cluster();
        return prometheus && prometheus.hoursRead === prometheus.hoursWanted;
      });

      const file = join(scratch(), 'cluster.json');
      writeFileSync(file, await plane.kubectl(['get', 'nodes,pods,rs,deployments', '-A', '-o', 'json']));
      for (const from of [
        [...source, ...flag],
        ['-f', file, ...flag],
        ['--server', server.url],
      ]) {
        expect(await bayplanJson(['usage', 'past/web', ...from, '--period', '2d', '-o', 'json'])).toMatchObject({
          usageBasis: { source: 'rollups', note: expect.stringContaining('Usage comes from Prometheus.') },
          containers: [
            {
              cpuMillis: { p95: 400 },
              memoryBytes: { peak: 600 * MI },
              data: { seconds: expect.toSatisfy((seconds) => seconds > 23 * 3600) },
            },
          ],
        });
      }
      const used = async () => (await server.all('capacity/nodes', { node: 'past-a' }))[0].cpuMillis.used;
      expect(await server.until('a reading', used)).toBe(1500);
      expect((await server.get('nodes/past-a/sharing')).pods).toMatchObject([{ memoryBytes: { used: 200 * MI } }]);
      expect((await server.cluster()).warnings).toEqual([]);
      // Of the 48, the first is cut by the retention, and the last has not settled early in an hour.
      expect(await server.metric('bayplan_prometheus_hours')).toBeGreaterThanOrEqual(46);

      const doctor = await runBayplan(['doctor', ...source, ...flag]);
      expect(doctor.stdout).toMatch(
        /ok +container_cpu_usage_seconds_total.*warning +kube_job_owner.*kube_node_created/s,
      );
      await store.stop();
      const warned = async () => (await server.cluster()).warnings.find((text) => text.includes(store.url));
      const warning = await server.until('a warning', warned);
      expect(warning).toContain('The connection was');
      expect(server.log + warning + doctor.stdout + doctor.stderr).not.toContain('hunter2');
    });
  });

  it("serves usage, keeps it over a restart, and has only the nodes' at a past instant", async () => {
    const stage = await Stage.open(plane, 'use');
    await stage.add(node('a', { labels: { [POOL]: 'use' } }));
    await stage.deploy(
      deployment('web', 2, { containers: [container({ cpu: '1' }, { limits: { memory: '100Mi' } })] }),
    );
    let used = { cpuMillis: 250, memoryBytes: 95 * MI };
    const metrics = await startMetricsApi(plane, () => used);
    onTestFinished(() => metrics.remove());
    let server = await BayplanServer.start({ kubeconfig: plane.kubeconfig, config: { usage: { interval: '500ms' } } });
    onTestFinished(async () => void (await server.stop()));
    const main = async () => (await server.get('workloads/use/Deployment/web/usage')).containers[0];
    const nearLimit = () => server.all('findings', { rule: 'memory-near-limit', details: false });

    await server.recorded();
    await server.until('a reading', async () => (await main()).memoryBytes.peak);
    await server.recorded();
    const at = new Date().toISOString();
    used = { cpuMillis: 250, memoryBytes: 10 * MI };
    const isLow = async () => (await server.get('nodes/use-a/sharing')).pods[0].memoryBytes.used === 10 * MI;
    await server.until('a lower reading', isLow);
    expect(await nearLimit()).toMatchObject([{ severity: 'info', workload: { namespace: 'use' } }]);
    const scraped = await (await server.fetch('/metrics')).text();
    expect(scraped).toMatch(
      /^bayplan_packing_requested\{cluster="[^"]+",scope="pool",name="use",resource="cpu"\} 2\b/m,
    );

    server = await server.restart();
    await server.recorded();
    expect(await main()).toMatchObject({
      cpuMillis: { request: 1000, p95: 250, recommendation: { code: 'too-little-data' } },
      memoryBytes: { limit: 100 * MI, peak: 95 * MI },
    });
    const ask = (...args) => bayplanJson([...args, '--server', server.url, '--at', at, '-o', 'json']);
    const { pools, usageBasis } = await ask('capacity');
    expect(usageBasis).toMatchObject({ source: 'rollups', resolutionSeconds: 300 });
    expect(pools.find(({ name }) => name === 'use').cpuMillis.used).toBeGreaterThanOrEqual(500);
    expect((await ask('usage', '--node', 'use-a')).pods.map(({ cpuMillis }) => cpuMillis.used)).toEqual([null, null]);

    const mistyped = await runBayplan(['capacity', '--server', server.url, '--pool', 'usee']);
    expect(mistyped).toMatchObject({ status: 2, stderr: expect.stringMatching(/The nearest (is|are) use/) });
  });
});
