import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  ClusterState,
  desiredReplicas,
  KINDS,
  matchesSelector,
  newestRevision,
  parseSelector,
  rosterOf,
  workloadKey,
} from '../src';
import { ForkableMap } from '../src/state/forkable-map';
import { controller, deployed, node, ownedBy, pod, recordOf, softAntiAffinity, term, viewOf } from './builders';

const one = fc.constantFrom;
const owner = (kind, name) => ownedBy({ kind, metadata: { name } });
const NODES = ['a', 'b', 'constructor'];
const SELECTORS = ['', 'app=web', 'app in (web,db),pod-template-hash', 'app!=web', '!constructor'].map(parseSelector);

const anyPod = fc
  .record({
    name: one('p', 'q', 'r', 's'),
    uid: one('1', '2'),
    namespace: one('shop', 'infra'),
    nodeName: one(undefined, ...NODES),
    phase: one('Pending', 'Running', 'Succeeded'),
    labels: one({}, { app: 'web', 'pod-template-hash': 'h1' }, { app: 'db' }),
    owners: one({}, owner('ReplicaSet', 'web-h1'), owner('StatefulSet', 'db'), owner('Job', 'job')),
    resources: one({ cpu: '100m' }, { cpu: '1', memory: '3' }, { memory: '1Ei' }, { 'example.com/gpu': '1' }),
    priority: one(undefined, undefined, -5, 7),
    affinity: one(
      undefined,
      softAntiAffinity(term('web')),
      softAntiAffinity(term('web', 'zone', { namespaceSelector: {} })),
    ),
  })
  .map(({ name, uid, phase, owners, resources, ...rest }) =>
    pod(name, {
      ...rest,
      containers: [{ name: 'app', resources: { limits: resources } }],
      metadata: { uid, ...owners },
      status: { phase },
    }),
  );
const anyController = fc
  .tuple(
    one(['ReplicaSet', 'web-h1'], ['Job', 'job'], ['Deployment', 'web']),
    one({}, owner('Deployment', 'web'), owner('Rollout', 'other')),
  )
  .map(([[kind, name], metadata]) => controller(kind, name, { metadata }));
const anyNode = fc
  .tuple(one(...NODES), fc.boolean(), one('x', 'x', 'y'))
  .map(([name, ready, zone]) => node(name, { ready, zone }));
const anyChange = fc
  .tuple(fc.oneof(anyPod, anyPod, anyController, anyNode).map(recordOf), one('put', 'put', 'delete'))
  .map(([record, op]) => (op === 'put' ? { op, record } : { op, ref: record }));
const changes = fc.array(anyChange, { maxLength: 40, size: 'max' });

const ids = (records) => [...records].map((record) => JSON.stringify(record)).sort();
const recordsOf = (view) => KINDS.flatMap((kind) => view.list(kind));

const everything = (view) => ({
  records: ids(recordsOf(view)),
  counts: KINDS.map((kind) => view.count(kind)),
  nodes: view.nodes(),
  roster: rosterOf(view.nodes()).map(({ name, labels }) => [name, labels]),
  loads: NODES.map((name) => ({ ...view.load(name), pods: ids(view.load(name).pods), all: ids(view.podsOn(name)) })),
  loadsByRow: view.loads().map((load) => ids(load.pods)),
  pending: ids(view.pendingPods()),
  inShop: ids(view.list('Pod', 'shop')),
  matching: SELECTORS.map((selector) => ids(view.podsMatching('shop', selector))),
  withAffinity: ids(view.podsWithAffinityToward('shop').flat()),
  bound: SELECTORS.map((selector) => ids(view.boundPodsMatching('shop', selector).flatMap(({ pods }) => pods))),
  workloads: Object.fromEntries(
    view.workloads().map((ref) => [workloadKey(ref), ids([...view.podsOf(ref), ...view.controllersOf(ref)])]),
  ),
});

function play(state, list) {
  for (const change of list) {
    state.apply(change);
    // Reading fills the caches that a change must then clear.
    for (const name of NODES) state.load(name);
    state.nodes();
  }
  return state;
}

describe('properties', () => {
  const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1 });

  it('incremental equals rebuilt, in either order', () => {
    holds(changes, (list) => {
      const state = play(new ClusterState(), list);
      expect(everything(ClusterState.of(recordsOf(state)))).toEqual(everything(state));
      expect(everything(ClusterState.of(recordsOf(state).reverse()))).toEqual(everything(state));
    });
  });

  it('putting many at once equals putting each, in a fork too', () => {
    const withSiblings = fc
      .tuple(fc.oneof(anyPod, anyPod, anyController, anyNode).map(recordOf), fc.array(one(...'pqrstuvw')))
      .map(([record, names]) => [record, ...(record.kind === 'Pod' ? names.map((name) => ({ ...record, name })) : [])]);
    holds(changes, fc.array(withSiblings), changes, (before, runs, later) => {
      const origin = play(new ClusterState(), before);
      const unchanged = everything(origin);
      const [atOnce, oneByOne] = [origin.fork(), origin.fork()];
      atOnce.putAll(runs.flat());
      for (const record of runs.flat()) oneByOne.put(record);
      expect([atOnce.revision, everything(atOnce)]).toEqual([oneByOne.revision, everything(oneByOne)]);
      expect(everything(play(atOnce, later))).toEqual(everything(play(oneByOne, later)));
      expect(everything(origin)).toEqual(unchanged);
    });
  });

  it('a fork and its origin never see each other', () => {
    holds(changes, changes, changes, changes, (before, onFork, onOrigin, later) => {
      const origin = play(new ClusterState(), before);
      const fork = play(origin.fork(), onFork);
      play(origin, onOrigin);
      const [second, nested] = [origin.fork(), fork.fork()];
      play(origin, later);
      play(fork, later);
      const expected = (...lists) => everything(play(new ClusterState(), lists.flat()));
      expect(everything(origin)).toEqual(expected(before, onOrigin, later));
      expect(everything(fork)).toEqual(expected(before, onFork, later));
      expect(everything(second)).toEqual(expected(before, onOrigin));
      expect(everything(nested)).toEqual(expected(before, onFork));
    });
  });

  it('the label index finds what a scan finds', () => {
    holds(changes, one(...SELECTORS), (list, selector) => {
      const state = play(new ClusterState(), list);
      const scanned = state.list('Pod', 'shop').filter((each) => matchesSelector(selector, each.labels));
      expect(ids(state.podsMatching('shop', selector))).toEqual(ids(scanned));
    });
  });
});

it('a fork keeps its values through any number of later writes', () => {
  const map = new ForkableMap();
  const keys = Array.from({ length: 10_000 }, (_, i) => String(i));
  for (const key of keys) map.replace('shop', key, undefined, { round: 0 });
  const fork = map.fork();
  for (const round of [1, 2]) for (const key of keys) map.edit('shop', key, () => ({})).round = round;
  expect(new Set(keys.map((key) => fork.get('shop', key).round))).toEqual(new Set([0]));
});

it('an old fork, and one made from it, keep their values while many others come and go', () => {
  const map = new ForkableMap();
  const set = (key, value) => map.replace('shop', key, map.get('shop', key), value);
  for (let key = 0; key < 20; key++) set(String(key), { key });
  const old = map.fork();
  const forks = [old, old.fork()];
  const expected = Array.from({ length: 30 }, (_, key) => (key < 20 ? { key } : undefined));
  for (let step = 0; step < 300; step++) {
    set(String((step * 7) % 30), step % 4 ? { step } : undefined);
    map.fork();
    const [fork, listed] = [forks[step % 2], []];
    expect(expected.map((_, key) => fork.get('shop', String(key)))).toEqual(expected);
    fork.forEach(({ key }) => listed.push(key));
    expect(listed.sort((a, b) => a - b)).toEqual([...expected.keys()].slice(0, 20));
  }
});

describe('changes', () => {
  const named = (uid) => recordOf(pod('db-0', { metadata: { uid } }));

  it('drops an update that changes nothing kept', () => {
    expect(ClusterState.of([named('1')]).put(named('1'))).toEqual([]);
  });

  it('takes a reused name for a deletion and a creation', () => {
    expect(ClusterState.of([named('1')]).put(named('2'))).toEqual([{ before: named('1') }, { after: named('2') }]);
  });

  it("spares a pod when its namesake's deletion comes late", () => {
    expect(ClusterState.of([named('2')]).remove(named('1'))).toEqual([]);
  });
});

describe('workloads', () => {
  const web = { namespace: 'shop', kind: 'Deployment', name: 'web' };

  it('infers a Deployment from pods alone', () => {
    const view = viewOf(deployed('web', ['a', 'b']).slice(2));
    expect(view.workloads()).toEqual([web]);
    expect(desiredReplicas(view, web)).toBeUndefined();
  });

  it('stops at a StatefulSet that an operator owns', () => {
    const set = controller('StatefulSet', 'db', { metadata: owner('Postgres', 'main') });
    expect(viewOf(set, pod('db-0', { metadata: ownedBy(set) })).workloads()).toEqual([
      { namespace: 'shop', kind: 'StatefulSet', name: 'db' },
    ]);
  });

  it('finds the newest revision by its number, and merges label keys as the API server does', () => {
    const podSpec = { affinity: softAntiAffinity(term('web', 'zone', { matchLabelKeys: ['pod-template-hash'] })) };
    const view = viewOf(
      deployed('web', [], { hash: 'aaa', revision: 10, podSpec }),
      deployed('web', ['a'], { hash: 'zzz', revision: 9 }),
    );
    const { owner: set, pods, spec } = newestRevision(view, web);
    const [{ podAffinityTerm }] = spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution;
    expect([set.name, pods]).toEqual(['web-aaa', []]);
    expect(podAffinityTerm.labelSelector.matchExpressions).toEqual([
      { key: 'pod-template-hash', operator: 'In', values: ['aaa'] },
    ]);
  });
});
