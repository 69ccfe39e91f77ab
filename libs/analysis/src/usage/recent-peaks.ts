import { workloadKey, type ContainerUsage, type WorkloadRef } from '@bayplan/cluster';
import { entryOf } from '@bayplan/common';

const WINDOW_MS = 30 * 60_000;

type Peaks = Map<string, Map<string, number>>;

/** Each container's highest memory use in the last 30 to 60 minutes. Findings rest on it, so that they do not flap. */
export class RecentPeaks {
  #window = 0;
  #current: Peaks = new Map();
  #previous: Peaks = new Map();

  advance(time: number): void {
    const window = Math.floor(time / WINDOW_MS);
    if (window <= this.#window) return;
    this.#previous = window === this.#window + 1 ? this.#current : new Map();
    this.#current = new Map();
    this.#window = window;
  }

  add(workload: WorkloadRef, readings: readonly ContainerUsage[]): void {
    const peaks = entryOf(this.#current, workloadKey(workload), () => new Map<string, number>());
    for (const { name, memoryBytes } of readings) peaks.set(name, Math.max(peaks.get(name) ?? 0, memoryBytes));
  }

  /** 0 where there has been no reading. */
  memoryBytes(workload: WorkloadRef, container: string): number {
    const key = workloadKey(workload);
    return Math.max(this.#current.get(key)?.get(container) ?? 0, this.#previous.get(key)?.get(container) ?? 0);
  }
}
