import { setImmediate } from 'node:timers/promises';
import {
  KINDS,
  objectKey,
  share,
  shareParts,
  subjectOf,
  UserError,
  type Change,
  type ClusterRecord,
  type ClusterState,
  type ObjectRef,
} from '@bayplan/cluster';
import type { Checkpoint } from '../log/checkpoint-store';
import { decodeEntries, decodeRecords } from '../log/codec';
import { pageOf, type Numbered } from '../log/entry';
import { forEachInSlices } from '../slices';
import type { Stores } from '../stores';

const PAGES_PER_READ = 16;

/** Retention removed something while it was being read. */
export class NoLongerKeptError extends UserError {
  constructor() {
    super('That part of the history is no longer kept.');
  }
}

export interface Reading {
  readonly database: Pick<Stores, 'log' | 'checkpoints'>;
  readonly clusterId: number;
  readonly signal?: AbortSignal | undefined;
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

/** The entries after `low` and up to `high`, in order, a block at a time. */
async function* entriesBetween({ database, clusterId, signal }: Reading, low: number, high: number) {
  if (low === high) return;
  const first = pageOf(low + 1);
  const pages = Array.from({ length: pageOf(high) - first + 1 }, (_, index) => first + index);
  const read = (index: number) =>
    database.log.blocks(clusterId, pages.slice(index * PAGES_PER_READ, (index + 1) * PAGES_PER_READ));
  let missing = high - low;
  for await (const blocks of readAhead(Math.ceil(pages.length / PAGES_PER_READ), read)) {
    for (const { text, firstSeq } of blocks) {
      signal?.throwIfAborted();
      const entries: Numbered[] = decodeEntries(text, firstSeq).filter(({ seq }) => seq > low && seq <= high);
      missing -= entries.length;
      yield entries;
      await setImmediate();
    }
  }
  if (missing !== 0) throw new NoLongerKeptError();
}

/** What turns the state at one entry into that at another, in either direction: one change for each object. */
async function netChanges(reading: Reading, fromSeq: number, toSeq: number): Promise<Map<string, Change>> {
  const forwards = fromSeq < toSeq;
  const net = new Map<string, Change>();
  for await (const entries of entriesBetween(reading, Math.min(fromSeq, toSeq), Math.max(fromSeq, toSeq))) {
    for (const entry of entries) {
      if (entry.type !== 'change') continue;
      const { kind, namespace, name } = subjectOf(entry);
      const ref = { kind, namespace, name };
      const key = keyOf(ref);
      if (!forwards && net.has(key)) continue;
      const record = forwards ? entry.after : entry.before;
      net.set(key, record ? { op: 'put', record } : { op: 'delete', ref });
    }
  }
  return net;
}

const applyAll = (state: ClusterState, changes: Map<string, Change>) =>
  forEachInSlices(changes.values(), (change) =>
    change.op === 'put' ? state.put(shareParts(change.record)) : state.remove(change.ref),
  );

/** Moves a state from one entry to another. */
export async function replay(reading: Reading, state: ClusterState, fromSeq: number, toSeq: number): Promise<void> {
  await applyAll(state, await netChanges(reading, fromSeq, toSeq));
}

/**
 * Makes any state into the one at an entry. Only what differs is written, so a fork of the live view costs little
 * memory however large the cluster is.
 */
export async function restore(reading: Reading, state: ClusterState, from: Checkpoint, toSeq: number): Promise<void> {
  const { database, clusterId, signal } = reading;
  const net = await netChanges(reading, from.seq, toSeq);
  const confirmed = new Set<ClusterRecord | undefined>();
  const kindsHeld = KINDS.filter((kind) => state.count(kind) > 0);
  const readChunk = (index: number) => database.checkpoints.chunk(clusterId, from.seq, index);
  for await (const text of readAhead(from.chunks, readChunk)) {
    signal?.throwIfAborted();
    if (text === undefined) throw new NoLongerKeptError();
    await forEachInSlices(decodeRecords(text, share), (record) => {
      if (net.has(keyOf(record))) return;
      state.put(record);
      if (kindsHeld.length > 0) confirmed.add(state.get(record.kind, record.namespace, record.name));
    });
    await setImmediate();
  }
  for (const kind of kindsHeld.toReversed()) {
    await forEachInSlices(state.list(kind), (record) => {
      if (!confirmed.has(record) && !net.has(keyOf(record))) state.remove(record);
    });
  }
  await applyAll(state, net);
}

/** The checkpoint from which an entry is the least work to reach, and that work in records and entries. */
export async function nearestCheckpoint({ database, clusterId }: Reading, seq: number) {
  const candidates = await database.checkpoints.around(clusterId, seq);
  const [nearest] = candidates
    .map((checkpoint) => ({ checkpoint, cost: checkpoint.objects + Math.abs(checkpoint.seq - seq) }))
    .sort((a, b) => a.cost - b.cost);
  if (!nearest) throw new NoLongerKeptError();
  return nearest;
}
