import { expect, test } from 'vitest';
import { Dice } from '../../../test/support/dice';
import { closedRowsOf, isFinished, isTerminating, memoiseByPart, NO_ROW, parseSelector } from '../src';
import { controller, hardAntiAffinity, node, ownedBy, pod, recordOf, term, viewOf } from './builders';

const NODES = ['a', 'b', 'c', 'd', 'e'];
const set = controller('StatefulSet', 'web');
const workload = { namespace: 'shop', kind: 'StatefulSet', name: 'web' };
const sample = recordOf(
  pod('web', { labels: { app: 'web' }, metadata: ownedBy(set), affinity: hardAntiAffinity(term('web')) }),
);

function change(state, dice) {
  if (dice.next() < 0.1) {
    const record = recordOf(node(dice.pick(NODES), { ready: dice.next() < 0.7, zone: dice.pick(['x', 'x', 'y']) }));
    return dice.next() < 0.2 ? state.remove(record) : state.put(record);
  }
  const name = `web-${dice.int(0, 79)}`;
  const record = {
    ...sample,
    name,
    uid: name,
    node: dice.pick([undefined, ...NODES]),
    phase: dice.pick(['Running', 'Running', 'Running', 'Succeeded']),
    deletionAt: dice.maybe(0.2, () => 1),
    unreadySince: dice.maybe(0.2, () => 1),
  };
  return dice.next() < 0.1 ? state.remove(record) : state.put(record);
}

/** Changes a view and its forks by turns, and hands one over after some of the changes. */
function wander(seed, check) {
  const dice = new Dice(seed);
  const views = [viewOf(NODES.map((name) => node(name)))];
  for (let step = 0; step < 1000; step++) {
    const view = dice.pick(views);
    change(view, dice);
    if (dice.next() < 0.03) views[dice.int(0, Math.min(2, views.length))] = view.fork();
    if (dice.next() < 0.25) check(dice.pick(views));
  }
}

test('the rows of closed nodes are what a scan finds', () => {
  wander(4, (view) => {
    expect(closedRowsOf(view.nodes())).toEqual(view.nodes().flatMap(({ ready }, row) => (ready ? [] : row)));
  });
});

test.each([1, 2, 3])('sets of bound pods that follow changes are what a scan finds (seed %i)', (seed) => {
  wander(seed, (view) => {
    const [nodes, all] = [view.nodes(), view.list('Pod')];
    const rowOf = (each) => nodes.findIndex(({ name }) => name === each.node);
    const scanned = all
      .filter((each) => each.node && !isFinished(each))
      .map((each) => [each.name, rowOf(each), isTerminating(each) ? NO_ROW : rowOf(each)].join());
    const read = (bound) => {
      const rows = bound.rowsIn(nodes);
      return bound.pods.map(({ name }, i) => [name, rows.all[i], rows.active[i]].join());
    };
    const groups = view.affinityGroupsToward('shop').flat();
    expect(groups).toHaveLength(Math.min(1, scanned.length));
    for (const sets of [
      view.boundPodsMatching('shop', parseSelector('app=web')),
      groups.map((group) => view.podsOfGroup(group)),
      [view.boundPodsOf(workload)],
    ]) {
      expect(sets.flatMap(read).sort()).toEqual(scanned.toSorted());
    }
    const namesOf = (pods) => [...pods].map(({ name }) => name).sort();
    expect(namesOf(view.unreadyPods())).toEqual(namesOf(all.filter(({ unreadySince }) => unreadySince)));
  });
});

test('the nodes stay in order, and what is memoised by a part of them is never out of date', () => {
  const readyIn = (nodes) => nodes.flatMap(({ name, ready }) => (ready ? name : []));
  const memoised = memoiseByPart(({ ready }) => ready, readyIn);
  wander(4, (view) => {
    const nodes = NODES.flatMap((name) => view.node(name) ?? []);
    expect(view.nodes()).toEqual(nodes);
    expect(memoised(view.nodes())).toEqual(readyIn(nodes));
  });
});

test('undoing a change to a node brings the earlier array back', () => {
  const view = viewOf(node('a'), node('b'));
  const [nodes, was] = [view.nodes(), view.node('a')];
  view.put({ ...was, cordoned: true });
  expect(view.nodes()[0].cordoned).toBe(true);
  view.put(was);
  expect(view.nodes()).toBe(nodes);
});
