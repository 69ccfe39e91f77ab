import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { container, deployed, needs, node, pod, recordOf } from '@bayplan/cluster/testing';
import { applyRetention, DatabaseError, LeaseLostError, RecordedPast } from '../src';
import { PAGE_SIZE } from '../src/events/entry';
import { onBothDatabases } from './databases';
import { contentOf, Rig, START } from './rig';

const WEB = { namespace: 'shop', kind: 'Deployment', name: 'web' };
const few = (count) => fc.nat(count - 1);

const anyObject = fc.oneof(
  fc
    .record({ id: few(4), ready: fc.boolean(), unschedulable: fc.boolean(), image: few(2) })
    .map(({ id, image, ...rest }) => node(`n${id}`, { ...rest, images: [{ names: [`i${image}`], sizeBytes: 1 }] })),
  fc.record({ replicas: few(3), part: few(2) }).map(({ replicas, part }) => deployed('web', Array(replicas))[part]),
  {
    weight: 4,
    arbitrary: fc
      .record({ id: few(12), life: few(2), on: fc.option(few(4)), cpu: few(3) })
      .map(({ id, life, on, cpu }) => {
        const { labels, ownerReferences } = deployed('web', [null])[2].metadata;
        const metadata = { uid: `${id}-${life}`, ownerReferences: id % 2 ? ownerReferences : undefined };
        return pod(`p${id}`, { labels, metadata, nodeName: on === null ? undefined : `n${on}`, ...needs(`${cpu}`) });
      }),
  },
);

const anyStep = fc.record({
  changes: fc.array(fc.tuple(anyObject, fc.nat(3)), { maxLength: 120, size: 'max' }),
  ending: fc.constantFrom('flush', 'flush', 'wait', 'checkpoint', 'restart'),
});

const kubeEvent = (count, uid = 'e1') => ({
  uid,
  reason: 'FailedScheduling',
  message: 'no room',
  count,
  about: { kind: 'Pod', namespace: 'shop', name: 'a' },
});

/** The database, with appends that can be made to fail before or after they commit. */
function flaky(database) {
  const fault = { mode: undefined };
  const append = async (...args) => {
    if (fault.mode === 'before') throw new DatabaseError('down');
    const outcome = await database.log.append(...args);
    if (fault.mode === 'after') throw new DatabaseError('the answer was lost');
    return outcome;
  };
  const log = new Proxy(database.log, { get: (store, name) => (name === 'append' ? append : store[name]) });
  return { fault, database: { log, checkpoints: database.checkpoints } };
}

function churn(rig, pods) {
  for (let i = 0; i < pods; i++) {
    rig.put(pod(`job-${rig.now}`, { nodeName: 'a' }));
    if (i % 2) rig.remove(pod(`job-${rig.now - 1000}`));
  }
}

onBothDatabases('the history', (database) => {
  it('rebuilds any instant as it was live, from the live view and from checkpoints alone', async () => {
    const property = fc.asyncProperty(fc.array(anyStep, { minLength: 4, maxLength: 8 }), async (steps) => {
      const rig = await Rig.start(database(), [node('n0')], { minEntriesPerCheckpoint: 1 });
      const truths = [[START, contentOf(rig.view)]];
      for (const { changes, ending } of steps) {
        for (const [object, dice] of changes) {
          if (dice === 0) rig.remove(object);
          else rig.put(object);
          if (ending !== 'restart' && rig.now % 37_000 === 0) truths.push([rig.now, contentOf(rig.view)]);
        }
        if (ending === 'restart') rig.restart();
        if (ending !== 'wait') await rig.flush();
        if (ending === 'checkpoint') await rig.recorder.checkpoint();
        truths.push([rig.now, contentOf(rig.view)]);
        // An answer commits what was waiting, so that a later restart cannot lose it.
        if (ending === 'wait') await rig.reader.at(rig.now, rig.now);
      }
      await rig.flush();
      for (const [time, content] of truths) {
        expect(contentOf(await rig.reader.at(time, rig.now))).toEqual(content);
        expect(contentOf(await rig.outsider().at(time, rig.now))).toEqual(content);
      }
    });
    await fc.assert(property, { seed: 7, numRuns: 4, endOnFailure: true });
  });

  it('gives each past view its own present', async () => {
    const rig = await Rig.start(database(), [node('a')]);
    rig.put(pod('p'));
    const createdAt = rig.now;
    await rig.flush();
    const views = [await rig.reader.at(createdAt, rig.now), await rig.reader.at(createdAt + 5, rig.now)];
    expect(views.map(({ now }) => now)).toEqual([createdAt, createdAt + 5]);
    const before = await rig.reader.before(1);
    expect([before.now, before.count('Pod')]).toEqual([createdAt, 0]);
  });

  it('refuses instants before the history and in the future', async () => {
    const rig = await Rig.start(database(), [node('a')]);
    await expect(rig.reader.at(START - 1, rig.now)).rejects.toThrow('begins at 2026-01-01T00:00:00.000Z');
    await expect(rig.reader.at(rig.now + 1, rig.now)).rejects.toThrow('is in the future');
  });

  describe('across a restart', () => {
    it('writes a gap, and nothing twice', async () => {
      const rig = await Rig.start(database(), [node('a'), deployed('web', ['a'])]);
      rig.put(pod('a'));
      for (const count of [1, 1]) rig.recorder.event(kubeEvent(count), rig.now);
      await rig.flush();
      const stoppedAt = rig.recorder.recordedThrough;
      rig.now += 60_000;
      rig.restart();
      for (const count of [1, 2]) rig.recorder.event(kubeEvent(count), rig.now);
      expect(await rig.types()).toEqual(['pod-created', 'kubernetes-event', 'gap', 'gap-ended', 'kubernetes-event']);
      expect(await rig.reader.gapAt(stoppedAt + 1)).toEqual({
        startedAt: stoppedAt,
        endedAt: rig.now,
        reason: 'Bayplan was not running',
      });
      expect(await rig.reader.gapAt(rig.now)).toBeUndefined();
    });

    it('marks what it finds as inferred, and claims no binding', async () => {
      const rig = await Rig.start(database(), [node('a'), node('b'), pod('p')]);
      rig.put(pod('p', { nodeName: 'a' }));
      rig.remove(node('b'));
      rig.restart();
      expect(await rig.types()).toEqual(['gap', 'node-deleted?', 'pod-bound?', 'pod-started?', 'gap-ended']);
      expect(await rig.past.asCreated(rig.view.get('Pod', 'shop', 'p'))).toBeUndefined();
      expect(await rig.past.bindingOf(rig.view.get('Pod', 'shop', 'p'))).toBeUndefined();
    });

    it('keeps time from going back with the clock', async () => {
      const rig = await Rig.start(database(), [node('a')]);
      rig.put(pod('early'));
      await rig.flush();
      const { recordedThrough } = rig.recorder;
      rig.now -= 3_600_000;
      rig.restart();
      rig.put(pod('late'));
      const times = (await rig.events()).map(({ time }) => time);
      expect(times).toEqual(times.toSorted((a, b) => a - b));
      expect(times.at(-1)).toBeGreaterThan(recordedThrough);
      expect(rig.recorder.recordedThrough).toBe(recordedThrough);
    });

    it('carries on a gap that was open', async () => {
      const rig = await Rig.start(database(), [node('a')]);
      rig.recorder.lost(rig.now, 'the API server is gone');
      await rig.flush();
      rig.restart();
      expect(await rig.types()).toEqual(['gap', 'gap-ended']);
    });
  });

  it('takes a stale stretch as a gap from the last contact', async () => {
    const rig = await Rig.start(database(), [node('a'), pod('p')]);
    const lastContact = rig.now;
    await rig.flush();
    rig.recorder.lost(lastContact, 'no answer');
    rig.put(pod('p', { nodeName: 'a', status: {} }));
    rig.recorder.live(rig.now);
    expect(await rig.events()).toMatchObject([
      { type: 'gap', time: lastContact },
      { type: 'pod-bound', inferred: true },
      { type: 'gap-ended', time: rig.now },
    ]);
  });

  it.each(['before', 'after'])('catches up when the database fails %s a commit', async (mode) => {
    const { fault, ...options } = flaky(database());
    const rig = await Rig.start(database(), [node('a')], options);
    const { recordedThrough } = rig.recorder;
    fault.mode = mode;
    for (const name of ['p', 'q']) {
      rig.put(pod(name));
      await expect(rig.flush()).rejects.toThrow(DatabaseError);
    }
    expect(rig.recorder.recordedThrough).toBe(recordedThrough);
    fault.mode = undefined;
    await rig.flush();
    expect(await rig.types()).toEqual(['pod-created', 'pod-created']);
    expect(rig.recorder.recordedThrough).toBe(rig.now - 1);
  });

  it('bounds what waits for the database, and records a gap for the rest', async () => {
    const rig = await Rig.start(database(), [node('a')], { maxWaiting: 2 });
    rig.put(pod('p'), pod('q'), pod('r'), pod('s'));
    expect(rig.recorder.waiting).toEqual([]);
    expect(await rig.types()).toEqual(['gap', ...Array(4).fill('pod-created?'), 'gap-ended']);
    expect(contentOf(await rig.outsider().at(rig.now, rig.now))).toEqual(contentOf(rig.view));
  });

  it('writes nothing under a lease that has passed on', async () => {
    const rig = await Rig.start(database(), [node('a')]);
    await database().leases.release(rig.lease);
    await database().leases.acquire({ clusterId: rig.lease.clusterId, name: 'test' });
    rig.put(pod('p'));
    await expect(rig.flush()).rejects.toThrow(LeaseLostError);
    expect(await rig.outsider().extent()).toMatchObject({ lastSeq: 0 });
  });

  it('tells of bindings and removals at once, with the cluster just before each', async () => {
    const [deployment, set, pending] = deployed('web', [null]);
    const bound = deployed('web', ['a'])[2];
    const rig = await Rig.start(database(), [node('a'), deployment, set]);
    rig.put(pending);
    const before = contentOf(rig.view);
    rig.put(bound);
    const boundAt = rig.now;
    rig.put(node('b'), { ...bound, metadata: { ...bound.metadata, deletionTimestamp: '2026-01-01T01:00:00Z' } });
    rig.remove(bound);

    const gone = await rig.past.lastSeen({ namespace: 'shop', name: 'web-abc12-0' });
    const binding = await rig.past.bindingOf(gone);
    expect(await rig.past.asCreated(gone)).toEqual(recordOf(pending));
    expect(binding).toMatchObject({ time: boundAt, pod: { node: 'a' } });
    expect(contentOf(await rig.past.before(binding.seq))).toEqual(before);
    expect(await rig.past.movesOf(WEB, 10)).toMatchObject([
      { type: 'bound' },
      { type: 'removed', time: boundAt + 2000 },
    ]);
    expect(await rig.past.movesOf(WEB, 1)).toMatchObject([{ type: 'removed' }]);
    expect(await rig.past.bindingOf({ ...gone, uid: 'a namesake' })).toBeUndefined();
    const earlier = new RecordedPast(rig.reader, await rig.reader.at(boundAt - 1, rig.now), boundAt - 1);
    expect(await earlier.movesOf(WEB, 10)).toEqual([]);
  });

  it('finds events by subject, type and time, in either order and across pages', async () => {
    const rig = await Rig.start(database(), [node('a'), node('b')]);
    rig.put(node('b', { unschedulable: true }));
    churn(rig, PAGE_SIZE);
    const midway = rig.now;
    churn(rig, PAGE_SIZE);
    rig.remove(node('b'));
    expect(await rig.types({ node: 'b' })).toEqual(['node-cordoned', 'node-deleted']);
    expect(await rig.types({ node: 'b', newestFirst: true })).toEqual(['node-deleted', 'node-cordoned']);
    expect(await rig.types({ node: 'b', types: ['node-deleted', 'pod-bound'] })).toEqual(['node-deleted']);
    expect(await rig.types({ types: ['node-cordoned', 'node-deleted'], from: midway })).toEqual(['node-deleted']);
    expect(await rig.types({ namespace: 'shop', types: ['pod-created'], to: midway })).toHaveLength(PAGE_SIZE);
    const counts = await rig.reader.changeCounts(START, midway + 1 - START, 2);
    expect(counts).toEqual([1 + PAGE_SIZE * 1.5, 1 + PAGE_SIZE * 1.5]);
  });

  it('stores no environment value, command or other annotation', async () => {
    const SECRET = 'canary-never-stored';
    const env = [{ name: 'PASSWORD', value: SECRET }];
    const containers = [container({ cpu: '1' }, { image: 'marker:1', env, command: [SECRET], args: [SECRET] })];
    const metadata = { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': SECRET } };
    const secretive = (name) => [pod(name, { containers, metadata }), deployed(name, [], { podSpec: { containers } })];
    const rig = await Rig.start(database(), secretive('first').flat());
    rig.put(...secretive('second'));
    await rig.flush();
    const { clusterId } = rig.lease;
    const [{ chunks }] = await database().checkpoints.around(clusterId, 0);
    const checkpoint = await database().checkpoints.chunks(clusterId, 0, 0, chunks);
    const { records } = await database().log.netChanges(clusterId, 0, rig.recorder.headSeq);
    const { entries } = await rig.reader.find({ newestFirst: false, limit: 100 });
    for (const decoded of [checkpoint.join(), records.join(), JSON.stringify(entries)]) {
      expect(decoded).toContain('marker:1');
      expect(decoded).not.toContain(SECRET);
    }
  });

  describe('retention', () => {
    const prune = ({ database, recorder, lease, now }, limits) =>
      applyRetention({ database, recorder, lease }, { maxAgeMs: Infinity, maxSizeBytes: 2 ** 40, ...limits }, now);

    it('drops what is too old, and still rebuilds the oldest instant', async () => {
      const rig = await Rig.start(database(), [node('a'), pod('old')]);
      rig.put(pod('old', { nodeName: 'a' }));
      const binding = await rig.past.bindingOf(recordOf(pod('old')));
      churn(rig, PAGE_SIZE * 7);
      const [oldest, content] = [rig.now, contentOf(rig.view)];
      churn(rig, PAGE_SIZE);
      await rig.flush();
      const { logBytes } = await database().retention.sizes();

      expect(await prune(rig, { maxAgeMs: rig.now - oldest })).toMatchObject({ othersBefore: oldest });
      expect(await rig.reader.extent()).toMatchObject({ keptFrom: oldest, prunedSeq: PAGE_SIZE * 10 });
      expect((await database().retention.sizes()).logBytes).toBeLessThan(logBytes);
      expect(contentOf(await rig.outsider().at(oldest, rig.now))).toEqual(content);
      await expect(rig.outsider().at(oldest - 1, rig.now)).rejects.toThrow('before the history');
      expect((await rig.events())[0].time).toBeGreaterThanOrEqual(oldest);
      expect(await rig.past.before(binding.seq)).toBeUndefined();

      rig.restart();
      expect(await rig.types({ from: rig.now - 1 })).toEqual(['gap', 'gap-ended']);
    });

    it('keeps a cluster that never changes', async () => {
      const rig = await Rig.start(database(), [node('a')]);
      rig.now += 86_400_000;
      await rig.flush();
      await prune(rig, { maxAgeMs: 5000 });
      expect(contentOf(await rig.outsider().at(rig.now - 5000, rig.now))).toEqual(contentOf(rig.view));
    });

    it('prunes a cluster that nobody collects any more', async () => {
      const abandoned = await Rig.start(database(), [node('a')], { minEntriesPerCheckpoint: 1 });
      churn(abandoned, PAGE_SIZE * 2);
      abandoned.now += 7_200_000;
      await abandoned.flush();
      await abandoned.recorder.checkpoint();
      await database().limits.fillIn(abandoned.now);
      await database().limits.remember(abandoned.lease, { maxAgeMs: 5000 });
      await database().leases.release(abandoned.lease);
      const rig = await Rig.start(database(), [node('a')]);
      rig.now += 86_400_000;
      await prune(rig, { maxAgeMs: 5000 });
      expect(await abandoned.outsider().extent()).toMatchObject({ prunedSeq: PAGE_SIZE * 3 });
    });

    it('drops the oldest to fit a size', async () => {
      const rig = await Rig.start(database(), [node('a')]);
      // Later than all that other tests have stored.
      rig.now += 30 * 86_400_000;
      const before = await database().retention.sizes();
      churn(rig, PAGE_SIZE * 8);
      await rig.flush();
      const stored = async () => (await database().retention.sizes()).logBytes - before.logBytes;
      const maxSizeBytes = await stored();

      await prune(rig, { maxSizeBytes });
      expect(await stored()).toBeLessThan(maxSizeBytes * 0.75);
      const { keptFrom } = await rig.reader.extent();
      expect(rig.now - keptFrom).toBeGreaterThan(PAGE_SIZE * 3000);
      expect((await rig.outsider().at(keptFrom, rig.now)).count('Pod')).toBeGreaterThan(PAGE_SIZE);
    });
  });
});
