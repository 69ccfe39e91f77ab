import { useEventListener } from '@vueuse/core';

const SEQUENCE_MS = 1200;

const isTyping = ({ target }: KeyboardEvent) =>
  target instanceof HTMLElement && target.matches('input:not([type=checkbox], [type=radio]), textarea, select');

/** By `KeyboardEvent.key`, or `g` and a space and a key. They hold while the calling component is on show. */
export function useShortcuts(actions: Readonly<Record<string, () => void>>): void {
  let prefixUntil = 0;
  useEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    const keys = event.timeStamp < prefixUntil ? `g ${event.key}` : event.key;
    prefixUntil = keys === 'g' ? event.timeStamp + SEQUENCE_MS : 0;
    const action = actions[keys];
    if (!action || event.defaultPrevented) return;
    event.preventDefault();
    action();
  });
}
