import type { PrismaClient } from '../generated/prisma/client';
import { fenced, type Lease } from '../leases/fence';
import { compress, decompress, FORMAT, PAYLOAD_COLUMNS, type StoredPayload } from './payload';

export interface Checkpoint {
  readonly seq: number;
  readonly time: number;
  readonly objects: number;
  readonly chunks: number;
}

export class CheckpointStore {
  readonly #prisma: PrismaClient;

  constructor(prisma: PrismaClient) {
    this.#prisma = prisma;
  }

  /** The nearest at or before an entry, and the nearest after it. */
  async around(clusterId: number, seq: number): Promise<Checkpoint[]> {
    const rows = await Promise.all([
      this.#prisma.checkpoint.findFirst({ where: { clusterId, seq: { lte: seq } }, orderBy: { seq: 'desc' } }),
      this.#prisma.checkpoint.findFirst({ where: { clusterId, seq: { gt: seq } }, orderBy: { seq: 'asc' } }),
    ]);
    return rows
      .filter((row) => row !== null)
      .map((row) => ({ seq: Number(row.seq), time: row.time.getTime(), objects: row.objects, chunks: row.chunks }));
  }

  /** From `first` up to before `end`, as text. Undefined where one is no longer kept. */
  async chunks(clusterId: number, seq: number, first: number, end: number): Promise<string[] | undefined> {
    const rows = await this.#prisma.$queryRaw<StoredPayload[]>`
      SELECT ${PAYLOAD_COLUMNS} FROM checkpoint_chunks
      WHERE cluster_id = ${clusterId} AND seq = ${seq} AND index >= ${first} AND index < ${end} ORDER BY index`;
    return rows.length === end - first ? rows.map(decompress) : undefined;
  }

  /** Clears away what an unfinished checkpoint left. */
  async begin(lease: Lease, seq: number): Promise<void> {
    const { clusterId } = lease;
    await fenced(this.#prisma, lease, async (tx) => {
      await tx.checkpoint.deleteMany({ where: { clusterId, seq: { gte: seq } } });
      const { _max: latest } = await tx.checkpoint.aggregate({ where: { clusterId }, _max: { seq: true } });
      await tx.checkpointChunk.deleteMany({ where: { clusterId, seq: { gt: latest.seq ?? -1 } } });
    });
  }

  /** Returns its size in bytes. */
  async addChunk(lease: Lease, seq: number, index: number, text: string): Promise<number> {
    const data = { clusterId: lease.clusterId, seq, index, format: FORMAT, payload: compress(text) };
    await fenced(this.#prisma, lease, (tx) => tx.checkpointChunk.createMany({ data }));
    return data.payload.length;
  }

  async finish(lease: Lease, checkpoint: Checkpoint, sizeBytes: number): Promise<void> {
    const data = { ...checkpoint, clusterId: lease.clusterId, time: new Date(checkpoint.time), sizeBytes };
    await fenced(this.#prisma, lease, (tx) => tx.checkpoint.createMany({ data }));
  }
}
