import {
  podLimits,
  podRequests,
  toResources,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type PodSpec,
  type Resources,
  type UsageSample,
} from '@bayplan/cluster';
import { formatBytes } from '@bayplan/format';
import { byName, roundUp, sumOf } from '@bayplan/common';
import { basisOfSample, type UsageBasis } from './basis';
import { lastingContainers, qosOf, readingOf } from './containers';
import type { Sized } from './need';

/** The kubelet evicts no pod at or above the priority of `system-cluster-critical`. */
const CRITICAL_PRIORITY = 2_000_000_000;
/** The kernel's least weight, two shares of 1,024 to a core. All BestEffort pods together have this much. */
const MIN_WEIGHT_MILLIS = 2000 / 1024;

interface Share {
  guaranteed: number;
  limit: number | null;
  used: number | null;
}

interface PodShare {
  namespace: string;
  name: string;
  qosClass: ReturnType<typeof qosOf>;
  priority: number;
  cpuMillis: Share & { contended: number };
  memoryBytes: Share;
  eviction: { rank: number | null; reason: string };
}

export interface NodeSharing {
  node: string;
  allocatable: Resources;
  usageBasis: UsageBasis;
  pods: PodShare[];
}

/** One container without a limit leaves the whole pod without. */
function limitOf(spec: PodSpec, resource: Sized): number | null {
  const isLimited = spec.podLimits?.[resource] || lastingContainers(spec).every(({ limits }) => limits[resource]);
  return isLimited ? (podLimits(spec)[resource] ?? null) : null;
}

/** CPU goes by weight, and what a pod's limit leaves over is shared among the rest in the same way. */
function contendedCpu(pods: readonly PodRecord[], cpuMillis: number): Map<PodRecord, number> {
  const bestEffort = new Set(pods.filter(({ spec }) => qosOf(spec) === 'BestEffort'));
  const claims = pods.map((pod) => ({
    pod,
    limit: limitOf(pod.spec, 'cpu') ?? Number.MAX_SAFE_INTEGER,
    weight: bestEffort.has(pod)
      ? MIN_WEIGHT_MILLIS / bestEffort.size
      : Math.max(MIN_WEIGHT_MILLIS, podRequests(pod.spec)['cpu'] ?? 0),
  }));
  const shares = new Map<PodRecord, number>();
  let cpuLeft = cpuMillis;
  let weightLeft = sumOf(claims, ({ weight }) => weight);
  for (const { pod, limit, weight } of claims.sort((a, b) => a.limit / a.weight - b.limit / b.weight)) {
    const share = Math.min(limit, (cpuLeft * weight) / weightLeft);
    shares.set(pod, Math.round(share));
    cpuLeft -= share;
    weightLeft -= weight;
  }
  return shares;
}

/** As the kubelet ranks for memory pressure: pods above their request first, then lower priority, then by excess. */
function inEvictionOrder(shares: readonly PodShare[]): PodShare[] {
  const excessOf = ({ memoryBytes }: PodShare) => (memoryBytes.used ?? 0) - memoryBytes.guaranteed;
  const ranked = shares
    .filter(({ eviction }) => !eviction.reason)
    .sort(
      (a, b) =>
        Number(excessOf(b) > 0) - Number(excessOf(a) > 0) || a.priority - b.priority || excessOf(b) - excessOf(a),
    )
    .map((share, index) => {
      const excess = excessOf(share);
      const reason = excess > 0 ? `${formatBytes(excess)} above its request` : 'within its request';
      return { ...share, eviction: { rank: index + 1, reason } };
    });
  return [...ranked, ...shares.filter(({ eviction }) => eviction.reason)];
}

function whyUnranked(pod: PodRecord, isMeasured: boolean): string {
  if (pod.mirror) return 'never: a static pod';
  if ((pod.spec.priority ?? 0) >= CRITICAL_PRIORITY) return 'never: system-critical';
  return isMeasured ? '' : 'usage unknown';
}

export function shareNode(view: ClusterView, node: NodeRecord, usage: UsageSample | undefined): NodeSharing {
  const pods = view.load(node.name).pods.toSorted(byName);
  const allocatable = toResources(node.allocatable);
  const contended = contendedCpu(pods, allocatable.cpuMillis);
  const shares = pods.map((pod): PodShare => {
    const reading = readingOf(pod, usage);
    const shareOf = (resource: Sized, field: keyof Resources): Share => ({
      guaranteed: podRequests(pod.spec)[resource] ?? 0,
      limit: limitOf(pod.spec, resource),
      used: reading ? roundUp(sumOf(reading, (container) => container[field])) : null,
    });
    return {
      namespace: pod.namespace,
      name: pod.name,
      qosClass: qosOf(pod.spec),
      priority: pod.spec.priority ?? 0,
      cpuMillis: { ...shareOf('cpu', 'cpuMillis'), contended: contended.get(pod) ?? 0 },
      memoryBytes: shareOf('memory', 'memoryBytes'),
      eviction: { rank: null, reason: whyUnranked(pod, reading !== undefined) },
    };
  });
  return { node: node.name, allocatable, usageBasis: basisOfSample(usage), pods: inEvictionOrder(shares) };
}
