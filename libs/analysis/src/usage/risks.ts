import type { Container, PodSpec } from '@bayplan/cluster';
import { MEBIBYTE } from '@bayplan/common';
import { counted, formatBytes, formatCpu, formatDuration, formatPercent } from '@bayplan/format';
import type { ContainerRollup } from '../rollups';
import { lastingContainers } from './containers';
import { busiestP95Of, throttledMsOf, wasThrottled } from './need';
import { podAsConsumer, type Consumer } from './pod-level';

export interface Risk {
  code: 'oom-killed' | 'memory-near-limit' | 'memory-above-request' | 'cpu-above-request' | 'cpu-throttled';
  container: string;
  /** Each code has a band of its own, one wide, and the degree places it in the band. */
  score: number;
  message: string;
}

const NEAR_LIMIT = 0.9;
const FAR_ABOVE = 1.5;
/** Below these, a large ratio is still a small matter. */
const MIN_EXCESS = { cpuMillis: 100, memoryBytes: 128 * MEBIBYTE };

const risk = (code: Risk['code'], { name, isPod }: Consumer, band: number, degree: number, message: string): Risk => ({
  code,
  container: name,
  score: Math.round((band + Math.min(0.99, degree)) * 100) / 100,
  message: `${isPod ? 'Summed over its containers, the pod' : `Container ${name}`} ${message}.`,
});

export function nearLimitRisk(consumer: Consumer, peak: number): Risk | undefined {
  const limit = consumer.limits['memory'];
  if (!limit || peak < limit * NEAR_LIMIT) return undefined;
  const message = `reached ${formatBytes(peak)} of memory, ${formatPercent(peak / limit)} of its ${formatBytes(limit)} limit`;
  return risk('memory-near-limit', consumer, 2, (peak / limit - NEAR_LIMIT) / (1 - NEAR_LIMIT), message);
}

export function aboveRequestRisk(consumer: Consumer, peak: number): Risk | undefined {
  const request = consumer.requests['memory'] ?? 0;
  if (peak < request * FAR_ABOVE || peak - request < MIN_EXCESS.memoryBytes) return undefined;
  const message = `reached ${formatBytes(peak)} of memory, and requests ${request ? formatBytes(request) : 'none'}`;
  return risk('memory-above-request', consumer, 1, 1 - request / peak, message);
}

function cpuAboveRequest(consumer: Consumer, p95: number): Risk | undefined {
  const request = consumer.requests['cpu'] ?? 0;
  if (p95 < request * FAR_ABOVE || p95 - request < MIN_EXCESS.cpuMillis) return undefined;
  const message = `has a CPU p95 of ${formatCpu(p95)}, and requests ${request ? formatCpu(request) : 'none'}`;
  return risk('cpu-above-request', consumer, 0, 1 - request / p95, message);
}

function throttledRisk(container: Container, seen: ContainerRollup | undefined): Risk | undefined {
  const limit = container.limits['cpu'];
  if (!limit || !seen || !wasThrottled(seen)) return undefined;
  const throttledMs = throttledMsOf(seen);
  const when = seen.throttling.throttledMs === 0 ? ' while it started' : '';
  const message = `was throttled for ${formatDuration(throttledMs)}${when}. Raise or remove its CPU limit of ${formatCpu(limit)}: a higher request alone does not help`;
  return risk('cpu-throttled', container, 0, Math.max(0.01, throttledMs / seen.throttling.readMs), message);
}

/** Worst first. A pod-level request is judged in place of its containers', and a pod-level limit beside theirs. */
export function risksOf(spec: PodSpec, seen: ReadonlyMap<string, ContainerRollup>): Risk[] {
  const peakOf = ({ name }: Container) => seen.get(name)?.memoryBytes.peak ?? 0;
  const p95Of = ({ name }: Container) => {
    const own = seen.get(name);
    return (own && busiestP95Of(own)) ?? 0;
  };
  const { cpu: podCpu, memory: podMemory } = spec.podRequests ?? {};
  const ofContainers = lastingContainers(spec).flatMap((container) => {
    const kills = seen.get(container.name)?.oomKills.size;
    return [
      kills ? risk('oom-killed', container, 3, 1 - 1 / kills, `had ${counted(kills, 'OOM kill')}`) : undefined,
      nearLimitRisk(container, peakOf(container)),
      podMemory ? undefined : aboveRequestRisk(container, peakOf(container)),
      podCpu ? undefined : cpuAboveRequest(container, p95Of(container)),
      throttledRisk(container, seen.get(container.name)),
    ];
  });
  const [memory, cpu] = [podAsConsumer(spec, peakOf), podAsConsumer(spec, p95Of)];
  const ofPod = [
    memory && nearLimitRisk(memory.consumer, memory.used),
    memory && podMemory ? aboveRequestRisk(memory.consumer, memory.used) : undefined,
    cpu && podCpu ? cpuAboveRequest(cpu.consumer, cpu.used) : undefined,
  ];
  return [...ofContainers, ...ofPod].filter((found) => found !== undefined).sort((a, b) => b.score - a.score);
}
