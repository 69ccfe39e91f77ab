// Other teams' pods, of which a caller with limited access is told only the sums.
import type { OthersOnNode } from '@bayplan/api/common';
import type { PackedPod } from '@bayplan/api/map';
import { OTHERS } from '@bayplan/common';
import { counted, formatBytes, formatCpu } from '@bayplan/format';

export const describeOthers = ({ pods, requested }: OthersOnNode): string =>
  `${formatCpu(requested.cpuMillis)} and ${formatBytes(requested.memoryBytes)} requested by others, in ${counted(pods, 'pod')}`;

/** They are drawn as one pod, so that the room which they take adds up with the rest. */
export function withOthers<Pod>({ pods, others }: { pods: Pod[]; others?: OthersOnNode }): (Pod | PackedPod)[] {
  if (!others) return pods;
  const { requested, used } = others;
  const name = `${formatCpu(requested.cpuMillis)} requested by others`;
  const plain = { workload: null, state: 'running', daemon: false, placeholder: false, risk: null } as const;
  return [...pods, { ...plain, namespace: OTHERS, name, requested, used, matches: false }];
}
