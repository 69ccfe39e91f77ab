import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withDetails } from '@bayplan/analysis/rules';
import { simulate } from '@bayplan/analysis/simulation';
import {
  breachesOf,
  checkSurvival,
  describeHistory,
  describeResult,
  stateOf,
  withMisses,
  zoneLosses,
  zoneOutlooks,
} from '@bayplan/analysis/survival';
import { workloadKey, zoneOf } from '@bayplan/cluster';
import {
  container,
  daemons,
  deployed,
  needs,
  node,
  pod,
  recordOf,
  spread,
  stateful,
  viewOf,
  ZONE,
} from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { nodes, zoned } from './judging';
import { ANY_NODE, ANY_ZONE, assess } from './surviving';
import { tightClusters } from './tight-clusters';
import { sample } from './usage-samples';

const ONE_CORE = { podSpec: needs('1') };
const filler = (nodeName) => pod(`filler-${nodeName}`, { nodeName, ...needs('2500m') });
const resultOf = (objects, objective = ANY_ZONE) => assess(objects, [objective]).context.survival.objectives[0];

async function missed(objects, objective = ANY_ZONE) {
  const { context, findings } = assess(objects, [objective]);
  const finding = findings.find(({ rule }) => rule === 'objective-missed');
  return withDetails(finding, { ...context, at: 0, run: async (work) => finish(work) });
}

describe('an objective', () => {
  it.each([
    ['held', 'each zone has room for all', [zoned('a1 b1'), deployed('web', ['a1', 'b1'], ONE_CORE)]],
    [
      'missed',
      'another pod has taken the room',
      [zoned('a1 b1'), deployed('web', ['a1', 'b1'], ONE_CORE), filler('b1')],
    ],
    ['missed', 'all replicas are in one zone', [zoned('a1 a2 b1'), deployed('web', ['a1', 'a2'])]],
    ['missed', 'there is one replica', [zoned('a1 b1'), deployed('web', ['a1'])]],
    ['missed', 'there is one zone', [zoned('a1 a2'), deployed('web', ['a1', 'a2'])]],
    ['missed', 'no replica serves', [zoned('a1 b1'), deployed('web', [null], { podSpec: needs('9') })]],
    ['missed', 'a member is not replaced', [zoned('a1 b1 c1'), stateful('db', ['a1', 'b1', 'c1'])]],
    ['unknown', 'nodes have no zone', [nodes('a b'), deployed('web', ['a', 'b'])]],
    [
      'unknown',
      'it covers only a DaemonSet and a placeholder',
      [zoned('a1 b1'), daemons('logs', ['a1']), deployed('spare', ['a1'], { podSpec: { priority: -1 } })],
    ],
  ])('is %s where %s', (state, _, objects) => {
    expect(stateOf(resultOf(objects))).toBe(state);
  });

  it('covers workloads by namespace and by label', () => {
    const objects = [
      zoned('a1 b1'),
      ['shop', 'team-1', 'team-2'].flatMap((namespace) =>
        ['web', 'job'].map((name) => deployed(name, ['a1'], { namespace })),
      ),
    ];
    const { covered } = resultOf(objects, {
      ...ANY_ZONE,
      namespaces: ['team-*'],
      selector: { matchLabels: { app: 'web' } },
    });
    expect(covered.map(workloadKey)).toEqual(['team-1/Deployment/web', 'team-2/Deployment/web']);
  });

  it('is missed where the loss of a node without any replica leads to one being preempted', () => {
    const sized = (priority) => ({ podSpec: { ...needs('3'), priority } });
    const objects = [
      nodes('a b c'),
      node('d', { labels: { only: 'web' }, taints: [{ key: 'web', effect: 'NoSchedule' }] }),
      deployed('web', ['a', 'b'], sized(0)),
      deployed('high', ['c'], sized(10)),
    ];
    const [miss] = resultOf(objects, { ...ANY_NODE, selector: { matchLabels: { app: 'web' } } }).misses;
    expect(miss.casualties.find(({ domain }) => domain.name === 'c')).toMatchObject({ preempted: 1, replicasAfter: 1 });
  });

  it('is not known, and has no finding, where only an autoscaler could bring the replicas back', () => {
    const pooled = ['a1', 'b1'].map((name) => node(name, { zone: name[0], labels: { 'karpenter.sh/nodepool': 'p' } }));
    const { context, findings, verdict } = assess(
      [pooled, deployed('web', ['a1', 'b1'], ONE_CORE), filler('b1')],
      [ANY_ZONE],
    );
    expect(describeResult(context.survival.objectives[0])).toMatch(/not known.*unless an autoscaler adds a node/);
    expect(findings.filter(({ rule }) => rule === 'objective-missed')).toEqual([]);
    expect(verdict).toMatchObject({ message: 'Whether the objective tier-1 holds is not known.', severity: 'info' });
  });

  it('is missed for every workload that the what-if of some zone harms', () => {
    let harmed = 0;
    fc.assert(
      fc.property(tightClusters, (view) => {
        const misses = resultOf(view).misses.map(({ workload }) => workload.name);
        for (const name of new Set(view.nodes().map(zoneOf))) {
          const { workloads } = finish(simulate(view, [{ type: 'lose-zone', name }], DEFAULT_SCHEDULER_CONFIG));
          const down = workloads.filter((row) => row.down).map((row) => row.name);
          expect(misses).toEqual(expect.arrayContaining(down));
          const strands = workloads.some(({ stranded }) => stranded > 0);
          harmed += Number(strands);
          expect(strands && misses.length === 0).toBe(false);
        }
      }),
      { seed: 16, numRuns: 8 },
    );
    expect(harmed).toBeGreaterThan(2);
  });

  it('tells of misses before the check is over, of none that the result lacks, and takes none back meanwhile', () => {
    const keysIn = ([{ misses }]) => misses.map(({ workload }) => workloadKey(workload));
    const earlier = assess([zoned('a1 b1'), deployed('gone', ['a1'])], [ANY_ZONE]).context.survival;
    let heardFirst = 0;
    fc.assert(
      fc.property(tightClusters, (view) => {
        const heard = [];
        const survival = finish(checkSurvival({ view }, [ANY_ZONE], [], (found) => heard.push(found)));
        expect(survival).toEqual(finish(checkSurvival({ view }, [ANY_ZONE], [])));
        const simulated = survival.objectives[0].misses.filter(({ casualties }) => casualties.length > 0);
        expect(keysIn(heard.reduce(withMisses, earlier).objectives).sort()).toEqual(
          ['shop/Deployment/gone', ...keysIn([{ misses: simulated }])].sort(),
        );
        heardFirst += keysIn(heard[0]).length;
      }),
      { seed: 19, numRuns: 4 },
    );
    expect(heardFirst).toBeGreaterThan(0);
  });
});

describe('objective-missed', () => {
  it('names the objective, the zone and what is in the way, and adds a node in each zone that lacks room', async () => {
    const finding = await missed([zoned('a1 b1'), deployed('web', ['a1', 'b1'], ONE_CORE), filler('a1'), filler('b1')]);
    expect(finding).toMatchObject({ id: 'objective-missed:shop:Deployment:web:tier-1', severity: 'critical' });
    expect(finding.summary).toBe(
      'It misses the objective tier-1, to survive the loss of any zone. Losing zone a would leave 1 of 2 replicas: 1 replacement could not run. Nor would it survive losing zone b.',
    );
    expect(finding.causes).toMatchObject([
      { code: 'other-nodes-full', message: expect.stringMatching(/^After that loss, b1 /) },
    ]);
    expect(finding.fixes).toContainEqual(
      expect.objectContaining({
        title: expect.stringMatching(/like b1.*like a1/),
        outcome: expect.stringContaining('It then survives the loss of any zone.'),
      }),
    );
  });

  it('mends a spread constraint that goes on counting the lost zone', async () => {
    const podSpec = { topologySpreadConstraints: [spread('web', ZONE)] };
    const { fixes } = await missed([zoned('a1 b1'), deployed('web', ['a1', 'b1'], { podSpec })]);
    expect(fixes[0]).toMatchObject({ action: 'patch', command: expect.stringContaining('Honor') });
  });

  it('spreads replicas that share a zone, and offers no move that would still leave them short', async () => {
    const objects = [zoned('a1 a2 b1'), deployed('web', ['a1', 'a2'], ONE_CORE)];
    expect((await missed(objects)).fixes[0].outcome).toContain('It then survives the loss of any zone.');
    expect((await missed([objects, filler('b1')])).fixes).toMatchObject([{ action: 'manual', command: null }]);
  });
});

it('names the one change that broke an objective, among many', () => {
  const start = viewOf(zoned('a1 b1'), deployed('web', ['a1', 'b1'], ONE_CORE));
  const small = (i) => pod(`small-${i}`, { nodeName: 'a1', ...needs('1m') });
  const objects = [...[1, 2, 3, 4, 5].map(small), filler('b1'), ...[6, 7].map(small)];
  const view = start.fork();
  const changes = objects.map((object, i) => ({
    ...view.put(recordOf(object))[0],
    seq: i,
    time: i * 1000,
    inferred: false,
  }));
  const { misses } = resultOf(view);
  expect([...finish(breachesOf(start, changes, misses, DEFAULT_SCHEDULER_CONFIG)).values()]).toEqual([
    'It broke at 1970-01-01T00:00:05Z, when the pod shop/filler-b1, which requests 2.5 cores and 128Mi of memory, was placed on b1.',
  ]);
  expect(finish(breachesOf(view, changes.slice(6), misses, DEFAULT_SCHEDULER_CONFIG)).size).toBe(0);
});

it('counts time that was not observed, or not known, as neither held nor missed', () => {
  const minute = 60_000;
  const span = (state, from, to, breaches = {}) => ({
    objective: 'a',
    state,
    startedAt: from * minute,
    through: to * minute,
    breaches,
  });
  const spans = [
    span('held', 0, 40),
    span('missed', 40, 45),
    span('missed', 45, 50, { web: 'Why.' }),
    span('unknown', 70, 80),
    span('held', 79, 200),
  ];
  expect(describeHistory(spans, 10 * minute, 140 * minute)).toMatchObject({
    heldShare: 0.9,
    heldMinutes: 90,
    missedMinutes: 10,
    unknownMinutes: 10,
    unobservedMinutes: 20,
    misses: [{ from: '1970-01-01T00:40:00.000Z', to: '1970-01-01T00:50:00.000Z', cause: 'Why.' }],
  });
});

it('offers no spread that would leave a replica waiting for its lost node, where an objective forbids that', async () => {
  const { context, findings } = assess([zoned('a1 b1 c1'), deployed('web', ['a1', 'b1', 'c1'])], [ANY_NODE]);
  const finding = findings.find(({ rule }) => rule === 'apart-by-luck');
  const { fixes } = await withDetails(finding, { ...context, at: 0, run: async (work) => finish(work) });
  expect(fixes[0].command).toContain('"nodeTaintsPolicy":"Honor"');
});

it('says which namespaces of an objective have nothing that it covers', () => {
  const result = resultOf([zoned('a1 b1'), deployed('web', ['a1', 'b1'])], { ...ANY_ZONE, namespaces: ['sh*', 'pya'] });
  expect(describeResult(result)).toBe('shop/web survives the loss of any zone. It covers nothing in pya.');
});

it('says of each zone whether it can be lost', () => {
  const view = viewOf(
    zoned('a1 a2 b1 c1'),
    deployed('pinned', ['a1', 'a2'], { podSpec: { nodeSelector: { [ZONE]: 'a' } } }),
    deployed('alone', ['b1']),
  );
  expect(zoneOutlooks(finish(zoneLosses(view, DEFAULT_SCHEDULER_CONFIG, undefined)))).toMatchObject([
    { name: 'a', verdict: 'outage', message: 'shop/pinned would stay down.' },
    { name: 'b', verdict: 'interrupted' },
    { name: 'c', verdict: 'unharmed' },
  ]);
});

it('does not let workloads that run short hide the single replicas that a zone would stop', () => {
  const objects = [zoned('a1 b1 c1'), stateful('db', ['a1', 'b1', 'c1']), deployed('alone', ['a1'])];
  const outlook = (...more) =>
    zoneOutlooks(finish(zoneLosses(viewOf(objects, more), DEFAULT_SCHEDULER_CONFIG, undefined)))[0];
  expect(outlook().verdict).toBe('interrupted');
  expect(outlook(stateful('only', ['a1'])).message).toBe(
    'shop/only would stay down. shop/db would keep serving with fewer replicas. 1 with a single replica would be down until it starts elsewhere.',
  );
});

it('counts in its headline the misses that other items have taken', () => {
  const objects = [zoned('a1 b1'), deployed('one', ['a1']), deployed('two', ['b1']), deployed('stacked', ['a1', 'a1'])];
  expect(assess(objects, [ANY_ZONE]).items.find(({ id }) => id === 'objective:tier-1')).toMatchObject({
    title: '3 workloads miss the objective tier-1',
    why: expect.stringContaining('1 other that misses it is in other items.'),
  });
});

describe("the survivors' load", () => {
  const podSpec = { containers: [container({ cpu: '500m' }, { limits: { cpu: '1', memory: '1Gi' } })] };
  const hpa = (target, maxReplicas = 10) => ({
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { namespace: 'shop', name: 'web' },
    spec: {
      scaleTargetRef: { kind: 'Deployment', name: 'web' },
      maxReplicas,
      metrics: [{ resource: { name: 'cpu', target } }],
    },
  });
  function notes(readings, ...more) {
    const view = viewOf(zoned('a1 b1'), deployed('web', ['a1', 'b1'], { podSpec }), more);
    const usage = sample(Object.fromEntries(readings.map((reading, i) => [`web-abc12-${i}`, reading])));
    const answer = finish(
      simulate(view, [{ type: 'lose-zone', name: 'a' }], DEFAULT_SCHEDULER_CONFIG, undefined, { usage }),
    );
    return answer.notes.filter((note) => note.includes('load')).join();
  }
  const busy = [
    [600, 100],
    [600, 100],
  ];

  it('is told where it passes a limit, and not where it fits or is not known', () => {
    expect(notes(busy)).toBe(
      'The load of shop/web would fall on one replica. The container main would need 1.2 cores, and is limited to 1 core.',
    );
    expect(
      notes([
        [100, 600],
        [100, 600],
      ]),
    ).toContain('If memory follows load');
    expect(
      notes([
        [400, 100],
        [400, 100],
      ]),
    ).toBe('');
    expect(notes([[1200, 100]])).toBe('');
  });

  it.each([
    [hpa({ averageUtilization: 120 }), 'would add none, since it counts the lost replicas as idle'],
    [hpa({ averageUtilization: 50 }), 'would add 3 replicas'],
    [hpa({ averageUtilization: 50 }, 2), 'would add none, since it is at its maximum'],
    [hpa({ averageValue: '250m' }, 4), 'would add 2 replicas'],
  ])('has what an HPA would add', (autoscaler, words) => {
    expect(notes(busy, autoscaler)).toContain(words);
  });
});
