import type { Cell, Rect } from '../layout';
import { isClosed, isDown, STATE_LABELS, troubleOf, type MapNode } from '../model';
import { drawState, fillCells, swatchFor } from './cells';
import type { Pen } from './pen';
import { opacityOf, shortName, type Scene } from './scene';

export const TILE_RADIUS = 5;
const LINE = 14;
const SIGN = 13;

interface DotGrid extends Rect {
  readonly step: number;
  readonly perRow: number;
}

function gridFor(area: Rect, count: number): DotGrid | undefined {
  for (const step of [10, 8, 6, 5, 4, 3]) {
    const perRow = Math.floor(area.width / step);
    const roomy = step <= 6 || area.width >= 9 * step;
    if (roomy && perRow * Math.floor(area.height / step) >= count) return { ...area, step, perRow };
  }
  return undefined;
}

/** A row of dots is one dashed line, which costs far less than a circle for each pod. */
function strokeDots({ context }: Pen, { x, y, step, perRow }: DotGrid, from: number, to: number, size: number): void {
  if (to <= from) return;
  context.lineWidth = size;
  context.beginPath();
  for (let first = from; first < to; first += perRow - (first % perRow)) {
    const column = first % perRow;
    const [left, middle] = [x + (column + 0.35) * step, y + (Math.floor(first / perRow) + 0.5) * step];
    context.moveTo(left, middle);
    context.lineTo(left + (Math.min(to - first, perRow - column) - 0.5) * step, middle);
  }
  context.stroke();
}

/** A dot for each pod. Those that are picked out, or else those at risk, come first and are stronger. */
function drawDots(pen: Pen, node: MapNode, area: Rect, scene: Scene, ink: string): void {
  const grid = gridFor(area, node.pods);
  if (!grid) return;
  const { context } = pen;
  const strong = scene.filtered ? (node.matching ?? 0) : node.podsAtRisk;
  const size = grid.step * 0.58;
  context.lineCap = 'round';
  context.setLineDash([0, grid.step]);
  context.strokeStyle = pen.colour(scene.filtered ? ink : '--surface');
  strokeDots(pen, grid, 0, strong, grid.step * (scene.filtered ? 0.8 : 0.95));
  context.strokeStyle = pen.colour(node.risk === 'critical' ? '--critical-fill' : '--warning-fill');
  if (!scene.filtered) strokeDots(pen, grid, 0, strong, grid.step * 0.7);
  context.strokeStyle = pen.colour(ink);
  context.globalAlpha *= scene.filtered ? 0.2 : 0.42;
  strokeDots(pen, grid, strong, node.pods, size);
  context.setLineDash([]);
  context.lineCap = 'butt';
}

function drawTile(pen: Pen, tile: Cell, scene: Scene): void {
  const { node } = tile;
  const ink = pen.inkOn(swatchFor(node, scene));
  const padding = tile.height < 56 ? 4 : 7;
  const [left, width] = [tile.x + padding, tile.width - 2 * padding];
  let [top, bottom] = [tile.y + padding, tile.y + tile.height - padding];
  const trouble = troubleOf(node);
  const isOut = isDown(node) || isClosed(node);
  const named = tile.width >= 60 && tile.height >= 40;
  const captioned = named && tile.height >= 62;
  const signs = Number(trouble !== undefined) + Number(isOut && !captioned);

  if (named) {
    const style = { colour: ink, weight: 560, size: tile.height < 62 ? 10 : 11, width: width - signs * (SIGN + 1) };
    pen.text(shortName(node.name), left, top + 6, style);
  }
  if (trouble) pen.glyph(trouble, left + width - SIGN / 2 + 1, top + 6, SIGN);
  if (isOut && !captioned) drawState(pen, node, { x: left + width - signs * SIGN, y: top, width: SIGN, height: 12 }, ink);
  if (named || signs > 0) top += LINE + 1;
  if (captioned) {
    const caption = isDown(node) ? '' : (scene.colouring.captionOf?.(node) ?? '');
    const status = node.state !== 'ready' ? STATE_LABELS[node.state] : node.class === 'virtual' ? 'Virtual' : '';
    const indent = isOut ? SIGN : 0;
    if (isOut) drawState(pen, node, { x: left - 2, y: bottom - 11, width: SIGN, height: SIGN }, ink);
    const taken = indent + pen.text(status, left + indent, bottom - 4, { colour: ink, size: 10, width: width - indent });
    const style = { colour: ink, align: 'right' } as const;
    if (pen.measure(caption, style) + taken + 2 <= width) pen.text(caption, left + width, bottom - 4, style);
    bottom -= LINE - 2;
  }
  drawDots(pen, node, { x: left, y: top, width, height: bottom - top }, scene, ink);
}

export function drawTiles(pen: Pen, tiles: readonly Cell[], scene: Scene): void {
  fillCells(pen, tiles, scene, TILE_RADIUS);
  for (const tile of tiles) {
    pen.context.globalAlpha = opacityOf(tile.node);
    drawTile(pen, tile, scene);
  }
  pen.context.globalAlpha = 1;
}
