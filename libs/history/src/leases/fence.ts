import { LeaseLostError } from '../database/errors';
import type { Prisma, PrismaClient } from '../generated/prisma/client';

/** The right to write a cluster's rows, for as long as no later epoch has been given out. */
export interface Lease {
  readonly clusterId: number;
  readonly epoch: number;
}

export type Transaction = Prisma.TransactionClient;

/** With a cluster's ID, the advisory lock that its writers share. */
export const WRITERS_LOCK = 0x62617901;

/** A transaction that commits only under the current lease; otherwise it throws a LeaseLostError. */
export function fenced<T>(prisma: PrismaClient, lease: Lease, write: (tx: Transaction) => Promise<T>): Promise<T> {
  return prisma.$transaction(async (tx) => {
    // The lock comes first: a new holder raises the epoch and then clears out whoever has the lock.
    await tx.$executeRaw`
      SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
             pg_advisory_xact_lock_shared(${WRITERS_LOCK}::int, ${lease.clusterId}::int)`;
    const held = await tx.lease.count({ where: { clusterId: lease.clusterId, epoch: lease.epoch } });
    if (held === 0) throw new LeaseLostError();
    return write(tx);
  });
}
