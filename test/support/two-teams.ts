// A cluster that the namespace shop shares with other teams. Everything of theirs has the marker in its name.
import {
  budget,
  container,
  controller,
  deployed,
  hardAntiAffinity,
  HOST,
  mounts,
  namespace,
  needs,
  node,
  ownedBy,
  pinnedVolume,
  pod,
  softAntiAffinity,
  term,
} from '@bayplan/cluster/testing';

export const MARKER = 'zqx';
export const THEIRS = 'zqx-team';
/** It is deleted while Bayplan watches. */
export const GONE = 'zqx-gone';

const ANYWHERE = { namespaceSelector: {} };
const REFUSED = {
  phase: 'Pending',
  conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '0/5 nodes are available.' }],
};

const machine = (name, zone, pool = 'general', more = {}) =>
  node(name, {
    zone,
    labels: { 'eks.amazonaws.com/nodegroup': pool, 'node.kubernetes.io/instance-type': 'm5.xlarge' },
    ...more,
  });

const on = (name) => ({ nodeSelector: { [HOST]: name } });

const theirSpec = (cpu, more = {}) => ({
  containers: [
    container(
      { cpu, memory: '256Mi' },
      { name: 'zqx-container', image: 'zqx.example/zqx-image:1', limits: { cpu, memory: '256Mi' } },
    ),
  ],
  ...more,
});

export const theirs = (name, nodes, cpu, podSpec = {}, home = THEIRS) =>
  deployed(name, nodes, { namespace: home, podSpec: theirSpec(cpu, podSpec), hash: 'zqx12' });

const refused = (objects) =>
  objects.map((each) => (each.kind === 'Pod' && !each.spec.nodeName ? { ...each, status: REFUSED } : each));

function theirDatabase() {
  const podSpec = theirSpec('100m', mounts('zqx-claim'));
  const set = controller('StatefulSet', 'zqx-db', { namespace: THEIRS, replicas: 1, podSpec });
  const labels = { app: 'zqx-db' };
  return [
    set,
    pod('zqx-db-0', { namespace: THEIRS, labels, metadata: ownedBy(set), ...podSpec, nodeName: 'c' }),
    ...pinnedVolume('zqx-claim', HOST, 'c', THEIRS),
    budget('zqx-db', { minAvailable: 1 }, THEIRS),
  ];
}

const theirAutoscaler = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { namespace: THEIRS, name: 'zqx-hpa' },
  spec: {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'zqx-api' },
    minReplicas: 2,
    maxReplicas: 5,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 20 } } }],
  },
};

/** It keeps shop's `late` off the node b, which is how that comes to be stacked. */
export const goneTeam = () => [
  namespace(GONE),
  ...theirs('zqx-old', ['b'], '100m', { affinity: hardAntiAffinity(term('late', HOST, ANYWHERE)) }, GONE),
];

export const twoTeams = () =>
  refused([
    machine('a', 'z1'),
    machine('b', 'z2'),
    machine('c', 'z2'),
    machine('d', 'z1', 'old', { unschedulable: true }),
    machine('e', 'z1', 'old', { unschedulable: true }),
    namespace('shop', { team: 'shop' }),
    namespace(THEIRS, { team: 'zqx-label', 'zqx.example/key': 'x' }),

    ...deployed('web', ['a', 'a']),
    ...deployed('cart', ['b', 'c'], { podSpec: { affinity: softAntiAffinity(term('cart')) } }),
    // It would preempt their batch.
    ...deployed('urgent', [null], { podSpec: { ...needs('2'), priority: 1000, ...on('b') } }),
    // One of their pods would have to move.
    ...deployed('wide', [null], { podSpec: { ...needs('3'), ...on('a') } }),
    // Their rule keeps it out.
    ...deployed('shunned', [null], { podSpec: on('c') }),
    // Its own rule is broken by their pods.
    ...deployed('shy', ['a'], {
      podSpec: {
        affinity: softAntiAffinity({
          labelSelector: { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['web', 'shy'] }] },
          topologyKey: HOST,
          ...ANYWHERE,
        }),
      },
    }),

    ...theirs('zqx-api', ['a', 'a'], '700m'),
    theirAutoscaler,
    ...theirs('zqx-batch', ['b'], '2500m'),
    ...theirs('zqx-loner', ['c'], '100m', { affinity: hardAntiAffinity(term('shunned', HOST, ANYWHERE)) }),
    ...theirs('zqx-stuck', [null], '64', { nodeSelector: { 'zqx-selector': 'zqx-value' } }),
    ...theirs('zqx-held', ['d'], '100m'),
    budget('zqx-held', { maxUnavailable: 0 }, THEIRS),
    // Nothing is known of its claim.
    ...theirs('zqx-unsure', ['c'], '100m', mounts('zqx-unread')),
    ...theirDatabase(),
    pod('zqx-bare', { namespace: THEIRS, nodeName: 'c', ...theirSpec('100m') }),
  ]);
