import { hash } from 'node:crypto';
import { Injectable, ServiceUnavailableException, type BeforeApplicationShutdown } from '@nestjs/common';
import { PACKING_STEP_MS, startOf } from '@bayplan/analysis/rollups';
import { periodOf, type RecentPeaks } from '@bayplan/analysis/usage';
import type { ClusterView, UsageSample } from '@bayplan/cluster';
import { messageOf } from '@bayplan/common';
import { PastUsage } from '@bayplan/prometheus';
import { atMost } from '../tasks/at-most';
import { steadyNow } from '../clock';
import { AnswerCache, isTooCostlyToRepeat } from '../tasks/answer-cache';
import type { Read } from '../clusters/read';
import type { UsageHistory } from '@bayplan/answers';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { ClusterHistory } from '../history/cluster-history';
import { Histories } from '../history/histories';
import { Settings } from '../settings';
import { RepeatingTask } from '../tasks/repeating-task';
import { Backfill } from './backfill';
import { ClusterRollups } from './cluster-rollups';
import { Collector } from './collector';
import { pruneMarks } from './fill-marks';

const TICK_MS = 60_000;
/** A flush rewrites every rollup of the hour, so a cluster with more than this is flushed less often. */
const MAX_ROLLUPS_EACH_TICK = 2000;
const TICKS_BETWEEN_LARGE_FLUSHES = 5;
const MAX_PAST_SAMPLES = 4;
/** Long enough for the pages of one list. Another process may add to the stored rows meanwhile. */
const PAST_SAMPLE_MS = 5000;
const DATABASE_RETRY_MS = 30_000;
const LAST_FLUSH_WAIT_MS = 10_000;

interface Collection {
  readonly history: ClusterHistory;
  readonly rollups: ClusterRollups;
  readonly collector: Collector;
  readonly backfill: Backfill | undefined;
}

async function flush({ history, rollups }: Collection): Promise<void> {
  try {
    await rollups.flush();
  } catch (error) {
    history.cluster.log.warn(`Usage could not be stored: ${messageOf(error)}`);
  }
}

/** Gives the function that stops it. */
function keepFilling(history: ClusterHistory, backfill: Backfill): () => void {
  let [stop, pauseMs] = [new AbortController(), 0];
  async function step() {
    const { signal } = stop;
    pauseMs = DATABASE_RETRY_MS;
    try {
      pauseMs = await backfill.step(steadyNow(), signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
  const task = new RepeatingTask('store the usage from Prometheus', history.cluster.log, step, () => pauseMs);
  history.onLease(() => {
    stop.abort();
    stop = new AbortController();
    task.runSoon();
  });
  task.runSoon();
  return () => {
    void task.stop();
    stop.abort();
  };
}

/** Collects the rollups of every cluster that has a history. */
@Injectable()
export class Rollups implements BeforeApplicationShutdown {
  readonly #collections = new Map<ObservedCluster, Collection>();
  readonly #pastUsage = new AnswerCache<UsageSample | undefined, number>(MAX_PAST_SAMPLES);
  readonly #timer: NodeJS.Timeout;
  readonly #stops: (() => void)[] = [];
  #ticks = 0;

  constructor(histories: Histories, { config }: Settings) {
    for (const history of histories.all) {
      const { cluster } = history;
      const rollups = new ClusterRollups(history, cluster);
      const backfill = cluster.prometheus && new Backfill(history, rollups, cluster.prometheus);
      const collection = {
        history,
        rollups,
        backfill,
        collector: new Collector(cluster, rollups, config.usage.interval),
      };
      if (backfill) this.#stops.push(keepFilling(history, backfill));
      this.#collections.set(cluster, collection);
      cluster.observe(collection.collector);
      history.onPrune((lease, before) => rollups.prune(lease, before));
      history.onPrune((lease, before) => pruneMarks(history, lease, before));
      history.onLease((lease) => {
        if (!lease || !cluster.hasSynced) return;
        // What waits may overlap the last holder's readings, and would then take the coming ones down with it.
        void flush(collection);
        collection.collector.synced(steadyNow());
      });
    }
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
  }

  /** Undefined for a file. It resolves once the readings delivered so far are in them. */
  async of(cluster: ObservedCluster): Promise<ClusterRollups | undefined> {
    const collection = this.#collections.get(cluster);
    const unavailableReason = collection?.history.unavailableReason;
    if (unavailableReason)
      throw new ServiceUnavailableException(`The history of usage is unavailable. ${unavailableReason}`);
    await collection?.collector.settle();
    return collection?.rollups;
  }

  /** Of the nodes of a past view. Every caller may see nodes, so the key has no scope. */
  async usageAt({ cluster, signal }: Read, view: ClusterView, at: number): Promise<UsageSample | undefined> {
    const collection = this.#collections.get(cluster);
    if (!collection) return undefined;
    const step = startOf(at, PACKING_STEP_MS);
    const state = await collection.collector.settlePacking(step + PACKING_STEP_MS);
    const names = view.nodes().map(({ name }) => name);
    return this.#pastUsage.get(JSON.stringify([cluster.name, step, hash('sha1', names.join())]), {
      state,
      isFresh: (known) => (known.state === state && known.ageMs < PAST_SAMPLE_MS) || isTooCostlyToRepeat(known),
      compute: (abandoned) => collection.rollups.usageAt(at, names, abandoned),
      signal,
    });
  }

  /** A file has none, unless Prometheus has it. */
  async usageHistory({ cluster, at, signal }: Read, periodMs: number): Promise<UsageHistory | undefined> {
    const rollups = await this.of(cluster);
    const { prometheus, view } = cluster;
    if (!rollups)
      return prometheus && new PastUsage(prometheus, view.fork(), periodOf(periodMs, undefined, view.now), { signal });
    signal.throwIfAborted();
    const period = periodOf(periodMs, at, steadyNow());
    const provenance = { origins: 0, pending: this.backfillOf(cluster)?.pendingIn(period) };
    return {
      period,
      provenance,
      async totalsOf(workloads) {
        const totals = await rollups.workloadsOver(period, workloads, at === undefined);
        for (const { origins } of totals.values()) provenance.origins |= origins;
        return totals;
      },
      hoursOf: (workload) => rollups.workloadByHour(period, workload),
    };
  }

  backfillOf(cluster: ObservedCluster): Backfill | undefined {
    return this.#collections.get(cluster)?.backfill;
  }

  recentPeaksOf(cluster: ObservedCluster): RecentPeaks | undefined {
    return this.#collections.get(cluster)?.collector.recentPeaks;
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.#timer);
    for (const stop of this.#stops) stop();
    const lasting = [...this.#collections.values()].filter(({ history }) => history.cluster.source.origin !== 'demo');
    const flushed = Promise.all(
      lasting.map((collection) => collection.collector.settle().then(() => flush(collection))),
    );
    await atMost(LAST_FLUSH_WAIT_MS, flushed);
  }

  #tick(): void {
    const isLargeDue = ++this.#ticks % TICKS_BETWEEN_LARGE_FLUSHES === 0;
    for (const collection of this.#collections.values()) {
      collection.rollups.shed();
      if (!collection.rollups.isFlushing && (isLargeDue || collection.rollups.unwritten <= MAX_ROLLUPS_EACH_TICK))
        void flush(collection);
    }
  }
}
