// A caller's signal already reaches all the work that is done for it, shared or not. So progress is filed under it.
import type { Progress } from '@bayplan/common';

const sources = new WeakMap<AbortSignal, () => Progress | undefined>();

/** Says where to look, from now on, for what this signal's owner is waiting for. */
export function trackProgress(signal: AbortSignal | undefined, source: () => Progress | undefined): void {
  if (signal) sources.set(signal, source);
}

export const progressOf = (signal: AbortSignal): Progress | undefined => sources.get(signal)?.();
