import { createSharedComposable, useEventListener } from '@vueuse/core';
import { readonly, ref } from 'vue';

const PIXELS_IN_A_REM = 16;

/** For a length in a script. The build does the same to those in styles. */
export const rem = (pixels: number): string => `${pixels / PIXELS_IN_A_REM}rem`;

/** How many CSS pixels one of the design's takes: more than 1 on a wall screen. For what cannot be sized in rem. */
export const useScale = createSharedComposable(() => {
  const read = () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / PIXELS_IN_A_REM;
  const scale = ref(read());
  useEventListener('resize', () => (scale.value = read()));
  return readonly(scale);
});
