import { useEventListener } from '@vueuse/core';
import type { ShallowRef } from 'vue';
import { useScale } from '../ui/scale';
import type { Point } from './layout';

interface Gestures {
  pan(by: Point): void;
  zoom(factor: number, at: Point): void;
  hover(at: Point | undefined): void;
  click(at: Point): void;
  doubleClick(at: Point): void;
}

/** A press that moves less than this is a click. */
const CLICK_SLACK = 4;

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

/** Turns a mouse, a trackpad or fingers into pans, zooms and clicks. */
export function useGestures(element: Readonly<ShallowRef<HTMLElement | null>>, on: Gestures): void {
  const scale = useScale();
  const pointOf = ({ offsetX, offsetY }: MouseEvent): Point => ({ x: offsetX / scale.value, y: offsetY / scale.value });
  const pressed = new Map<number, Point>();
  let travelled = 0;

  useEventListener(element, 'pointerdown', (event) => {
    if (event.button !== 0) return;
    travelled = pressed.size === 0 ? 0 : Infinity;
    pressed.set(event.pointerId, pointOf(event));
    element.value?.setPointerCapture(event.pointerId);
  });
  useEventListener(element, 'pointermove', (event) => {
    const [from, to] = [pressed.get(event.pointerId), pointOf(event)];
    if (!from) return on.hover(to);
    pressed.set(event.pointerId, to);
    travelled += distance(from, to);
    if (travelled <= CLICK_SLACK) return;
    on.hover(undefined);
    const other = [...pressed.values()].find((point) => point !== to);
    if (other) on.zoom(distance(to, other) / Math.max(1, distance(from, other)), other);
    else on.pan({ x: to.x - from.x, y: to.y - from.y });
  });
  useEventListener(element, ['pointerup', 'pointercancel'], (event) => pressed.delete(event.pointerId));
  useEventListener(element, 'pointerleave', () => on.hover(undefined));
  useEventListener(element, 'click', (event) => travelled <= CLICK_SLACK && on.click(pointOf(event)));
  useEventListener(element, 'dblclick', (event) => on.doubleClick(pointOf(event)));
  useEventListener(
    element,
    'wheel',
    (event) => {
      event.preventDefault();
      on.hover(undefined);
      // A trackpad's pinch comes as small turns of the wheel with Control held. Some mice count in lines.
      const perUnit = event.deltaMode === WheelEvent.DOM_DELTA_LINE ? 0.06 : event.ctrlKey ? 0.012 : 0.003;
      on.zoom(2 ** -Math.max(-1, Math.min(1, event.deltaY * perUnit)), pointOf(event));
    },
    { passive: false },
  );
}
