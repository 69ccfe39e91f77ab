import { SignOutStore } from './access/sign-out-store';
import { AlertSearchStore } from './alerts/alert-search-store';
import { PrismaAlertStore } from './alerts/alert-store';
import { PrismaDigestStore } from './alerts/digest-store';
import { PrismaExposureStore } from './alerts/exposure-store';
import { SilenceStore } from './alerts/silence-store';
import { SearchStore } from './search/search-store';
import type { PrismaClient } from './generated/prisma/client';
import { IncidentStore } from './incidents/incident-store';
import { LeaseStore } from './leases/lease-store';
import { ObjectiveStore } from './objectives/objective-store';
import { RemovalStore } from './removals/removal-store';
import { RollupStore } from './rollups/rollup-store';
import { CheckpointStore } from './log/checkpoint-store';
import { LogStore } from './log/log-store';
import { LimitsStore } from './retention/limits-store';
import { RetentionStore } from './retention/retention-store';

/**
 * Stores run in the database's thread, and are called through `Database`. So each public method is asynchronous,
 * and takes and gives only what `structuredClone` can copy.
 */
export const createStores = (prisma: PrismaClient) => ({
  leases: new LeaseStore(prisma),
  log: new LogStore(prisma),
  checkpoints: new CheckpointStore(prisma),
  search: new SearchStore(prisma),
  removals: new RemovalStore(prisma),
  limits: new LimitsStore(prisma),
  retention: new RetentionStore(prisma),
  rollups: new RollupStore(prisma),
  alerts: new PrismaAlertStore(prisma),
  alertSearch: new AlertSearchStore(prisma),
  digests: new PrismaDigestStore(prisma),
  incidents: new IncidentStore(prisma),
  silences: new SilenceStore(prisma),
  exposure: new PrismaExposureStore(prisma),
  objectives: new ObjectiveStore(prisma),
  signOuts: new SignOutStore(prisma),
});

export type Stores = ReturnType<typeof createStores>;
