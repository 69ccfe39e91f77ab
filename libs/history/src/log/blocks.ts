import type { Transaction } from '../leases/fence';
import { decodeEntries, encodeEntries } from './codec';
import { firstSeqOf, lastSeqOf, PAGE_SIZE, pageOf, type Numbered } from '../events/entry';
import { compress, decompress, FORMAT, PAYLOAD_COLUMNS, type StoredPayload } from './payload';
import { topicHashesOf, topicsAmong } from './topics';

// What rows take beside their data, with their index entries.
const BLOCK_ROW_BYTES = 300;
const TOPIC_ROW_BYTES = 85;

export interface BlockText {
  readonly firstSeq: number;
  readonly text: string;
}

/** In one statement, so that a merge of a page's blocks cannot show in part. */
export function readStoredBlocks(tx: Transaction, clusterId: number, pages: readonly number[]) {
  return tx.$queryRaw<({ firstSeq: bigint } & StoredPayload)[]>`
    SELECT block.* FROM unnest(${pages.map(firstSeqOf)}::bigint[]) AS start, LATERAL (
      SELECT first_seq AS "firstSeq", ${PAYLOAD_COLUMNS} FROM log_blocks
      WHERE cluster_id = ${clusterId} AND first_seq >= start AND first_seq < start + ${PAGE_SIZE}::int
      ORDER BY first_seq
    ) AS block ORDER BY "firstSeq"`;
}

export async function readBlocks(tx: Transaction, clusterId: number, pages: readonly number[]): Promise<BlockText[]> {
  const rows = await readStoredBlocks(tx, clusterId, pages);
  return rows.map((row) => ({ firstSeq: Number(row.firstSeq), text: decompress(row) }));
}

export async function readEntries(tx: Transaction, clusterId: number, pages: readonly number[]): Promise<Numbered[]> {
  return (await readBlocks(tx, clusterId, pages)).flatMap(({ text, firstSeq }) => decodeEntries(text, firstSeq));
}

async function insertBlock(tx: Transaction, clusterId: number, entries: readonly Numbered[], topics: number) {
  const [first, last] = [entries[0], entries.at(-1)];
  if (!first || !last) return;
  const payload = compress(encodeEntries(entries));
  const changeSeconds = entries
    .filter((entry) => entry.type === 'change' && !entry.inferred)
    .map(({ time }) => Math.floor((time - first.time) / 1000));
  const [firstTime, lastTime] = [first, last].map(({ time }) => new Date(time).toISOString());
  const sizeBytes = BLOCK_ROW_BYTES + payload.length + topics * TOPIC_ROW_BYTES;
  // Prisma's own insert would be compiled anew for each block.
  await tx.$executeRaw`
    INSERT INTO log_blocks (cluster_id, format, first_seq, first_time, last_time, size_bytes, change_seconds, payload)
    VALUES (${clusterId}::int, ${FORMAT}::int, ${first.seq}::bigint, ${firstTime}::text::timestamp,
            ${lastTime}::text::timestamp, ${sizeBytes}::int, ${`{${changeSeconds.join()}}`}::text::int[], ${payload})`;
}

const blocksOf = (clusterId: number, page: number) => ({
  clusterId,
  firstSeq: { gte: firstSeqOf(page), lte: lastSeqOf(page) },
});

/** Adds entries of one page. A quiet cluster writes many small blocks, which compress well only once merged. */
export async function writeEntries(tx: Transaction, clusterId: number, entries: readonly Numbered[]): Promise<void> {
  const lastSeq = entries.at(-1)?.seq;
  if (lastSeq === undefined) return;
  const page = pageOf(lastSeq);
  const newTopics = await tx.$executeRaw`
    INSERT INTO log_topics (topic, cluster_id, page)
    SELECT unnest(${topicHashesOf(entries)}::text::bigint[]), ${clusterId}::int, ${page}::int ON CONFLICT DO NOTHING`;
  if (lastSeq < lastSeqOf(page) || entries.length === PAGE_SIZE) return insertBlock(tx, clusterId, entries, newTopics);
  const whole = [...(await readEntries(tx, clusterId, [page])), ...entries];
  await tx.logBlock.deleteMany({ where: blocksOf(clusterId, page) });
  await insertBlock(tx, clusterId, whole, topicsAmong(whole).size);
}

export async function deletePage(tx: Transaction, clusterId: number, page: number): Promise<void> {
  const topics = topicHashesOf(await readEntries(tx, clusterId, [page]));
  await tx.$executeRaw`
    DELETE FROM log_topics WHERE topic = ANY(${topics}::text::bigint[]) AND cluster_id = ${clusterId} AND page = ${page}`;
  await tx.logBlock.deleteMany({ where: blocksOf(clusterId, page) });
}
