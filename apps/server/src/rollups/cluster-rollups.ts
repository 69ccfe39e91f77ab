import pLimit from 'p-limit';
import {
  MeanPacking,
  PACKING_STEP_MS,
  PackingRollup,
  startOf,
  WorkloadRollup,
  type PackingPoint,
} from '@bayplan/analysis/rollups';
import { chunksOf, DAY_MS, entryOf, HOUR_MS } from '@bayplan/common';
import type { Period } from '@bayplan/analysis/usage';
import type { Resources, UsageSample } from '@bayplan/cluster';
import { formatTime } from '@bayplan/format';
import type { Lease } from '@bayplan/history';
import type { WorkloadHours } from '@bayplan/prometheus';
import { Series, type Storage, type Warnings } from './series';

const MAX_POINTS = 300;
const NODES_PER_READ = 500;
/** Each has up to 25 rows, which are worked out without a pause. */
const WORKLOADS_PER_FILL = 10;

export const CLUSTER_SUBJECT = 'cluster';
export const packingSubject = (scope: 'pool' | 'zone' | 'node', name: string | null): string =>
  `${scope}/${name ?? ''}`;

export const startsIn = (from: number, to: number, spanMs: number): number[] =>
  Array.from({ length: Math.max(0, Math.ceil((to - from) / spanMs)) }, (_, i) => from + i * spanMs);

/** One cluster's rollups. */
export class ClusterRollups {
  readonly workloads: Series<WorkloadRollup>;
  readonly packing: Series<PackingRollup>;
  readonly #flushes = pLimit(1);

  constructor(
    private readonly storage: Storage,
    warnings: Warnings,
  ) {
    this.workloads = new Series(
      {
        name: 'workload',
        spansMs: [HOUR_MS, DAY_MS],
        create: () => new WorkloadRollup(),
        decode: (bytes) => WorkloadRollup.decode(bytes),
      },
      storage,
      warnings,
    );
    this.packing = new Series(
      {
        name: 'packing',
        spansMs: [HOUR_MS],
        create: () => new PackingRollup(),
        decode: (bytes) => PackingRollup.decode(bytes),
      },
      storage,
      warnings,
    );
  }

  get #series() {
    return [this.workloads, this.packing];
  }

  get unwritten(): number {
    return this.workloads.unwritten + this.packing.unwritten;
  }

  get isFlushing(): boolean {
    return this.#flushes.activeCount + this.#flushes.pendingCount > 0;
  }

  shed(): void {
    for (const series of this.#series) series.shed();
  }

  /** Where it rejects, the readings are kept for the next flush. */
  flush(): Promise<void> {
    return this.#flushes(async () => {
      const { role, lease } = this.storage;
      for (const series of this.#series) {
        if (lease) await series.flush(lease);
        // The process that has the lease stores readings of the same times.
        else if (role === 'standby') series.discard();
      }
    });
  }

  /** Takes in what Prometheus has for some hours of one day, and makes the day's rows anew from its hours. */
  async fill(lease: Lease, day: number, scraped: WorkloadHours): Promise<void> {
    // Readings that wait are compared with Prometheus' only once they are in the rows.
    const latest = Math.max(...new Set([...scraped.values()].flatMap((hours) => [...hours.keys()])));
    if (this.workloads.waitsUpTo(latest)) await this.flush();
    for (const keys of chunksOf([...scraped.keys()], WORKLOADS_PER_FILL)) {
      await this.#flushes(async () => {
        const stored = await this.workloads.readStored(HOUR_MS, startsIn(day, day + DAY_MS, HOUR_MS), keys);
        const [hours, totals] = [new Map<number, Map<string, WorkloadRollup>>(), new Map<string, WorkloadRollup>()];
        for (const [start, rollups] of stored) {
          for (const key of keys) {
            const addition = scraped.get(key)?.get(start);
            if (!addition) continue;
            const hour = entryOf(rollups, key, () => new WorkloadRollup());
            hour.fillFrom(addition);
            entryOf(hours, start, () => new Map<string, WorkloadRollup>()).set(key, hour);
          }
          for (const [key, hour] of rollups) entryOf(totals, key, () => new WorkloadRollup()).absorb(hour);
        }
        await this.workloads.replace(lease, HOUR_MS, hours);
        await this.workloads.replace(lease, DAY_MS, new Map([[day, totals]]));
      });
    }
  }

  async prune(lease: Lease, before: number): Promise<void> {
    for (const series of this.#series) await series.prune(lease, before);
  }

  /** Each workload's whole period, by `workloadKey`. `isPresent` says that nothing has been seen after its end. */
  async workloadsOver({ from, to }: Period, keys: readonly string[], isPresent: boolean) {
    const firstDay = startOf(from + DAY_MS - 1, DAY_MS);
    const days = startsIn(firstDay, isPresent ? to : startOf(to, DAY_MS), DAY_MS);
    const hours = startsIn(from, to, HOUR_MS).filter((hour) => !days.includes(startOf(hour, DAY_MS)));
    const tables = await Promise.all([
      this.workloads.read(DAY_MS, days, keys),
      this.workloads.read(HOUR_MS, hours, keys),
    ]);
    const totals = new Map<string, WorkloadRollup>();
    for (const [, rollups] of tables.flatMap((table) => [...table]).sort(([a], [b]) => a - b)) {
      for (const [key, rollup] of rollups) entryOf(totals, key, () => new WorkloadRollup()).absorb(rollup);
    }
    return totals;
  }

  /** By the start of each hour that has data. */
  async workloadByHour({ from, to }: Period, key: string): Promise<Map<number, WorkloadRollup>> {
    const table = await this.workloads.read(HOUR_MS, startsIn(from, to, HOUR_MS), [key]);
    return new Map([...table].flatMap(([start, hour]) => [...hour.values()].map((rollup) => [start, rollup] as const)));
  }

  async packingOver({ from, to }: Period, subject: string) {
    const stepMs = PACKING_STEP_MS * Math.max(1, Math.ceil((to - from) / PACKING_STEP_MS / MAX_POINTS));
    const means = new Map<number, MeanPacking>();
    for (const [hour, rollups] of await this.packing.read(HOUR_MS, startsIn(startOf(from, HOUR_MS), to, HOUR_MS), [
      subject,
    ])) {
      for (const [offsetMs, mean] of rollups.get(subject)?.steps ?? []) {
        const time = hour + offsetMs;
        if (time + PACKING_STEP_MS <= from || time > to) continue;
        entryOf(means, startOf(time, stepMs), () => new MeanPacking()).merge(mean);
      }
    }
    const points = [...means].map(([time, mean]): PackingPoint & { time: string } => ({
      time: formatTime(time),
      ...mean.point(),
    }));
    return { resolutionSeconds: stepMs / 1000, points };
  }

  /** The nodes' mean usage in the step that holds this instant. No pod's is kept. */
  async usageAt(at: number, nodeNames: readonly string[], signal?: AbortSignal): Promise<UsageSample | undefined> {
    const hour = startOf(at, HOUR_MS);
    const time = startOf(at, PACKING_STEP_MS);
    const nodes = new Map<string, Resources>();
    for (const names of chunksOf(nodeNames, NODES_PER_READ)) {
      signal?.throwIfAborted();
      const table = await this.packing.read(
        HOUR_MS,
        [hour],
        names.map((name) => packingSubject('node', name)),
      );
      for (const name of names) {
        const point = table
          .get(hour)
          ?.get(packingSubject('node', name))
          ?.steps.get(time - hour)
          ?.point();
        const [cpuMillis = null, memoryBytes = null] = [point?.cpuMillis.used, point?.memoryBytes.used];
        if (cpuMillis !== null && memoryBytes !== null) nodes.set(name, { cpuMillis, memoryBytes });
      }
    }
    return nodes.size > 0 ? { time, resolutionMs: PACKING_STEP_MS, nodes, pods: new Map() } : undefined;
  }
}
