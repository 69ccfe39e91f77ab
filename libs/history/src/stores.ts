import type { PrismaClient } from './generated/prisma/client';
import { LeaseStore } from './leases/lease-store';

/**
 * Stores run in the database's thread, and are called through `Database`. So each public method is asynchronous,
 * and takes and gives only what `structuredClone` can copy.
 */
export const createStores = (prisma: PrismaClient) => ({
  leases: new LeaseStore(prisma),
});

export type Stores = ReturnType<typeof createStores>;
