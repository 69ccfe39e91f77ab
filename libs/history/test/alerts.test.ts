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
  told: [],
  taken: [],
});

const message = (extra) => ({
  id: newId(at(0)),
  receiver: 'ops',
  receiverType: 'webhook',
  type: 'firing',
  alertIds: ['a'],
  severities: ['warning'],
  state: 'queued',
  isSending: false,
  attempts: 0,
  createdAt: at(0),
  ...extra,
});

onBothDatabases('alerts', (database) => {
  const commit = (lease, changes) =>
    database().alerts.commit(lease, { saved: [], removedIds: [], messages: [], removedMessageIds: [], ...changes });
  const OPS = [{ name: 'ops', type: 'webhook' }];
  const resume = (lease, receivers = OPS) => database().alerts.resume(lease, receivers);

  it('commits alerts and messages together or not at all, and once though asked twice', async () => {
    const lease = await newLease(database());
    const [open, lapsed, withdrawn, queued] = [
      alert('web', 'critical', 1),
      alert('api', 'warning'),
      message(),
      message(),
    ];
    await expect(commit(lease, { saved: [open], messages: [message({ type: null })] })).rejects.toThrow(/type/);
    expect(await resume(lease)).toEqual({ alerts: [], messages: [] });

    await commit(lease, { saved: [lapsed], messages: [withdrawn] });
    const changes = {
      saved: [open, alert('db', 'warning', 1, 2)],
      removedIds: [lapsed.id],
      messages: [queued],
      removedMessageIds: [withdrawn.id],
    };
    await commit(lease, changes);
    await commit(lease, changes);
    expect(await resume(lease)).toEqual({ alerts: [open], messages: [queued] });
  });

  it('tells a process that it has lost the lease, even with nothing to write', async () => {
    const lease = await newLease(database());
    await database().leases.release(lease);
    await expect(commit(lease, { saved: [alert('web', 'critical')] })).rejects.toThrow(LeaseLostError);
    await expect(commit(lease, {})).rejects.toThrow(LeaseLostError);
  });

  it('reports the error of a message that waits, and else the latest attempt', async () => {
    const lease = await newLease(database());
    const refused = message({ attempts: 1, lastAttemptAt: at(1), error: 'HTTP 400' });
    await commit(lease, {
      messages: [message({ state: 'delivered', attempts: 1, lastAttemptAt: at(2) }), refused, message()],
    });
    const health = () => database().alertSearch.receivers(lease.clusterId);
    expect(await health()).toEqual([
      { receiver: 'ops', queued: 2, failed: 0, lastDeliveredAt: new Date(at(2)), error: 'HTTP 400' },
    ]);
    await commit(lease, { messages: [{ ...refused, state: 'failed' }] });
    expect(await health()).toMatchObject([{ queued: 1, failed: 1, error: null }]);
  });

  it.each([
    [OPS, 1],
    [[{ name: 'ops', type: 'slack' }], 0],
    [[], 0],
  ])('keeps for %j %i queued messages', async (receivers, kept) => {
    const lease = await newLease(database());
    await commit(lease, { messages: [message()] });
    expect((await resume(lease, receivers)).messages).toHaveLength(kept);
  });

  it('keeps a resolved alert, however old, until its resolution is taken', async () => {
    const lease = await newLease(database());
    const owed = { ...alert('web', 'warning', 1, 2), taken: [{ receiver: 'ops', severity: 'warning', at: at(1) }] };
    await commit(lease, { saved: [owed] });
    await database().alerts.prune(lease, at(100));
    expect((await resume(lease)).alerts).toEqual([owed]);
    await commit(lease, { saved: [{ ...owed, taken: [] }] });
    expect((await resume(lease)).alerts).toEqual([]);
  });

  it('searches open alerts by the severity that they have now', async () => {
    const lease = await newLease(database());
    const eased = { ...alert('web', 'critical', 1), latest: { severity: 'warning' } };
    await commit(lease, { saved: [eased] });
    const list = (...severities) => database().alertSearch.list(lease.clusterId, { limit: 10, severities });
    expect([await list('critical'), await list('warning')]).toEqual([[], [eased]]);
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
    expect(await list({ namespaces: [['ops', 'shop']], limit: 1 })).toEqual([late]);
    expect(await list({ namespaces: [['s*'], ['!ops']], limit: 1 })).toEqual([late]);
    expect(await list({ namespaces: [['!shop']] })).toEqual([]);
    expect(await database().alertSearch.marks(lease.clusterId, at(0), at(40), 4, [['ops']])).toEqual([]);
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
    expect(await minutes(0, 20, { namespaces: [['pay', 'sh*']] })).toEqual([20, 'node 10 still']);
    for (const namespaces of [[['sh_p']], [['sh%']], [['!ops', '!shop']], [['shop'], []]])
      expect(await minutes(0, 20, { namespaces })).toEqual([20]);
    expect(await minutes(35, 55)).toEqual([0]);
    await database().exposure.prune(lease, at(20));
    expect(await minutes(0, 100, { workload: WEB })).toEqual([22, 'node 15', 'zone 7 still']);
  });
});
