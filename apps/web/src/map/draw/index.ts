import { bodyOf, detailOf, type Detail } from '../detail';
import { cellsIn, overlaps, type Cell, type Layout, type Rect } from '../layout';
import { arrivalsAt, departuresFrom, isOut } from '../model';
import { CARD_RADIUS, drawCards } from './cards';
import { drawCells } from './cells';
import { drawGroup, drawGroupHeading } from './groups';
import type { Pen } from './pen';
import type { Scene } from './scene';
import { drawTiles, TILE_RADIUS } from './tiles';

/** What passes from one frame to the next. Nodes go by name. */
interface Transients {
  /** Under the pointer, or the keyboard's cursor. */
  readonly pointed: string | undefined;
  readonly changed: ReadonlySet<string>;
  /** From 1 just after a change, down to 0. */
  readonly glow: number;
}

const DRAW = { cell: drawCells, tile: drawTiles, card: drawCards };
const RADIUS = { cell: 1, tile: TILE_RADIUS, card: CARD_RADIUS };
/** A few matches among thousands of small cells need a ring to be found. */
const MAX_RINGED = 150;

function outlineMoves(pen: Pen, cell: Cell, detail: Detail): void {
  if (arrivalsAt(cell.node) > 0 || cell.node.change === 'added') {
    pen.context.setLineDash(detail === 'cell' ? [] : [4, 3]);
    if (detail === 'cell') pen.outline(cell, 0, '--accent');
    else pen.outline(cell, RADIUS[detail], '--accent', 1.5, 0.75);
    pen.context.setLineDash([]);
  } else if (detail === 'cell' && departuresFrom(cell.node) > 0 && !isOut(cell.node)) {
    pen.outline(cell, RADIUS[detail], '--text-faint');
  }
}

/** Draws the part of the layout that is in view, and returns the cells there. */
export function drawMap(pen: Pen, layout: Layout, view: Rect, scene: Scene, transients: Transients): Cell[] {
  const detail = detailOf(layout.cell);
  const radius = RADIUS[detail];
  const groups = layout.groups.filter((box) => overlaps(box, view));
  const cells = cellsIn(layout, view).map((seat) => bodyOf(seat, detail));
  for (const box of groups) drawGroup(pen, box, view, scene);
  DRAW[detail](pen, cells, scene, layout.cell);

  const matches = scene.filtered && detail === 'cell' ? cells.filter(({ node }) => node.matching !== null) : [];
  if (matches.length <= MAX_RINGED) for (const cell of matches) pen.outline(cell, radius, '--accent', 1.5, 0.5);
  for (const cell of cells) {
    const { name, change } = cell.node;
    if (arrivalsAt(cell.node) + departuresFrom(cell.node) > 0 || change === 'added') outlineMoves(pen, cell, detail);
    if (transients.glow > 0 && transients.changed.has(name)) {
      pen.context.globalAlpha = transients.glow * 0.8;
      pen.outline(cell, radius, '--accent', 1.5, detail === 'cell' ? 0 : 1 + 2 * (1 - transients.glow));
      pen.context.globalAlpha = 1;
    }
    if (scene.selectedNodes.has(name)) pen.outline(cell, radius, '--accent', 2, detail === 'cell' ? 1 : 2);
    if (name === transients.pointed) pen.outline(cell, radius, '--text', 1.5, 0.75);
  }
  for (const box of groups) drawGroupHeading(pen, box, view, scene);
  return cells;
}
