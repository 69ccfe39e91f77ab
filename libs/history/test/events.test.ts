import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { ClusterState } from '@bayplan/cluster';
import { argoRollout, controller, deployed, needs, node, pod, recordOf } from '@bayplan/cluster/testing';
import { eventsOf } from '../src';
import { hashOf } from '../src/log/topics';
import { changeEntry } from '../src/recording/entries';

const taint = (key) => ({ taints: [{ key, effect: 'NoSchedule' }] });
const revision = (number) => ({ metadata: { annotations: { 'deployment.kubernetes.io/revision': String(number) } } });
const running = pod('p', { nodeName: 'a' });
const killed = { name: 'main', lastState: { terminated: { reason: 'OOMKilled' } } };
const refused = {
  conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'no room' }],
};

it.each([
  [pod('p'), pod('p', { status: refused }), ['Pod shop/p could not be scheduled: no room']],
  [
    argoRollout('web', { workloadRef: { kind: 'Deployment', name: 'web' }, status: { currentPodHash: '5c4b' } }),
    argoRollout('web', { workloadRef: { kind: 'Deployment', name: 'web' }, status: { currentPodHash: '7d9f' } }),
    ['Rollout shop/web began to roll out revision 7d9f'],
  ],
  [pod('p'), running, ['Pod shop/p was bound to a', 'Pod shop/p started on a']],
  [running, pod('p', { nodeName: 'a', ...needs('1') }), ['Pod shop/p now requests 1 core and 128Mi of memory']],
  [running, { ...running, status: { phase: 'Failed', reason: 'Evicted' } }, ['Pod shop/p failed on a (Evicted)']],
  [
    running,
    { ...running, status: { phase: 'Running', containerStatuses: [killed] } },
    ['Pod shop/p ran out of memory on a: main was killed'],
  ],
  [running, { ...running, status: { phase: 'Running' } }, []],
  [
    node('a'),
    node('a', { unschedulable: true, ...taint('node.kubernetes.io/unschedulable') }),
    ['Node a was cordoned'],
  ],
  [
    node('a', taint('old')),
    node('a', taint('new')),
    ['Node a was tainted new:NoSchedule', 'Node a is no longer tainted old:NoSchedule'],
  ],
  [node('a'), node('a', { cpu: '8', labels: { x: 'y' } }), ['Node a now has label x=y and allocatable cpu 8 cores']],
  [node('a'), node('a', { images: [{ names: ['i'], sizeBytes: 1 }] }), []],
  [controller('Deployment', 'web'), controller('Deployment', 'web', revision(1)), []],
  [
    controller('Deployment', 'web', revision(1)),
    controller('Deployment', 'web', revision(2)),
    ['Deployment shop/web began to roll out revision 2 (registry.example/app:1)'],
  ],
  [deployed('web', ['a'])[0], deployed('web', ['a', 'a'])[0], ['Deployment shop/web was scaled from 1 to 2 replicas']],
  [deployed('web', ['a'])[1], deployed('web', ['a', 'a'])[1], []],
])('reads change %# as events', (before, after, messages) => {
  const view = ClusterState.of([recordOf(before)]);
  const [transition] = view.put(recordOf(after));
  expect(eventsOf(changeEntry(view, transition, 0, false)).map(({ message }) => message)).toEqual(messages);
});

it('files a topic under the first eight bytes of its SHA-256, as stored histories do', () => {
  for (const topic of Array.from({ length: 200 }, (_, index) => `pod/é/${index}`)) {
    expect(hashOf(topic)).toBe(createHash('sha256').update(topic).digest().readBigInt64BE().toString());
  }
});
