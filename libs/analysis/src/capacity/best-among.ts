import type { Fit } from '@bayplan/scheduler';

/** The nodes that tie for the best score. Narrowing the search costs a pass over all nodes, and is seldom needed. */
export function bestAmong(fit: Fit, allowed: ReadonlySet<string>): string[] {
  const best = fit.best({ sample: true });
  return best.every((name) => allowed.has(name)) ? best : fit.best({ among: allowed, sample: true });
}
