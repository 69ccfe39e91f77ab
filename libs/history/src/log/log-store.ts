import { withoutPluginOutput, type PlacementEvent } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import type { PrismaClient } from '../generated/prisma/client';
import { fenced, type Lease, type Transaction } from '../leases/fence';
import { readEntries, writeEntries } from './blocks';
import { readNetChanges, type NetChanges } from './net-changes';
import { PAGE_SIZE, pageOf, type Entry, type Extent, type Gap, type Numbered } from '../events/entry';
import { writeRemovals } from './removal-rows';
import { hashOf, occurrenceTopic } from './topics';

export interface Batch {
  /** The log's last entry so far. */
  readonly afterSeq: number;
  readonly entries: readonly Entry[];
  readonly recordedThrough: number;
}

async function writeGap(tx: Transaction, clusterId: number, entry: Numbered): Promise<void> {
  const time = new Date(entry.time);
  if (entry.type === 'gap') {
    const startedAt = new Date(entry.since ?? entry.time);
    await tx.gap.createMany({ data: { clusterId, seq: entry.seq, startedAt, reason: entry.reason } });
  } else if (entry.type === 'gap-ended') {
    await tx.gap.updateMany({ where: { clusterId, endedAt: null }, data: { endedAt: time } });
  }
}

export async function extentOf(tx: Transaction, clusterId: number): Promise<Extent | undefined> {
  const row = await tx.history.findUnique({ where: { clusterId } });
  if (!row) return undefined;
  return {
    prunedSeq: Number(row.prunedSeq),
    lastSeq: Number(row.lastSeq),
    lastTime: row.lastTime.getTime(),
    keptFrom: row.keptFrom.getTime(),
    recordedThrough: row.recordedThrough.getTime(),
  };
}

/** The last entry at or before a time; undefined where none is kept. */
export async function lastSeqAt(tx: Transaction, clusterId: number, time: number): Promise<number | undefined> {
  const block = await tx.logBlock.findFirst({
    where: { clusterId, firstTime: { lte: new Date(time) } },
    orderBy: [{ firstTime: 'desc' }, { firstSeq: 'desc' }],
    select: { firstSeq: true },
  });
  if (!block) return undefined;
  const entries = await readEntries(tx, clusterId, [pageOf(Number(block.firstSeq))]);
  return entries.findLast((entry) => entry.time <= time)?.seq;
}

export class LogStore {
  readonly #prisma: PrismaClient;

  constructor(prisma: PrismaClient) {
    this.#prisma = prisma;
  }

  extent(clusterId: number): Promise<Extent | undefined> {
    return extentOf(this.#prisma, clusterId);
  }

  /** Starts an empty log, whose checkpoint 0 has been written. */
  async begin(lease: Lease, time: number): Promise<void> {
    const [start, justBefore] = [new Date(time), new Date(time - 1)];
    const data = { prunedSeq: 0, lastSeq: 0, lastTime: start, keptFrom: start, recordedThrough: justBefore };
    await fenced(this.#prisma, lease, (tx) => tx.history.create({ data: { clusterId: lease.clusterId, ...data } }));
  }

  /** Can be repeated after a failure. `diverged` means that the log ends elsewhere, as after a restore of the database. */
  append(lease: Lease, { afterSeq, entries, recordedThrough }: Batch): Promise<'committed' | 'diverged'> {
    const { clusterId } = lease;
    const numbered = entries.map((entry, index): Numbered => ({ ...entry, seq: afterSeq + 1 + index }));
    const last = numbered.at(-1);
    return fenced(this.#prisma, lease, async (tx) => {
      const { count } = await tx.history.updateMany({
        where: { clusterId, lastSeq: afterSeq },
        data: {
          recordedThrough: new Date(recordedThrough),
          ...(last && { lastSeq: last.seq, lastTime: new Date(last.time) }),
        },
      });
      if (count === 0) return last && (await extentOf(tx, clusterId))?.lastSeq === last.seq ? 'committed' : 'diverged';
      for (const page of groupBy(numbered, ({ seq }) => pageOf(seq)).values()) await writeEntries(tx, clusterId, page);
      for (const entry of numbered) await writeGap(tx, clusterId, entry);
      await writeRemovals(tx, clusterId, entries);
      return 'committed';
    });
  }

  /** For each Event, whether the log has it already. */
  async hasEvents(clusterId: number, events: readonly PlacementEvent[]): Promise<boolean[]> {
    const hashes = events.map((event) => hashOf(occurrenceTopic(event)));
    const rows = await this.#prisma.$queryRaw<{ topic: bigint }[]>`
      SELECT topic FROM log_topics WHERE topic = ANY(${hashes}::bigint[]) AND cluster_id = ${clusterId}`;
    const known = new Set(rows.map(({ topic }) => String(topic)));
    return hashes.map((hash) => known.has(hash));
  }

  netChanges(clusterId: number, fromSeq: number, toSeq: number): Promise<NetChanges | undefined> {
    return readNetChanges(this.#prisma, clusterId, fromSeq, toSeq);
  }

  lastSeqAt(clusterId: number, time: number): Promise<number | undefined> {
    return lastSeqAt(this.#prisma, clusterId, time);
  }

  /** Undefined where the entry is not kept. */
  async timeOf(clusterId: number, seq: number): Promise<number | undefined> {
    const entries = seq > 0 ? await readEntries(this.#prisma, clusterId, [pageOf(seq)]) : [];
    return entries.find((entry) => entry.seq === seq)?.time;
  }

  /** The latest that overlap a range, oldest first. */
  async gaps(clusterId: number, from: number, to: number, limit: number): Promise<Gap[]> {
    const rows = await this.#prisma.gap.findMany({
      where: {
        clusterId,
        startedAt: { lte: new Date(to) },
        OR: [{ endedAt: null }, { endedAt: { gt: new Date(from) } }],
      },
      orderBy: { seq: 'desc' },
      take: limit,
    });
    return rows.reverse().map(({ startedAt, endedAt, reason }) => ({
      startedAt: startedAt.getTime(),
      endedAt: endedAt?.getTime(),
      reason: withoutPluginOutput(reason),
    }));
  }

  async isInGap(clusterId: number): Promise<boolean> {
    return (await this.#prisma.gap.count({ where: { clusterId, endedAt: null } })) > 0;
  }

  /** Observed changes in each of `buckets` steps from `from`, to the second. */
  async changeCounts(clusterId: number, from: number, stepMs: number, buckets: number): Promise<number[]> {
    const firstSeq = (await lastSeqAt(this.#prisma, clusterId, from - 1)) ?? 1;
    const lastSeq = (await lastSeqAt(this.#prisma, clusterId, from + stepMs * buckets)) ?? 0;
    // Only the few blocks that span buckets are taken apart.
    const rows = await this.#prisma.$queryRaw<{ bucket: number; changes: number }[]>`
      WITH blocks AS NOT MATERIALIZED (
        SELECT (extract(epoch FROM first_time)::float8 * 1000 - ${from}::float8) / ${stepMs}::float8 AS first,
               (extract(epoch FROM last_time)::float8 * 1000 - ${from}::float8) / ${stepMs}::float8 AS last,
               change_seconds
        FROM log_blocks WHERE cluster_id = ${clusterId} AND first_seq BETWEEN ${firstSeq - PAGE_SIZE} AND ${lastSeq}
      )
      SELECT bucket, sum(changes)::float8 AS changes FROM (
        SELECT floor(first) AS bucket, cardinality(change_seconds) AS changes FROM blocks WHERE floor(first) = floor(last)
        UNION ALL
        SELECT floor(first + seconds * 1000.0 / ${stepMs}::float8), 1
        FROM blocks, unnest(change_seconds) AS seconds WHERE floor(first) < floor(last)
      ) AS counted GROUP BY bucket`;
    const counts = new Map(rows.map(({ bucket, changes }) => [bucket, changes]));
    return Array.from({ length: buckets }, (_, bucket) => counts.get(bucket) ?? 0);
  }
}
