import { counted, formatPercent } from '@bayplan/format';
import { hasName, namesWorkloads } from '../detail';
import type { Cell, Rect } from '../layout';
import { arrivalsAt, departuresFrom, isDown, isOut, troubleOf, unusualStateOf, type MapNode } from '../model';
import { describeShare, sizeFactsOf } from '../size-wording';
import { drawState, drawStateInLine, fillCells, signsWidthOf, swatchFor } from './cells';
import type { Pen, TextStyle } from './pen';
import { opacityOf, type Scene } from './scene';
import { BOLT_SIZE, drawSize, factsThatFit } from './size';
import { drawWorkloads } from './workloads';

export const TILE_RADIUS = 5;
const LINE = 14;
const SIGN = 13;
const MIN_DOT_STEP = 3;
const GIANT_HEIGHT = 44;

const inkOpacityOf = (node: MapNode) => Math.max(0.6, opacityOf(node));
/** One font for all of a tile's text, since changing a canvas's font is slow. */
const fontFor = (tileWidth: number) => ({ weight: 480, size: tileWidth < 96 ? 10 : 11 });

interface DotGrid extends Rect {
  readonly step: number;
  readonly perRow: number;
}

function gridFor(area: Rect, count: number, steps = [12, 10, 8, 7, 6, 5, 4, MIN_DOT_STEP]): DotGrid | undefined {
  for (const step of steps) {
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
  const grid = gridFor(area, scene.mostPods * node.span) ?? gridFor(area, node.pods, [MIN_DOT_STEP]);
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

/** How many pods arrive and leave, in a pill that ends at `right`. Returns the width that it takes. */
function drawMoves(pen: Pen, node: MapNode, right: number, middle: number): number {
  const [arrivals, departures] = [arrivalsAt(node), departuresFrom(node)];
  const text = [arrivals > 0 && `+${arrivals}`, departures > 0 && `−${departures}`].filter(Boolean).join(' ');
  if (!text) return 0;
  const style = { size: 10, weight: 650, colour: '--on-accent' };
  const width = pen.measure(text, style) + 10;
  const pill = { x: right - width, y: middle - 7, width, height: 14 };
  pen.fill(pill, 7, arrivals > 0 ? '--accent' : '--text-soft');
  pen.outline(pill, 7, '--surface', 1, 0.5);
  pen.text(text, pill.x + 5, middle, style);
  return width + 4;
}

/** The last line of a tile: its state or else its size on the left, and its figure on the right where there is room. */
function drawCaption(
  pen: Pen,
  node: MapNode,
  { x, y, width }: Omit<Rect, 'height'>,
  scene: Scene,
  lettering: TextStyle & { colour: string },
  isSizeTold: boolean,
): void {
  const room = width - drawMoves(pen, node, x + width, y);
  const status = unusualStateOf(node) || (node.class === 'virtual' ? 'Virtual' : '');
  const { brief, details } = sizeFactsOf(node);
  const pods = isDown(node) ? '' : counted(node.podsAfter ?? node.pods, 'pod');
  const facts = [status, ...(isSizeTold ? [] : brief), pods, ...details].filter(Boolean);
  const indent = signsWidthOf(node);
  drawStateInLine(pen, node, x - 2, y, lettering.colour);
  const caption = isDown(node) ? '' : (scene.colouring.captionOf?.(node) ?? '');
  const style = { ...lettering, align: 'right' } as const;
  // The colour already tells roughly what the figure does, so the figure gives way.
  const needed = indent + (node.spot ? BOLT_SIZE : 0) + pen.measure(facts[0] ?? '', lettering) + 8;
  const taken = needed + pen.measure(caption, style) <= room ? pen.text(caption, x + room, y, style) + 8 : 0;
  drawSize(pen, node, { x: x + indent, y, width: room - taken - indent }, lettering, facts);
}

/** A giant says so in large letters. Returns the height that this takes. */
function drawGiant(pen: Pen, node: MapNode, { x, y, width, height }: Rect, colour: string): number {
  if (node.span === 1 || node.cpuShare === null || height < GIANT_HEIGHT) return 0;
  const style = { colour, size: width < 150 ? 11 : 18, weight: 650 };
  pen.text(factsThatFit(pen, sizeFactsOf(node).brief, width, style), x, y + 13, style);
  const share = { colour, size: width < 150 ? 10 : 13, weight: 600 };
  const texts = [describeShare(node.cpuShare), `${formatPercent(node.cpuShare)} of all CPU`];
  pen.text(texts.find((text) => pen.measure(text, share) <= width) ?? '', x, y + 32, share);
  return GIANT_HEIGHT;
}

function drawTile(pen: Pen, tile: Cell, scene: Scene): void {
  const { node } = tile;
  // A dimmed tile has lost its colour, and its name should still be legible.
  const ink = node.matching === null ? '--text-faint' : pen.inkOn(swatchFor(node, scene));
  const lettering = { ...fontFor(tile.width), colour: ink };
  const padding = tile.height < 32 ? 2 : tile.height < 60 ? 4 : 7;
  const side = hasName(tile) ? 6 : padding;
  const [left, width, bottom] = [tile.x + side, tile.width - 2 * side, tile.y + tile.height - padding];
  const named = hasName(tile);
  const trouble = troubleOf(node);

  let [top, end] = [tile.y + padding, bottom];
  if (named) {
    // Few tiles are this large, so that they can afford a second font.
    const font = namesWorkloads(tile) && { size: 12, weight: 650 };
    const style = { ...lettering, ...font, width: width - (!trouble ? 0 : tile.width >= 120 ? SIGN : 6) };
    pen.text(node.label, left, top + 6, style);
    [top, end] = [top + LINE - 1, bottom - LINE + 2];
    const giant = drawGiant(pen, node, { x: left, y: top, width, height: end - top }, ink);
    top += giant;
    drawCaption(pen, node, { x: left, y: bottom - 5, width }, scene, lettering, giant > 0);
  } else if (node.spot) {
    pen.bolt(left + width - BOLT_SIZE / 2 + 2, bottom - BOLT_SIZE / 2 + 1, BOLT_SIZE, ink);
  }
  const inside = { x: left, y: top, width, height: end - top };
  const workloads = namesWorkloads(tile) ? scene.workloads.get(node.name) : undefined;
  if (isOut(node) && !named) {
    const height = Math.min(20, bottom - top);
    drawState(pen, node, { x: left, y: top + (bottom - top - height) / 2, width, height }, ink);
  } else if (workloads) {
    drawWorkloads(pen, workloads, inside, lettering);
  } else {
    drawDots(pen, node, inside, scene, ink);
  }
  pen.context.globalAlpha = inkOpacityOf(node);
  if (!named) drawMoves(pen, node, tile.x + tile.width - 2, tile.y + tile.height - 9);
  const inset = tile.width >= 120 ? 11 : 5;
  if (trouble) pen.glyph(trouble, tile.x + tile.width - inset, tile.y + inset, SIGN);
}

export function drawTiles(pen: Pen, tiles: readonly Cell[], scene: Scene): void {
  fillCells(pen, tiles, scene, { radius: TILE_RADIUS, roundsSpot: false });
  for (const tile of tiles) {
    pen.context.globalAlpha = inkOpacityOf(tile.node);
    drawTile(pen, tile, scene);
  }
  pen.context.globalAlpha = 1;
}
