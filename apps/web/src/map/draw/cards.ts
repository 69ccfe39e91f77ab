import { formatCount, formatPercent } from '@bayplan/format';
import { isAnonymous, qualifiedName } from '../../url/subject';
import { fullnessOf } from '../colouring';
import { CARD_PADDING, podPlaces, type CardPod } from '../detail';
import type { Cell, Rect } from '../layout';
import { isDown, troubleOf, unusualStateOf, type Amounts, type MapNode } from '../model';
import { drawStateInLine, signsWidthOf, swatchFor } from './cells';
import type { Pen } from './pen';
import { opacityOf, type Scene } from './scene';
import { drawSize } from './size';

export const CARD_RADIUS = 7;
const HEADING_HEIGHT = 28;

/** The bar is what is requested, and the tick across it what is used. */
function drawBar(pen: Pen, node: MapNode, resource: keyof Amounts, { x, y, width }: Omit<Rect, 'height'>): void {
  const [requested, used] = [fullnessOf(node, 'requested', resource), fullnessOf(node, 'used', resource)];
  const track = { x: x + 32, y: y - 3, width: width - 66, height: 6 };
  pen.text(resource === 'cpuMillis' ? 'CPU' : 'Mem', x, y, { colour: '--text-faint' });
  pen.text(formatPercent(requested), x + width, y, { colour: '--text-soft', align: 'right' });
  pen.fill(track, 3, requested === null ? pen.paintOf({ label: 'Unknown' }) : '--track');
  if (requested) pen.fill({ ...track, width: Math.max(2, track.width * Math.min(1, requested)) }, 3, '--scale-3');
  if (used === null) return;
  pen.fill({ x: track.x + (track.width - 2) * Math.min(1, used), y: y - 5, width: 2, height: 10 }, 1, '--text');
}

function drawPod(pen: Pen, listed: CardPod, place: Rect, scene: Scene): void {
  const { pod, move } = listed;
  const middle = place.y + place.height / 2;
  const picked = move === 'arriving' || (scene.filtered && pod?.matches === true);
  const faint =
    move === 'leaving' ||
    isAnonymous(listed) ||
    pod?.daemon ||
    pod?.placeholder ||
    pod?.state === 'terminating' ||
    scene.filtered;
  const colour = picked && move !== 'leaving' ? '--accent' : faint ? '--text-faint' : '--text';
  if (qualifiedName(listed) === scene.selectedPod) pen.fill(place, 4, '--accent-tint');
  const trouble = pod && troubleOf(pod);
  const dot = { x: place.x + 7, y: middle - 3, width: 6, height: 6 };
  if (trouble && !move) pen.glyph(trouble, dot.x + 3, middle, 10);
  else if (move || pod?.state !== 'running') pen.outline(dot, 3, colour, 1.2);
  else pen.fill(dot, 3, picked ? colour : faint ? '--border-strong' : '--series-6');
  const width = pen.text(listed.name, place.x + 19, middle, {
    colour,
    weight: picked ? 580 : 430,
    width: place.width - 23,
  });
  if (move === 'leaving') pen.fill({ x: place.x + 19, y: middle, width, height: 1 }, 0, colour);
}

function drawHeading(pen: Pen, card: Cell, scene: Scene): void {
  const { context } = pen;
  const { node, x, y, width } = card;
  const swatch = swatchFor(node, scene);
  const [colour, middle] = [pen.inkOn(swatch), y + HEADING_HEIGHT / 2];
  context.fillStyle = pen.paintOf(swatch);
  context.beginPath();
  context.roundRect(x, y, width, HEADING_HEIGHT, [CARD_RADIUS, CARD_RADIUS, 0, 0]);
  context.fill();
  const trouble = troubleOf(node);
  if (trouble) pen.glyph(trouble, x + CARD_PADDING + 6, middle, 14);
  const caption = scene.colouring.captionOf?.(node) || (node.class === 'virtual' ? 'Virtual' : '');
  const [state, style] = [unusualStateOf(node), { colour, weight: 500, align: 'right' } as const];
  // Several states in words would leave a small card no room for its name.
  const inWords = pen.measure(state, style) <= width / 2;
  const taken = inWords ? pen.text(state || caption, x + width - CARD_PADDING, middle, style) : signsWidthOf(node);
  if (!inWords) drawStateInLine(pen, node, x + width - CARD_PADDING - taken, middle, colour);
  const left = x + CARD_PADDING + (trouble ? 18 : 0);
  const room = x + width - CARD_PADDING - taken - 4 - left;
  pen.text(node.label, left, middle, { colour, size: 12, weight: 600, width: room });
}

function drawCard(pen: Pen, card: Cell, scene: Scene): void {
  const { node } = card;
  pen.fill(card, CARD_RADIUS, '--raised');
  pen.outline(card, CARD_RADIUS, '--border-strong');
  drawHeading(pen, card, scene);
  if (isDown(node)) pen.outline(card, CARD_RADIUS, '--critical-fill');
  const inner = { x: card.x + CARD_PADDING, width: card.width - 2 * CARD_PADDING };
  drawSize(pen, node, { ...inner, y: card.y + 42 }, { colour: '--text-soft', weight: 540 });
  drawBar(pen, node, 'cpuMillis', { ...inner, y: card.y + 59 });
  drawBar(pen, node, 'memoryBytes', { ...inner, y: card.y + 76 });

  const pods = scene.pods.get(node.name) ?? [];
  const { places, more } = podPlaces(card, pods.length);
  places.forEach((place, index) => pods[index] && drawPod(pen, pods[index], place, scene));
  const rest = `${formatCount(pods.length - places.length)} more`;
  if (more) pen.text(rest, more.x + 19, more.y + more.height / 2, { colour: '--text-faint' });
  if (node.pods + pods.length === 0) pen.text('No pods', inner.x, card.y + 101, { colour: '--text-faint' });
}

export function drawCards(pen: Pen, cards: readonly Cell[], scene: Scene): void {
  for (const card of cards) {
    pen.context.globalAlpha = Math.max(0.35, opacityOf(card.node));
    drawCard(pen, card, scene);
  }
  pen.context.globalAlpha = 1;
}
