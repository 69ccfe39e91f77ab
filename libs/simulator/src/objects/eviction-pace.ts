import { closedRowsOf, labelOf, updatedNode, zoneOf, type ClusterView, type NodeRecord } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';

// The node lifecycle controller's defaults.
const UNHEALTHY_ZONE_SHARE = 0.55;
const LARGE_ZONE_NODES = 50;
const USUAL_SECONDS = 10;
const SLOWED_SECONDS = 100;

/** How fast the node lifecycle controller turns to the lost nodes of one zone. */
export interface EvictionPace {
  readonly state: 'usual' | 'slowed' | 'stopped' | 'all-down';
  /** From one node to the next. */
  readonly seconds: number;
  readonly zone: string | undefined;
  readonly down: number;
  readonly nodes: number;
}

const zoneKeyOf = (node: NodeRecord) => {
  const region = (prefix: string) => labelOf(node.labels, `${prefix}.kubernetes.io/region`);
  return `${region('failure-domain.beta') ?? region('topology') ?? ''}/${zoneOf(node) ?? ''}`;
};

const isCounted = ({ labels }: NodeRecord) => labelOf(labels, 'node.kubernetes.io/exclude-disruption') === undefined;

function paceIn(zone: string | undefined, peers: readonly NodeRecord[], isAllDown: boolean): EvictionPace {
  const [nodes, down] = [peers.length, peers.filter(({ ready }) => !ready).length];
  const counts = { zone, nodes, down };
  if (isAllDown) return { state: 'all-down', seconds: Infinity, ...counts };
  // A zone that is wholly down is taken to have really failed, and one that is partly down to be cut off.
  if (down <= 2 || down === nodes || down / nodes < UNHEALTHY_ZONE_SHARE)
    return { state: 'usual', seconds: USUAL_SECONDS, ...counts };
  return nodes > LARGE_ZONE_NODES
    ? { state: 'slowed', seconds: SLOWED_SECONDS, ...counts }
    : { state: 'stopped', seconds: Infinity, ...counts };
}

/** The lost nodes by zone, each zone with its pace. They count as down whether or not the view says so yet. */
export function pacesFor(view: ClusterView, lost: readonly NodeRecord[]): [EvictionPace, NodeRecord[]][] {
  const names = new Set(lost.map(({ name }) => name));
  const others = closedRowsOf(view.nodes())
    .flatMap((row) => view.nodes()[row] ?? [])
    .filter((node) => !node.ready && !names.has(node.name));
  const down = [...lost, ...others].filter(isCounted).length;
  const isAllDown = down > 0 && !view.nodes().some((node) => node.ready && !names.has(node.name) && isCounted(node));
  // Counting the zones is a pass over all labels, which the loss of one node in thousands need not pay for.
  const counted = (down > 2 ? view.nodes() : [])
    .filter(isCounted)
    .map((node) => (names.has(node.name) ? updatedNode(node, { ready: false }) : node));
  const zones = groupBy(counted, zoneKeyOf);
  return [...groupBy(lost, zoneKeyOf)].map(([key, own]) => [
    paceIn(own[0] && zoneOf(own[0]), zones.get(key) ?? [], isAllDown),
    own,
  ]);
}
