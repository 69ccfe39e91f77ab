import { describe, expect, it } from 'vitest';
import { withDetails } from '@bayplan/analysis/rules';
import { simulate } from '@bayplan/analysis/simulation';
import { zoneLosses, zoneOutlooks } from '@bayplan/analysis/survival';
import { deployed, node, stateful, viewOf } from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { zoned } from './judging';
import { ANY_ZONE, assess } from './surviving';

const STARTED = '2026-03-01T10:00:00Z';
const LATER = '2026-03-01T11:00:00Z';

/** Its last `count` pods have not been Ready since `since`. */
function unready(objects, count, since = LATER) {
  const conditions = [{ type: 'Ready', status: 'False', lastTransitionTime: since }];
  const status = { phase: 'Running', startTime: STARTED, conditions };
  return objects.map((object, i) => (i >= objects.length - count ? { ...object, status } : object));
}

const apart = (app) => ({
  podAntiAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: [
      { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app } } },
    ],
  },
});

const THREE = ['a1', 'b1', 'c1'];
const cluster = zoned('a1 b1 c1');

describe('replicas that stopped being Ready a moment ago', () => {
  it.each([
    [unready(deployed('web', THREE), 3), 'shop/web is down: its pods are not Ready'],
    [unready(stateful('zk', THREE), 2), 'shop/zk has lost its majority: its pods are not Ready'],
  ])('put a workload that is down first, before it has a finding', (workload, title) => {
    const { items, verdict } = assess([cluster, deployed('stacked', ['a1', 'a1']), workload]);
    expect(items[0]).toMatchObject({ tier: 'down', severity: 'critical', title, findingId: null });
    expect(verdict.message).toBe(`${title}.`);
  });

  it('keep the verdict from being green where they leave nothing to spare, and only there', () => {
    expect(assess([cluster, unready(stateful('zk', THREE), 1)]).verdict).toMatchObject({
      message: 'shop/zk has replicas that are not Ready.',
      severity: 'info',
    });
    expect(assess([cluster, unready(deployed('web', THREE), 1)]).verdict.severity).toBeNull();
  });

  it('are not confused with pods that are starting', () => {
    const { items } = assess([cluster, unready(deployed('web', THREE), 3, STARTED)]);
    expect(items.filter(({ tier }) => tier !== 'hygiene')).toEqual([]);
  });

  it.each([LATER, STARTED])('make a workload that misses its objective for that reason one item, as down', (since) => {
    const { items } = assess([cluster, unready(deployed('web', THREE), 3, since)], [ANY_ZONE]);
    expect(items.filter(({ tier }) => tier !== 'hygiene')).toMatchObject([
      { tier: 'down', findingId: 'objective-missed:shop:Deployment:web:tier-1' },
    ]);
  });

  it('are not said to keep serving when a zone is lost', () => {
    const view = viewOf(cluster, unready(stateful('zk', THREE), 2));
    const messages = zoneOutlooks(finish(zoneLosses(view, DEFAULT_SCHEDULER_CONFIG, undefined))).map(
      ({ message }) => message,
    );
    expect(messages).toEqual(THREE.map(() => expect.stringMatching(/^shop\/zk is down already\. Every other/)));
  });
});

describe('a quorum with a member on a failed node', () => {
  const objects = [zoned('a1 b1'), node('c1', { zone: 'c', ready: false }), stateful('etcd', THREE)];

  it('is one failure from an outage', () => {
    const { items, verdict } = assess(objects);
    expect(items[0]).toMatchObject({
      tier: 'one-failure',
      title: 'shop/etcd has lost replicas: c1 failed',
      why: 'One more failure would stop it. It would stay down.',
    });
    expect(verdict.severity).toBe('warning');
  });

  it('is not told to delete the node, where no replacement could start', async () => {
    const tied = stateful('etcd', THREE, { podSpec: { affinity: apart('etcd') } });
    const { context, findings } = assess([objects.slice(0, 2), tied]);
    const finding = findings.find(({ rule }) => rule === 'replicas-lost');
    const { fixes } = await withDetails(finding, { ...context, at: 0, run: async (work) => finish(work) });
    expect(fixes.map(({ title }) => title)).toEqual(['Bring the node back, or add one like it']);
  });

  it('is named by the what-if of that failure', () => {
    const lose = (...steps) => finish(simulate(viewOf(objects), steps, DEFAULT_SCHEDULER_CONFIG)).summary;
    expect(lose({ type: 'lose-zone', name: 'a' })).toMatch(/^shop\/etcd is left without a majority/);
    expect(lose({ type: 'lose-zone', name: 'c' })).not.toContain('majority');
  });
});
