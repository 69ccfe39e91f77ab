import { formatCount } from '@bayplan/format';
import type { TileWorkload } from '../detail';
import type { Rect } from '../layout';
import type { Pen, TextStyle } from './pen';

const NAMES_LINE = 15;
const GAP = 10;
const SIGN = 10;
/** Kept on the last line, for "12 more". */
const REST_WIDTH = 52;

/** Names as many of a tile's workloads as fit, and counts the others. */
export function drawWorkloads(
  pen: Pen,
  workloads: readonly TileWorkload[],
  area: Rect,
  style: TextStyle & { colour: string },
): void {
  const { context } = pen;
  const [opacity, lines] = [context.globalAlpha, Math.max(1, Math.floor(area.height / NAMES_LINE))];
  const top = area.y + (lines === 1 ? (area.height - NAMES_LINE) / 2 : 2);
  const named = workloads.filter(({ isOthers }) => !isOthers).length;
  let [x, line] = [0, 0];
  for (const [index, { text, trouble, isMinor }] of workloads.entries()) {
    const indent = trouble ? SIGN + 3 : 0;
    const wanted = indent + pen.measure(text, style);
    const room = () => area.width - x - (line === lines - 1 && index < named - 1 ? REST_WIDTH : 0);
    if (x > 0 && wanted > room() && line < lines - 1) [x, line] = [0, line + 1];
    const middle = top + (line + 0.5) * NAMES_LINE;
    const isLeftOut = x > 0 && wanted > room();
    context.globalAlpha = opacity * (isMinor || isLeftOut ? 0.72 : 1);
    if (isLeftOut) {
      if (index < named) pen.text(`${formatCount(named - index)} more`, area.x + x, middle, style);
      break;
    }
    // Its namespace is the first part to go.
    const shown = wanted > room() ? text.slice(text.indexOf('/') + 1) : text;
    const width = pen.text(shown, area.x + x + indent, middle, { ...style, width: room() - indent + 4 });
    context.globalAlpha = opacity;
    if (trouble) pen.glyph(trouble, area.x + x + SIGN / 2, middle, SIGN);
    x += indent + width + GAP;
  }
  context.globalAlpha = opacity;
}
