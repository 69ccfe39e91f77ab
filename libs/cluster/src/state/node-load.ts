import { isFinished } from '../pods';
import type { ResourceList } from '../records/common';
import type { PodRecord } from '../records/pod';
import { addInto, paddedRequests, podLimits, podRequests } from '../requests';

/** What a node carries, as the scheduler counts it. It is the same object until one of the node's pods changes. */
export interface NodeLoad {
  /** Bound and not finished, terminating ones included. */
  readonly pods: readonly PodRecord[];
  readonly requested: ResourceList;
  readonly limits: ResourceList;
  readonly paddedCpuMillis: number;
  readonly paddedMemoryBytes: number;
}

export function loadOf(bound: Iterable<PodRecord>): NodeLoad {
  const pods = [...bound].filter((pod) => !isFinished(pod));
  const requested = { cpu: 0, memory: 0 };
  const limits = { cpu: 0, memory: 0 };
  let paddedCpuMillis = 0;
  let paddedMemoryBytes = 0;
  for (const { spec } of pods) {
    addInto(requested, podRequests(spec));
    addInto(limits, podLimits(spec));
    const padded = paddedRequests(spec);
    paddedCpuMillis += padded['cpu'] ?? 0;
    paddedMemoryBytes += padded['memory'] ?? 0;
  }
  return { pods, requested, limits, paddedCpuMillis, paddedMemoryBytes };
}
