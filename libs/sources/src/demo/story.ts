import { clusterInfo, ZONE_LABEL, type NodeRecord } from '@bayplan/cluster';
import { APPS } from './apps';
import type { ControlPlane } from './control-plane';
import type { Controllers } from './controllers';
import { POOL_LABEL, poolNode, virtualNode, zoneName, ZONES } from './nodes';

// What people and autoscalers do to the demo cluster. No pod's node is chosen here, and no finding is named.

export interface Stage {
  readonly plane: ControlPlane;
  readonly controllers: Controllers;
}

const VERSION = 'v1.34.3';
const EDGE_NODES = ['edge-b1', 'edge-c1'];

export function open({ plane, controllers }: Stage): void {
  plane.put(clusterInfo(VERSION, []));
  for (const name of new Set(Object.values(APPS).map((app) => app.namespace)))
    plane.apply('Namespace', { metadata: { name } });
  for (const zone of ZONES) {
    for (const number of [1, 2, 3]) plane.apply('Node', poolNode('general', zone, number));
    plane.apply('Node', poolNode('spot', zone));
    plane.apply('Node', poolNode('edge', zone));
  }
  plane.apply('Node', poolNode('payments', 'a'));
  plane.apply('Node', poolNode('payments', 'b'));
  plane.apply('Node', virtualNode('virtual-node'));

  const { nodeAgent, logShipper, indexer, postgres, kafka, recommendations, dns, cart, gateway, mailer } = APPS;
  for (const app of [nodeAgent, logShipper, indexer]) controllers.scale(app, 1);
  for (const app of [postgres, kafka, recommendations, dns, cart, gateway, mailer]) controllers.scale(app, 3);
  for (const app of [APPS.storefront, APPS.catalog, APPS.orders, APPS.transcoder]) controllers.scale(app, 6);
  controllers.scale(APPS.login, 2);
  for (const { namespace, name } of [postgres, kafka]) {
    const spec = { maxUnavailable: 1, selector: { matchLabels: { app: name } } };
    plane.apply('PodDisruptionBudget', { metadata: { namespace, name }, spec });
  }
  const { kind, namespace, name } = APPS.storefront;
  const spec = { scaleTargetRef: { kind, name }, minReplicas: 6, maxReplicas: 12 };
  plane.apply('HorizontalPodAutoscaler', { metadata: { namespace, name }, spec });
}

function changeNode({ plane }: Stage, name: string, change: Partial<NodeRecord>): void {
  const node = plane.state.node(name);
  if (node) plane.put({ ...node, ...change });
}

function reclaimSpotNode(stage: Stage): void {
  const { plane, controllers } = stage;
  const node = plane.state.node('spot-b1');
  if (!node) return;
  plane.report(node, 'SpotInterrupted', 'The provider is taking this instance back');
  changeNode(stage, node.name, { cordoned: true });
  plane.apply('Node', poolNode('spot', 'b', 2));
  controllers.drain(node.name, 'EvictionByEvictionAPI');
  for (const pod of Array.from(plane.state.podsOn(node.name))) plane.remove(pod);
  plane.remove(node);
}

function killForMemory({ plane, controllers }: Stage): void {
  const [pod] = controllers.podsOf(APPS.transcoder);
  if (pod) plane.put({ ...pod, oomKills: [{ container: APPS.transcoder.name, at: plane.now }] });
}

/** In order of time. */
export const STORY: readonly { readonly hoursAgo: number; readonly play: (stage: Stage) => void }[] = [
  // Checkout is released while a settlement run fills one of the pool's two nodes. A third node joins later.
  {
    hoursAgo: 19,
    play: ({ controllers }) =>
      controllers.startJob(APPS.settlement, {
        nodeSelector: { [POOL_LABEL]: 'payments', [ZONE_LABEL]: zoneName('b') },
      }),
  },
  { hoursAgo: 18.5, play: ({ controllers }) => controllers.scale(APPS.checkout, 2) },
  { hoursAgo: 18, play: ({ controllers }) => controllers.endJobs(APPS.settlement) },
  { hoursAgo: 17, play: ({ plane }) => plane.apply('Node', poolNode('payments', 'c')) },
  { hoursAgo: 14, play: ({ controllers }) => controllers.rollOut(APPS.catalog) },
  { hoursAgo: 12, play: reclaimSpotNode },
  { hoursAgo: 9, play: ({ controllers }) => controllers.scale(APPS.thumbnailer, 6) },
  // Two of the three edge nodes are upgraded at once.
  {
    hoursAgo: 6,
    play(stage) {
      for (const name of EDGE_NODES) changeNode(stage, name, { cordoned: true });
      for (const name of EDGE_NODES) stage.controllers.drain(name, 'EvictionByEvictionAPI');
    },
  },
  {
    hoursAgo: 5.25,
    play(stage) {
      for (const name of EDGE_NODES) changeNode(stage, name, { cordoned: false, kubeletVersion: VERSION });
    },
  },
  { hoursAgo: 3, play: killForMemory },
  { hoursAgo: 2, play: ({ controllers }) => controllers.rollOut(APPS.orders) },
  // There is CPU enough for a second indexer, but on no one node.
  { hoursAgo: 0.75, play: ({ controllers }) => controllers.scale(APPS.indexer, 2) },
];

const MAILER_REPLICAS = [3, 4, 5, 6, 5, 4];

/** The everyday churn, a little on each beat. `traffic` runs from 0 to 1. */
export function routine({ plane, controllers }: Stage, beat: number, traffic: number): void {
  const wanted = 6 + Math.round(6 * traffic);
  const [autoscaler] = plane.state.list('HorizontalPodAutoscaler');
  if (autoscaler && wanted !== controllers.podsOf(APPS.storefront).length) {
    plane.report(autoscaler, 'SuccessfulRescale', `New size: ${wanted}; reason: CPU use is off its target`);
    controllers.scale(APPS.storefront, wanted);
  }
  if (beat % 2 === 0) controllers.scale(APPS.mailer, MAILER_REPLICAS[(beat / 2) % MAILER_REPLICAS.length] ?? 3);
  if (beat % 6 === 1) controllers.startJob(APPS.report);
  if (beat % 6 === 3) controllers.endJobs(APPS.report);
  if (beat % 50 === 7) controllers.rollOut(APPS.cart);
  controllers.reconcileAll();
}
