import type { ControllerRecord, IntOrPercent } from '@bayplan/cluster';

/** A count, or a percentage of `total`. */
export function scaled(value: IntOrPercent, total: number, round: (share: number) => number): number {
  return typeof value === 'number' ? value : round(((Number.parseInt(value, 10) || 0) * total) / 100);
}

interface RollingLimits {
  readonly maxSurge: number;
  readonly maxUnavailable: number;
}

/** In pods, as the workload's controller rounds them. Undefined where its updates have no such limits. */
export function rollingLimits({ kind, strategy, replicas = 0 }: ControllerRecord): RollingLimits | undefined {
  const isBasicCanary = strategy?.canary !== undefined && !strategy.canary.trafficRouting;
  if (strategy?.type !== 'RollingUpdate' && !isBasicCanary) return undefined;
  const maxSurge = kind === 'Deployment' || isBasicCanary ? scaled(strategy.maxSurge ?? 0, replicas, Math.ceil) : 0;
  const maxUnavailable = scaled(strategy.maxUnavailable ?? 0, replicas, Math.floor);
  // With both at zero nothing could move, so the controller allows one pod to be missing.
  return { maxSurge, maxUnavailable: maxSurge === 0 ? Math.max(1, maxUnavailable) : maxUnavailable };
}
