import { expect, it } from 'vitest';
import { ExposureLog, newId } from '@bayplan/alerts';
import { LeaseLostError } from '../src';
import { newLease, onBothDatabases } from './databases';

const at = (minutes) => Date.UTC(2026, 0, 1) + minutes * 60_000;

const alert = (name, severity, firedAt, resolvedAt) => ({
  id: newId(at(firedAt ?? 0)),
  severity,
  finding: {
    id: `node-colocation:shop:Deployment:${name}`,
    rule: 'node-colocation',
    namespace: 'shop',
    summary: `"{\\}'\u0000`,
    workload: { namespace: 'shop', kind: 'Deployment', name },
  },
  startedAt: at(0),
  firedAt: firedAt && at(firedAt),
  resolvedAt: resolvedAt && at(resolvedAt),
});

const message = (extra) => ({
  id: newId(at(0)),
  receiver: 'ops',
  receiverType: 'webhook',
  type: 'firing',
  alertIds: ['a'],
  body: '{}',
  createdAt: at(0),
  ...extra,
});

onBothDatabases('alerts', (database) => {
  const commit = (lease, changes) =>
    database().alerts.commit(lease, { saved: [], removedIds: [], messages: [], mostQueued: 3, ...changes });
  const settle = (lease, { id }, state, error) =>
    database().alerts.recordAttempt(lease, { messageId: id, state, error, attempts: 1, time: at(1) });
  const next = (lease) => database().alerts.nextMessage(lease, 'ops');
  const OPS = [{ name: 'ops', type: 'webhook' }];

  it('commits alerts and messages together or not at all, and once though asked twice', async () => {
    const lease = await newLease(database());
    const [open, lapsed] = [alert('web', 'critical', 1), alert('api', 'warning')];
    await expect(commit(lease, { saved: [open], messages: [message({ body: null })] })).rejects.toThrow(/body/);
    expect(await database().alerts.resume(lease, OPS)).toEqual([]);

    await commit(lease, { saved: [lapsed] });
    const changes = { saved: [open, alert('db', 'warning', 1, 2)], removedIds: [lapsed.id], messages: [message()] };
    await commit(lease, changes);
    await commit(lease, changes);
    expect(await database().alerts.resume(lease, OPS)).toEqual([open]);
    expect(await database().alertSearch.receivers(lease.clusterId)).toMatchObject([{ queued: 1 }]);
  });

  it('lets a process that has lost the lease neither write nor send', async () => {
    const lease = await newLease(database());
    await commit(lease, { messages: [message()] });
    await database().leases.release(lease);
    await expect(commit(lease, { saved: [alert('web', 'critical')] })).rejects.toThrow(LeaseLostError);
    await expect(next(lease)).rejects.toThrow(LeaseLostError);
  });

  it('gives messages in order, drops the oldest of too many, and reports the latest attempt', async () => {
    const lease = await newLease(database());
    const messages = Array.from({ length: 4 }, () => message());
    await commit(lease, { messages: messages.slice(0, 2) });
    await commit(lease, { messages: messages.slice(2) });
    expect(await next(lease)).toMatchObject(messages[1]);
    await settle(lease, messages[1], 'delivered');
    await settle(lease, messages[2], 'queued', 'HTTP 503');
    expect(await next(lease)).toMatchObject({ id: messages[2].id, attempts: 1 });
    expect(await database().alertSearch.receivers(lease.clusterId)).toEqual([
      { receiver: 'ops', queued: 2, failed: 1, lastDeliveredAt: new Date(at(1)), error: 'HTTP 503' },
    ]);
  });

  it.each([
    [OPS, true],
    [[{ name: 'ops', type: 'slack' }], false],
    [[], false],
  ])('keeps a queued message for %j: %s', async (receivers, kept) => {
    const lease = await newLease(database());
    await commit(lease, { messages: [message()] });
    await database().alerts.resume(lease, receivers);
    expect((await next(lease)) !== undefined).toBe(kept);
  });

  it.each([
    [['failed', 'failed'], true],
    [['failed', 'delivered'], false],
  ])('after %j, a resolution is unheard: %s', async (states, unheard) => {
    const lease = await newLease(database());
    const messages = [message(), message(), message({ type: 'resolved' })];
    await commit(lease, { messages });
    for (const [i, state] of states.entries()) await settle(lease, messages[i], state);
    expect(await next(lease)).toMatchObject({ type: 'resolved', unheard });
  });

  it('searches, marks and prunes by time', async () => {
    const lease = await newLease(database());
    const [early, worst, late] = [
      alert('a', 'warning', 1, 5),
      alert('b', 'critical', 2),
      alert('c', 'warning', 40, 50),
    ];
    await commit(lease, { saved: [early, worst, late] });
    const list = (search) => database().alertSearch.list(lease.clusterId, { limit: 10, ...search });
    expect(await list({ from: at(10) })).toEqual([late, worst]);
    expect(await list({ state: 'resolved', beforeId: late.id })).toEqual([early]);
    expect(await list({ finding: worst.finding.id })).toEqual([worst]);
    expect(await list({ workload: 'shop/Deployment/b', state: 'firing' })).toEqual([worst]);
    expect(await database().alertSearch.marks(lease.clusterId, at(0), at(40), 4)).toEqual([
      { count: 2, worst },
      { count: 1, worst: late },
    ]);
    await database().alerts.prune(lease, at(45));
    expect(await list()).toEqual([late, worst]);
  });

  it('counts exposure in observed time only, across a restart and after pruning', async () => {
    const lease = await newLease(database());
    const WEB = 'shop/Deployment/web';
    const first = await ExposureLog.resume(database().exposure, lease);
    first.observedThrough(at(0));
    first.note(WEB, 'node', at(10));
    first.note('ops/Deployment/db', 'zone', at(0));
    first.note('ops/Deployment/db', undefined, at(5));
    first.observedThrough(at(30));
    await first.save();

    const second = await ExposureLog.resume(database().exposure, lease);
    second.observedThrough(at(60));
    second.note(WEB, 'node', at(60));
    second.note(WEB, 'zone', at(65));
    second.observedThrough(at(70));
    second.interrupt();
    second.observedThrough(at(80));
    second.observedThrough(at(82));
    await second.save();

    async function minutes(from, to, filter) {
      const { observedMs, totals } = await database().exposure.totals(lease.clusterId, {
        from: at(from),
        to: at(to),
        ...filter,
      });
      return [
        observedMs / 60_000,
        ...totals.map((each) => `${each.risk} ${each.exposedMs / 60_000}${each.isLatest ? ' still' : ''}`).sort(),
      ];
    }
    expect(await minutes(0, 100)).toEqual([42, 'node 25', 'zone 5', 'zone 7 still']);
    expect(await minutes(0, 20, { namespace: 'shop' })).toEqual([20, 'node 10 still']);
    expect(await minutes(35, 55)).toEqual([0]);
    await database().exposure.prune(lease, at(20));
    expect(await minutes(0, 100, { workload: WEB })).toEqual([22, 'node 15', 'zone 7 still']);
  });
});
