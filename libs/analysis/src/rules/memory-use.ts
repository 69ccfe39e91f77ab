import type { Container, ContainerUsage, UsageSample } from '@bayplan/cluster';
import { lastingContainers, readingsOf } from '../usage/containers';
import { podAsConsumer, type Consumer } from '../usage/pod-level';
import type { Risk } from '../usage/risks';
import type { RuleContext } from '../findings/rule';
import type { WorkloadFacts } from '../spread/workload-facts';

/** Several rules ask in a row, and finding a pod in a large sample is slow. */
let last: { pods: WorkloadFacts['pods']; usage: UsageSample | undefined; readings: ContainerUsage[] } | undefined;

/** Judges the newest revision's containers, and its pod as a whole, by their highest recent memory use. Gives the worst risk. */
export function worstMemoryRisk(
  { workload, placement, pods }: WorkloadFacts,
  { usage, recentPeaks }: RuleContext,
  riskOf: (consumer: Consumer, peakBytes: number) => Risk | undefined,
): Risk | undefined {
  if (!placement.revision || pods.length === 0 || (!usage && !recentPeaks)) return undefined;
  if (last?.pods !== pods || last.usage !== usage) last = { pods, usage, readings: readingsOf(pods, usage) };
  const { readings } = last;
  const peakOf = ({ name }: Container) =>
    readings.reduce(
      (peak, reading) => (reading.name === name ? Math.max(peak, reading.memoryBytes) : peak),
      recentPeaks?.memoryBytes(workload, name) ?? 0,
    );
  const { spec } = placement.revision;
  const pod = podAsConsumer(spec, peakOf);
  return [
    ...lastingContainers(spec).map((container) => riskOf(container, peakOf(container))),
    pod && riskOf(pod.consumer, pod.used),
  ]
    .filter((risk) => risk !== undefined)
    .sort((a, b) => b.score - a.score)[0];
}

export const SEE_USAGE_PAGE = "The workload's usage page recommends values once there is enough data.";
