import { isDaemonPod, type PodRecord } from '@bayplan/cluster';

export function whyNotReplaced(pod: PodRecord): string {
  if (pod.mirror) return 'A static pod goes with its node.';
  return isDaemonPod(pod) ? 'A DaemonSet pod goes with its node.' : 'It has no controller to replace it.';
}
