// What a what-if says about the nodes that autoscalers add, or do not.
import {
  autoscalingOf,
  capacityTypeOf,
  instanceTypeOf,
  isDaemonPod,
  objectKey,
  workloadKey,
  zoneOf,
  type ClusterView,
} from '@bayplan/cluster';
import { SECOND_MS } from '@bayplan/common';
import { agree, counted, listed } from '@bayplan/format';
import { launchesIn, startupTimeIn, type Arrival, type Simulation } from '@bayplan/simulator';
import {
  AUTOSCALER_NAMES,
  describeNodesAdded,
  describePoolRefusal,
  describeSilence,
  describeStartup,
  MAY_LACK_CAPACITY,
} from '../wording';
import { verdictOn, type WorkloadHarm } from './harm';
import { destinationOf, mayGetNode, type PodOutcome } from './pod-outcomes';

export type NewNode = Omit<Arrival, 'like'>;

/** With those that were coming anyway, where a pod of the what-if lands on one. */
export function newNodesIn({ view, events }: Simulation, pods: readonly PodOutcome[]): NewNode[] {
  const launches = launchesIn(events);
  const early = new Set(pods.flatMap((pod) => (pod.onNewNode && destinationOf(pod)) || []));
  for (const { node } of launches) early.delete(node.name);
  return [
    ...[...early].flatMap((name) => {
      const [node, pool] = [view.node(name), autoscalingOf(view).poolOfNode.get(name)];
      return node && pool ? { node, pool: pool.name, autoscaler: pool.autoscaler } : [];
    }),
    ...launches,
  ];
}

export function nodesAddedIn(before: ClusterView, launches: readonly NewNode[]) {
  const time =
    launches.length > 0
      ? startupTimeIn(
          before,
          launches.map(({ pool }) => pool),
        )
      : undefined;
  return {
    nodesAdded: launches.map(({ node, pool, autoscaler }) => ({
      name: node.name,
      autoscaler,
      pool,
      zone: zoneOf(node) ?? null,
      instanceType: instanceTypeOf(node) ?? null,
      capacityType: capacityTypeOf(node) ?? null,
    })),
    nodeStartupSeconds: time ? Math.ceil(time.medianMs / SECOND_MS) : null,
  };
}

/** Tells the pods that run at once from those that run once a node has come. */
export function describeWaitForNodes(
  before: ClusterView,
  launches: readonly NewNode[],
  pods: readonly PodOutcome[],
): string[] {
  if (launches.length === 0) return [];
  const by = [...new Set(launches.map(({ autoscaler }) => AUTOSCALER_NAMES[autoscaler]))];
  const nodes = `${counted(launches.length, 'node')} (${describeNodesAdded(launches)})`;
  const late = pods.filter(({ onNewNode }) => onNewNode).length;
  return [
    late > 0
      ? `${counted(late, 'pod lands on a new node, and runs', 'pods land on new nodes, and run')} once ${listed(by)} ${agree(by.length, 'has', 'have')} added ${nodes}.`
      : `${listed(by)} ${agree(by.length, 'adds', 'add')} ${nodes}.`,
    describeStartup(
      before,
      launches.map(({ pool }) => pool),
    ),
    MAY_LACK_CAPACITY,
  ];
}

/** For the pods that fit nowhere unless a node comes of which Bayplan cannot know. */
export function describeOpenOutlooks(pods: readonly PodOutcome[], workloads: readonly WorkloadHarm[]): string[] {
  const open = pods.filter(mayGetNode);
  const outlook = open[0]?.outlook;
  if (!outlook) return [];
  const [refusal] = outlook.answer === 'comes' ? [] : outlook.refusals;
  const why = refusal ? describePoolRefusal(refusal) : 'the simulation ended before they came';
  const keys = new Set(open.flatMap(({ workload }) => (workload ? workloadKey(workload) : [])));
  const atRisk = workloads.filter(
    (row) => keys.has(workloadKey(row)) && row.worstCase === 'outage' && verdictOn(row) === 'unknown',
  );
  return [
    `Nodes may come for ${counted(open.length, 'pod that fits', 'pods that fit')} nowhere, and Bayplan cannot tell: ${why}.`,
    ...(atRisk.length > 0 ? [`Without them, ${listed(atRisk.map(objectKey), 2)} would go down and stay down.`] : []),
  ];
}

const AUTOSCALERS_OFF = 'Node autoscalers are switched off: no node is added to make room.';
const NONE_FOUND =
  'No node autoscaler was found, so no node is added to make room. If your cloud runs one out of sight, give its pools in the configuration.';
const CONFIGURE =
  "To get an answer, let Bayplan read the autoscaler's objects, or give its pools and their shapes in the configuration.";

export function notesOnAutoscalers({ view, events, policy }: Simulation, pods: readonly PodOutcome[]): string[] {
  const refused = pods.filter(({ event, later = event, pod }) => later.type === 'refused' && !isDaemonPod(pod));
  if (policy.autoscalers === false) return refused.length > 0 ? [AUTOSCALERS_OFF] : [];
  const launches = launchesIn(events);
  const isOpen = ({ outlook }: PodOutcome) =>
    outlook?.answer === 'unknown' &&
    outlook.refusals.some(({ why }) => why === 'unread' || why === 'unknown-shape' || why === 'unknown-zone');
  return [
    refused.length > 0 && refused.every(({ outlook }) => !outlook) && (describeSilence(view) ?? NONE_FOUND),
    refused.some(isOpen) && CONFIGURE,
    launches.length > 0 &&
      'New nodes have shapes that this cluster has had. The real ones may be of other shapes, zones and pools.',
  ].filter((note) => note !== false);
}
