import { isAnonymous } from '../url/subject';
import { detailOf, podPlaces, type CardPod } from './detail';
import { cellsIn, centreOf, GROUP_HEADING, overlaps, type Cell, type Layout, type Point, type Rect } from './layout';
import type { MapNode } from './model';
import type { Group } from './seating';

export type Hit =
  | { readonly type: 'group'; readonly group: Group }
  | { readonly type: 'node'; readonly node: MapNode }
  | { readonly type: 'pod'; readonly node: MapNode; readonly pod: CardPod };

export function hitTest(layout: Layout, point: Point, pods: ReadonlyMap<string, readonly CardPod[]>): Hit | undefined {
  const spot = { ...point, width: 0.01, height: 0.01 };
  const [cell] = cellsIn(layout, spot);
  if (!cell) {
    const heading = layout.groups.find((box) => overlaps({ ...box, height: GROUP_HEADING }, spot));
    return heading && { type: 'group', group: heading.group };
  }
  const listed = (detailOf(layout.cell) === 'card' && pods.get(cell.node.name)) || [];
  const pod = listed[podPlaces(cell, listed.length).places.findIndex((place) => overlaps(place, spot))];
  return pod && !isAnonymous(pod) ? { type: 'pod', node: cell.node, pod } : { type: 'node', node: cell.node };
}

function cheapest(layout: Layout, costOf: (centre: Point) => number): Cell | undefined {
  let best: { cell?: Cell; cost: number } = { cost: Infinity };
  for (const cell of cellsIn(layout, { x: 0, y: 0, width: layout.width, height: layout.height })) {
    const cost = costOf(centreOf(cell));
    if (cost < best.cost) best = { cell, cost };
  }
  return best.cell;
}

export const nearestCell = (layout: Layout, point: Point): Cell | undefined =>
  cheapest(layout, ({ x, y }) => Math.hypot(x - point.x, y - point.y));

/** The next cell in a direction, across blocks and groups. It keeps to its line where it can. */
export function neighbourOf(layout: Layout, from: Rect, direction: Point): Cell | undefined {
  const origin = centreOf(from);
  return cheapest(layout, ({ x, y }) => {
    const [dx, dy] = [x - origin.x, y - origin.y];
    const ahead = dx * direction.x + dy * direction.y;
    return ahead < 1 ? Infinity : ahead + 3 * Math.abs(dx * direction.y + dy * direction.x);
  });
}
