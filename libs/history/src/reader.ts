import type { ClusterView } from '@bayplan/cluster';
import { formatTime } from '@bayplan/format';
import { UserError, type NamespaceLists } from '@bayplan/common';
import { subjectsOf, type Subjects } from './events/events';
import type { SearchResult, Search } from './search/search-store';
import { findInContext } from './search/timeline';
import type { Extent, Gap, Numbered } from './events/entry';
import { removedPodOf } from './events/removals';
import { subjectTopics } from './log/topics';
import type { Recorder } from './recording/recorder';
import type { RemovalSearch } from './removals/removal-store';
import { PastStates } from './replay/past-states';
import { NoLongerKeptError } from './replay/replay';
import type { Stores } from './stores';

/** A collector commits more often than this, so a log that ends earlier has none. */
const COLLECTOR_LAG_MS = 5000;
const MAX_GAPS = 5000;

/** Answers from a cluster's history, with all that this process has seen so far. */
export class HistoryReader {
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
    await this.#tryFlush();
    return this.#database.log.extent(this.#clusterId);
  }

  /** Inside a gap, the cluster as it was last known. */
  async at(time: number, now: number, signal?: AbortSignal): Promise<ClusterView> {
    const { log } = this.#database;
    let extent = await log.extent(this.#clusterId);
    if (!extent || time > extent.recordedThrough) {
      await this.#recorder.flush();
      extent = await log.extent(this.#clusterId);
    }
    if (!extent) throw new UserError('Nothing has been recorded of this cluster yet.');
    if (time > Math.max(now, extent.lastTime, extent.recordedThrough)) {
      throw new UserError(`${formatTime(time)} is in the future: it is now ${formatTime(now)}.`);
    }
    if (time < extent.keptFrom) {
      throw new UserError(`${formatTime(time)} is before the history, which begins at ${formatTime(extent.keptFrom)}.`);
    }
    const seq = (await log.lastSeqAt(this.#clusterId, time)) ?? extent.prunedSeq;
    return this.#states.at({ database: this.#database, clusterId: this.#clusterId, signal }, seq, time);
  }

  async gapAt(time: number): Promise<Gap | undefined> {
    const extent = await this.#database.log.extent(this.#clusterId);
    return extent && (await this.gaps(extent, time, time)).find(({ startedAt }) => startedAt < time);
  }

  /** Those that overlap a range, with the time since the log's end where nobody is recording. */
  async gaps({ recordedThrough }: Extent, from: number, to: number): Promise<Gap[]> {
    const gaps = await this.#database.log.gaps(this.#clusterId, from, to, MAX_GAPS);
    if (to <= recordedThrough + COLLECTOR_LAG_MS || gaps.some(({ endedAt }) => endedAt === undefined)) return gaps;
    return [...gaps, { startedAt: recordedThrough, endedAt: undefined, reason: 'nothing has been recorded since' }];
  }

  changeCounts(from: number, stepMs: number, buckets: number): Promise<number[]> {
    return this.#database.log.changeCounts(this.#clusterId, from, stepMs, buckets);
  }

  async find(search: Search): Promise<SearchResult> {
    // A number comes from an entry that was read, so all up to it is stored.
    const lastSeq = search.newestFirst ? search.startSeq : search.endSeq;
    if (lastSeq === undefined && this.#isWaiting(search)) await this.#tryFlush();
    // The first findings would otherwise queue behind a large checkpoint, only to learn that nothing has happened yet.
    if (this.#recorder.isBeginningTheLog) return { entries: [], nextSeq: undefined };
    return this.#database.search.find(this.#clusterId, search);
  }

  /** Like `find`, with the gaps, and with what happened to a pod's or a workload's nodes. */
  async timeline(search: Search, signal?: AbortSignal): Promise<SearchResult> {
    await this.#tryFlush();
    const [database, clusterId] = [this.#database, this.#clusterId];
    const read = async () => {
      const [low, high] = await database.search.range(clusterId, search);
      const find = (part: Search) => {
        signal?.throwIfAborted();
        return database.search.find(clusterId, part);
      };
      const stateAfter = (seq: number) => this.#stateAfter(seq, seq, signal);
      const { entries, nextSeq } = await findInContext({ low, high, find, stateAfter }, search);
      return { entries: await this.attributed(entries), nextSeq };
    };
    // Retention may take the oldest page away between the two steps.
    return read().catch((error: unknown) => (error instanceof NoLongerKeptError ? read() : Promise.reject(error)));
  }

  /** The same entries, where each that is a removal has its last attribution. */
  async attributed(entries: readonly Numbered[]): Promise<Numbered[]> {
    const removals = entries.filter(removedPodOf);
    const attributed = removals.length > 0 ? await this.#database.removals.attributed(this.#clusterId, removals) : [];
    const bySeq = new Map(attributed.map((entry) => [entry.seq, entry]));
    return entries.map((entry) => bySeq.get(entry.seq) ?? entry);
  }

  /** Like the next two, it reads what is committed. `extent` commits all that was seen. */
  removals(search: RemovalSearch) {
    return this.#database.removals.find(this.#clusterId, search);
  }

  removalsOfPods(uids: readonly string[], search: Omit<RemovalSearch, 'limit'>) {
    return this.#database.removals.ofPods(this.#clusterId, uids, search);
  }

  countDisruptions(from: number, to: number, namespaces?: NamespaceLists) {
    return this.#database.removals.countDisruptions(this.#clusterId, from, to, namespaces);
  }

  /** For each, whether the history has an event of it. */
  async knows(subjects: readonly Subjects[]): Promise<boolean[]> {
    await this.#tryFlush();
    return this.#database.search.knows(this.#clusterId, subjects);
  }

  async before(seq: number, signal?: AbortSignal): Promise<ClusterView | undefined> {
    try {
      return await this.#stateAfter(seq - 1, seq, signal);
    } catch (error) {
      if (error instanceof NoLongerKeptError) return undefined;
      throw error;
    }
  }

  /** Its present is the time of the entry `timeSeq`, or the history's start where that entry is no longer kept. */
  async #stateAfter(seq: number, timeSeq: number, signal?: AbortSignal): Promise<ClusterView> {
    const [database, clusterId] = [this.#database, this.#clusterId];
    const now = (await database.log.timeOf(clusterId, timeSeq)) ?? (await database.log.extent(clusterId))?.keptFrom;
    return this.#states.at({ database, clusterId, signal }, seq, now ?? 0);
  }

  /** What is stored can still be read while writes fail, as on a full disk. */
  async #tryFlush(): Promise<void> {
    await this.#recorder.flush().catch(() => {});
  }

  /** Flushing for every question would slow a page of findings down under churn. */
  #isWaiting(subjects: Subjects): boolean {
    const [topic] = subjectTopics(subjects);
    return !topic || this.#recorder.waiting.some((entry) => subjectTopics(subjectsOf(entry)).includes(topic));
  }
}
