import { expect, it } from 'vitest';
import { LeaseLostError } from '../src';
import { newLease, onBothDatabases } from './databases';

const at = (minutes) => Date.UTC(2026, 0, 1) + minutes * 60_000;

const incident = (id, namespace, startedAt, endedAt) => ({
  id,
  startedAt: at(startedAt),
  endedAt: endedAt && at(endedAt),
  casualties: [{ workload: { namespace, kind: 'Deployment', name: `"{\\}'\u0000` } }],
});

const ALL = [
  incident('a', 'shop', 0, 5),
  incident('b', 'pay', 1),
  incident('c', 'shop', 100, 110),
  incident('d', 'pay', 2, 3),
];

onBothDatabases('incidents', (database) => {
  const idsOf = (stored) => stored.map(({ record }) => record.id).join('');
  const list = async ({ clusterId }, search) =>
    idsOf(await database().incidents.list(clusterId, { limit: 9, ...search }));

  it('are found by state, namespace and time, and pruned once they have ended', async () => {
    const lease = await newLease(database());
    await database().incidents.save(lease, ALL, at(120));
    const searches = [
      {},
      { state: 'open' },
      { state: 'ended' },
      { namespaces: [['shop']] },
      { namespaces: [['!sh*']] },
      { from: at(4), to: at(4) },
      { beforeId: 'c', limit: 1 },
    ];
    expect(await Promise.all(searches.map((search) => list(lease, search)))).toEqual([
      'dcba',
      'b',
      'dca',
      'ca',
      'db',
      'ba',
      'b',
    ]);
    await database().incidents.prune(lease, at(50));
    expect(await list(lease)).toBe('cb');
  });

  it('come back to the next collector with how things last stood, and are written only under the lease', async () => {
    const lease = await newLease(database());
    const { incidents, exposure } = database();
    await incidents.save(lease, ALL, at(115));
    await incidents.save(lease, [], at(120));
    const down = { workload: 'pay/Deployment/web', risk: 'down', startedAt: at(1) };
    await exposure.save(lease, [down], [{ startedAt: at(0), through: at(119) }]);
    const resumed = await incidents.resume(lease, ['d']);
    expect(idsOf(resumed.incidents)).toBe('bcd');
    expect(resumed).toMatchObject({ observedThrough: at(119), down: [down.workload] });
    expect(resumed.incidents[0]).toEqual({ record: ALL[1], observedThrough: at(120) });
    await expect(incidents.save({ ...lease, epoch: lease.epoch - 1 }, ALL, at(121))).rejects.toThrow(LeaseLostError);
  });
});
