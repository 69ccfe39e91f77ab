import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { controller, needs as asks, node, pod, softAntiAffinity, term } from '@bayplan/cluster/testing';
import {
  bayplanJson,
  BayplanServer,
  ControlPlane,
  KubeStateScrapes,
  MetricsStore,
  Receiver,
  runBayplan,
  scratch,
  Stage,
  until,
} from './support';
import { needs } from './support/needs';

/** The stamps of the scrapes are evenly spaced, so that a busy machine makes no gap. */
const INTERVAL_MS = 1000;
const app = (rest?) =>
  controller('Deployment', 'app', { replicas: 2, podSpec: { affinity: softAntiAffinity(term('app')) }, ...rest });
const uncordon = { spec: { unschedulable: null } };

/** Each has what comes before the pods in question, their placement, and what follows it. */
const PLAYS = {
  full: {
    before: (stage) => stage.add(node('a'), node('b'), pod('filler', { nodeName: 'b', ...asks('3950m') })),
    async after(stage) {
      await stage.plane.remove('Pod', stage.name, 'filler');
      await stage.add(node('c'));
    },
  },
  cordoned: {
    before: (stage) => stage.add(node('a'), node('b', { unschedulable: true })),
    after: (stage) => stage.patchNode('b', uncordon),
  },
  soft: {
    before: (stage) => stage.add(node('a'), node('b', { taints: [{ key: 'old', effect: 'PreferNoSchedule' }] })),
  },
};
const RECONSTRUCTED = {
  full: ['nodes-joined-later', '~other-nodes-full'],
  cordoned: ['~other-nodes-unavailable'],
  soft: ['~outscored?'],
};

const byNamespace = (findings, of) =>
  Object.fromEntries(findings.map(({ namespace, causes }) => [namespace, causes.map(of).sort()]));
const gist = ({ code, certain, reconstructed }) => `${reconstructed ? '~' : ''}${code}${certain ? '' : '?'}`;
const crowded = (server) => server.all('findings', { rule: 'node-colocation' });

needs(
  'kube-apiserver',
  'prometheus',
  'promtool',
)('bindings that only Prometheus saw', () => {
  let [plane, store, live] = [];
  beforeAll(async () => {
    plane = await ControlPlane.startComplete();
    const witness = await BayplanServer.start({ kubeconfig: plane.kubeconfig });
    const scrapes = new KubeStateScrapes();
    let next = Math.ceil(Date.now() / INTERVAL_MS) * INTERVAL_MS + INTERVAL_MS / 2;
    const list = async (kind) => (await plane.list(kind)).map((object) => ({ ...object, kind }));
    let objects = [];
    /** Fills in the scrapes since the last step, by each pod's own time of binding, and waits for a few more. */
    async function scrapeForAWhile() {
      const last = objects;
      objects = (await Promise.all(['Node', 'Pod', 'ReplicaSet'].map(list))).flat();
      const cameAt = ({ metadata, status }) =>
        Date.parse(
          status.conditions?.find(({ type }) => type === 'PodScheduled')?.lastTransitionTime ??
            metadata.creationTimestamp,
        );
      for (; next < Date.now(); next += INTERVAL_MS) {
        const isNew = ({ metadata }) => !last.some((old) => old.metadata.uid === metadata.uid);
        scrapes.scrape(next, [...last, ...objects.filter((object) => isNew(object) && cameAt(object) < next)]);
      }
      for (const end = next + 4 * INTERVAL_MS; next < end; next += INTERVAL_MS) scrapes.scrape(next, objects);
      await sleep(next - Date.now());
    }
    const stages = await Promise.all(Object.keys(PLAYS).map((name) => Stage.open(plane, name)));
    const each = (act) => Promise.all(stages.map((stage) => act(stage, PLAYS[stage.name])));
    await each((stage, { before }) => before(stage));
    await until('the nodes and the filler to be seen', async () => {
      const [nodes, pods] = [await witness.all('nodes'), await witness.all('pods', { phase: 'Running' })];
      return nodes.length === 6 && pods.length === 1;
    });
    await scrapeForAWhile();
    await each((stage) => stage.deploy(app()));
    await scrapeForAWhile();
    await until('the pods to be seen', async () => (await witness.all('pods', { phase: 'Running' })).length === 7);
    await each((stage, { after }) => after?.(stage));
    store = await MetricsStore.start(scrapes.series);
    await until('the causes to be recorded', async () => {
      live = await crowded(witness);
      const codes = live.flatMap(({ causes }) => causes.map(({ code }) => code));
      return codes.length === 4 && !codes.includes('too-few-nodes');
    });
    await witness.stop();
  });
  afterAll(() => Promise.all([store?.stop(), plane?.stop()]));

  it('have the causes that were recorded, in a command on the cluster or on a file', async () => {
    const file = join(scratch(), 'cluster.json');
    await runBayplan(['snapshot', '--kubeconfig', plane.kubeconfig, file]);
    const prometheus = ['--prometheus-url', store.url];
    const { items } = await bayplanJson([
      'findings',
      '-f',
      file,
      '--details',
      '--rule',
      'node-colocation',
      ...prometheus,
    ]);
    expect(byNamespace(items, gist)).toEqual(RECONSTRUCTED);
    const told = ({ code, nodes }) => JSON.stringify([code, nodes]);
    expect(byNamespace(items, told)).toEqual(byNamespace(live, told));

    const { stdout } = await runBayplan(['check', '--kubeconfig', plane.kubeconfig, '-n', 'cordoned', ...prometheus]);
    expect(stdout.replaceAll(/\s+/g, ' ')).toMatch(/cordoned-b was cordoned\..*only cordoned-a was schedulable at/);
    const [{ metadata }] = await plane.list('Pod', 'cordoned');
    const explained = await runBayplan(['explain', '-f', file, `cordoned/${metadata.name}`, ...prometheus]);
    expect(explained.stdout).toMatch(/Reconstructed from Prometheus[^]*cordoned-b was cordoned/);
  });

  it('are told once by a new server, although Prometheus goes', async () => {
    const receiver = await Receiver.start();
    onTestFinished(() => receiver.stop());
    const receivers = [
      { name: 'hook', type: 'webhook', url: `${receiver.url}/hook`, secret: `whsec_${'A'.repeat(32)}` },
      { name: 'chat', type: 'slack', url: `${receiver.url}/chat` },
    ];
    const config = { prometheus: { url: store.url }, alerts: { for: '0s', groupWait: '1s', receivers } };
    const sentTo = (path) => receiver.accepted.filter((request) => request.path === path);
    const told = () => sentTo('/hook').flatMap(({ json }) => json.data.alerts);
    let server = await BayplanServer.start({ kubeconfig: plane.kubeconfig, config });
    onTestFinished(async () => void (await server.stop()));
    await expect.poll(async () => byNamespace(await crowded(server), gist)).toEqual(RECONSTRUCTED);
    await expect.poll(() => told().length).toBe(3);
    // On a busy machine a message may go without waiting for Prometheus, and then it says that.
    const SAYS = /reconstructed from Prometheus|Prometheus did not answer in time/;
    expect(told().map(({ message }) => message)).toEqual(Array(3).fill(expect.stringMatching(SAYS)));
    await expect.poll(() => sentTo('/chat')[0]?.body).toMatch(SAYS);

    await Promise.all([server.stop(), store.stop()]);
    server = await BayplanServer.start(server.options);
    await expect
      .poll(async () => (await crowded(server)).map(({ message }) => message))
      .toEqual(Array(3).fill(expect.stringContaining('Prometheus could not be reached')));
    // News of a later alert shows that all that was due before it has been sent.
    const late = await Stage.open(plane, 'late');
    await late.add(node('a'));
    await late.deploy(app());
    await late.add(node('b'));
    await expect.poll(() => told().at(-1).namespace).toBe('late');
    expect(told()).toHaveLength(4);
  });
});
