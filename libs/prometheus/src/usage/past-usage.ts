import { startOf, WorkloadRollup } from '@bayplan/analysis/rollups';
import type { Period, Provenance } from '@bayplan/analysis/usage';
import type { ClusterView } from '@bayplan/cluster';
import { DAY_MS, entryOf } from '@bayplan/common';
import { runInSlices } from '@bayplan/slices';
import type { Prometheus } from '../client/prometheus';
import { partsOf, readHours } from './hours';
import { Querier, STEP_MS } from './querier';

interface Options {
  readonly signal?: AbortSignal;
  /** Wraps each long read, which tells it the share that is done. */
  readonly withProgress?: (read: (tell: (share: number) => void) => Promise<void>) => Promise<void>;
}

type Hours = Map<number, WorkloadRollup>;

/** A period's usage straight from Prometheus, where no server has stored it. Only each workload's total is kept. */
export class PastUsage {
  readonly provenance: Provenance = { origins: 0, onlyPrometheus: true };
  #all: Promise<Map<string, WorkloadRollup>> | undefined;
  readonly #single = new Map<string, Promise<Hours>>();

  constructor(
    private readonly prometheus: Prometheus,
    private readonly view: ClusterView,
    readonly period: Period,
    private readonly options: Options = {},
  ) {}

  /** Several workloads are asked for only on the way through all of them. */
  async totalsOf(workloads: readonly string[]): Promise<ReadonlyMap<string, WorkloadRollup>> {
    const [only, another] = workloads;
    if (this.#all || only === undefined || another !== undefined) return (this.#all ??= this.#readAll());
    const total = new WorkloadRollup();
    for (const hour of (await this.hoursOf(only)).values()) total.absorb(hour);
    return new Map([[only, total]]);
  }

  hoursOf(workload: string): Promise<Hours> {
    return entryOf(this.#single, workload, async () => {
      const hours: Hours = new Map();
      await this.#read(workload, (_, start, hour) => hours.set(start, hour));
      return hours;
    });
  }

  async #readAll(): Promise<Map<string, WorkloadRollup>> {
    const totals = new Map<string, WorkloadRollup>();
    await this.#read(undefined, (workload, _, hour) =>
      entryOf(totals, workload, () => new WorkloadRollup()).absorb(hour),
    );
    return totals;
  }

  /** Each workload's hours come oldest first. */
  #read(
    workload: string | undefined,
    take: (workload: string, start: number, hour: WorkloadRollup) => void,
  ): Promise<void> {
    const {
      view,
      period: { from, to },
      options: { signal, withProgress = (read) => read(() => {}) },
    } = this;
    const querier = new Querier(this.prometheus, signal);
    const days = partsOf({ from, to: startOf(to, STEP_MS) }, DAY_MS);
    return withProgress(async (tell) => {
      for (const [day, period] of days.entries()) {
        for await (const { hours, done } of readHours(querier, {
          view,
          period,
          workload,
          run: (work) => runInSlices(work, signal),
        })) {
          for (const [key, own] of hours) {
            for (const [start, hour] of [...own].sort(([a], [b]) => a - b)) {
              this.provenance.origins |= hour.origins;
              take(key, start, hour);
            }
          }
          tell((day + done) / days.length);
        }
      }
    });
  }
}
