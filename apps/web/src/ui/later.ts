// What the map does not need is in a second script, so that the first page waits for half as much.
import { useEventListener } from '@vueuse/core';
import { defineAsyncComponent, h, type Component } from 'vue';
import NotLoaded from './NotLoaded.vue';

const UNTOUCHED_MS = 5000;

const loaders: (() => Promise<unknown>)[] = [];

export function later<T extends Component>(loader: () => Promise<{ default: T }>): T {
  loaders.push(loader);
  const loadingComponent = () => h('div', { 'aria-busy': true });
  return defineAsyncComponent({ loader, loadingComponent, errorComponent: NotLoaded, delay: 0 });
}

/** Before it is needed, so that links still work once the server has stopped or been upgraded. */
export function loadTheRestSoon(): void {
  const load = () => void Promise.allSettled(loaders.map((loader) => loader()));
  useEventListener(['pointermove', 'pointerdown', 'keydown'], load, { once: true });
  setTimeout(load, UNTOUCHED_MS);
}
