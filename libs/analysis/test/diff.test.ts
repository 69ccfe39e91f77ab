import { expect, it } from 'vitest';
import { differencesBetween } from '@bayplan/analysis/diff';
import { CLUSTER_INFO_NAME } from '@bayplan/cluster';
import { finish, namespacesMatching } from '@bayplan/common';
import { controller, deployed, node, ownedBy, pod, viewOf } from '@bayplan/cluster/testing';

const diff = (from, to, namespace?) =>
  finish(differencesBetween(viewOf(from), viewOf(to), namespace && namespacesMatching([namespace])))
    .map(({ change, message }) => `${change}: ${message}`)
    .sort();

const podOf = (kind, name, nodeName, uid = name) =>
  pod(name, { nodeName, metadata: { uid, ...ownedBy(controller(kind, 'x')) } });

it('lists nodes and workloads that came, went and changed', () => {
  const from = [node('a'), node('b'), deployed('web', ['a'])];
  const to = [node('a', { unschedulable: true }), node('c'), deployed('web', ['a', null])];
  expect(diff(from, to)).toEqual([
    'added: Node c was added',
    'added: Pod shop/web-abc12-1 came and is pending',
    'changed: Deployment shop/web was scaled from 1 to 2',
    'changed: Node a was cordoned',
    'removed: Node b was removed',
  ]);
  expect(diff(from, to, 'other')).toEqual([]);
  expect(diff(from, from)).toEqual([]);
});

it('counts as moved only the replicas that changed node', () => {
  expect(diff(deployed('web', ['a', 'b']), deployed('web', ['b', 'c'], { hash: 'new' }))).toEqual([
    'changed: Pod shop/web-new-0 replaced web-abc12-1 on b',
    'moved: Pod shop/web-new-1 on c replaced web-abc12-0 on a',
  ]);
});

it("follows a StatefulSet's pod by its name", () => {
  expect(diff([podOf('StatefulSet', 'db-0', 'a')], [podOf('StatefulSet', 'db-0', 'b', 'again')])).toEqual([
    'moved: Pod shop/db-0 moved from a to b',
  ]);
});

it.each(['DaemonSet', 'Job'])('sees no move between the pods of a %s', (kind) => {
  expect(diff([podOf(kind, 'p', 'a')], [podOf(kind, 'q', 'b')])).toEqual([
    'added: Pod shop/q came on b',
    'removed: Pod shop/p went from a',
  ]);
});

it('takes a binding as a change, and finishing as going', () => {
  const finished = pod('q', { nodeName: 'a', status: { phase: 'Succeeded' } });
  expect(diff([pod('p'), pod('q', { nodeName: 'a' })], [pod('p', { nodeName: 'a' }), finished])).toEqual([
    'changed: Pod shop/p was bound to a',
    'removed: Pod shop/q went from a',
  ]);
});

it('names the pod that left a node, and not only its replacement', () => {
  const states = [deployed('web', ['a']), deployed('web', ['b'], { hash: 'new' })].map((objects) => viewOf(objects));
  expect(finish(differencesBetween(...states))).toMatchObject([
    { change: 'moved', fromName: 'web-abc12-0', fromNode: 'a', name: 'web-new-0', toNode: 'b' },
  ]);
});

it('takes an evicted pod that is still terminating as having left', () => {
  const evicted = podOf('ReplicaSet', 'p', 'a');
  const stuck = { ...evicted, metadata: { ...evicted.metadata, deletionTimestamp: '2026-01-01T00:00:00Z' } };
  expect(diff([evicted], [stuck])).toEqual(['removed: Pod shop/p is terminating on a']);
  expect(diff([evicted], [stuck, podOf('ReplicaSet', 'q', 'b')])).toEqual(['moved: Pod shop/q on b replaced p on a']);
  expect(diff([stuck], [stuck])).toEqual([]);
});

it("gives both of a node's states", () => {
  const [broken, both] = [{ ready: false }, { ready: false, unschedulable: true }];
  expect(diff([node('a', broken), node('b')], [node('a', both), node('b', both), node('c', both)])).toEqual([
    'added: Node c was added, and is not Ready and cordoned',
    'changed: Node a was cordoned, and is still not Ready',
    'changed: Node b stopped being Ready and was cordoned',
  ]);
});

it('does not take a kind that could not be read for one that was removed', () => {
  const [from, to] = [viewOf(controller('Deployment', 'web')), viewOf()];
  expect(finish(differencesBetween(from, to))).toHaveLength(1);
  to.put({ kind: 'ClusterInfo', namespace: '', name: CLUSTER_INFO_NAME, uid: 'info', unreadKinds: ['Deployment'] });
  expect(finish(differencesBetween(from, to))).toEqual([]);
});
