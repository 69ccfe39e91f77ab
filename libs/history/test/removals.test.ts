import { expect, it } from 'vitest';
import { DESCHEDULER, EVICTED_BY_API } from '@bayplan/cluster';
import { daemons, deployed, node, pod, recordOf } from '@bayplan/cluster/testing';
import { applyRetention } from '../src';
import { onBothDatabases } from './databases';
import { Rig } from './rig';

const WEB = 'shop/Deployment/web';
const [deployment, set, ...pods] = deployed('web', ['a', 'a', 'b']);

const ending = (object, reason = EVICTED_BY_API) => ({
  ...object,
  metadata: { ...object.metadata, deletionTimestamp: '2026-01-01T01:00:00Z' },
  status: { phase: 'Running', conditions: [{ type: 'DisruptionTarget', status: 'True', reason }] },
});

function eventAbout(object, reason, more = {}) {
  const { namespace, name, uid } = recordOf(object);
  return {
    uid: `${name} ${reason}`,
    reason,
    message: '',
    count: 1,
    about: { kind: 'Pod', namespace, name, uid },
    ...more,
  };
}

async function told(rig, search = {}) {
  await rig.flush();
  const { removals } = await rig.reader.removals({ limit: 1000, ...search });
  return removals.map(({ pod: { name }, actor, certain }) => `${name} ${actor}${certain ? '' : '?'}`);
}

const ranked = async (rig) =>
  (await rig.reader.countDisruptions(0, rig.now)).map(({ workload, actor, count }) => `${workload} ${actor} ${count}`);

onBothDatabases('removals', (database) => {
  const start = (...more) => Rig.start(database(), [node('a'), node('b'), deployment, set, pods, ...more]);

  it('and their events are found by several namespaces, gone ones included', async () => {
    const others = ['ops', 'pay', 'pay-old'].map((namespace) => pod(`in-${namespace}`, { namespace, nodeName: 'a' }));
    const rig = await start(others);
    for (const each of others) rig.remove(each);
    rig.put(node('b', { unschedulable: true }));
    expect(await told(rig, { namespaces: [['ops', 'pay']] })).toEqual(
      ['in-pay deleted', 'in-ops deleted'].map((text) => expect.stringContaining(text)),
    );
    const events = async (search) =>
      (await rig.reader.timeline({ newestFirst: false, limit: 10, ...search })).entries.map(
        ({ before }) => before.name,
      );
    expect(await events({ namespaces: [['pay*']] })).toEqual(['in-pay', 'in-pay-old']);
    expect(await events({ namespaces: [['pay*'], ['!pay']], keepsNodes: true })).toEqual(['in-pay-old', 'b']);
    expect(await events({ namespaces: [['pay'], ['ops']] })).toEqual([]);
    expect(await events({ namespaces: [['pay']], workload: 'shop/Deployment/web' })).toEqual([]);
  });

  it('are revised by an Event that comes after the pod has gone, wherever they are read, and counted once', async () => {
    const rig = await start();
    const settled = [];
    rig.recorder.removals.onSettled(({ actor }) => settled.push(actor));
    rig.put(ending(pods[0]));
    rig.remove(pods[0]);
    expect(await told(rig)).toEqual(['web-abc12-0 eviction?']);

    rig.recorder.event(eventAbout(pods[0], '重复', { reporter: DESCHEDULER }), rig.now);
    const attribution = { actor: 'descheduler', reason: '重复', certain: true };
    expect(await told(rig, { actors: ['descheduler'], workload: WEB, node: 'a' })).toEqual(['web-abc12-0 descheduler']);
    expect(await told(rig, { actors: ['eviction'] })).toEqual([]);
    expect(await ranked(rig)).toEqual([`${WEB} descheduler 1`]);
    expect(await rig.past.movesOf(rig.view.workloads()[0], 9)).toMatchObject([{ removal: attribution }]);
    const { entries } = await rig.outsider().timeline({ workload: WEB, newestFirst: false, limit: 9 });
    expect(entries.map(({ removal }) => removal)).toEqual([attribution, undefined]);
    rig.recorder.removals.settle(rig.now + 60_000);
    expect(settled).toEqual(['descheduler']);
  });

  it('do not blame a scale-down for a pod that had been replaced', async () => {
    const rig = await start();
    rig.remove(pods[0]);
    rig.put({ ...pods[0], metadata: { ...pods[0].metadata, name: 'web-abc12-9' } }, deployed('web', ['a', 'a'])[1]);
    rig.remove(pods[1]);
    expect(await told(rig)).toEqual(['web-abc12-1 controller', 'web-abc12-0 deleted']);
    expect(await ranked(rig)).toEqual([]);
  });

  it("give a DaemonSet's orphan to whoever took its node, and do not rank it", async () => {
    const [agent, orphan] = daemons('agent', ['c']);
    const doomed = node('c', { taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }] });
    const rig = await start(agent, orphan, doomed);
    rig.remove(doomed);
    rig.put(ending(orphan, 'DeletionByPodGC'));
    expect([await told(rig), await ranked(rig)]).toEqual([['agent-c cluster-autoscaler?'], []]);
  });

  it('that were found after a gap are named only by their Events', async () => {
    const rig = await start();
    rig.view.put(recordOf(node('a', { unschedulable: true })));
    rig.view.put(recordOf(ending(pods[0])));
    for (const gone of pods.slice(1)) rig.view.remove(recordOf(gone));
    rig.restart();
    rig.recorder.event(eventAbout(pods[2], 'Evicted', { message: 'Evicted pod: Drifted' }), rig.now);
    expect((await told(rig)).sort()).toEqual([
      'web-abc12-0 eviction?',
      'web-abc12-1 deleted?',
      'web-abc12-2 karpenter',
    ]);
    expect(await told(rig, { actors: ['karpenter'] })).toEqual(['web-abc12-2 karpenter']);
  });

  it('that release 0.1.0 recorded are told from their nodes and Events', async () => {
    const rig = await start();
    rig.recorder.removals.changed = () => undefined;
    rig.put(node('a', { unschedulable: true }), ending(pods[0]), node('a'), ending(pods[2]));
    rig.recorder.event(eventAbout(pods[2], 'Evicted', { message: 'Evicted pod: Drifted' }), rig.now);
    rig.remove(pods[1]);
    expect(await told(rig)).toEqual(['web-abc12-1 deleted?', 'web-abc12-2 karpenter', 'web-abc12-0 drain?']);
    expect(await told(rig, { actors: ['drain'] })).toEqual(['web-abc12-0 drain?']);
  });

  it('come in pages, with or without an actor, and go with the log', async () => {
    const many = deployed('many', Array(600).fill('a')).slice(2);
    const rig = await Rig.start(database(), [node('a'), many], { minEntriesPerCheckpoint: 1 });
    many.forEach((one, i) => (i % 280 < 2 ? rig.put(ending(one, 'PreemptionByScheduler')) : rig.remove(one)));
    await rig.flush();
    const paged = async (actors, limit) => {
      const all = [];
      for (let page = { nextSeq: undefined }; ;) {
        page = await rig.reader.removals({ actors, limit, startSeq: page.nextSeq });
        all.push(...page.removals.map(({ pod: { name } }) => Number(name.split('-').at(-1))));
        if (page.nextSeq === undefined) return all;
      }
    };
    expect(await paged(undefined, 250)).toEqual(many.map((_, i) => 599 - i));
    expect(await paged(['scheduler'], 4)).toEqual([561, 560, 281, 280, 1, 0]);
    expect(await ranked(rig)).toEqual(['shop/Deployment/many scheduler 6']);

    await applyRetention(rig, { maxAgeMs: 100_000, maxSizeBytes: 2 ** 40 }, rig.now);
    expect([await paged(['scheduler'], 4), await ranked(rig)]).toEqual([
      [561, 560],
      ['shop/Deployment/many scheduler 2'],
    ]);
  });

  it('keep ever fewer of an Event that is repeated, unless each is news', async () => {
    const rig = await start();
    const kept = async (reason) => {
      for (let i = 0; i < 300; i++) rig.recorder.event(eventAbout(pod('p'), reason, { uid: reason + i }), rig.now);
      return (await rig.events()).filter(({ message }) => message.startsWith(reason)).length;
    };
    expect([await kept('FailedScheduling'), await kept('SuccessfulRescale')]).toEqual([9, 300]);
  });
});
