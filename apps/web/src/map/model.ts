import type { Severity } from '@bayplan/api/findings';
import type { NodeMap } from '@bayplan/api/map';
import { sumOf } from '@bayplan/common';
import { capitalised, shareOf, shortenerOf } from '@bayplan/format';
import type { PodName } from '../url/subject';

export interface Amounts {
  readonly cpuMillis: number;
  readonly memoryBytes: number;
}

export interface PodMove extends PodName {
  readonly fromNode: string | null;
  readonly toNode: string | null;
}

interface MoveCounts {
  readonly arrivals: number;
  readonly departures: number;
}

/** How a what-if or a comparison differs from the cluster on the map. Nodes go by name. */
export interface MapChanges {
  /** Drawn as ghosts where they arrive, and struck out where they leave. */
  readonly moves?: readonly PodMove[];
  readonly changedNodes?: readonly {
    readonly name: string;
    readonly change?: 'lost' | 'drained' | 'added';
    readonly requested?: Amounts & { readonly pods?: number };
    /** Where the pods that move are not named. */
    readonly moves?: MoveCounts;
    /** For a node that the map does not have. */
    readonly absent?: { readonly zone: string | null; readonly pool: string | null; readonly allocatable: Amounts };
  }[];
}

type Columns = NodeMap['nodes'];

export interface MapNode {
  name: string;
  /** Without its DNS domain, unless that is all that tells it from another node. */
  label: string;
  group: string | null;
  block: string | null;
  ready: boolean;
  cordoned: boolean;
  /** In a what-if or a comparison. */
  change?: 'lost' | 'drained' | 'added';
  class: Columns['class'][number];
  spot: boolean;
  instanceType: string | null;
  kubeletVersion: string | null;
  /** Of the CPU of all regular nodes. Null for any other node. */
  cpuShare: number | null;
  /** How many seats it takes each way, and how much of a seat's side. `Sizing` sets both. */
  span: number;
  scale: number;
  allocatable: Amounts;
  requested: Amounts;
  used: Amounts | null;
  waste: number | null;
  risk: Severity | null;
  pods: number;
  /** In a what-if, where `requested` is of that time too. */
  podsAfter?: number;
  podsAtRisk: number;
  /** Null where the filters leave it out, and it is dimmed. */
  matching: number | null;
  arriving: PodName[];
  leaving: PodName[];
  /** In place of those two, where the pods are not named. */
  moves?: MoveCounts;
}

export const arrivalsAt = ({ moves, arriving }: MapNode): number => moves?.arrivals ?? arriving.length;
export const departuresFrom = ({ moves, leaving }: MapNode): number => moves?.departures ?? leaving.length;

export const isDown = ({ ready, change }: MapNode): boolean => !ready || change === 'lost';
export const isClosed = ({ cordoned, change }: MapNode): boolean => cordoned || change === 'drained';
export const isOut = (node: MapNode): boolean => isDown(node) || isClosed(node);

/** All that is out of the ordinary, as in "Added, not ready, cordoned". Empty for a node that is just Ready. */
export function unusualStateOf({ ready, cordoned, change }: MapNode): string {
  const states = [change, !ready && 'not ready', cordoned && change !== 'drained' && 'cordoned'];
  return capitalised(states.filter(Boolean).join(', '));
}

export const stateOf = (node: MapNode): string => unusualStateOf(node) || 'Ready';

export const troubleOf = ({ risk }: { risk: Severity | null }) =>
  risk === 'critical' || risk === 'warning' ? risk : undefined;

const NOTHING: Amounts = { cpuMillis: 0, memoryBytes: 0 };

function amountsAt(columns: Columns['used'], index: number): Amounts | null {
  const [cpuMillis, memoryBytes] = [columns.cpuMillis[index], columns.memoryBytes[index]];
  return cpuMillis == null || memoryBytes == null ? null : { cpuMillis, memoryBytes };
}

/** A node, without what depends on the others. */
type Row = Omit<MapNode, 'label' | 'cpuShare' | 'span' | 'scale'>;

function rowsOf({ groups, blocks, instanceTypes, kubeletVersions, nodes }: NodeMap): Row[] {
  return nodes.name.map((name, i) => ({
    name,
    group: groups[nodes.group[i] ?? 0] ?? null,
    block: blocks[nodes.block[i] ?? 0] ?? null,
    ready: nodes.ready[i] ?? false,
    cordoned: nodes.cordoned[i] ?? false,
    class: nodes.class[i] ?? 'regular',
    spot: nodes.spot[i] ?? false,
    instanceType: instanceTypes[nodes.instanceType[i] ?? 0] ?? null,
    kubeletVersion: kubeletVersions[nodes.kubeletVersion[i] ?? 0] ?? null,
    allocatable: amountsAt(nodes.allocatable, i) ?? NOTHING,
    requested: amountsAt(nodes.requested, i) ?? NOTHING,
    used: amountsAt(nodes.used, i),
    waste: nodes.waste[i] ?? null,
    risk: nodes.risk[i] ?? null,
    pods: nodes.pods[i] ?? 0,
    podsAtRisk: nodes.podsAtRisk[i] ?? 0,
    matching: nodes.matching[i] ?? null,
    arriving: [],
    leaving: [],
  }));
}

type Absent = NonNullable<NonNullable<MapChanges['changedNodes']>[number]['absent']>;

function emptyNode(name: string, { zone, pool, allocatable }: Absent, groupBy: string): Row {
  const place =
    groupBy === 'pool' ? { group: pool, block: zone } : { group: groupBy === 'zone' ? zone : null, block: pool };
  const load = { requested: NOTHING, used: null, waste: null, risk: null, pods: 0, podsAtRisk: 0, matching: 0 };
  const state = {
    ready: true,
    cordoned: false,
    class: 'regular',
    spot: false,
    instanceType: null,
    kubeletVersion: null,
  } as const;
  return { name, ...place, ...state, allocatable, ...load, arriving: [], leaving: [] };
}

export function nodesOf(map: NodeMap, groupBy: string, overlay: MapChanges = {}): MapNode[] {
  const nodes = new Map(rowsOf(map).map((node) => [node.name, node]));
  for (const { name, change, requested, moves, absent } of overlay.changedNodes ?? []) {
    const node = nodes.get(name) ?? (absent && emptyNode(name, absent, groupBy));
    if (!node) continue;
    // What an imagined node would use is not known.
    const load = requested && { requested, podsAfter: requested.pods, used: null, waste: null };
    nodes.set(name, { ...node, ...load, change, moves });
  }
  for (const move of overlay.moves ?? []) {
    if (move.toNode) nodes.get(move.toNode)?.arriving.push(move);
    if (move.fromNode) nodes.get(move.fromNode)?.leaving.push(move);
  }
  const short = shortenerOf(nodes.keys());
  const cpuOf = (node: Row) => (node.class === 'regular' ? node.allocatable.cpuMillis : null);
  const allCpu = sumOf(nodes.values(), (node) => cpuOf(node) ?? 0);
  return [...nodes.values()].map((node) =>
    Object.assign(node, { label: short(node.name), cpuShare: shareOf(cpuOf(node), allCpu), span: 1, scale: 1 }),
  );
}
