import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deployed, needs as asks, node, pod } from '@bayplan/cluster/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { asRecorded, comparable } from '../libs/scheduler/test/recorded';
import {
  bayplanJson,
  BayplanServer,
  commonObjects,
  ControlPlane,
  Dice,
  populate,
  randomPod,
  Receiver,
  route,
  runBayplan,
  SchedulerRecorder,
  scratch,
} from './support';
import { needs } from './support/needs';

needs('kube-apiserver')('explanations from the history', () => {
  let plane: ControlPlane;
  let server: BayplanServer;
  let beforeChanges: string;
  const placed = [];
  const explanationOf = (name, query?) => server.get(`pods/${name}/explanation`, query);

  async function checks(outcome, of = server) {
    const metrics = await (await of.fetch('/metrics')).text();
    return Number(
      new RegExp(`^bayplan_scheduler_model_checks_total\\{.*outcome="${outcome}".*\\} (\\d+)`, 'm').exec(metrics)[1],
    );
  }

  beforeAll(async () => {
    const dice = new Dice(3);
    plane = await ControlPlane.start();
    for (const object of commonObjects()) await plane.create(object);
    const objects = await populate(plane, dice);
    const recorder = new SchedulerRecorder(plane);
    server = await BayplanServer.start({ kubeconfig: plane.kubeconfig });
    for (let i = 0; i < 30; i++) {
      const { decision } = await recorder.submit(randomPod(dice, `newcomer-${i}`, objects, { strictness: 0.5 }));
      if (decision.boundTo) placed.push(decision);
      if (!decision.boundTo || i % 3 === 0) await recorder.withdraw(decision);
    }
    await recorder.submit(pod('huge', { namespace: 'store', ...asks('900') }));
    await plane.create(pod('by-name', { namespace: 'store', nodeName: 'n0' }));
    await server.until('the last pod', () => server.get('pods/store/by-name'));
    await server.recorded();
    beforeChanges = (await server.cluster()).recordedThrough;
    await server.recorded();

    await plane.kill('kube-scheduler');
    await plane.remove('Node', undefined, 'n1');
    await plane.create(node('latecomer', { cpu: '1000' }));
    await server.until('the new node', () => server.get('nodes/latecomer'));
    await server.recorded();
  });
  afterAll(async () => {
    await server?.stop();
    await plane?.stop();
  });

  it('checks a sample of bindings before anyone asks', async () => {
    await expect.poll(() => checks('agrees')).toBeGreaterThan(0);
  });

  it("gives the real scheduler's numbers after the cluster has changed, and counts each binding once", async () => {
    const statuses = new Set();
    expect(placed.length).toBeGreaterThan(10);
    for (const decision of [...placed, placed[0]]) {
      const explanation = await explanationOf(decision.pod);
      expect(asRecorded(explanation), decision.pod).toEqual(comparable(decision));
      expect(explanation).toMatchObject({
        basis: 'recorded',
        node: decision.boundTo,
        agreement: { outcome: 'agrees' },
        joinedLater: [{ name: 'latecomer' }],
      });
      statuses.add(explanation.status);
    }
    expect(statuses).toEqual(new Set(['bound', 'deleted']));
    expect([await checks('agrees'), await checks('disagrees')]).toEqual([placed.length, 0]);
  });

  it('does not pass off a binding from before the history as recorded', async () => {
    const { namespace } = (await server.all('pods')).find(({ name }) => name === 'resident-0');
    expect(await explanationOf(`${namespace}/resident-0`)).toMatchObject({ basis: 'current', agreement: null });
  });

  it('knows a pod that named its node', async () => {
    expect((await explanationOf('store/by-name')).summary).toBe(
      'It was created with nodeName n0, so no scheduler chose that node.',
    );
  });

  it('explains a pending pod at a past instant, in the terminal too', async () => {
    const ask = (...args) => bayplanJson(['explain', '--server', server.url, ...args]);
    const [then] = (await ask('--pending', '--at', beforeChanges)).items;
    expect(then).toEqual(await explanationOf('store/huge', { at: beforeChanges }));
    expect(then.best).toEqual([]);
    expect((await ask('store/huge')).items).toMatchObject([{ best: ['latecomer'] }]);

    const { stdout } = await runBayplan(['explain', placed[0].pod, '--server', server.url]);
    expect(stdout).toMatch(/as they were when the scheduler decided[^]*Did not exist yet\n {2}- latecomer/);
  });

  it('replays bindings that overtook each other in the order of the queue, in the live check too', async () => {
    const pinned = { namespace: 'store', nodeSelector: { pair: 'yes' }, ...asks('3') };
    await plane.create(node('roomy', { cpu: '5', labels: { pair: 'yes' } }));
    await plane.create(node('tight', { cpu: '3', labels: { pair: 'yes' } }));
    // The first binding that a server sees is sure to be in its sample.
    const fresh = await BayplanServer.start({ kubeconfig: plane.kubeconfig });
    onTestFinished(async () => void (await fresh.stop()));
    await fresh.recorded();
    for (const name of ['first', 'second']) await plane.create({ ...pod(name, pinned), status: undefined });
    for (const [name, target] of Object.entries({ second: 'tight', first: 'roomy' })) {
      const binding = { apiVersion: 'v1', kind: 'Binding', metadata: { name }, target: { name: target } };
      await plane.request('POST', `${route('Pod', 'store', name)}/binding`, binding);
    }
    await expect.poll(() => checks('agrees', fresh)).toBe(1);
    expect(await fresh.get('pods/store/second/explanation')).toMatchObject({
      best: ['tight'],
      agreement: { outcome: 'agrees', message: expect.stringContaining('counts 1 pod') },
    });
    expect(await checks('disagrees', fresh)).toBe(0);
  });

  it('answers 404 for a pod that it never saw', async () => {
    expect((await server.fetch('pods/store/nobody/explanation')).status).toBe(404);
  });
});

describe('bayplan explain', () => {
  const file = join(scratch(), 'cluster.json');
  const waiting = ['web-0', 'web-1'].map((name) => pod(name, asks('2')));
  writeFileSync(file, JSON.stringify([node('a'), pod('old', { nodeName: 'a', ...asks('2500m') }), ...waiting]));

  it('reports pods that are stuck alike once', async () => {
    const { status, stdout } = await runBayplan(['explain', '--pending', '-f', file]);
    expect(status).toBe(0);
    expect(stdout).toContain('shop/web-0  pending\nThe same holds for shop/web-1.\nNo node fits: a has 2.5 of 4 cores');
    expect(stdout).toContain('Lower the CPU request of the container main');
  });

  it('shows preemption, as the what-if and the headroom do', async () => {
    const crowded = join(scratch(), 'crowded.json');
    const urgent = deployed('urgent', ['a'], { podSpec: { ...asks('2'), priority: 9 } });
    const batch = deployed('batch', ['a', 'a'], { podSpec: asks('1') });
    const print = async (...args) => (await runBayplan([...args, '-f', crowded])).stdout;
    writeFileSync(crowded, JSON.stringify([node('a'), ...urgent, ...batch]));
    expect(await print('simulate', '--scale', 'shop/urgent=2')).toContain(
      'shop/batch: 2 pods preempted, then stranded',
    );
    expect(await print('capacity', '--headroom', 'shop/urgent')).toContain('lower priority, 1 more would fit');
    writeFileSync(crowded, JSON.stringify([node('a'), ...urgent, ...batch, pod('new', { ...asks('2'), priority: 9 })]));
    expect(await print('explain', '--pending')).toMatch(
      /It would preempt 2 pods on a[^]*Victims: shop\/batch-abc12-0, shop/,
    );
  });

  it.each([
    [['-f', file], 'Give either NAMESPACE/POD or --pending.'],
    [['web-0', '-f', file], 'Expected NAMESPACE/POD'],
    [['shop/web-2', '-f', file], 'The nearest are shop/web-0, shop/web-1'],
    [['--pending', '-f', file, '--at', '2026-01-01T00:00:00Z'], '--at needs --server'],
    [['--pending', '-f', file, '--scheduler-config', file], `${file}: expected a KubeSchedulerConfiguration`],
    [['--pending', '--server', 'localhost:7420'], 'takes an http or https URL'],
  ])('refuses %j', async (args, message) => {
    expect(await runBayplan(['explain', ...args])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  it('sends BAYPLAN_TOKEN, and names a server that is not Bayplan', async () => {
    const receiver = await Receiver.start();
    onTestFinished(() => receiver.stop());
    const { stderr } = await runBayplan(['explain', '--pending', '--server', receiver.url], {
      env: { BAYPLAN_TOKEN: 'sesame' },
    });
    expect(receiver.requests).toMatchObject([{ headers: { authorization: 'Bearer sesame' } }]);
    expect(stderr).toContain('did not answer as this version of Bayplan does');
  });
});
