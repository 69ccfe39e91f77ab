import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ClusterState, KINDS, workloadKey, type ClusterView } from '@bayplan/cluster';
import { budget, deployed, needs, node, pod, priorityClass, recordOf, stateful } from '@bayplan/cluster/testing';
import { Dice } from '../../../test/support/dice';
import { applyRetention, openDatabase, type Database } from '../src';
import { NoLongerKeptError, replay, restore } from '../src/replay/replay';
import { contentOf, Rig } from './rig';

const NODES = ['a', 'b', 'c'];
/** Together, more entries than one read of the log takes. */
const [STEPS, CHANGES_PER_STEP] = [10, 1300];

function anyObject(dice: Dice) {
  const places = dice.times(1, 6, () => dice.pick([null, ...NODES]));
  const podSpec = needs(dice.pick(['1', '2']));
  const object = dice.pick([
    () => node(dice.pick(NODES), { ready: dice.next() < 0.5 }),
    () => dice.pick([priorityClass('high', dice.int(1, 2)), budget('web', { minAvailable: dice.int(1, 2) })]),
    () => dice.pick(deployed(`web${dice.int(0, 30)}`, places, { podSpec, namespace: dice.pick(['shop', 'data']) })),
    () => dice.pick(stateful('db', places, { podSpec, claims: true }).flat()),
    () => pod(`bare${dice.int(0, 2000)}`, { nodeName: dice.pick([undefined, ...NODES]) }),
  ])();
  return { ...object, metadata: { ...object.metadata, uid: `${object.metadata.name}-${dice.int(0, 1)}` } };
}

const names = (pods) => [...pods].map(({ namespace, name }) => `${namespace}/${name}`).sort();

const everything = (view: ClusterView) => ({
  records: KINDS.flatMap((kind) =>
    view.list(kind).sort((a, b) => (a.namespace + a.name < b.namespace + b.name ? -1 : 1)),
  ),
  loads: contentOf(view).loads,
  onNodes: NODES.map((name) => names(view.podsOn(name))),
  pending: names(view.pendingPods()),
  labelled: names(view.podsMatching('shop', { matchLabels: { app: 'db' } })),
  workloads: Object.fromEntries(view.workloads().map((ref) => [workloadKey(ref), names(view.podsOf(ref))])),
});

describe('a long history, with gaps, checkpoints, and names and kinds that come and go', () => {
  const dice = new Dice(19);
  /** Each was built by applying every change in turn. */
  const truths: { seq: number; time: number; view: ClusterState }[] = [];
  let database: Database;
  let rig: Rig;
  const reading = () => ({ database, clusterId: rig.lease.clusterId });

  beforeAll(async () => {
    database = await openDatabase('memory');
    rig = await Rig.start(database, [node('a')], { minEntriesPerCheckpoint: 2000 });
    for (let step = 0; step < STEPS; step++) {
      if (step % 5 === 1) rig.recorder.lost(rig.now, 'no answer');
      for (let i = 0; i < CHANGES_PER_STEP; i++) {
        if (dice.next() < 0.3) rig.remove(anyObject(dice));
        else rig.put(anyObject(dice));
      }
      rig.recorder.live(rig.now);
      if (step % 5 === 3) rig.restart();
      await rig.flush();
      if (step % 3 === 0) await rig.recorder.checkpoint();
      truths.push({ seq: rig.recorder.headSeq, time: rig.now, view: rig.view.fork() });
    }
  }, 60_000);
  afterAll(() => database?.close());

  it('is replayed from any entry to any other', async () => {
    const [first, last] = [truths[0], truths.at(-1)];
    expect(last.seq - first.seq).toBeGreaterThan(8192);
    const pairs = [[first, last], [last, first], ...dice.times(6, 6, () => [dice.pick(truths), dice.pick(truths)])];
    for (const [from, to] of pairs) {
      const state = from.view.fork();
      await replay(reading(), state, from.seq, to.seq);
      expect(everything(state)).toEqual(everything(to.view));
    }
  });

  it('is restored from the checkpoint on either side, whatever view lends its records', async () => {
    for (const { seq, view } of truths) {
      for (const checkpoint of await database.checkpoints.around(rig.lease.clusterId, seq)) {
        const known = dice.pick([new ClusterState(), dice.pick(truths).view]);
        expect(everything(await restore(reading(), known, checkpoint, seq))).toEqual(everything(view));
      }
    }
  });

  it('copies no record that is in memory already, and lays a pod out as a watched one', async () => {
    const { seq, view } = truths.at(-1);
    const [checkpoint] = await database.checkpoints.around(rig.lease.clusterId, seq);
    const state = await restore(reading(), view, checkpoint, seq);
    const copies = KINDS.flatMap((kind) =>
      state.list(kind).filter((it) => it !== view.get(kind, it.namespace, it.name)),
    );
    expect([checkpoint.seq, copies]).toEqual([seq, []]);
    const [stored] = (await restore(reading(), new ClusterState(), checkpoint, seq)).list('Pod');
    expect(Object.keys(stored)).toEqual(Object.keys(recordOf(pod('p'))));
  });

  it('still gives what is kept after pruning, and refuses the rest', async () => {
    const [oldest] = await database.checkpoints.around(rig.lease.clusterId, 0);
    const limits = { maxAgeMs: rig.now - truths[6].time, maxSizeBytes: 2 ** 40 };
    await applyRetention({ database, recorder: rig.recorder, lease: rig.lease }, limits, rig.now);
    for (const { time, view } of truths.slice(6)) {
      expect(everything(await rig.reader.at(time, rig.now))).toEqual(everything(view));
    }
    await expect(restore(reading(), rig.view, oldest, 0)).rejects.toThrow(NoLongerKeptError);
    await expect(replay(reading(), rig.view.fork(), truths.at(-1).seq, 0)).rejects.toThrow(NoLongerKeptError);
  });
});
