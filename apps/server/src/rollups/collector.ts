import pLimit from 'p-limit';
import { packCluster } from '@bayplan/analysis/capacity';
import { oomKillsOf, PACKING_STEP_MS, type Reading } from '@bayplan/analysis/rollups';
import { RecentPeaks, replicaReadingsOf } from '@bayplan/analysis/usage';
import { workloadKey, type ClusterView, type NumberedChange, type PodRecord, type UsageSample } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { runInBackground } from '@bayplan/slices';
import type { ClusterObserver } from '../clusters/cluster-observer';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { CLUSTER_SUBJECT, packingSubject, type ClusterRollups } from './cluster-rollups';

/** A longer silence is a gap in the data. */
const MAX_INTERVALS_COVERED = 3;
/** How often packing is read where no usage comes. */
const PACKING_INTERVAL_MS = 60_000;
/** Each waiting reading retains a copy of the cluster. A few fit at full size, and a day's worth of a small one. */
const MAX_WAITING_PODS = 500_000;

/** Feeds a cluster's readings into its rollups, in order and in slices. */
export class Collector implements ClusterObserver {
  readonly recentPeaks = new RecentPeaks();
  readonly #queue = pLimit(1);
  #waitingPods = 0;
  #readAt = -Infinity;
  #packedAt = -Infinity;
  #packedThrough = -Infinity;

  constructor(
    private readonly cluster: Pick<ObservedCluster, 'view' | 'log'>,
    private readonly rollups: ClusterRollups,
    private readonly intervalMs: number,
  ) {}

  /** Resolves once all that has been delivered so far is in the rollups. */
  settle(): Promise<void> {
    return this.#queue(() => {});
  }

  /** `settle`, for the packing up to a time. Gives a mark that stays the same for as long as that packing does. */
  async settlePacking(until: number): Promise<number> {
    if (this.#packedThrough < Math.min(until, this.#packedAt)) await this.settle();
    return Math.min(until, this.#packedThrough);
  }

  /** Kills are known by their IDs, so those that pods still show can be offered again at any time. */
  synced(time: number): void {
    this.#enqueue((view) => this.#findKills(view, time));
  }

  changed({ before, after, time }: NumberedChange): void {
    if (after?.kind !== 'Pod' || !after.oomKills) return;
    const known = before?.kind === 'Pod' ? before.oomKills : undefined;
    if (JSON.stringify(known) !== JSON.stringify(after.oomKills)) this.#addKills(this.cluster.view, after, time);
  }

  usage(sample: UsageSample): void {
    const { time, resolutionMs: nominalMs = this.intervalMs } = sample;
    if (time <= this.#readAt || this.#waitingPods > MAX_WAITING_PODS) return;
    const sinceMs = time - this.#readAt;
    const coversMs = sinceMs <= nominalMs * MAX_INTERVALS_COVERED ? sinceMs : nominalMs;
    const reading = { time, coversMs, origin: sample.origin, weight: Math.max(1, Math.round(nominalMs / 1000)) };
    this.#readAt = time;
    this.#enqueue((view) => this.#addUsage(view, sample, reading));
    // A reading that stands for several steps fills each of them.
    const steps = Math.max(1, Math.floor(time / PACKING_STEP_MS) - Math.floor((time - coversMs) / PACKING_STEP_MS));
    this.#pack(
      Array.from({ length: steps }, (_, i) => time - (steps - 1 - i) * PACKING_STEP_MS),
      sample,
    );
  }

  contact(time: number): void {
    if (time - this.#packedAt >= PACKING_INTERVAL_MS) this.#pack([time]);
  }

  #pack(times: readonly number[], usage?: UsageSample): void {
    // A reading's time is taken before it arrives, so it can be a little behind a contact's.
    const ordered = times.map((time) => (this.#packedAt = Math.max(time, this.#packedAt + 1)));
    this.#enqueue((view) => this.#addPacking(view, ordered, usage));
  }

  #enqueue(work: (view: ClusterView) => Work<void>): void {
    const view = this.cluster.view.fork();
    const pods = view.count('Pod');
    this.#waitingPods += pods;
    void this.#queue(() => runInBackground(work(view)))
      .catch((err: unknown) => this.cluster.log.error({ err }, 'A reading could not be rolled up'))
      .finally(() => (this.#waitingPods -= pods));
  }

  *#addUsage(view: ClusterView, sample: UsageSample, reading: Reading): Work<void> {
    this.recentPeaks.advance(reading.time);
    for (const workload of view.workloads()) {
      const readings = replicaReadingsOf(view.podsOf(workload), sample);
      if (readings.length === 0) continue;
      this.rollups.workloads.at(reading.time, workloadKey(workload)).add(readings, reading);
      this.recentPeaks.add(workload, readings);
      yield;
    }
  }

  *#addPacking(view: ClusterView, times: readonly number[], usage: UsageSample | undefined): Work<void> {
    const { cluster, pools, zones, nodes } = yield* packCluster(view, usage);
    const points = [
      [CLUSTER_SUBJECT, cluster] as const,
      ...pools.map((pool) => [packingSubject('pool', pool.name), pool] as const),
      ...zones.map((zone) => [packingSubject('zone', zone.name), zone] as const),
      ...nodes.map((node) => [packingSubject('node', node.name), { ...node, nodes: 1 }] as const),
    ];
    for (const time of times) {
      this.recentPeaks.advance(time);
      for (const [subject, point] of points) {
        this.rollups.packing.at(time, subject).add(point, time);
        yield;
      }
      this.#packedThrough = time;
    }
  }

  *#findKills(view: ClusterView, time: number): Work<void> {
    for (const pod of view.list('Pod').filter(({ oomKills }) => oomKills)) {
      this.#addKills(view, pod, time);
      yield;
    }
  }

  #addKills(view: ClusterView, pod: PodRecord, seenAt: number): void {
    const workload = view.workloadOf(pod);
    if (!workload) return;
    for (const kill of oomKillsOf(pod))
      this.rollups.workloads.at(kill.at ?? seenAt, workloadKey(workload)).addOomKill(kill);
  }
}
