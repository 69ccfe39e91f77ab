// Where each pod and each kind of room goes in a node's picture. Area stands for the amount, on one scale for all nodes.
import type { PackedNode, PackedPod } from '@bayplan/api/map';
import { byName, sumOf } from '@bayplan/common';
import { isAnonymous } from '../../url/subject';
import type { Rect, Size } from '../layout';
import type { Amounts } from '../model';
import { treemap } from './treemap';

export type Resource = keyof Amounts;

export interface PodBlock extends Rect {
  readonly pod: PackedPod;
}

export interface RoomBlock extends Rect {
  readonly part: 'free' | 'stranded' | 'closed';
  readonly amount: number;
}

const MIN_HEIGHT = 44;
const MIN_WIDTH = 24;
const USUAL_HEIGHT = 88;
const MAX_HEIGHT = 720;
/** On a narrow screen a node is taller, so that its pods can still be named. */
const MIN_USUAL_AREA = 44_000;
/** A block that is thinner cannot be seen or picked. */
const MIN_SIDE = 3;

/** Square pixels for each millicore or byte: the usual node gets a comfortable strip, unless the largest needs less. */
export function scaleFor(sizes: readonly number[], width: number): number {
  const sorted = sizes.filter((size) => size > 0).sort((a, b) => a - b);
  const [usual, largest] = [sorted[Math.floor(sorted.length / 2)], sorted.at(-1)];
  if (!usual || !largest) return 0;
  return Math.min(Math.max(MIN_USUAL_AREA, width * USUAL_HEIGHT) / usual, (width * MAX_HEIGHT) / largest);
}

/** As wide as there is room for. A small node is narrower, and never lower than two lines of text. */
export function boxOf(area: number, width: number): Size {
  const height = Math.max(MIN_HEIGHT, area / width);
  return { width: Math.max(MIN_WIDTH, area / height), height };
}

export const requestedOn = ({ pods }: PackedNode, resource: Resource): number =>
  sumOf(pods, ({ requested }) => requested[resource]);

/** What the picture stands for. That is the requests, where they are more than the node has or it has no size. */
export const extentOf = (packed: PackedNode, resource: Resource): number =>
  Math.max(packed.room?.allocatable[resource] ?? 0, requestedOn(packed, resource));

/** What is not requested. On one node it is all of one kind. */
export function roomOn(packed: PackedNode, resource: Resource): Pick<RoomBlock, 'part' | 'amount'> | undefined {
  const { room } = packed;
  const amount = extentOf(packed, resource) - requestedOn(packed, resource);
  if (!room || amount <= 0) return undefined;
  return { part: room.stranded[resource] > 0 ? 'stranded' : room.free[resource] > 0 ? 'free' : 'closed', amount };
}

/** From left to right: pods, largest first; placeholders, which give way; other teams' pods; and room. */
export function blocksOf(packed: PackedNode, resource: Resource, box: Size) {
  const amountOf = (pod: PackedPod) => pod.requested[resource];
  const others = sumOf(packed.pods.filter(isAnonymous), amountOf);
  const sorted = packed.pods
    .filter((pod) => !isAnonymous(pod))
    .sort((a, b) => amountOf(b) - amountOf(a) || byName(a, b));
  const sized = sorted.filter((pod) => amountOf(pod) > 0);
  const extent = extentOf(packed, resource);
  let x = 0;
  const nextColumn = (amount: number): Rect => {
    const column = { x, y: 0, width: (box.width * amount) / extent, height: box.height };
    x += column.width;
    return column;
  };
  const placed = [false, true].flatMap((placeholder) => {
    const pods = sized.filter((pod) => pod.placeholder === placeholder);
    const rects = pods.length > 0 ? treemap(pods.map(amountOf), nextColumn(sumOf(pods, amountOf))) : [];
    return pods.flatMap((pod, index): PodBlock[] => rects.slice(index, index + 1).map((rect) => ({ pod, ...rect })));
  });
  const isVisible = ({ width, height }: Rect) => Math.min(width, height) >= MIN_SIDE;
  const room = roomOn(packed, resource);
  return {
    pods: placed.filter(isVisible),
    others: others > 0 ? { amount: others, ...nextColumn(others) } : undefined,
    room: room && ({ ...room, ...nextColumn(room.amount) } satisfies RoomBlock),
    /** These have no block that can be seen, and are listed. */
    tiny: placed.filter((block) => !isVisible(block)).map(({ pod }) => pod),
    unsized: sorted.filter((pod) => amountOf(pod) === 0),
  };
}
