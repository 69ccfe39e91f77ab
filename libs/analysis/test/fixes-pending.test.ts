import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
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
  stateful,
  term,
  HOST,
  ZONE,
} from '@bayplan/cluster/testing';
import { only } from './findings-in-full';
import { fixes } from './fixing';

const titles = (...objects) => fixes('unschedulable', objects).map(({ title }) => title);
const tainted = (key) => ({ labels: { pool: 'x' }, taints: [{ key, effect: 'NoSchedule' }] });
const onPort = { containers: [container({}, { ports: [{ containerPort: 8443, hostPort: 443 }] })] };

function daemonSet(podSpec, nodes) {
  const set = controller('DaemonSet', 'agent', { podSpec });
  const pinnedTo = (name) => ({
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }] }],
      },
    },
  });
  const pods = Object.entries(nodes).map(([name, runs]) =>
    pod(`agent-${name}`, {
      ...podSpec,
      labels: { app: 'agent' },
      metadata: ownedBy(set),
      affinity: pinnedTo(name),
      nodeName: runs ? name : undefined,
    }),
  );
  return [set, pods];
}

describe('a fix fits its cause', () => {
  it("makes room on a DaemonSet's own node, and adds none", () => {
    const found = fixes('unschedulable', [
      node('a'),
      node('b', { cpu: '8' }),
      deployed('web', ['a'], { podSpec: needs('3900m') }),
      daemonSet(needs('300m'), { a: false, b: true }),
    ]);
    expect(found.map(({ title }) => title)).toEqual([
      'Give the pods the priority class system-node-critical',
      'Move shop/web-abc12-0 out of the way on a',
    ]);
    expect(found[0].costs).toContain(
      'To make room, the scheduler may preempt 1 pod of lower priority (shop/web-abc12-0).',
    );
    expect(found[1].command).toBe('kubectl -n shop delete pod web-abc12-0 --wait=false');
  });

  it('drops a host port that a DaemonSet holds on every node', () => {
    const [fix, ...others] = fixes('unschedulable', [
      node('a'),
      daemonSet(onPort, { a: true }),
      deployed('web', [null], { podSpec: onPort }),
    ]);
    expect(others).toEqual([]);
    expect(fix.command).toContain('--type=strategic');
    expect(parse(fix.yaml).spec.template.spec.containers).toEqual([
      { name: 'main', ports: [{ containerPort: 8443, hostPort: null }] },
    ]);
  });

  it("only advises on a port that the pod takes on the host's network", () => {
    const web = deployed('web', [null], { podSpec: { ...onPort, hostNetwork: true } });
    expect(titles(node('a'), daemonSet(onPort, { a: true }), web)).toEqual(['Change or drop the host port 443']);
  });

  it.each([
    'aws-node-termination-handler/spot-itn',
    'ToBeDeletedByClusterAutoscaler',
    'readiness.k8s.io/network',
    'node.cluster.x-k8s.io/uninitialized',
    'medik8s.io/drain',
    'startup-taint.cluster-autoscaler.kubernetes.io/gpu',
  ])('never tolerates %s', (key) => {
    const found = fixes('unschedulable', [
      node('a', tainted(key)),
      node('b'),
      deployed('web', [null], { podSpec: { nodeSelector: { pool: 'x' } } }),
    ]);
    expect(JSON.stringify(found)).not.toMatch(/tolerat/i);
  });

  it('mends nodes that are all not Ready, and adds none', () => {
    const unready = (name) =>
      node(name, { ready: false, taints: [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }] });
    expect(titles(unready('a'), unready('b'), deployed('web', [null, null]))).toEqual([
      expect.stringMatching(/^Mend a and b, which are not Ready/),
    ]);
  });

  it('moves no pod that would be Pending in its turn, that a budget protects, or that is its own', () => {
    const cramped = [
      node('a'),
      deployed('other', ['a'], { podSpec: needs('3') }),
      deployed('web', [null], { podSpec: { ...needs('3'), nodeSelector: { [HOST]: 'a' } } }),
    ];
    const moves = (...more) => titles(cramped, ...more).filter((title) => title.startsWith('Move'));
    expect(moves(node('b', { cpu: '16' }))).toEqual(['Move shop/other-abc12-0 out of the way on a']);
    expect(moves()).toEqual([]);
    expect(moves(node('b', { cpu: '16' }), budget('other', { maxUnavailable: 0 }))).toEqual([]);
    expect(titles(node('a'), deployed('web', ['a', null], { podSpec: needs('3') })).join()).not.toContain('Move');
  });

  it('does not soften a rule that the running pods would keep', () => {
    const zones = ['a', 'b', 'c'].map((name) => node(name, { zone: name }));
    const web = deployed('web', ['a', 'b', 'c', null], { podSpec: { affinity: hardAntiAffinity(term('web', ZONE)) } });
    expect(titles(zones, web)).toEqual(['Ask for 3 replicas, as many as its rules have nodes for']);
  });

  it('lowers the request of the init container that sets the total', () => {
    const podSpec = { initContainers: [{ ...container({ cpu: '4500m' }), name: 'migrate' }] };
    const [fix] = fixes('unschedulable', [node('a'), deployed('web', [null], { podSpec })]);
    expect(parse(fix.yaml).spec.template.spec).toEqual({
      initContainers: [{ name: 'migrate', resources: { requests: { cpu: '4' } } }],
    });
  });

  it('adds as many nodes as the pods need', () => {
    expect(titles(node('a'), deployed('web', ['a', ...Array(7).fill(null)], { podSpec: needs('3') }))[0]).toBe(
      'Add 7 nodes like a',
    );
  });

  it.each([
    [
      'Add a node that offers nvidia.com/gpu, or mend its device plugin',
      [deployed('web', [null], { podSpec: { containers: [container({ 'nvidia.com/gpu': '1' })] } })],
    ],
    [
      'Get the virtual node to register',
      [deployed('web', [null], { podSpec: { nodeSelector: { type: 'virtual-kubelet' } } })],
    ],
    [
      `Bring back a node with ${HOST}=gone, or replace the claim data-web-0`,
      [stateful('web', [null], { claims: true }), pinnedVolume('data-web-0', HOST, 'gone')],
    ],
  ])('names a cause outside the workload: %s', (title, objects) => {
    expect(titles(node('a'), objects)).toEqual([title]);
  });

  it.each([
    ['2 node(s) exceed max volume count', 'Move pods with volumes off a node, or add a node'],
    ['pod has unbound immediate PersistentVolumeClaims', "Get the pod's claim bound to a volume"],
    ['2 node(s) are haunted', "Deal with the scheduler's reason, which the pod's events explain"],
    ['2 Insufficient cpu', "Check whether the scheduler's next attempt places the pod"],
  ])("takes the scheduler's word for %s", (reason, title) => {
    const found = fixes('unschedulable', [node('a'), node('b'), deployed('web', [null])], {
      message: `0/2 nodes are available: ${reason}.`,
    });
    expect(found.map((fix) => fix.title)).toEqual([title]);
  });
});

describe('the Pending pods of others', () => {
  const whole = (priority) => ({ podSpec: { ...needs('3'), priority, preemptionPolicy: 'Never' } });
  const addsNodes = (priority) =>
    fixes('unschedulable:shop:Deployment:web', [
      node('a'),
      deployed('db', ['a'], whole(9)),
      deployed('web', [null], whole(5)),
      deployed('worker', [null], whole(priority)),
    ]).find(({ title }) => title.startsWith('Add'));

  it.each([5, 9])('take a new node first if their priority is %i', (priority) => {
    expect(addsNodes(priority)).toMatchObject({
      title: 'Add 2 nodes like a',
      outcome: expect.stringContaining('1 other Pending pod may take some of the room first'),
    });
  });

  it('are not counted where they get a node some other way', () => {
    const pooled = (pool, priority) => ({ podSpec: { ...needs('3'), priority, nodeSelector: { pool } } });
    const fix = fixes('unschedulable:shop:Deployment:web', [
      node('a', { labels: { pool: 'a' }, unschedulable: true }),
      node('b', { labels: { pool: 'b' } }),
      deployed('batch', ['b'], pooled('b', 0)),
      deployed('worker', [null], pooled('b', 9)),
      deployed('web', [null], pooled('a', 5)),
    ]).find(({ title }) => title === 'Uncordon a');
    expect(fix.outcome).toBe('Then 1 pod can start, which leaves 1 replica on a. The finding clears.');
    expect(fix.costs).toEqual([]);
  });

  it('come after if their priority is lower', () => expect(addsNodes(1).title).toBe('Add 1 node like a'));

  it('take the room that a rollout frees, so that it would not finish', () => {
    const cluster = [
      node('a'),
      node('b'),
      deployed('web', ['a'], { podSpec: needs('3') }),
      deployed('db', ['b'], { podSpec: needs('3') }),
    ];
    const titles = (...more) =>
      fixes('rollout-will-block:shop:Deployment:web', [cluster, more]).map(({ title }) => title);
    const inPlace = 'Let a rollout remove an old pod before it adds a new one';
    expect(titles()).toContain(inPlace);
    expect(titles(deployed('worker', [null], { podSpec: needs('3') }))).not.toContain(inPlace);
  });
});

it('takes no more pods down at once than a rollout needs', () => {
  const offered = fixes('unschedulable', [
    node('a', { cpu: '8' }),
    node('b', { cpu: '8' }),
    pod('bare', { nodeName: 'b', ...needs('2800m') }),
    deployed('web', ['a', null], { podSpec: needs('6') }),
  ]).find(({ title }) => title.startsWith('Lower'));
  expect(offered.command).toContain('"maxSurge":0,"maxUnavailable":1');
  expect(offered.costs.join()).not.toContain('no replica is Ready');
});

it.each([
  ['sdd', 'ssd', 'Correct the node selector disk=sdd, which no node matches, to ssd'],
  ['eu-west-1c', 'eu-west-1a', 'Remove the node selector disk=eu-west-1c, which no node matches'],
  ['m5.large', 'm6.large', 'Remove the node selector disk=m5.large, which no node matches'],
])('a selector for %s, where nodes have %s', (written, disk, title) => {
  const web = deployed('web', [null], { podSpec: { nodeSelector: { disk: written } } });
  expect(titles(node('a', { labels: { disk } }), web)[0]).toBe(title);
});

it('only waits for the victims of a preemption that is under way', async () => {
  const [deployment, set, waiting] = deployed('web', [null], { podSpec: { ...needs('3'), priority: 9 } });
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '0/1' }];
  const victim = pod('low', { nodeName: 'a', ...needs('3'), metadata: { deletionTimestamp: '2026-03-01T00:00:00Z' } });
  const nominee = { ...waiting, status: { phase: 'Pending', conditions, nominatedNodeName: 'a' } };
  expect(await only('unschedulable', [node('a'), victim, deployment, set, nominee])).toMatchObject({
    summary: expect.stringContaining('1 pod waits for preempted pods to end'),
    fixes: [{ title: 'Wait for the preempted pods on a to end' }],
  });
});

it('adds nodes for the pods that an ordered StatefulSet has yet to create', () => {
  const [set, first, second] = stateful('db', ['a', null, null, null], { podSpec: needs('3') });
  expect(fixes('unschedulable', [node('a'), set, first, second])).toContainEqual(
    expect.objectContaining({ title: 'Add 3 nodes like a', outcome: expect.stringContaining('The finding clears') }),
  );
});
