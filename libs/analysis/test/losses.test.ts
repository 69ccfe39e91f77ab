import { describe, expect, it } from 'vitest';
import { findingById, RecentLosses } from '@bayplan/analysis/findings';
import { node, ownedBy, pod, recordOf } from '@bayplan/cluster/testing';
import { contextOf, judged, severity, nodes, app } from './judging';

describe('replicas-lost', () => {
  const cluster = [nodes('a b'), node('dead', { ready: false })];

  it.each([
    ['dead dead', 'critical'],
    ['dead a', 'warning'],
    ['dead a b', 'info'],
    ['deleted a', 'warning'],
    ['a -', undefined],
  ])('with pods on %s is %s', (places, expected) => {
    expect(severity('replicas-lost', cluster, app(places))).toBe(expected);
  });

  it('holds after the eviction, until the replacement runs', () => {
    const [, set] = app('a -');
    const evicted = pod('evicted', {
      nodeName: 'dead',
      metadata: { ...ownedBy(set), deletionTimestamp: '2026-01-01T00:00:00Z' },
    });
    expect(severity('replicas-lost', cluster, evicted, app('a -'))).toBe('warning');
    expect(severity('replicas-lost', cluster, evicted, app('a b'))).toBeUndefined();
  });

  it.each([
    ['00:05:01', 'warning'],
    ['00:01:00', undefined],
    ['03:00:00', undefined],
  ])('tells a replacement from a scale-up by its creation at %s', (time, expected) => {
    const taint = { key: 'node.kubernetes.io/unreachable', effect: 'NoExecute' };
    const dead = node('dead', { ready: false, taints: [{ ...taint, timeAdded: '2026-01-02T00:00:00Z' }] });
    const objects = app(
      'a -',
      { tolerations: [{ ...taint, operator: 'Exists', tolerationSeconds: 300 }] },
      { metadata: { creationTimestamp: '2026-01-01T00:00:00Z' } },
    );
    objects.at(-1).metadata.creationTimestamp = `2026-01-02T${time}Z`;
    expect(severity('replicas-lost', node('a'), dead, objects)).toBe(expected);
  });

  it('does not blame a later shortfall on a loss that was made good', () => {
    const dead = node('dead', { ready: false });
    dead.status.conditions[0].lastTransitionTime = '2026-01-01T00:00:00Z';
    const [deployment, set, heir, wanted] = app('a -');
    heir.metadata.creationTimestamp = '2026-01-01T00:05:00Z';
    const metadata = { ...ownedBy(set), deletionTimestamp: '2026-01-01T00:05:30Z' };
    const objects = [node('a'), dead, deployment, set, heir, wanted, pod('evicted', { nodeName: 'dead', metadata })];
    expect(severity('replicas-lost', objects)).toBeUndefined();
    expect(severity('replicas-lost', objects, pod('also-evicted', { nodeName: 'dead', metadata }))).toBe('warning');
  });

  it('is remembered after the pod and its node are deleted, until a replacement starts', () => {
    const [deployment, set, kept, lost] = app('a b');
    const context = { ...contextOf([nodes('a b'), deployment, set, kept, lost]), recentLosses: new RecentLosses() };
    const { view, recentLosses } = context;
    const after = (method, ...objects) => {
      for (const object of objects)
        for (const change of view[method](recordOf(object))) recentLosses.note(view, change);
      return findingById('replicas-lost:shop:Deployment:app', context)?.summary;
    };
    const heir = (nodeName?) => pod('heir', { nodeName, metadata: ownedBy(set) });
    expect(after('remove', lost)).toBeUndefined();
    after('put', lost);
    after('remove', node('b'), lost);
    expect(after('put', heir())).toBe('b failed and took 1 replica that has not been replaced. 1 of 2 is left.');
    expect(after('put', heir('a'))).toBeUndefined();
    expect(after('remove', heir('a'))).toBeUndefined();
  });

  it('says nothing of a file without nodes', () => {
    expect(judged([app('a b')])).toEqual([]);
  });
});
