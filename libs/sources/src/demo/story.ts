import { clusterInfo, ZONE_LABEL, type Fields, type NodeRecord } from '@bayplan/cluster';
import { uncordoned } from '@bayplan/simulator';
import { APPS, PRIORITIES } from './apps';
import type { DemoApiServer } from './demo-api-server';
import { DEMO_PRICES } from './prices';
import type { Releases } from './releases';
import { POOL_LABEL, poolNode, VERSION, virtualNode, zoneName, ZONES } from './nodes';

// What people and the cloud do to the demo cluster. No pod's node is chosen here, and no finding is named.

export interface Stage {
  readonly api: DemoApiServer;
  readonly releases: Releases;
}

/** By namespace. The others are the platform team's. */
const TEAMS: Record<string, string> = {
  shop: 'retail',
  payments: 'retail',
  media: 'content',
  data: 'data',
  ml: 'data',
};

const REBOOT_MS = 205_000;
const EDGE_NODES = ['edge-b1', 'edge-c1'];

export function open({ api, releases }: Stage): void {
  api.put(clusterInfo(VERSION, []));
  api.put(DEMO_PRICES);
  for (const [name, value] of Object.entries(PRIORITIES)) api.apply('PriorityClass', { metadata: { name }, value });
  for (const name of new Set(Object.values(APPS).map((app) => app.namespace)))
    api.apply('Namespace', { metadata: { name, labels: { team: TEAMS[name] ?? 'platform' } } });
  for (const zone of ZONES) {
    for (const number of [1, 2, 3]) api.apply('Node', poolNode('general', zone, number));
    api.apply('Node', poolNode('spot', zone));
    api.apply('Node', poolNode('edge', zone));
  }
  api.apply('Node', poolNode('payments', 'a'));
  api.apply('Node', poolNode('payments', 'b'));
  api.apply('Node', virtualNode('virtual-node'));

  const { nodeAgent, logShipper, indexer, postgres, kafka, recommendations, dns, cart, gateway, mailer } = APPS;
  for (const app of [nodeAgent, logShipper, indexer]) releases.scale(app, 1);
  for (const app of [postgres, kafka, recommendations, dns, cart, gateway, mailer]) releases.scale(app, 3);
  for (const app of [APPS.storefront, APPS.catalog, APPS.orders, APPS.transcoder]) releases.scale(app, 6);
  releases.scale(APPS.login, 2);
  for (const { namespace, name } of [postgres, kafka]) {
    const spec = { maxUnavailable: 1, selector: { matchLabels: { app: name } } };
    api.apply('PodDisruptionBudget', { metadata: { namespace, name }, spec });
  }
  const { kind, namespace, name } = APPS.storefront;
  const metrics = [{ resource: { name: 'cpu', target: { averageUtilization: 45 } } }];
  const spec = { scaleTargetRef: { kind, name }, minReplicas: 6, maxReplicas: 12, metrics };
  api.apply('HorizontalPodAutoscaler', { metadata: { namespace, name }, spec });
  api.apply('VerticalPodAutoscaler', {
    metadata: { namespace: mailer.namespace, name: mailer.name },
    spec: { targetRef: { kind: mailer.kind, name: mailer.name }, updatePolicy: { updateMode: 'Initial' } },
    status: {
      recommendation: {
        containerRecommendations: [{ containerName: mailer.name, target: { cpu: mailer.cpu, memory: mailer.memory } }],
      },
    },
  });
}

const nodesNamed = ({ api }: Stage, names: readonly string[]): NodeRecord[] =>
  names.flatMap((name) => api.state.node(name) ?? []);

const addNode = ({ api }: Stage, manifest: Fields) =>
  api.run({ type: 'add-nodes', nodes: [api.read('Node', manifest)] });

function reclaimSpotNode(stage: Stage): void {
  const { api } = stage;
  const nodes = nodesNamed(stage, ['spot-b1']);
  for (const node of nodes) api.report(node, 'SpotInterrupted', 'The provider is taking this instance back');
  addNode(stage, poolNode('spot', 'b', 2));
  api.run({ type: 'drain', nodes });
  api.run({ type: 'delete-nodes', nodes });
}

/** It is back before its pods would be evicted, so they are as stacked afterwards as they were. */
function rebootCheckoutNode({ api, releases }: Stage): void {
  const node = api.state.node(releases.podsOf(APPS.checkout)[0]?.node ?? '');
  if (!node) return;
  api.put({ ...node, ready: false, readyChangedAt: api.now, notReadyReason: 'Kubelet stopped posting node status.' });
  api.now += REBOOT_MS;
  api.put({ ...node, readyChangedAt: api.now });
}

function killForMemory({ api, releases }: Stage): void {
  const [pod] = releases.podsOf(APPS.transcoder);
  if (pod) api.put({ ...pod, oomKills: [{ container: APPS.transcoder.name, at: api.now }] });
}

/** In order of time. */
export const STORY: readonly { readonly hoursAgo: number; readonly play: (stage: Stage) => void }[] = [
  // Checkout is released while a settlement run fills one of the pool's two nodes. A third node joins later.
  {
    hoursAgo: 19,
    play: ({ releases }) =>
      releases.startJob(APPS.settlement, {
        placement: { nodeSelector: { [POOL_LABEL]: 'payments', [ZONE_LABEL]: zoneName('b') } },
      }),
  },
  { hoursAgo: 18.5, play: ({ releases }) => releases.scale(APPS.checkout, 2) },
  { hoursAgo: 18, play: ({ releases }) => releases.endJobs(APPS.settlement) },
  { hoursAgo: 17, play: (stage) => addNode(stage, poolNode('payments', 'c')) },
  { hoursAgo: 14, play: ({ releases }) => releases.rollOut(APPS.catalog) },
  { hoursAgo: 12, play: reclaimSpotNode },
  { hoursAgo: 9, play: ({ releases }) => releases.scale(APPS.thumbnailer, 6) },
  // Two of the three edge nodes are upgraded at once.
  { hoursAgo: 6, play: (stage) => stage.api.run({ type: 'drain', nodes: nodesNamed(stage, EDGE_NODES) }) },
  {
    hoursAgo: 5.25,
    play(stage) {
      const records = nodesNamed(stage, EDGE_NODES).map((node) => ({ ...uncordoned(node), kubeletVersion: VERSION }));
      stage.api.run({ type: 'put', records });
    },
  },
  { hoursAgo: 4, play: rebootCheckoutNode },
  { hoursAgo: 3, play: killForMemory },
  { hoursAgo: 2, play: ({ releases }) => releases.rollOut(APPS.orders) },
  // There is CPU enough for a second indexer, but on no one node.
  { hoursAgo: 0.75, play: ({ releases }) => releases.scale(APPS.indexer, 2) },
];

const MAILER_REPLICAS = [3, 4, 5, 6, 5, 4];

/** The everyday churn, a little on each beat. `traffic` runs from 0 to 1. */
export function routine({ api, releases }: Stage, beat: number, traffic: number): void {
  const wanted = 6 + Math.round(6 * traffic);
  const [autoscaler] = api.state.list('HorizontalPodAutoscaler');
  if (autoscaler && wanted !== releases.podsOf(APPS.storefront).length) {
    api.report(autoscaler, 'SuccessfulRescale', `New size: ${wanted}; reason: CPU use is off its target`);
    releases.scale(APPS.storefront, wanted);
  }
  if (beat % 2 === 0) releases.scale(APPS.mailer, MAILER_REPLICAS[(beat / 2) % MAILER_REPLICAS.length] ?? 3);
  if (beat % 6 === 1) releases.startJob(APPS.report);
  if (beat % 6 === 3) releases.endJobs(APPS.report);
  if (beat % 50 === 7) releases.rollOut(APPS.cart);
}
