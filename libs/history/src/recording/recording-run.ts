import type { ClusterState, ClusterView, PastNodeRecord } from '@bayplan/cluster';
import { RefusedValueError } from '../database/errors';
import type { Lease } from '../leases/fence';
import { PAGE_SIZE, type Entry } from '../events/entry';
import type { Batch } from '../log/log-store';
import { occurrenceTopic } from '../log/topics';
import { nearestCheckpoint, restore } from '../replay/replay';
import type { LogStores } from '../log/log-stores';
import { inferredChanges } from './entries';
import { inheritedNodes } from './inherited-nodes';
import { writeCheckpoint } from './write-checkpoint';

/** Copying a batch to the database's thread holds the event loop. */
const BATCH_SIZE = 2 * PAGE_SIZE;

interface Head {
  readonly lastSeq: number;
  readonly lastTime: number;
  readonly recordedThrough: number;
}

/** The log does not end where this process left it. */
export class DivergedError extends Error {}

/** An unbroken run of observation: the live view at its start, and the entries since that are not yet committed. */
export class RecordingRun {
  readonly #database: LogStores;
  /** Dropped once the log has been brought up to it. */
  #start: { readonly view: ClusterState; readonly time: number; readonly gapReason: string } | undefined;
  #head: Head | undefined;
  /** From the last stored state to the start. */
  #bridge: Entry[] = [];
  /** After a failure it may have been committed or not, so it is sent again exactly as it was. */
  #unconfirmed: { readonly batch: Batch; readonly from: Entry[]; readonly taken: number } | undefined;
  readonly waiting: Entry[] = [];
  committed = 0;
  /** While the cluster's very first checkpoint is being written, when its log cannot have an entry. */
  isBeginningTheLog = false;

  constructor(
    database: LogStores,
    view: ClusterView,
    time: number,
    gapReason: string,
    /** Offers them to the live view, and gives those that the run is to start with. */
    private readonly inherit: (pastNodes: readonly PastNodeRecord[]) => readonly PastNodeRecord[],
  ) {
    this.#database = database;
    this.#start = { view: view.fork(), time, gapReason };
  }

  /** Undefined until it has joined the log. */
  get head(): Head | undefined {
    return this.#head;
  }

  /** Commits the first `count` waiting entries, which are all that was seen up to `through`. Gives the last's number. */
  async commit(lease: Lease, count: number, through: number): Promise<number> {
    let head = (this.#head ??= await this.#join(lease));
    let left = this.#bridge.length + count;
    do {
      const from = this.#bridge.length > 0 ? this.#bridge : this.waiting;
      // A batch ends with a page where it can, since a page that comes in parts is read back and written again.
      const size = Math.min(left, from.length, BATCH_SIZE - (head.lastSeq % PAGE_SIZE));
      const { batch, ...source } = (this.#unconfirmed ??= {
        batch: await this.#prepare(lease, head, from.slice(0, size), size === left ? through : undefined),
        from,
        taken: size,
      });
      if ((await this.#append(lease, batch)) === 'diverged') throw new DivergedError();
      this.#unconfirmed = undefined;
      source.from.splice(0, source.taken);
      left -= source.taken;
      this.committed += batch.entries.length;
      head = this.#head = {
        lastSeq: head.lastSeq + batch.entries.length,
        lastTime: batch.entries.at(-1)?.time ?? head.lastTime,
        recordedThrough: batch.recordedThrough,
      };
    } while (left > 0);
    return head.lastSeq;
  }

  /** A gap's reason is the only text that is stored outside a payload, where the database's encoding can refuse it. */
  async #append(lease: Lease, batch: Batch): Promise<'committed' | 'diverged'> {
    const { log } = this.#database;
    try {
      return await log.append(lease, batch);
    } catch (error) {
      if (!(error instanceof RefusedValueError)) throw error;
      const reason = 'the database refused the text of its reason';
      const entries = batch.entries.map((entry) => (entry.type === 'gap' ? { ...entry, reason } : entry));
      return log.append(lease, { ...batch, entries });
    }
  }

  async #prepare(lease: Lease, head: Head, candidates: Entry[], through: number | undefined): Promise<Batch> {
    let latest = head.lastTime;
    const entries = (await this.#withoutKnownEvents(lease, candidates)).map((entry) => {
      // A gap is noticed only after it began. Nothing else may enter a time that is said to be recorded.
      latest = Math.max(latest, entry.time, entry.type === 'gap' ? 0 : head.recordedThrough + 1);
      return latest === entry.time ? entry : { ...entry, time: latest };
    });
    // Part of a backlog covers the time before its own last entry.
    const recordedThrough = Math.max(head.recordedThrough, through ?? latest - 1);
    return { afterSeq: head.lastSeq, entries, recordedThrough };
  }

  async #withoutKnownEvents({ clusterId }: Lease, entries: Entry[]): Promise<Entry[]> {
    const events = entries.flatMap((entry) => (entry.type === 'event' ? [entry.event] : []));
    if (events.length === 0) return entries;
    const stored = await this.#database.log.hasEvents(clusterId, events);
    const known = new Set(events.filter((_, index) => stored[index]).map(occurrenceTopic));
    return entries.filter((entry) => {
      if (entry.type !== 'event') return true;
      const occurrence = occurrenceTopic(entry.event);
      return !known.has(occurrence) && known.add(occurrence);
    });
  }

  async #join(lease: Lease): Promise<Head> {
    if (!this.#start) throw new DivergedError();
    const { view, time, gapReason } = this.#start;
    const { log, checkpoints } = this.#database;
    const extent = await log.extent(lease.clusterId);
    if (extent) {
      const reading = { database: this.#database, clusterId: lease.clusterId };
      const { checkpoint } = await nearestCheckpoint(reading, extent.lastSeq);
      const stored = await restore(reading, view, checkpoint, extent.lastSeq);
      for (const record of this.inherit(inheritedNodes(stored, { view, time }, this.waiting))) view.put(record);
      const gap: Entry = { type: 'gap', time: extent.recordedThrough, reason: gapReason };
      const opening = (await log.isInGap(lease.clusterId)) ? [] : [gap];
      this.#bridge = [...opening, ...(await inferredChanges(stored, view, time)), { type: 'gap-ended', time }];
    } else {
      this.isBeginningTheLog = true;
      await writeCheckpoint(checkpoints, lease, { seq: 0, view }, time).finally(() => (this.isBeginningTheLog = false));
      await log.begin(lease, time);
    }
    this.#start = undefined;
    return extent ?? { lastSeq: 0, lastTime: time, recordedThrough: time - 1 };
  }
}
