import { expect, it } from 'vitest';
import { describeWorkload, summarise } from '@bayplan/analysis/inventory';
import { controller, deployed, needs, node, ownedBy, pod, viewOf } from '@bayplan/cluster/testing';

const web = { namespace: 'shop', kind: 'Deployment', name: 'web' };

it('measures skew against eligible domains, and leaves zoneless nodes out of zones', () => {
  const view = viewOf(
    [node('a', { zone: 'x' }), node('b', { zone: 'x' }), node('c', { zone: 'y' }), node('d')],
    node('cordoned', { zone: 'z', unschedulable: true }),
    deployed('web', ['a', 'a', 'b', 'd']),
  );
  expect(describeWorkload(view, web)).toMatchObject({
    byNode: { a: 2, b: 1, d: 1 },
    byZone: { x: 3 },
    nodeSpread: { skew: 2, evenShare: 1, eligibleDomains: 4, worstDomain: 'a', shareLost: 0.5 },
    zoneSpread: { skew: 3, evenShare: 2, eligibleDomains: 2, worstDomain: 'x', shareLost: 0.75 },
  });
});

it('counts no replica that is pending, or on a node that is down or gone', () => {
  const view = viewOf(
    node('constructor'),
    node('down', { ready: false }),
    deployed('web', ['constructor', 'down', 'gone', null]),
  );
  const { replicas, desiredReplicas, pendingPods, byNode } = describeWorkload(view, web);
  expect([replicas, desiredReplicas, pendingPods, JSON.stringify(byNode)]).toEqual([1, 4, 1, '{"constructor":1}']);
});

it('has no spread to give for a DaemonSet', () => {
  const agent = controller('DaemonSet', 'agent');
  const view = viewOf(node('a'), agent, pod('agent-a', { nodeName: 'a', metadata: ownedBy(agent) }));
  expect(describeWorkload(view, { ...web, kind: 'DaemonSet', name: 'agent' })).toMatchObject({
    replicas: 1,
    nodeSpread: null,
  });
});

it('sums regular nodes only, and gives no usage from a partial sample', () => {
  const virtual = node('v', { cpu: '10000', labels: { type: 'virtual-kubelet' } });
  const view = viewOf(
    node('a'),
    node('b'),
    virtual,
    pod('p', { nodeName: 'a', ...needs('1') }),
    pod('q', { nodeName: 'v' }),
  );
  const sample = (...names) => ({
    time: 0,
    pods: new Map(),
    nodes: new Map(names.map((name) => [name, { cpuMillis: 5, memoryBytes: 1 }])),
  });
  expect(summarise(view, sample('a'))).toMatchObject({
    allocatable: { cpuMillis: 8000 },
    requested: { cpuMillis: 1000 },
    used: null,
  });
  expect(summarise(view, sample('a', 'b', 'v')).used).toEqual({ cpuMillis: 10, memoryBytes: 2 });
});
