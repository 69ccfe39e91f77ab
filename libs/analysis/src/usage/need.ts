// What a container's readings show that it needs. Advice, waste and risks all start from here, so that they agree.
import { MINUTE_MS } from '@bayplan/common';
import { counted, formatBytes, formatCpu, formatDuration } from '@bayplan/format';
import type { ContainerRollup } from '../rollups';

export type Sized = 'cpu' | 'memory';

export const SIZED = ['cpu', 'memory'] as const;
export const FIELD_OF = { cpu: 'cpuMillis', memory: 'memoryBytes' } as const;

const P95 = 0.95;
const MARGIN = 1.15;
const MARGIN_AFTER_KILL = 1.25;
/** As long as the kubernetes-mixin's alert waits. Nearly every container with a limit is throttled now and then. */
const MIN_THROTTLED_MS = 15 * MINUTE_MS;
/** A lead that changes hands more often is bursts of load, which the pooled p95 allows for. */
const MIN_MEAN_LEAD_SECONDS = 30 * 60;
/** Less than this above the usual is only a busy moment that fell in a pod's first minutes. */
const STARTUP_PEAK = { cpu: 2, memory: 1.2 };

/** The p95 of whichever replica leads. Undefined where none does, or where the pooled p95 shows it as well. */
export function leaderP95Of({ lead, cpuMillis }: ContainerRollup): number | undefined {
  const ledSeconds = lead.cpuMillis.weight;
  if (ledSeconds / (lead.handovers + 1) < MIN_MEAN_LEAD_SECONDS) return undefined;
  const share = 1 - ((1 - P95) * lead.comparedWeight) / ledSeconds;
  const p95 = share > 0 ? lead.cpuMillis.quantile(share) : undefined;
  return p95 !== undefined && p95 > (cpuMillis.quantile(P95) ?? 0) * 1.05 ? p95 : undefined;
}

export const busiestP95Of = (seen: ContainerRollup): number | undefined =>
  leaderP95Of(seen) ?? seen.cpuMillis.quantile(P95);

/** Undefined where no start was seen, or where it used little more than at other times. */
export function startupPeakOf(seen: ContainerRollup, resource: Sized): number | undefined {
  const peak = seen.startup?.[FIELD_OF[resource]];
  const usual = resource === 'cpu' ? busiestP95Of(seen) : seen.memoryBytes.quantile(P95);
  return peak && usual !== undefined && peak >= usual * STARTUP_PEAK[resource] ? peak : undefined;
}

export const throttledMsOf = ({ throttling }: ContainerRollup): number =>
  Math.min(throttling.readMs, throttling.throttledMs + throttling.atStartupMs);

export const wasThrottled = (seen: ContainerRollup): boolean => throttledMsOf(seen) >= MIN_THROTTLED_MS;

/** What kept a container from using all that it wanted, so that its readings are too low. */
export function restraintOn(seen: ContainerRollup): { code: 'oom-killed' | 'throttled'; what: string } | undefined {
  if (seen.oomKills.size > 0) return { code: 'oom-killed', what: counted(seen.oomKills.size, 'OOM kill') };
  if (wasThrottled(seen))
    return { code: 'throttled', what: `${formatDuration(throttledMsOf(seen))} of CPU throttling` };
  return undefined;
}

/** The part of a request that is not waste. Undefined where it may be all of it. */
export function usedOf(seen: ContainerRollup, resource: Sized): number | undefined {
  if (restraintOn(seen)) return undefined;
  return resource === 'cpu' ? (startupPeakOf(seen, 'cpu') ?? busiestP95Of(seen)) : seen.memoryBytes.peak;
}

interface Need {
  readonly amount: number;
  readonly reason: string;
}

function cpuNeedOf(seen: ContainerRollup): Need {
  const [leader, pooled] = [leaderP95Of(seen), seen.cpuMillis.quantile(P95) ?? 0];
  return leader === undefined
    ? { amount: pooled * MARGIN, reason: `The p95 of ${formatCpu(pooled)}, plus 15%` }
    : { amount: leader * MARGIN, reason: `The p95 of ${formatCpu(leader)} in its one busy replica, plus 15%` };
}

function memoryNeedOf(seen: ContainerRollup): Need {
  const peak = seen.memoryBytes.peak ?? 0;
  // Readings miss the spike that ends in a kill, but it is known to have reached the limit.
  const killedAt = [...seen.oomKills.values()].reduce((most, limit) => Math.max(most, limit || peak), 0);
  if (killedAt * MARGIN_AFTER_KILL > peak * MARGIN) {
    const reason = `The ${formatBytes(killedAt)} at which it was killed, plus 25%`;
    return { amount: killedAt * MARGIN_AFTER_KILL, reason };
  }
  const when = (startupPeakOf(seen, 'memory') ?? -1) >= Math.floor(peak) ? ' at start-up' : '';
  return { amount: peak * MARGIN, reason: `The peak of ${formatBytes(peak)}${when}, plus 15%` };
}

export const needOf = (seen: ContainerRollup, resource: Sized): Need =>
  resource === 'cpu' ? cpuNeedOf(seen) : memoryNeedOf(seen);
