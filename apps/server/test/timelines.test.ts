import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { eventsQuerySchema } from '@bayplan/api/history';
import { controller, deployed, namespace, node, ownedBy, pod, recordOf } from '@bayplan/cluster/testing';
import { openDatabase } from '@bayplan/history';
import { Rig } from '../../../libs/history/test/rig';
import { Dice } from '../../../test/support/dice';
import { ownRead } from '../src/clusters/read';
import { pageOfEvents } from '../src/history/events';
import { namesLike } from '../src/history/names';

let database;
beforeAll(async () => {
  database = await openDatabase('memory');
});
afterAll(() => database?.close());

const iso = (time) => new Date(time).toISOString();
const WEB = 'shop/Deployment/web';
const [deployment, set] = deployed('web', []);
const replica = (name, nodeName, extra) => pod(name, { nodeName, metadata: ownedBy(set), ...extra });

async function read(rig: Rig, query) {
  await rig.flush();
  const pages = [];
  let cursor;
  do {
    const parsed = eventsQuerySchema.parse({ to: iso(rig.now), ...query, cursor });
    pages.push(await pageOfEvents(rig.reader, ownRead(rig), parsed));
    cursor = pages.at(-1).next;
  } while (cursor);
  const items = pages.flatMap((page) => page.items);
  const gaps = [...new Set(pages.flatMap((page) => page.gaps.map(({ from }) => from)))].sort();
  return { ...pages[0], items, gaps, messages: items.map(({ message }) => message) };
}

/** Bayplan stops, the cluster changes, and Bayplan comes back. Gives the gap's start. */
async function unobserved(rig: Rig, change = () => {}) {
  await rig.flush();
  const from = iso((await rig.reader.extent()).recordedThrough);
  change();
  rig.now += 60_000;
  rig.restart();
  await rig.flush();
  return from;
}

describe('a filtered timeline', () => {
  let rig, gap;
  beforeAll(async () => {
    rig = await Rig.start(database, [namespace('shop'), node('a'), deployment, set]);
    rig.put(replica('web-1', 'a'));
    gap = await unobserved(rig);
    rig.remove(replica('web-1', 'a'));
  });

  it.each([{ pod: 'shop/web-1' }, { node: 'a' }, { workload: WEB }, { namespace: 'shop' }])(
    'has the gaps, for %o',
    async (filter) => {
      const types = ['pod-created', 'gap', 'gap-ended', 'pod-deleted'];
      for (const order of ['oldest', 'newest']) {
        const { items, gaps } = await read(rig, { ...filter, order, limit: 1 });
        expect(items.map(({ type }) => type)).toEqual(order === 'oldest' ? types : types.toReversed());
        expect(gaps).toEqual([gap]);
      }
    },
  );

  it('gives only the types that were asked for, with the gaps beside them', async () => {
    expect(await read(rig, { type: 'workload-deleted', workload: WEB })).toMatchObject({ items: [], gaps: [gap] });
  });

  it('has the gap that its range begins in, or lies in, and none that it does not touch', async () => {
    const inside = (seconds) => iso(Date.parse(gap) + seconds * 1000);
    expect(await read(rig, { node: 'a', from: inside(10) })).toMatchObject({ gaps: [gap] });
    expect(await read(rig, { node: 'a', from: inside(10), to: inside(20) })).toMatchObject({ items: [], gaps: [gap] });
    expect(await read(rig, { node: 'a', from: inside(61) })).toMatchObject({ gaps: [] });
  });

  it('ends in a gap where nobody is recording', async () => {
    const query = eventsQuerySchema.parse({ node: 'a', order: 'newest', limit: 1 });
    const { gaps } = await pageOfEvents(rig.outsider(), ownRead(rig), query);
    expect(gaps).toMatchObject([{ to: null, reason: 'nothing has been recorded since' }]);
  });
});

describe("a workload's timeline", () => {
  it('has the failure of a node under a pod that is older than the history', async () => {
    const rig = await Rig.start(database, [node('a'), node('b'), deployment, set, replica('web-1', 'a')]);
    rig.put(node('b', { ready: false }), node('a', { ready: false }));
    rig.remove(replica('web-1', 'a'));
    rig.put(node('a'));
    for (const filter of [{ workload: WEB }, { pod: 'shop/web-1' }]) {
      expect((await read(rig, filter)).messages).toEqual([
        'Node a stopped being Ready',
        'Pod shop/web-1 was deleted from a',
      ]);
    }
  });

  it('has the failure of a node that a pod came to in the same gap', async () => {
    const rig = await Rig.start(database, [node('a'), node('b'), deployment, set]);
    await unobserved(rig, () => {
      for (const object of [replica('web-1', 'a'), node('a', { ready: false }), node('b', { ready: false })])
        rig.view.put(recordOf(object));
    });
    for (const order of ['oldest', 'newest']) {
      const { items } = await read(rig, { workload: WEB, type: 'node-not-ready', order, limit: 1 });
      expect(items).toMatchObject([{ node: 'a', inferred: true }]);
    }
  });

  it('forgets the node of a pod that outlived its Job', async () => {
    const cron = controller('CronJob', 'report');
    const job = controller('Job', 'report-1', { metadata: ownedBy(cron) });
    const run = pod('report-1-x', { nodeName: 'a', metadata: ownedBy(job) });
    const rig = await Rig.start(database, [node('a'), cron, job, run]);
    expect(rig.view.workloadOf(recordOf(run))).toMatchObject({ kind: 'CronJob' });
    rig.remove(job);
    rig.remove(run);
    rig.put(node('a', { ready: false }));
    expect((await read(rig, { workload: 'shop/CronJob/report' })).items).toEqual([]);
  });

  it.each([1, 2])('has just the changes of nodes under its pods, however it is paged (seed %i)', async (seed) => {
    const dice = new Dice(seed);
    const names = ['a', 'b', 'c', 'd', 'e'];
    const rig = await Rig.start(database, [...names.map((name) => node(name)), deployment, set]);
    const [placed, expected] = [new Map(), []];
    for (let step = 0; step < 700; step++) {
      const [name, own] = [dice.pick(names), `web-${dice.pick([0, 1, 2])}`];
      const action = dice.pick(['node', 'own', 'other', 'other', 'other', 'other', 'other', 'other']);
      if (action === 'other') rig.put(pod(`other-${step}`, { nodeName: name }));
      else if (action === 'node') {
        rig.put(node(name, { ready: !rig.view.node(name).ready }));
        if ([...placed.values()].includes(name)) expected.push(`${iso(rig.now)} ${name}`);
      } else if (placed.delete(own)) rig.remove(replica(own));
      else rig.put(replica(own, placed.set(own, name).get(own)));
    }
    expect(expected.length).toBeGreaterThan(10);
    const ofNodes = async (query) =>
      (await read(rig, { workload: WEB, ...query })).items
        .filter(({ type }) => type.startsWith('node-'))
        .map((event) => `${event.time} ${event.node}`);
    const type = 'node-ready,node-not-ready';
    expect(await ofNodes({})).toEqual(expected);
    expect(await ofNodes({ type, limit: 5 })).toEqual(expected);
    expect(await ofNodes({ order: 'newest', limit: 25 })).toEqual(expected.toReversed());
    expect(await ofNodes({ type, order: 'newest', limit: 4 })).toEqual(expected.toReversed());
    const [from, to] = [expected[3], expected[8]].map((text) => text.split(' ')[0]);
    expect(await ofNodes({ from, to })).toEqual(expected.slice(3, 9));
    expect(await ofNodes({ node: 'a' })).toEqual(expected.filter((text) => text.endsWith(' a')));
  });
});

describe('names', () => {
  const NODE = 'ip-10-0-1-7.eu-west-1.compute.internal';
  const old = deployed('old', ['a'], { namespace: 'preview' });
  const canary = pod('canary-x7kq', {
    nodeName: 'a',
    metadata: ownedBy({ kind: 'Rollout', metadata: { name: 'canary' } }),
  });
  let rig, gap;
  beforeAll(async () => {
    const twins = [controller('Deployment', 'twin'), controller('StatefulSet', 'twin')];
    const gone = [node(NODE), ...old, replica('web-abc12-x7kq', 'a'), canary];
    rig = await Rig.start(database, [
      namespace('shop'),
      node('a'),
      deployment,
      set,
      replica('web-9', 'a'),
      ...twins,
      ...gone,
    ]);
    for (const object of gone) rig.remove(object);
    gap = await unobserved(rig, () => rig.view.remove(recordOf(replica('web-9', 'a'))));
  });
  const like = async (text) => (await namesLike(rig.reader, ownRead(rig), text)).items;

  it.each([
    'web',
    'shop/web',
    'shop/Deployment/web',
    'shop/deployment/web',
    'Deployment shop/web',
    'Deployment web',
    'web Deployment in shop',
    'deployment/web -n shop',
    '-n shop deployment.apps/web',
    'deploy/web',
    'workload:shop/Deployment/web',
    'shop:Deployment:web',
    '`shop/web`:',
  ])('takes %s for the Deployment', async (text) => {
    expect((await like(text)).filter(({ exact }) => exact)).toEqual([
      { kind: 'Deployment', namespace: 'shop', name: 'web', exact: true, deleted: null },
    ]);
  });

  it.each([
    ['web-abc12-x7kq', 'Pod', 'web-abc12-x7kq'],
    ['pod/web-abc12-x7kq', 'Pod', 'web-abc12-x7kq'],
    ['abc12-x7', 'Pod', 'web-abc12-x7kq'],
    ['old-abc12-0', 'Pod', 'old-abc12-0'],
    ['preview/old', 'Deployment', 'old'],
    ['canary', 'Rollout', 'canary'],
    ['ip-10-0-1-7', 'Node', NODE],
  ])('leads from %s to a time when the deleted %s existed', async (text, kind, name) => {
    const [found] = await like(text);
    expect(found).toMatchObject({ kind, name });
    const then = await rig.reader.at(Date.parse(found.deleted.lastSeenAt), rig.now);
    expect([...then.workloads(), ...then.nodes(), ...then.list('Pod')]).toContainEqual(
      expect.objectContaining({ kind, name }),
    );
  });

  it('leads to the last observed instant for what went in a gap', async () => {
    expect(await like('web-9')).toMatchObject([{ deleted: { lastSeenAt: gap } }]);
  });

  it('lets /events take a workload as the commands do', async () => {
    const { items } = await read(rig, { workload: 'preview/Deployment/old' });
    expect(items).toContainEqual(expect.objectContaining({ type: 'workload-deleted' }));
    for (const workload of ['preview/old', 'preview/deployment/old'])
      expect(await read(rig, { workload })).toMatchObject({ items, unmatched: [] });
    await expect(read(rig, { workload: 'shop/twin' })).rejects.toThrow('Give the kind too');
    await expect(read(rig, { workload: 'shop/wbe' })).rejects.toThrow('shop/wbe');
  });

  it('lets /events say which filters name nothing', async () => {
    const unknown = { namespace: 'shpo', pod: 'shop/web', node: 'z', workload: 'shop/Job/web' };
    expect((await read(rig, unknown)).unmatched).toEqual(Object.keys(unknown));
    expect((await read(rig, { namespace: 'preview', pod: 'shop/web-9', node: NODE, workload: WEB })).unmatched).toEqual(
      [],
    );
  });
});
