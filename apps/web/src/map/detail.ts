// How much of a node is shown at each size, and where on its card each pod goes.
import type { MapPod } from '@bayplan/api/map';
import { qualifiedName, type PodName } from '../url/subject';
import type { Rect, Size } from './layout';
import { troubleOf, type MapNode } from './model';

export type Detail = 'cell' | 'tile' | 'card';

export const detailOf = ({ width, height }: Size): Detail =>
  width >= 148 && height >= 140 ? 'card' : height >= 32 ? 'tile' : 'cell';

export const CARD_PADDING = 10;
const CARD_HEADING = 76;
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
  for (let pitch = 200; ; pitch += POD_ROW_HEIGHT) {
    const { rows, columns } = podGrid({ width: pitch * aspect - 8, height: pitch - 8 });
    if (rows * columns >= pods) return pitch;
  }
}

export interface CardPod extends PodName {
  /** Undefined for a ghost. */
  readonly pod?: MapPod;
  readonly move?: 'arriving' | 'leaving';
}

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
      : 1 + (pod.matches ? 0 : 8) + (pod.risk === 'critical' ? 0 : troubleOf(pod) ? 2 : 4) + Number(pod.daemon);
  return [...listed.values()].sort((a, b) => rank(a) - rank(b));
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
