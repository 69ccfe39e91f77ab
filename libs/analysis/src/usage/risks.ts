import { counted, formatBytes, formatCpu, type Container } from '@bayplan/cluster';
import type { ContainerRollup } from '../rollups';
import { MEBIBYTE } from './recommend';

export interface Risk {
  code: 'oom-killed' | 'memory-near-limit' | 'memory-above-request' | 'cpu-above-request';
  container: string;
  /** Each code has a band of its own, one wide, and the degree places it in the band. */
  score: number;
  message: string;
}

const NEAR_LIMIT = 0.9;
const FAR_ABOVE = 1.5;
/** Below these, a large ratio is still a small matter. */
const LEAST_EXCESS = { cpuMillis: 100, memoryBytes: 128 * MEBIBYTE };

const percent = (share: number) => `${Math.round(share * 100)}%`;

const risk = (code: Risk['code'], container: string, band: number, degree: number, message: string): Risk => ({
  code,
  container,
  score: Math.round((band + Math.min(0.99, degree)) * 100) / 100,
  message: `Container ${container} ${message}.`,
});

export function nearLimitRisk({ name, limits }: Container, peak: number): Risk | undefined {
  const limit = limits['memory'];
  if (!limit || peak < limit * NEAR_LIMIT) return undefined;
  const message = `reached ${formatBytes(peak)} of memory, ${percent(peak / limit)} of its ${formatBytes(limit)} limit`;
  return risk('memory-near-limit', name, 2, (peak / limit - NEAR_LIMIT) / (1 - NEAR_LIMIT), message);
}

export function aboveRequestRisk({ name, requests }: Container, peak: number): Risk | undefined {
  const request = requests['memory'] ?? 0;
  if (peak < request * FAR_ABOVE || peak - request < LEAST_EXCESS.memoryBytes) return undefined;
  const message = `reached ${formatBytes(peak)} of memory, and requests ${request ? formatBytes(request) : 'none'}`;
  return risk('memory-above-request', name, 1, 1 - request / peak, message);
}

function cpuAboveRequest({ name, requests }: Container, p95: number): Risk | undefined {
  const request = requests['cpu'] ?? 0;
  if (p95 < request * FAR_ABOVE || p95 - request < LEAST_EXCESS.cpuMillis) return undefined;
  const message = `has a CPU p95 of ${formatCpu(p95)}, and requests ${request ? formatCpu(request) : 'none'}`;
  return risk('cpu-above-request', name, 0, 1 - request / p95, message);
}

/** `podRequests` are those that the pod makes for all its containers together. */
export function risksOf(container: Container, seen: ContainerRollup, podRequests: readonly string[]): Risk[] {
  const kills = seen.oomKills.size;
  const peak = seen.memoryBytes.peak ?? 0;
  return [
    kills > 0 ? risk('oom-killed', container.name, 3, 1 - 1 / kills, `had ${counted(kills, 'OOM kill')}`) : undefined,
    nearLimitRisk(container, peak),
    podRequests.includes('memory') ? undefined : aboveRequestRisk(container, peak),
    podRequests.includes('cpu') ? undefined : cpuAboveRequest(container, seen.cpuMillis.quantile(0.95) ?? 0),
  ].filter((found) => found !== undefined);
}
