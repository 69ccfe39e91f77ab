import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ClusterRecord, ObjectRef } from '@bayplan/cluster';
import { chunksOf } from '@bayplan/common';
import { pageOf } from '../events/entry';
import type { Transaction } from '../leases/fence';
import { readStoredBlocks } from './blocks';
import { encodeRecords, StoredChanges } from './codec';
import { decompress } from './payload';

/** A text is decoded without a pause. */
const RECORDS_PER_TEXT = 500;

/** What a stretch of the log comes to. Both are JSON, which crosses threads much faster than objects do. */
export interface NetChanges {
  /** Each for `decodeRecords`. */
  readonly records: readonly string[];
  /** An `ObjectRef` for each that does not exist at the stretch's end. */
  readonly removed: string;
}

/**
 * From the state after one entry to that after another, in either direction. It reads from the goal outward, and takes
 * each object from the entry that is nearest to the goal. Undefined where an entry is no longer kept.
 */
export async function readNetChanges(
  tx: Transaction,
  clusterId: number,
  fromSeq: number,
  toSeq: number,
): Promise<NetChanges | undefined> {
  const forwards = fromSeq < toSeq;
  const [low, high] = forwards ? [fromSeq, toSeq] : [toSeq, fromSeq];
  const first = pageOf(low + 1);
  const pages = Array.from({ length: pageOf(high) - first + 1 }, (_, index) => first + index);
  const blocks = await readStoredBlocks(tx, clusterId, pages);
  const seen = new Set<string>();
  const records: ClusterRecord[] = [];
  const removed: ObjectRef[] = [];
  let missing = high - low;
  for (const block of forwards ? blocks.reverse() : blocks) {
    // Live requests and writes use this thread too.
    await nextTurn();
    const [changes, firstSeq] = [new StoredChanges(decompress(block)), Number(block.firstSeq)];
    const indexes = [...changes.indexes()].filter((index) => firstSeq + index > low && firstSeq + index <= high);
    missing -= indexes.length;
    for (const index of forwards ? indexes.reverse() : indexes) {
      const ref = changes.subjectAt(index);
      const { size } = seen;
      if (!ref || seen.add(`${ref.kind}/${ref.namespace}/${ref.name}`).size === size) continue;
      const record = changes.recordAt(index, forwards ? 'after' : 'before');
      if (record) records.push(record);
      else removed.push(ref);
    }
  }
  if (missing !== 0) return undefined;
  return { records: Array.from(chunksOf(records, RECORDS_PER_TEXT), encodeRecords), removed: JSON.stringify(removed) };
}
