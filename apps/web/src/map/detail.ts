// How much of a node is shown at each size, and where on its card each pod goes.
import type { MapPod } from '@bayplan/api/map';
import { groupBy, sumOf } from '@bayplan/common';
import { formatCpu } from '@bayplan/format';
import { isAnonymous, qualifiedName, type PodName } from '../url/subject';
import type { Cell, Rect, Size } from './layout';
import { troubleOf, type MapNode } from './model';

export type Detail = 'cell' | 'tile' | 'card';

export const detailOf = ({ width, height }: Size): Detail =>
  width >= 148 && height >= 156 ? 'card' : height >= 32 ? 'tile' : 'cell';

/** A tile that is narrower has too little room for a node's name. */
const MIN_TILE_WIDTH = 136;
const MIN_CELL_SIDE = 3;
/** Beyond this many, tiles keep their dots, so that a large screen does not fetch most of a large cluster's pods. */
const MAX_NAMED_TILES = 100;

export const hasName = ({ width, height }: Size): boolean => width >= 60 && height >= 40;

/** Whether a tile has room to name its workloads, in place of dots. */
export const namesWorkloads = ({ width, height }: Size): boolean => width >= 120 && height >= 45;

/** The part of its seat that a node fills. A tile with a name only gets narrower, and a card gives its size in words. */
export function bodyOf(cell: Cell, detail: Detail): Cell {
  const { scale } = cell.node;
  if (scale === 1 || detail === 'card') return cell;
  if (detail === 'tile' && hasName(cell))
    return { ...cell, width: Math.max(Math.min(cell.width, MIN_TILE_WIDTH), cell.width * scale) };
  const inset = Math.min(cell.height - MIN_CELL_SIDE, Math.round(cell.height * (1 - scale)));
  const [x, y] = [cell.x + Math.floor(inset / 2), cell.y + Math.floor(inset / 2)];
  return { node: cell.node, x, y, width: cell.width - inset, height: cell.height - inset };
}

/** Those whose pods have to be fetched. */
export function namedNodesOf(cells: readonly Cell[], detail: Detail): string[] {
  const named = detail === 'cell' ? [] : cells.filter(namesWorkloads);
  return detail === 'tile' && named.length > MAX_NAMED_TILES ? [] : named.map(({ node }) => node.name);
}

export const CARD_PADDING = 10;
const CARD_HEADING = 92;
const POD_ROW_HEIGHT = 17;
const POD_COLUMN_WIDTH = 170;

function podGrid({ width, height }: Size) {
  return {
    rows: Math.max(1, Math.floor((height - CARD_HEADING - CARD_PADDING / 2) / POD_ROW_HEIGHT)),
    columns: Math.max(1, Math.floor((width - CARD_PADDING) / POD_COLUMN_WIDTH)),
  };
}

/** The least pitch at which a card names this many pods. */
export function pitchToName(pods: number, aspect: number): number {
  for (let pitch = 216; ; pitch += POD_ROW_HEIGHT) {
    const { rows, columns } = podGrid({ width: pitch * aspect - 8, height: pitch - 8 });
    if (rows * columns >= pods) return pitch;
  }
}

export interface CardPod extends PodName {
  /** Undefined for a ghost. */
  readonly pod?: MapPod;
  readonly move?: 'arriving' | 'leaving';
}

/** It says little about what a node is for. */
const isFixture = ({ daemon, placeholder }: MapPod) => daemon || placeholder;

/** What matters most comes first, since a small card cannot name them all. */
export function podsOnCard(node: MapNode, pods: readonly MapPod[]): CardPod[] {
  const listed = new Map<string, CardPod>(
    pods.map((pod) => [qualifiedName(pod), { namespace: pod.namespace, name: pod.name, pod }]),
  );
  for (const move of ['leaving', 'arriving'] as const) {
    for (const { namespace, name } of node[move]) {
      const key = qualifiedName({ namespace, name });
      listed.set(key, { namespace, name, pod: listed.get(key)?.pod, move });
    }
  }
  const rank = ({ pod, move }: CardPod) =>
    move || !pod
      ? 0
      : 1 + (pod.matches ? 0 : 8) + (pod.risk === 'critical' ? 0 : troubleOf(pod) ? 2 : 4) + Number(isFixture(pod));
  return [...listed.values()].sort((a, b) => rank(a) - rank(b));
}

export interface TileWorkload {
  /** "shop/web ×2" */
  readonly text: string;
  readonly trouble: ReturnType<typeof troubleOf>;
  readonly isMinor: boolean;
  /** It stands for other teams' pods, and is no workload. */
  readonly isOthers?: boolean;
}

/** The workloads of the pods that pass the filters: those at risk first, and then the largest. */
export function workloadsOnTile(pods: readonly MapPod[]): TileWorkload[] {
  const matching = pods.filter(({ matches }) => matches);
  const workloads = [...groupBy(matching, ({ namespace, workload, name }) => `${namespace}/${workload ?? name}`)].map(
    ([name, own]) => ({
      text: own.length > 1 ? `${name} ×${own.length}` : name,
      trouble: own.some(({ risk }) => risk === 'critical') ? ('critical' as const) : own.map(troubleOf).find(Boolean),
      isMinor: own.every(isFixture),
      cpuMillis: sumOf(own, ({ requested }) => requested.cpuMillis),
    }),
  );
  const rank = ({ trouble, isMinor }: TileWorkload) => (trouble === 'critical' ? 0 : trouble ? 1 : isMinor ? 3 : 2);
  const others = pods.filter(isAnonymous).map(({ requested }) => ({
    text: `${formatCpu(requested.cpuMillis)} by others`,
    trouble: undefined,
    isMinor: true,
    isOthers: true,
  }));
  return [...workloads.sort((a, b) => rank(a) - rank(b) || b.cpuMillis - a.cpuMillis), ...others];
}

/** Where they do not all fit, the last place says how many more there are. */
export function podPlaces(card: Rect, count: number): { places: Rect[]; more?: Rect } {
  const grid = podGrid(card);
  const columns = Math.min(grid.columns, Math.ceil(count / grid.rows));
  const width = (card.width - CARD_PADDING) / columns;
  const places = Array.from({ length: Math.min(count, grid.rows * columns) }, (_, index) => ({
    x: card.x + CARD_PADDING / 2 + Math.floor(index / grid.rows) * width,
    y: card.y + CARD_HEADING + (index % grid.rows) * POD_ROW_HEIGHT,
    width,
    height: POD_ROW_HEIGHT,
  }));
  return places.length < count ? { more: places.pop(), places } : { places };
}
