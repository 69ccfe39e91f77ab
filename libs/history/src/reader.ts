import {
  formatTime,
  isActive,
  shareParts,
  subjectOf,
  UserError,
  workloadKey,
  type ClusterView,
  type Past,
  type PodMove,
  type PodRecord,
  type WorkloadRef,
} from '@bayplan/cluster';
import { subjectsOf, type Subjects } from './events/events';
import type { Found, Search } from './events/search-store';
import type { Extent, Gap, Numbered } from './log/entry';
import { subjectTopics } from './log/topics';
import type { Recorder } from './recording/recorder';
import { PastStates } from './replay/past-states';
import { NoLongerKeptError } from './replay/replay';
import type { Stores } from './stores';

/** A collector commits more often than this, so a log that ends earlier has none. */
const COLLECTOR_LAG_MS = 5000;
const MOST_GAPS = 500;

export interface Instant {
  /** Inside a gap, the cluster as it was last known. */
  readonly view: ClusterView;
  readonly gap: Gap | undefined;
}

function podOf(entry: Numbered): PodRecord | undefined {
  const subject = entry.type === 'change' ? shareParts(subjectOf(entry)) : undefined;
  return subject?.kind === 'Pod' ? subject : undefined;
}

function moveOf(entry: Numbered): PodMove | undefined {
  if (entry.type !== 'change' || entry.inferred || entry.before?.kind !== 'Pod') return undefined;
  const { before, seq, time } = entry;
  const pod = podOf(entry);
  if (!pod?.node) return undefined;
  if (!before.node) return { type: 'bound', seq, time, pod };
  return isActive(before) && !(entry.after && isActive(pod)) ? { type: 'removed', seq, time, pod } : undefined;
}

/** Answers from a cluster's history, with all that this process has seen so far. */
export class HistoryReader implements Past {
  readonly #database: Stores;
  readonly #clusterId: number;
  readonly #recorder: Recorder;
  readonly #states: PastStates;

  constructor(database: Stores, clusterId: number, recorder: Recorder) {
    this.#database = database;
    this.#clusterId = clusterId;
    this.#recorder = recorder;
    this.#states = new PastStates(recorder);
  }

  async extent(): Promise<Extent | undefined> {
    await this.#recorder.flush();
    return this.#database.log.extent(this.#clusterId);
  }

  async at(time: number, now: number, signal?: AbortSignal): Promise<Instant> {
    const { log } = this.#database;
    const committed = time <= (this.#recorder.recordedThrough ?? -Infinity);
    const extent = await (committed ? log.extent(this.#clusterId) : this.extent());
    if (!extent) throw new UserError('Nothing has been recorded of this cluster yet.');
    if (time > Math.max(now, extent.lastTime, extent.recordedThrough)) {
      throw new UserError(`${formatTime(time)} is in the future: it is now ${formatTime(now)}.`);
    }
    if (time < extent.keptFrom) {
      throw new UserError(`${formatTime(time)} is before the history, which begins at ${formatTime(extent.keptFrom)}.`);
    }
    const seq = (await log.lastSeqAt(this.#clusterId, time)) ?? extent.prunedSeq;
    const gaps = await this.gaps(extent, time, time);
    const view = await this.#states.after({ database: this.#database, clusterId: this.#clusterId, signal }, seq);
    return { view, gap: gaps.find(({ startedAt }) => startedAt < time) };
  }

  /** Those that overlap a range, with the time since the log's end where nobody is recording. */
  async gaps({ recordedThrough }: Extent, from: number, to: number): Promise<Gap[]> {
    const gaps = await this.#database.log.gaps(this.#clusterId, from, to, MOST_GAPS);
    if (to <= recordedThrough + COLLECTOR_LAG_MS || gaps.some(({ endedAt }) => endedAt === undefined)) return gaps;
    return [...gaps, { startedAt: recordedThrough, endedAt: undefined, reason: 'nothing has been recorded since' }];
  }

  changeCounts(from: number, stepMs: number, buckets: number): Promise<number[]> {
    return this.#database.log.changeCounts(this.#clusterId, from, stepMs, buckets);
  }

  async find(search: Search): Promise<Found> {
    if (this.#isWaiting(search)) await this.#recorder.flush();
    return this.#database.search.find(this.#clusterId, search);
  }

  async lastSeen({ namespace, name, uid }: { namespace: string; name: string; uid?: string }) {
    const live = this.#recorder.view.get('Pod', namespace, name);
    if (live && (!uid || live.uid === uid)) return live;
    const pod = { namespace, name, uid };
    const { entries } = await this.find({ pod, types: ['pod-deleted'], newestFirst: true, limit: 1 });
    return entries.map(podOf)[0];
  }

  async bindingOf({ namespace, name, uid }: PodRecord): Promise<PodMove | undefined> {
    const pod = { namespace, name, uid };
    const { entries } = await this.find({ pod, types: ['pod-bound'], newestFirst: true, limit: 1 });
    return entries.map(moveOf)[0];
  }

  async movesOf(workload: WorkloadRef, limit: number): Promise<PodMove[]> {
    const types = ['pod-bound', 'pod-terminating', 'pod-finished', 'pod-deleted'] as const;
    // A removal is up to three of these entries.
    const { entries } = await this.find({
      workload: workloadKey(workload),
      types,
      newestFirst: true,
      limit: limit * 3,
    });
    return entries
      .flatMap((entry) => moveOf(entry) ?? [])
      .slice(0, limit)
      .reverse();
  }

  async before(seq: number): Promise<ClusterView | undefined> {
    try {
      return await this.#states.after({ database: this.#database, clusterId: this.#clusterId }, seq - 1);
    } catch (error) {
      if (error instanceof NoLongerKeptError) return undefined;
      throw error;
    }
  }

  /** Flushing for every question would slow a page of findings down under churn. */
  #isWaiting(subjects: Subjects): boolean {
    const [topic] = subjectTopics(subjects);
    return !topic || this.#recorder.waiting.some((entry) => subjectTopics(subjectsOf(entry)).includes(topic));
  }
}
