import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { failureMatrix, simulate } from '@bayplan/analysis/simulation';
import { KINDS } from '@bayplan/cluster';
import { byName, finish, NotFoundError, UserError } from '@bayplan/common';
import {
  budget,
  container,
  controller,
  deployed,
  hardAntiAffinity,
  needs,
  node,
  ownedBy,
  pinnedVolume,
  pod,
  spread,
  term,
  storageClass,
  viewOf,
  ZONE,
  stateful,
} from '@bayplan/cluster/testing';
import { loadSchemas } from '@bayplan/manifests';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';

const zones = ['a', 'b', 'c'].map((name) => node(name, { zone: name }));
const schemas = await loadSchemas();
const run = (objects, ...steps) => finish(simulate(viewOf(objects), steps, DEFAULT_SCHEDULER_CONFIG, schemas));
const row = (result, name) => result.workloads.find((workload) => workload.name === name);
const loseA = { type: 'lose-zone', name: 'a' };
const web = { namespace: 'shop', name: 'web' };
const evenly = (extra) => ({ podSpec: { topologySpreadConstraints: [spread('web', ZONE, 'DoNotSchedule', extra)] } });
const apart = { podSpec: { affinity: hardAntiAffinity(term('web')) } };

function daemon(nodes, podSpec) {
  const set = controller('DaemonSet', 'agent', { podSpec });
  return [set, nodes.map((nodeName) => pod(`agent-${nodeName}`, { metadata: ownedBy(set), ...podSpec, nodeName }))];
}

describe('losing nodes', () => {
  it('keeps a lost zone as a spread domain, unless the constraint honours taints', () => {
    const twoEach = ['a', 'a', 'b', 'b', 'c', 'c'];
    expect(row(run([zones, deployed('web', twoEach, evenly())], loseA), 'web')).toMatchObject({
      displaced: 2,
      stranded: 2,
    });
    const honouring = run([zones, deployed('web', twoEach, evenly({ nodeTaintsPolicy: 'Honor' }))], loseA);
    expect(honouring.pods.map(({ fromNode, toNode }) => fromNode + toNode)).toEqual(['ab', 'ac']);
    expect(honouring).toMatchObject({ verdict: 'unharmed', before: { nodes: 3 }, after: { nodes: 2, runningPods: 6 } });
  });

  it('tells a workload that comes back from one that stays down with its volume', () => {
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
    const result = run(
      [
        zones,
        deployed('web', ['a', 'a']),
        deployed('files', ['a'], { podSpec: { volumes } }),
        pinnedVolume('data', ZONE, 'a'),
      ],
      loseA,
    );
    expect(result.verdict).toBe('outage');
    expect(result.workloads).toMatchObject([
      { name: 'files', down: true, replicasAfter: 0, stranded: 1 },
      { name: 'web', down: true, replicasAtWorst: 0, replicasAfter: 2 },
    ]);
    expect(result.pods[0].reason).toContain("didn't match PersistentVolume's node affinity");
  });

  it('replaces neither DaemonSet nor bare pods, and lets StatefulSet pods and tolerant ones wait', () => {
    const tolerant = { podSpec: { tolerations: [{ operator: 'Exists', effect: 'NoExecute' }] } };
    const result = run(
      [
        zones,
        daemon(['a', 'b']),
        pod('bare', { nodeName: 'a' }),
        stateful('db', ['a', 'b']),
        deployed('web', ['a', 'b'], tolerant),
      ],
      loseA,
    );
    expect(Object.fromEntries(result.pods.map(({ name, outcome }) => [name, outcome]))).toEqual({
      'agent-a': 'removed',
      bare: 'removed',
      'db-0': 'waiting',
      'web-abc12-0': 'waiting',
    });
    expect(row(result, 'db')).toMatchObject({ displaced: 1, stranded: 0, waiting: 1 });
    expect(row(result, 'agent')).toMatchObject({ displaced: 0, down: false });
  });

  it('lets a pod wait that only its own Terminating predecessor keeps out of the zone', () => {
    const nodes = [node('a1', { zone: 'a' }), node('a2', { zone: 'a' }), node('b1', { zone: 'b' })];
    const objects = [
      nodes,
      deployed('web', ['a1', 'b1'], { podSpec: { affinity: hardAntiAffinity(term('web', ZONE)) } }),
    ];
    expect(run(objects, { type: 'lose-node', name: 'a1' }).pods).toMatchObject([{ outcome: 'waiting', toNode: 'a2' }]);
  });

  it('lists a workload that goes down before one that is left short', () => {
    const { workloads } = run([zones, deployed('web', ['a', 'b', 'c'], apart), deployed('login', ['a'])], loseA);
    expect(workloads.map(({ name }) => name)).toEqual(['login', 'web']);
  });

  it('gives the last room to the higher priority', () => {
    const sized = (priority) => ({ podSpec: { ...needs('3'), priority } });
    const objects = [
      node('a', { zone: 'a', cpu: '8' }),
      node('b'),
      deployed('batch', ['a'], sized(0)),
      deployed('web', ['a'], sized(9)),
    ];
    expect(run(objects, loseA).workloads).toMatchObject([
      { name: 'batch', stranded: 1 },
      { name: 'web', stranded: 0 },
    ]);
  });

  it('loses neighbouring steps at one instant', () => {
    const result = run([zones, deployed('web', ['a', 'b'])], loseA, { type: 'lose-node', name: 'b' });
    expect(row(result, 'web')).toMatchObject({ down: true, displaced: 2, replicasAfter: 2 });
  });
});

describe('a drain', () => {
  const drainA = { type: 'drain', name: 'a' };

  it('goes one pod at a time under a budget, and leaves DaemonSet pods', () => {
    const result = run(
      [zones, daemon(['a']), deployed('web', ['a', 'a', 'a']), budget('web', { maxUnavailable: 1 })],
      drainA,
    );
    expect(result.workloads).toMatchObject([{ name: 'web', displaced: 3, replicasAtWorst: 2, replicasAfter: 3 }]);
    expect(result.budgets).toEqual([]);
  });

  it('is blocked once a replacement that fits nowhere has used up the budget', () => {
    const objects = [zones, deployed('web', ['a', 'b', 'c'], apart), budget('web', { maxUnavailable: 1 })];
    const result = run(objects, drainA, { type: 'drain', name: 'b' });
    expect(result).toMatchObject({ verdict: 'blocked', budgets: [{ name: 'web', blockedPods: 1, nodes: ['b'] }] });
    expect(row(result, 'web')).toMatchObject({ stranded: 1, blocked: 1 });
  });

  it('moves a StatefulSet pod, which a loss does not', () => {
    expect(run([zones, stateful('db', ['a', 'b'])], drainA).pods).toMatchObject([
      { name: 'db-0', outcome: 'placed', toNode: 'c' },
    ]);
  });
});

describe('adding nodes', () => {
  it('places pending pods in the room that DaemonSet pods leave', () => {
    const objects = [
      node('a'),
      daemon(['a'], needs('1500m')),
      deployed('web', ['a', null, null], { podSpec: needs('2') }),
    ];
    const result = run(objects, { type: 'add-nodes', like: 'a', count: 1 });
    expect(result.nodes).toMatchObject([
      { name: 'a-new-1', change: 'added', requestedAfter: { cpuMillis: 3500, pods: 2 } },
    ]);
    expect(result.after.pendingPods).toBe(1);
  });

  it("rescues what an earlier step stranded, without the model's failure", () => {
    const result = run([zones, deployed('web', ['a', 'b', 'c'], apart)], loseA, {
      type: 'add-nodes',
      like: 'a',
      count: 1,
    });
    expect(result.pods).toMatchObject([{ fromNode: 'a', toNode: 'a-new-1', outcome: 'placed' }]);
  });
});

describe('scaling', () => {
  it('places what fits, and removes doubled-up pods first', () => {
    const up = run([zones, deployed('web', ['a'], apart)], { type: 'scale', workload: web, replicas: 5 });
    expect(row(up, 'web')).toMatchObject({ replicasAfter: 3, stranded: 2, displaced: 0 });
    const down = run([zones, deployed('web', ['a', 'b', 'b'])], { type: 'scale', workload: web, replicas: 2 });
    expect(down.pods).toMatchObject([{ outcome: 'removed', fromNode: 'b' }]);
  });

  it('adds the next ordinals of a StatefulSet, in order', () => {
    const result = run(
      [zones, storageClass('usual', { isDefault: true }), stateful('web', ['a'], { ...apart, claims: true })],
      {
        type: 'scale',
        workload: web,
        replicas: 5,
      },
    );
    expect(result.pods.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
      'web-3 stranded',
      'web-4 stranded',
      'web-1 placed',
      'web-2 placed',
    ]);
    expect(result.pods[1].reason).toContain('until web-3 is Ready');
  });

  it('does not call scaling to zero an outage', () => {
    expect(run([zones, deployed('web', ['a'])], { type: 'scale', workload: web, replicas: 0 }).verdict).toBe(
      'unharmed',
    );
  });
});

describe('a manifest or a patch', () => {
  const requesting = (cpu) => ({
    spec: { template: { spec: { containers: [{ name: 'main', resources: { requests: { cpu } } }] } } },
  });

  it('places a new workload, and a DaemonSet on every node', () => {
    const objects = [
      controller('Deployment', 'api', { replicas: 4, podSpec: needs('3') }),
      controller('DaemonSet', 'agent'),
    ];
    const result = run([zones], { type: 'apply', objects });
    expect(row(result, 'api')).toMatchObject({ replicasAfter: 3, stranded: 1 });
    expect(row(result, 'agent').replicasAfter).toBe(3);
  });

  it('rolls a workload out with its own strategy, and sees it hang', () => {
    const step = { type: 'patch', workload: web, patch: requesting('200m') };
    const hung = run([zones, deployed('web', ['a', 'b', 'c'], apart)], step);
    expect(hung.verdict).toBe('blocked');
    expect(row(hung, 'web')).toMatchObject({ rolloutHangs: true, replicasAfter: 3, stranded: 1 });
    const strategy = { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } };
    const done = run([zones, deployed('web', ['a', 'b', 'c'], { ...apart, strategy })], step);
    expect(row(done, 'web')).toMatchObject({ rolloutHangs: false, replicasAtWorst: 2, replicasAfter: 3 });
    expect(done.after.requested).toEqual({ cpuMillis: 600, memoryBytes: 3 * 128 * 2 ** 20 });
  });

  it('keeps the sidecar that admission adds, and the replicas that a manifest leaves out', () => {
    const [deployment, set, ...pods] = deployed('web', ['a', 'b']);
    for (const each of pods)
      each.spec.containers = [...each.spec.containers, container({ cpu: '50m' }, { name: 'proxy' })];
    const objects = [controller('Deployment', 'web', { podSpec: needs('1') })];
    expect(run([zones, deployment, set, pods], { type: 'apply', objects }).after.requested.cpuMillis).toBe(2100);
  });

  it('makes no rollout of a patch that leaves the template alone', () => {
    const result = run([zones, deployed('web', ['a'], evenly())], {
      type: 'patch',
      workload: web,
      patch: { spec: { replicas: 2 } },
    });
    expect(result.pods).toMatchObject([{ outcome: 'placed', fromNode: null }]);
  });
});

it.each([
  [{ type: 'lose-node', name: 'aa' }, NotFoundError, 'There is no node "aa". The nearest are a, b and c.'],
  [{ type: 'lose-pool', name: 'x' }, NotFoundError, 'No node has a pool label'],
  [{ type: 'scale', workload: { ...web, name: 'wbe' }, replicas: 1 }, NotFoundError, 'The nearest are shop/web'],
  [{ type: 'scale', workload: { ...web, name: 'agent' }, replicas: 1 }, UserError, 'cannot be scaled'],
  [{ type: 'patch', workload: web, patch: { spec: { replicas: 'many' } } }, UserError, 'replicas'],
  [{ type: 'patch', workload: web, patch: { spec: { replicas: 1e9 } } }, UserError, 'more than 10,000 replicas'],
  [
    { type: 'apply', objects: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'x' } }] },
    UserError,
    'no workload',
  ],
])('refuses %j', (step, type, message) => {
  const attempt = () => run([zones, daemon(['a']), deployed('web', ['a'])], step);
  expect(attempt).toThrow(type);
  expect(attempt).toThrow(message);
});

describe('the failure matrix', () => {
  const view = viewOf(zones, deployed('web', ['a', 'b']), stateful('db', ['c']));

  it('has each zone and node, worst first', () => {
    const { items, unchecked } = finish(failureMatrix(view, DEFAULT_SCHEDULER_CONFIG));
    expect(items.map(({ type, name, verdict }) => `${type} ${name} ${verdict}`)).toEqual([
      'zone c outage',
      'zone a unharmed',
      'zone b unharmed',
      'node c outage',
      'node a unharmed',
      'node b unharmed',
    ]);
    expect(unchecked).toBe(0);
  });
});

describe('any series of steps', () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const workload = fc.constantFrom(web, { ...web, name: 'db' });
  const step = fc.oneof(
    fc.record({ type: fc.constantFrom('lose-node', 'lose-zone', 'drain'), name }),
    fc.record({ type: fc.constant('add-nodes'), like: name, count: fc.integer({ min: 1, max: 2 }) }),
    fc.record({ type: fc.constant('scale'), workload, replicas: fc.nat(6) }),
    fc.record({
      type: fc.constant('patch'),
      workload,
      patch: fc.constant({ spec: { template: { spec: needs('1500m') } } }),
    }),
  );
  const placement = fc.array(name, { minLength: 1, maxLength: 4 });
  const cluster = fc
    .tuple(placement, placement, fc.constantFrom({}, apart, evenly()))
    .map(([webs, dbs, rules]) =>
      [
        zones,
        daemon(['a', 'b', 'c']),
        deployed('web', webs, rules),
        stateful('db', dbs),
        budget('web', { maxUnavailable: 1 }),
      ].flat(2),
    );
  const contents = (view) => KINDS.map((kind) => view.list(kind).sort(byName));

  it('leaves its base alone, overfills no node, and does not depend on the order of objects', () => {
    const property = fc.property(cluster, fc.array(step, { minLength: 1, maxLength: 4 }), (objects, steps) => {
      const view = viewOf(objects);
      const result = finish(simulate(view, steps, DEFAULT_SCHEDULER_CONFIG, schemas));
      expect(contents(view)).toEqual(contents(viewOf(objects)));
      expect(view.nodes().map(({ name }) => view.load(name).requested)).toEqual(
        zones.map(({ metadata }) => viewOf(objects).load(metadata.name).requested),
      );
      expect(result.nodes.filter((each) => each.requestedAfter.cpuMillis > each.allocatable.cpuMillis)).toEqual([]);
      const isPending = ({ reason }) => /^0\/\d+ nodes|stays Terminating/.test(reason);
      expect(result.pods.filter(isPending)).toHaveLength(result.after.pendingPods);
      expect(run(objects.toReversed(), ...steps)).toEqual(result);
    });
    fc.assert(property, { seed: 5, numRuns: 40 });
  });
});
