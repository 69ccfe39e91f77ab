import { expect, it } from 'vitest';
import { pastNodeOf, priceList, pricesIn } from '@bayplan/cluster';
import { node, recordOf } from '@bayplan/cluster/testing';
import { onBothDatabases } from './databases';
import { contentOf, Rig, START } from './rig';

const member = (name) => node(name, { labels: { agentpool: name } });
const pool = (maxSize) => ({ kind: 'ConfiguredPool', uid: 'u', namespace: '', name: 'p', labels: {}, maxSize });
const pastOf = (view) => view.list('PastNode').map((record) => record.node);

onBothDatabases("Bayplan's own records", (database) => {
  it('past nodes outlast a restart, with those that left meanwhile, and are no events', async () => {
    const rig = await Rig.start(database(), [member('stays'), member('unseen')]);
    const gone = pastNodeOf(rig.view, recordOf(member('gone')), { goneAt: START, startupMs: 5000 });
    for (const change of rig.view.put(gone)) rig.recorder.changed({ ...change, time: rig.now, inferred: true });
    await rig.flush();
    const before = rig.now;

    rig.now += 1000;
    rig.view.remove(gone);
    rig.view.remove(recordOf(member('unseen')));
    rig.restart();
    rig.put(node('new'));
    const { view: anchored } = await rig.recorder.anchor();
    await rig.flush();
    expect([pastOf(rig.view), pastOf(anchored)]).toEqual([
      ['gone', 'unseen'],
      ['gone', 'unseen'],
    ]);
    for (const reader of [rig.reader, rig.outsider()]) {
      expect(contentOf(await reader.at(rig.now, rig.now))).toEqual(contentOf(rig.view));
      expect((await reader.at(before, rig.now)).list('PastNode')).toEqual([gone]);
    }
    expect(await rig.types()).toEqual(['gap', 'node-deleted?', 'gap-ended', 'node-added']);
  });

  it("a past view has the pools and prices of its time, and today's where there were none", async () => {
    const rig = await Rig.start(database(), [node('a')]);
    const times = [rig.now - 1];
    for (const maxSize of [5, 20]) {
      rig.now += 1000;
      rig.view.put(pool(maxSize));
      rig.view.put(priceList({ source: 'opencost', currency: 'USD', nodePrices: [{ hourly: maxSize }] }));
      rig.restart();
      await rig.flush();
      times.push(rig.now - 1);
    }
    const views = [];
    for (const time of times) views.push(await rig.reader.at(time, rig.now));
    expect(views.map((view) => view.list('ConfiguredPool')[0].maxSize)).toEqual([20, 5, 20]);
    expect(views.map((view) => pricesIn(view).nodePrices[0].hourly)).toEqual([20, 5, 20]);
    expect(await rig.types()).toEqual(['gap', 'gap-ended', 'gap', 'gap-ended']);
  });
});
