import type { ExposureLog } from '@bayplan/alerts';
import { riskOf } from '@bayplan/analysis/alerting';
import type { RuleContext } from '@bayplan/analysis/findings';
import { BY_ZONE, byLabel, domainsOf } from '@bayplan/analysis/spread';
import { isController, parseWorkloadKey, workloadKey, type ClusterRecord, type NumberedChange } from '@bayplan/cluster';

const MAX_JUDGED_AT_ONCE = 500;
/** A new workload that comes up within this time was starting, and not down. */
const FIRST_START_MS = 5 * 60_000;

/** Judges again the workloads that changes touch, and writes the result to the exposure log. */
export class ExposureTracker {
  /** With the time of the latest change to each. */
  readonly #touched = new Map<string, number>();
  /** Those that have never been up, with the time at which each was created. */
  readonly #starting = new Map<string, number>();
  /** Which kinds of domain the cluster has several of. Every workload is judged again when that changes. */
  #shape: string | undefined;

  constructor(
    readonly log: ExposureLog,
    private readonly context: RuleContext,
  ) {}

  changed({ before, after, time }: NumberedChange): void {
    // A node's or a namespace's two records lead to the same workloads.
    if (before && (!after || before.namespace)) this.#touchAround(before, time);
    if (after) this.#touchAround(after, time);
    if (!before && after) this.#noteCreated(after, time);
  }

  /** Only for a live cluster. */
  step(lastContactAt: number): void {
    const { view, settings } = this.context;
    const topologies = [BY_ZONE, ...settings.failureDomains.map(byLabel)];
    const shape = topologies.map((topology) => [topology.key, domainsOf(view.nodes(), topology).size > 1]).join();
    if (shape !== this.#shape) {
      for (const key of [...view.workloads().map(workloadKey), ...this.log.exposedWorkloads()]) {
        if (!this.#touched.has(key)) this.#touched.set(key, lastContactAt);
      }
      this.#shape = shape;
    }
    let judged = 0;
    for (const [key, time] of this.#touched) {
      if (++judged > MAX_JUDGED_AT_ONCE) break;
      this.#touched.delete(key);
      this.#judge(key, time);
    }
    this.log.observedThrough(lastContactAt);
  }

  #noteCreated(record: ClusterRecord, time: number): void {
    if (!isController(record) || time - (record.createdAt ?? 0) > FIRST_START_MS) return;
    const workload = this.context.view.workloadOf(record);
    if (workload?.kind === record.kind) this.#starting.set(workloadKey(workload), record.createdAt ?? time);
  }

  #judge(key: string, time: number): void {
    const risk = riskOf(this.context, parseWorkloadKey(key));
    const createdAt = this.#starting.get(key);
    if (createdAt !== undefined && risk !== 'down') {
      this.#starting.delete(key);
      if (time - createdAt <= FIRST_START_MS) this.log.retract(key, 'down');
    }
    this.log.note(key, risk, time);
  }

  #touchAround(record: ClusterRecord, time: number): void {
    const { view } = this.context;
    // Its annotation may opt its StatefulSets out of having a quorum.
    if (record.kind === 'Namespace')
      for (const set of view.list('StatefulSet', record.name)) this.#touchAround(set, time);
    if (record.kind === 'Node') for (const pod of view.podsOn(record.name)) this.#touchAround(pod, time);
    const workload = record.kind === 'Pod' || isController(record) ? view.workloadOf(record) : undefined;
    if (workload) this.#touched.set(workloadKey(workload), time);
  }
}
