import { ClusterState, type ClusterView, type ObjectRef } from '@bayplan/cluster';
import { UserError, type Progress } from '@bayplan/common';
import { forEachInSlices, Slices } from '@bayplan/slices';
import type { Checkpoint } from '../log/checkpoint-store';
import { decodeRecords } from '../log/codec';
import { PAGE_SIZE } from '../events/entry';
import type { LogStores } from '../log/log-stores';
import type { NetChanges } from '../log/net-changes';
import { knownRecords, type KnownRecords } from './known-records';
import { ReadAhead } from './read-ahead';

const ENTRIES_PER_READ = 32 * PAGE_SIZE;
const CHUNKS_PER_READ = 8;
/** Enough stretches of the log for the database's thread to stay busy while this one loads a checkpoint. */
const READS_AHEAD = { log: 12, chunks: 3 };
/** Of a record or an entry, against an entry that is replayed on a fork, where each write copies what it touches. */
const RESTORE_COST = 0.6;

/** Retention removed something while it was being read. */
export class NoLongerKeptError extends UserError {
  constructor() {
    super('That part of the history is no longer kept.');
  }
}

export interface ReplayContext {
  readonly database: LogStores;
  readonly clusterId: number;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: (progress: Progress) => void;
}

function kept<T>(read: T | undefined): T {
  if (read === undefined) throw new NoLongerKeptError();
  return read;
}

function readChunks({ database, clusterId }: ReplayContext, { seq, chunks }: Checkpoint) {
  const chunkAfter = (reads: number) => Math.min(chunks, reads * CHUNKS_PER_READ);
  return new ReadAhead(Math.ceil(chunks / CHUNKS_PER_READ), READS_AHEAD.chunks, (index) =>
    database.checkpoints.chunks(clusterId, seq, chunkAfter(index), chunkAfter(index + 1)).then(kept),
  );
}

/** The way from one entry to another, in either direction. Reading begins at once. */
class Replay {
  readonly #reading: ReplayContext;
  readonly #entries: number;
  readonly #stretches: ReadAhead<NetChanges>;

  constructor(reading: ReplayContext, fromSeq: number, toSeq: number) {
    const entries = Math.abs(toSeq - fromSeq);
    const seqAfter = (reads: number) =>
      fromSeq + Math.sign(toSeq - fromSeq) * Math.min(entries, reads * ENTRIES_PER_READ);
    this.#reading = reading;
    this.#entries = entries;
    this.#stretches = new ReadAhead(Math.ceil(entries / ENTRIES_PER_READ), READS_AHEAD.log, (index) =>
      reading.database.log.netChanges(reading.clusterId, seqAfter(index), seqAfter(index + 1)).then(kept),
    );
  }

  async applyTo(state: ClusterState, known: KnownRecords): Promise<void> {
    const { signal, onProgress } = this.#reading;
    const progress = { doing: 'Replaying the history', done: 0, total: this.#entries, unit: 'entries' };
    if (progress.total > 0) onProgress?.(progress);
    const slices = new Slices('asked');
    for await (const { records, removed } of this.#stretches) {
      signal?.throwIfAborted();
      for (const text of records) {
        if (slices.isOver) await slices.next();
        await forEachInSlices(decodeRecords(text, known), slices, (record) => state.put(record));
      }
      await forEachInSlices(JSON.parse(removed) as ObjectRef[], slices, (ref) => state.remove(ref));
      progress.done = Math.min(progress.total, progress.done + ENTRIES_PER_READ);
    }
  }

  stop(): void {
    this.#stretches.stop();
  }
}

/** Moves a state from one entry to another, in either direction. */
export function replay(reading: ReplayContext, state: ClusterState, fromSeq: number, toSeq: number): Promise<void> {
  return new Replay(reading, fromSeq, toSeq).applyTo(state, knownRecords(state));
}

/** The state at an entry. It shares records with `present`, so it costs little memory where little has changed since. */
export async function restore(
  reading: ReplayContext,
  present: ClusterView,
  from: Checkpoint,
  toSeq: number,
): Promise<ClusterState> {
  const [chunks, changes] = [readChunks(reading, from), new Replay(reading, from.seq, toSeq)];
  const [state, known, slices] = [new ClusterState(), knownRecords(present), new Slices('asked')];
  state.setNow(present.now);
  const progress = { doing: 'Reading a checkpoint of the history', done: 0, total: from.objects, unit: 'objects' };
  reading.onProgress?.(progress);
  try {
    for await (const texts of chunks) {
      for (const text of texts) {
        if (slices.isOver) await slices.next();
        reading.signal?.throwIfAborted();
        const records = decodeRecords(text, known);
        state.putAll(records);
        progress.done += records.length;
      }
    }
    await changes.applyTo(state, known);
    return state;
  } finally {
    changes.stop();
  }
}

/** The checkpoint from which an entry is the least work to reach, and that work as a number of entries to replay. */
export async function nearestCheckpoint({ database, clusterId }: ReplayContext, seq: number) {
  const candidates = await database.checkpoints.around(clusterId, seq);
  const [nearest] = candidates
    .map((checkpoint) => ({ checkpoint, cost: RESTORE_COST * (checkpoint.objects + Math.abs(checkpoint.seq - seq)) }))
    .sort((a, b) => a.cost - b.cost);
  if (!nearest) throw new NoLongerKeptError();
  return nearest;
}
