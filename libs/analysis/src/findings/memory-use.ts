import { memoise, type Container, type ContainerUsage, type UsageSample } from '@bayplan/cluster';
import { lastingContainers, readingsOf } from '../usage/containers';
import type { Risk } from '../usage/risks';
import type { RuleContext } from './rule';
import type { WorkloadFacts } from './workload-facts';

/** Several rules ask, and finding a pod in a large sample is slow. */
const knownReadings = memoise((_pods: WorkloadFacts['pods']) => new Map<UsageSample | undefined, ContainerUsage[]>());

/** Judges each container of the newest revision by its highest recent memory use, and gives the worst risk. */
export function worstMemoryRisk(
  { workload, placement, pods }: WorkloadFacts,
  { usage, recentPeaks }: RuleContext,
  riskOf: (container: Container, peakBytes: number) => Risk | undefined,
): Risk | undefined {
  if (!placement.revision || pods.length === 0 || (!usage && !recentPeaks)) return undefined;
  const known = knownReadings(pods);
  const readings = known.get(usage) ?? readingsOf(pods, usage);
  known.set(usage, readings);
  const peakOf = ({ name }: Container) =>
    readings.reduce(
      (peak, reading) => (reading.name === name ? Math.max(peak, reading.memoryBytes) : peak),
      recentPeaks?.memoryBytes(workload, name) ?? 0,
    );
  return lastingContainers(placement.revision.spec)
    .flatMap((container) => riskOf(container, peakOf(container)) ?? [])
    .sort((a, b) => b.score - a.score)[0];
}
