// What the marker test asks. Each route of the OpenAPI document needs an entry here, and each MCP tool one in TOOLS.
import { stringify } from 'yaml';
import { controller, hardAntiAffinity, HOST, needs, priorityClass, term } from '@bayplan/cluster/testing';

const manifestOf = (...objects) => objects.map((object) => stringify(object)).join('---\n');

const RELEASE = manifestOf(
  priorityClass('high', 5000),
  controller('Deployment', 'big', {
    replicas: 3,
    podSpec: { ...needs('3'), priorityClassName: 'high', affinity: hardAntiAffinity(term('big', HOST)) },
  }),
);

export const WHAT_IFS = [
  [{ type: 'lose-node', name: 'a' }],
  [{ type: 'lose-zone', name: 'z2' }],
  [{ type: 'lose-pool', name: 'general' }],
  [{ type: 'drain', name: 'c' }],
  [{ type: 'drain', name: 'd' }],
  [{ type: 'add-nodes', like: 'a', count: 2 }],
  [{ type: 'replace-pool', name: 'general', patch: { metadata: { labels: { tier: 'new' } } } }],
  [{ type: 'scale', workload: { namespace: 'shop', name: 'urgent' }, replicas: 2 }],
  [{ type: 'patch', workload: { namespace: 'shop', name: 'web' }, patch: { spec: { replicas: 40 } } }],
  [{ type: 'apply', manifest: RELEASE }],
];

const NODES = ['a', 'b', 'c', 'd'];
const WEB = { namespace: 'shop', kind: 'Deployment', name: 'web' };
const WORKLOAD = 'workloads/{namespace}/{kind}/{name}';
const PODS = ['web-abc12-0', 'urgent-abc12-0', 'wide-abc12-0', 'shunned-abc12-0', 'shy-abc12-0', 'late-abc12-1'];

const each = (key, values, more = {}) => values.map((value) => ({ [key]: value, ...more }));
const ofNodes = each('name', NODES);
const ofPods = (...more) => each('name', [...PODS, ...more], { namespace: 'shop' });
const FILTERS = [{}, { namespace: '*' }, { namespace: '!shop' }, { namespaceSelector: 'team' }];
const MAP_FILTERS = [...FILTERS, { search: 'api' }, { labelSelector: 'app' }];

/** By question: its parameters, and under `body` its body. Where it takes `at` or pages, the test adds those. */
export const askingsFor = ({ since, findings, alerts, incidents, silence, token }) => ({
  '/me': [{}],
  '/sign-in': [{}],
  'POST /sign-in': [{ body: { token } }],
  'POST /sign-out': [{}],
  '/clusters': [{}],
  '/clusters/{cluster}': [{}],
  '/fleet': [{}],
  '/config-status': [{}],
  summary: [{}],
  namespaces: [{}],
  nodes: [{}],
  'nodes/{name}': ofNodes,
  'nodes/{name}/scale-down': ofNodes,
  'nodes/{name}/sharing': ofNodes,
  upgrades: [{}],
  pods: [...FILTERS, { node: 'a' }, { phase: 'Pending' }, { labelSelector: 'app' }],
  'pods/{namespace}/{name}': ofPods(),
  'pods/{namespace}/{name}/explanation': [...ofPods('victim'), { namespace: 'shop', name: PODS[3], abridge: true }],
  workloads: [...FILTERS, { counts: true, findings: true, sort: '-name' }, { sort: 'worst' }],
  [WORKLOAD]: [WEB],
  [`${WORKLOAD}/zones`]: [WEB],
  [`${WORKLOAD}/usage`]: [WEB],
  [`${WORKLOAD}/spread-series`]: [WEB],
  [`${WORKLOAD}/headroom`]: [WEB, { ...WEB, name: 'urgent' }, { ...WEB, name: 'shunned' }],
  findings: [
    { rule: 'unschedulable' },
    ...[...FILTERS, { node: 'a' }, { counts: true, sort: 'subject' }].map((filter) => ({ ...filter, details: false })),
  ],
  'findings/{id}': each('id', [...findings, 'node-colocation:shop:Deployment:cart', 'node-overcommitted::node:a']),
  risks: FILTERS,
  overview: FILTERS,
  objectives: [{}],
  report: FILTERS,
  plan: [
    { findings: 'unschedulable:shop:Deployment:shunned' },
    { only: 'deletions' },
    {
      findings: 'unschedulable:shop:Deployment:urgent,node-colocation:shop:Deployment:web',
    },
  ],
  map: MAP_FILTERS,
  'map/pods': MAP_FILTERS.map((filter) => ({ ...filter, nodes: NODES.join() })),
  'map/packing': [{ nodes: NODES.join() }],
  search: each('text', ['a', '-', '/']),
  names: each('text', ['a', '-', 'old', 'victim']),
  events: [
    ...each('node', NODES),
    { pod: 'shop/victim' },
    { workload: 'shop/web' },
    { type: 'kubernetes-event,node-cordoned' },
    ...FILTERS,
  ],
  removals: [...FILTERS, { node: 'b' }],
  disruptions: FILTERS,
  timeline: [{}],
  diff: FILTERS.map((filter) => ({ ...filter, from: since })),
  alerts: FILTERS,
  'alerts/{id}': each('id', alerts),
  'alert-marks': [{ from: since }, { from: '2020-01-01T00:00:00Z', buckets: 1 }],
  incidents: FILTERS,
  'incidents/{id}': each('id', incidents),
  exposure: FILTERS,
  receivers: [{}],
  silences: [{}],
  'silences/preview': [
    { namespace: 'shop' },
    { workload: 'shop/*', namespace: '*' },
    { namespace: '*' },
    { rule: 'unschedulable' },
    {},
  ],
  'POST silences': [{ body: { match: { workload: 'shop/Deployment/cart' }, comment: 'Ours', duration: '1h' } }],
  'DELETE silences/{id}': [{ id: silence }],
  capacity: [{}],
  'capacity/nodes': [{}],
  'capacity/series': [{}],
  'capacity/drains': [{}],
  'capacity/consolidation': [{}, { zone: 'z2', abridge: true }, { zone: 'z1' }],
  'capacity/scale-down': [{ counts: true }, { sort: 'blockers' }],
  usage: FILTERS,
  'usage/workloads': FILTERS,
  'usage/savings': FILTERS,
  'usage/cost': each('by', ['workload', 'namespace', 'label:app', 'label:team']),
  'failure-matrix': [{}, { abridge: true, autoscalers: false }],
  'POST simulations': WHAT_IFS.map((steps) => ({ body: { steps } })),
  'POST lint': [{ body: { files: [{ name: 'release.yaml', text: RELEASE }] } }],
});

/** Near misses, whose errors list the nearest names. */
export const MISTYPED = [
  [WORKLOAD, { ...WEB, name: 'api' }],
  [`${WORKLOAD}/usage`, { ...WEB, name: 'db' }],
  [`${WORKLOAD}/spread-series`, { ...WEB, name: 'batch' }],
  ['pods/{namespace}/{name}/explanation', { namespace: 'shop', name: 'db-0' }],
  ['events', { workload: 'shop/api' }],
  ['removals', { workload: 'shop/old' }],
  ['risks', { namespace: 'team' }],
  ['usage/workloads', { namespaceSelector: 'team=label' }],
  ['plan', { objective: 'own' }],
  ['plan', { findings: 'unschedulable:shop:Deployment:stuck' }],
  ['summary', { cluster: 'cluster' }],
  ['/clusters/{cluster}', { cluster: 'cluster' }],
  [
    'POST simulations',
    { body: { steps: [{ type: 'scale', workload: { namespace: 'shop', name: 'api' }, replicas: 1 }] } },
  ],
];

/** Each names something of another team, given its namespace and name. */
export const PROBES = [
  (namespace, name) => [WORKLOAD, { namespace, kind: 'Deployment', name }],
  (namespace, name) => ['pods/{namespace}/{name}/explanation', { namespace, name: `${name}-zqx12-0` }],
  (namespace, name) => ['findings/{id}', { id: `node-colocation:${namespace}:Deployment:${name}` }],
  (namespace, name) => ['plan', { findings: `node-colocation:${namespace}:Deployment:${name}` }],
  (namespace, name) => ['events', { workload: `${namespace}/${name}` }],
  (namespace, name) => ['capacity/scale-down', { workload: `${namespace}/Deployment/${name}` }],
  (namespace, name) => ['nodes/{name}', { name: `${namespace}/${name}` }],
  (namespace, name) => ['search', { text: `${namespace}/${name}` }],
  (namespace, name) => ['names', { text: `${namespace}/${name}` }],
  (_, name) => ['findings', { text: name, details: false }],
  (_, name) => ['map/pods', { nodes: 'a', search: name }],
  (_, name) => ['map', { labelSelector: `app=${name}` }],
  (_, name) => ['map', { search: name }],
  ...['pods', 'risks', 'usage/workloads', 'alerts', 'silences/preview'].map((name) => (namespace) => [
    name,
    { namespace },
  ]),
  (namespace, name) => [
    'POST simulations',
    { body: { steps: [{ type: 'scale', workload: { namespace, name }, replicas: 3 }] } },
  ],
  (namespace, name) => {
    const manifest = manifestOf(controller('Deployment', name, { namespace }));
    return ['POST simulations', { body: { steps: [{ type: 'apply', manifest }] } }];
  },
  (namespace, name) => {
    const text = manifestOf(controller('Deployment', name, { namespace }));
    return ['POST lint', { body: { files: [{ name: 'a.yaml', text }] } }];
  },
];

export const TOOLS = {
  what_is_at_risk: [{}, { finding: 'unschedulable:shop:Deployment:shunned' }],
  why_is_pod_here: each(
    'pod',
    PODS.map((name) => `shop/${name}`),
  ),
  who_removed_pod: [{}, { node: 'b' }],
  what_if: each('steps', WHAT_IFS.slice(1, 8)),
  plan_fixes: [{ severity: 'critical' }],
};
