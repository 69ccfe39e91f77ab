import { KINDS, objectKey, share, type ClusterRecord, type ClusterState, type ObjectRef } from '@bayplan/cluster';
import { UserError, type Progress } from '@bayplan/common';
import { forEachInSlices, Slices } from '@bayplan/slices';
import type { Checkpoint } from '../log/checkpoint-store';
import { decodeRecords, StoredChanges } from '../log/codec';
import { pageOf } from '../events/entry';
import type { LogStores } from '../log/log-stores';

const PAGES_PER_READ = 16;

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

const keyOf = (ref: ObjectRef) => `${ref.kind}/${objectKey(ref)}`;

/** Yields each read's result while the next is under way. */
async function* readAhead<T>(count: number, read: (index: number) => Promise<T>): AsyncGenerator<T> {
  let next = count > 0 ? read(0) : undefined;
  for (let index = 1; next; index++) {
    const result = await next;
    next = index < count ? read(index) : undefined;
    next?.catch(() => {});
    yield result;
  }
}

/** The blocks that hold the entries after `low` and up to `high`. */
async function* blocksBetween({ database, clusterId }: ReplayContext, low: number, high: number, newestFirst: boolean) {
  if (low === high) return;
  const first = pageOf(low + 1);
  const pages = Array.from({ length: pageOf(high) - first + 1 }, (_, index) => first + index);
  if (newestFirst) pages.reverse();
  const read = (index: number) =>
    database.log.blocks(clusterId, pages.slice(index * PAGES_PER_READ, (index + 1) * PAGES_PER_READ));
  for await (const blocks of readAhead(Math.ceil(pages.length / PAGES_PER_READ), read)) {
    yield* newestFirst ? blocks.reverse() : blocks;
  }
}

/**
 * Moves a state from one entry to another, in either direction, and gives the keys of the objects that changed.
 * It reads from the goal outward, so each object is written once, by the entry that is nearest to the goal.
 */
export async function replay(reading: ReplayContext, state: ClusterState, fromSeq: number, toSeq: number) {
  const forwards = fromSeq < toSeq;
  const [low, high] = forwards ? [fromSeq, toSeq] : [toSeq, fromSeq];
  const slices = new Slices('asked');
  const written = new Set<string>();
  let missing = high - low;
  for await (const { text, firstSeq } of blocksBetween(reading, low, high, forwards)) {
    if (slices.isOver) await slices.next();
    reading.signal?.throwIfAborted();
    reading.onProgress?.({
      doing: 'Replaying the history',
      done: high - low - missing,
      total: high - low,
      unit: 'entries',
    });
    const changes = new StoredChanges(text);
    const indexes = [...changes.indexes()].filter((index) => firstSeq + index > low && firstSeq + index <= high);
    missing -= indexes.length;
    await forEachInSlices(forwards ? indexes.reverse() : indexes, slices, (index) => {
      const ref = changes.subjectAt(index);
      const key = ref && keyOf(ref);
      if (!key || written.has(key)) return;
      written.add(key);
      const record = changes.recordAt(index, forwards ? 'after' : 'before');
      if (record) state.put(record);
      else state.remove(ref);
    });
  }
  if (missing !== 0) throw new NoLongerKeptError();
  return written;
}

/**
 * Makes any state into the one at an entry. Only what differs is written, so a fork of the live view costs little
 * memory however large the cluster is.
 */
export async function restore(
  reading: ReplayContext,
  state: ClusterState,
  from: Checkpoint,
  toSeq: number,
): Promise<void> {
  const { database, clusterId, signal } = reading;
  const kindsHeld = KINDS.filter((kind) => state.count(kind) > 0);
  const replayed = await replay(reading, state, from.seq, toSeq);
  const slices = new Slices('asked');
  const confirmed = new Set<ClusterRecord | undefined>();
  const readChunk = (index: number) => database.checkpoints.chunk(clusterId, from.seq, index);
  const progress = { doing: 'Reading a checkpoint of the history', done: 0, total: from.objects, unit: 'objects' };
  reading.onProgress?.(progress);
  for await (const text of readAhead(from.chunks, readChunk)) {
    if (slices.isOver) await slices.next();
    signal?.throwIfAborted();
    if (text === undefined) throw new NoLongerKeptError();
    await forEachInSlices(decodeRecords(text, share), slices, (record) => {
      progress.done++;
      if (replayed.has(keyOf(record))) return;
      const isWritten = state.put(record).length > 0;
      if (kindsHeld.length > 0)
        confirmed.add(isWritten ? record : state.get(record.kind, record.namespace, record.name));
    });
  }
  for (const kind of kindsHeld.toReversed()) {
    await forEachInSlices(state.list(kind), slices, (record) => {
      if (!confirmed.has(record) && !replayed.has(keyOf(record))) state.remove(record);
    });
  }
}

/** The checkpoint from which an entry is the least work to reach, and that work in records and entries. */
export async function nearestCheckpoint({ database, clusterId }: ReplayContext, seq: number) {
  const candidates = await database.checkpoints.around(clusterId, seq);
  const [nearest] = candidates
    .map((checkpoint) => ({ checkpoint, cost: checkpoint.objects + Math.abs(checkpoint.seq - seq) }))
    .sort((a, b) => a.cost - b.cost);
  if (!nearest) throw new NoLongerKeptError();
  return nearest;
}
