import type { Swatch } from '../colouring';
import type { Cell, Rect } from '../layout';
import { isClosed, isDown, troubleOf, type MapNode } from '../model';
import type { Pen } from './pen';
import { opacityOf, type Scene } from './scene';

const DOWN: Swatch = { label: 'Down', colour: '--critical-tint' };

/** What a node that is down has requested is of no interest. */
export const swatchFor = (node: MapNode, { colouring }: Scene): Swatch =>
  isDown(node) ? DOWN : colouring.swatchOf(node);

/** Fills each cell in its colour, changing the canvas's state once for each colour and not for each cell. */
export function fillCells(pen: Pen, cells: readonly Cell[], scene: Scene, radius: number): void {
  const { context } = pen;
  for (const opacity of new Set(cells.map(({ node }) => opacityOf(node)))) {
    const batches = new Map<Swatch, Cell[]>();
    for (const cell of cells) {
      if (opacityOf(cell.node) !== opacity) continue;
      const swatch = swatchFor(cell.node, scene);
      const batch = batches.get(swatch);
      if (batch) batch.push(cell);
      else batches.set(swatch, [cell]);
    }
    context.globalAlpha = opacity;
    for (const [swatch, batch] of batches) {
      context.fillStyle = pen.paintOf(swatch);
      for (const { x, y, width, height } of batch) {
        if (radius === 0) {
          context.fillRect(x, y, width, height);
          continue;
        }
        context.beginPath();
        context.roundRect(x, y, width, height, radius);
        context.fill();
      }
    }
  }
  context.globalAlpha = 1;
}

/** A cross for a node that is down, and a pause sign for one that takes no more pods. */
export function drawState(pen: Pen, node: MapNode, { x, y, width, height }: Rect, ink: string): void {
  const { context } = pen;
  const [centreX, centreY, reach] = [x + width / 2, y + height / 2, Math.min(width, height) * 0.27];
  const [near, lean] = isDown(node) ? [reach, -reach] : [reach * 0.55, reach * 0.55];
  context.strokeStyle = pen.colour(isDown(node) ? '--critical-fill' : ink);
  context.lineWidth = width < 12 ? 1.2 : 1.8;
  context.beginPath();
  for (const side of [-1, 1]) {
    context.moveTo(centreX + side * near, centreY - reach);
    context.lineTo(centreX + side * lean, centreY + reach);
  }
  context.stroke();
}

/** A few signs may be larger than their cells, so that they can be found. Many would hide the map. */
const MOST_ENLARGED_SIGNS = 40;

export function drawCells(pen: Pen, cells: readonly Cell[], scene: Scene): void {
  const size = cells[0]?.height ?? 0;
  fillCells(pen, cells, scene, size < 18 ? 0 : 3);
  for (const cell of cells.filter(({ node }) => isDown(node) || isClosed(node))) {
    pen.context.globalAlpha = opacityOf(cell.node);
    drawState(pen, cell.node, cell, pen.inkOn(swatchFor(cell.node, scene)));
  }
  const troubled = cells.filter(({ node }) => troubleOf(node) && !isDown(node));
  const signSize = Math.min(14, Math.max(size, troubled.length <= MOST_ENLARGED_SIGNS ? 12 : 6));
  for (const risk of ['warning', 'critical'] as const) {
    for (const { node, x, y, width } of troubled.filter((cell) => cell.node.risk === risk)) {
      pen.context.globalAlpha = opacityOf(node);
      pen.glyph(risk, x + width / 2, y + size / 2, signSize);
    }
  }
  pen.context.globalAlpha = 1;
}
