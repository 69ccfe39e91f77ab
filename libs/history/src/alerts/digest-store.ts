import type { DigestRecord, DigestStore } from '@bayplan/alerts';
import type { PrismaClient } from '../generated/prisma/client';
import { fenced, type Lease } from '../leases/fence';
import { timestampText } from './rows';

export class PrismaDigestStore implements DigestStore {
  constructor(private readonly prisma: PrismaClient) {}

  of(clusterId: number): Promise<DigestRecord[]> {
    return this.prisma.$queryRaw`
      SELECT receiver, schedule, error, round(extract(epoch FROM due_after) * 1000)::float8 AS "dueAfter",
             round(extract(epoch FROM sent_at) * 1000)::float8 AS "sentAt"
      FROM receiver_digests WHERE cluster_id = ${clusterId} ORDER BY receiver`;
  }

  save(lease: Lease, records: readonly DigestRecord[]): Promise<void> {
    return fenced(this.prisma, lease, async (tx) => {
      await tx.$executeRaw`DELETE FROM receiver_digests WHERE cluster_id = ${lease.clusterId}`;
      await tx.$executeRaw`
        INSERT INTO receiver_digests (cluster_id, receiver, schedule, due_after, sent_at, error)
        SELECT ${lease.clusterId}::int, * FROM unnest(
          ${records.map(({ receiver }) => receiver)}::text[],
          ${records.map(({ schedule }) => schedule)}::text[],
          ${records.map(({ dueAfter }) => timestampText(dueAfter))}::text[]::timestamp[],
          ${records.map(({ sentAt }) => timestampText(sentAt ?? undefined))}::text[]::timestamp[],
          ${records.map(({ error }) => error)}::text[])`;
    });
  }
}
