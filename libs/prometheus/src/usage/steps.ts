import { STARTUP_MS, type ReplicaDetail, type ReplicaUsage } from '@bayplan/analysis/rollups';
import type { Period } from '@bayplan/analysis/usage';
import { entryOf, MINUTE_MS, SECOND_MS } from '@bayplan/common';
import { duration } from '../client/promql';
import { STEP_MS, type Querier } from './querier';
import {
  containerOf,
  perContainer,
  podKeyOf,
  REAL_CONTAINERS,
  Selection,
  withoutTotals,
  type PodName,
} from './selection';
import { CADVISOR, STATE } from './series-names';

/** CPU is sampled this often within a step, for its peak. */
export const PEAK_MS = MINUTE_MS;

const STEP = duration(STEP_MS);
/** A range includes both its ends before Prometheus 3, which would put one peak into two steps. */
const WITHIN_STEP = duration(STEP_MS - SECOND_MS);

const rateOf = (selection: Selection, metric: string) =>
  perContainer(selection.of(metric, REAL_CONTAINERS, (selector) => `rate(${selector}[${STEP}])`));

const peakRate = (selector: string) =>
  `max_over_time(irate(${selector}[${STEP}])[${WITHIN_STEP}:${duration(PEAK_MS)}])`;

/** Whole numbers make an answer half as long. */
const QUERIES = {
  cpuMicros: (pods: Selection) => `round(1e6 * ${rateOf(pods, CADVISOR.cpu)})`,
  peakCpuMicros: (pods: Selection) => `round(1e6 * ${perContainer(pods.of(CADVISOR.cpu, REAL_CONTAINERS, peakRate))})`,
  memoryBytes: (pods: Selection) =>
    perContainer(pods.of(CADVISOR.memory, REAL_CONTAINERS, (selector) => `max_over_time(${selector}[${STEP}])`)),
  periods: (pods: Selection) => `round(${STEP_MS / SECOND_MS} * ${rateOf(pods, CADVISOR.periods)})`,
  throttledPeriods: (pods: Selection) => `round(${STEP_MS / SECOND_MS} * ${rateOf(pods, CADVISOR.throttledPeriods)})`,
  ageSeconds: (pods: Selection) =>
    `time() - ${perContainer(`${pods.of(CADVISOR.startedAt, REAL_CONTAINERS)} or ${pods.of(STATE.startedAt)}`)} <= ${STARTUP_MS / SECOND_MS}`,
};

type Figure = keyof typeof QUERIES;

/** One container of one pod. Each figure has a value for each step, which is NaN where it is not known. */
export class ContainerSteps {
  readonly figures: Partial<Record<Figure, Float64Array>> = {};

  constructor(
    readonly pod: string,
    readonly name: string,
  ) {}

  /** It has its usage only if both CPU and memory are known. */
  at(step: number): ReplicaUsage | ReplicaDetail | undefined {
    const { figures, pod, name } = this;
    const memoryBytes = known(figures.memoryBytes?.[step]);
    const cpuMillis = known(figures.cpuMicros?.[step], 1e-3);
    if (memoryBytes === undefined && cpuMillis === undefined) return undefined;
    const [periods, throttledPeriods] = [known(figures.periods?.[step]), known(figures.throttledPeriods?.[step])];
    const cfs = periods === undefined || throttledPeriods === undefined ? undefined : { periods, throttledPeriods };
    const ageMs = known(figures.ageSeconds?.[step], SECOND_MS);
    const peakCpuMillis = known(figures.peakCpuMicros?.[step], 1e-3);
    return memoryBytes === undefined || cpuMillis === undefined
      ? { name, ageMs, cfs, peakCpuMillis, peakMemoryBytes: memoryBytes }
      : { name, ageMs, cfs, peakCpuMillis, pod, cpuMillis, memoryBytes };
  }
}

function known(value: number | undefined, scale = 1): number | undefined {
  return value === undefined || Number.isNaN(value) ? undefined : Math.max(0, value) * scale;
}

/** By the pod's `objectKey`, and then by the container's name. */
export type PodSteps = Map<string, Map<string, ContainerSteps>>;

export async function readSteps(
  querier: Querier,
  pods: readonly PodName[],
  period: Period,
  mayBeExported: boolean,
): Promise<PodSteps> {
  const found: PodSteps = new Map();
  const length = (period.to - period.from) / STEP_MS;
  async function read(figure: Figure) {
    // Only kube-state-metrics gives an age where cAdvisor does not, and its labels are the ones most often renamed.
    const select = (some: readonly PodName[]) =>
      Selection.ofPods(querier.prometheus, some, mayBeExported || figure === 'ageSeconds');
    const answer = await querier.range({
      kind: figure,
      names: pods,
      period,
      query: (some) => QUERIES[figure](select(some)),
    });
    for (const { labels, times, values } of withoutTotals(answer)) {
      const [pod, name] = [podKeyOf(labels), containerOf(labels)];
      const containers = entryOf(found, pod, () => new Map<string, ContainerSteps>());
      const { figures } = entryOf(containers, name, () => new ContainerSteps(pod, name));
      const steps = (figures[figure] ??= new Float64Array(length).fill(NaN));
      for (const [i, time] of times.entries()) {
        const [step, value = NaN] = [Math.round((time - period.from) / STEP_MS) - 1, values[i]];
        if (!((steps[step] ?? NaN) >= value)) steps[step] = value;
      }
    }
  }
  await Promise.all([read('cpuMicros'), read('memoryBytes')]);
  if (found.size === 0) return found;
  await Promise.all([read('peakCpuMicros'), read('ageSeconds')]);
  await Promise.all([read('periods'), read('throttledPeriods')]);
  return found;
}
