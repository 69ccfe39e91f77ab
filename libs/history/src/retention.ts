import type { Lease } from './leases/fence';
import type { Recorder } from './recording/recorder';
import type { Stores } from './stores';

export interface Retention {
  readonly maxAgeMs: number;
  /** Of the whole database, whichever clusters it holds. */
  readonly maxSizeBytes: number;
}

interface Pruning {
  readonly database: Stores;
  readonly recorder: Recorder;
  readonly lease: Lease;
  readonly signal?: AbortSignal;
}

/** Long enough that a collector which is only restarting never finds its lease borrowed. */
const ABANDONED_MS = 3_600_000;

async function pruneLog(database: Stores, lease: Lease, before: number, signal?: AbortSignal): Promise<void> {
  let done = false;
  while (!done && !signal?.aborted) done = await database.retention.pruneStep(lease, before);
}

/** A cluster that nobody collects any more would otherwise keep its log for ever. Its last state stays. */
async function pruneAbandoned(database: Stores, before: number, now: number, signal?: AbortSignal): Promise<void> {
  for (const { id, name, publicUrl, collected } of await database.leases.clusters()) {
    const extent = collected ? undefined : await database.log.extent(id);
    if (!extent || extent.recordedThrough > now - ABANDONED_MS) continue;
    if (Math.min(before, extent.recordedThrough) - extent.keptFrom < ABANDONED_MS) continue;
    const lease = await database.leases.acquire({ clusterId: id, name, publicUrl: publicUrl ?? undefined });
    if (!lease) continue;
    await pruneLog(database, lease, before, signal).finally(() => database.leases.release(lease));
  }
}

/** Prunes a cluster's log. Gives the size before that, and the time up to which other tables are to be pruned. */
export async function applyRetention(
  { database, recorder, lease, signal }: Pruning,
  { maxAgeMs, maxSizeBytes }: Retention,
  now: number,
): Promise<{ sizeBytes: number; othersBefore: number }> {
  const { logBytes, otherBytes } = await database.retention.sizes();
  // Usage rollups are small and worth more with age, so they yield to size only once they take half of it.
  const budgetBytes = Math.max(maxSizeBytes - otherBytes, maxSizeBytes / 2);
  const byAge = Math.max(0, now - maxAgeMs);
  const bySize = logBytes > budgetBytes ? await database.retention.timeToFit(budgetBytes) : undefined;
  const before = Math.max(byAge, bySize ?? 0);
  await recorder.checkpoint(before);
  await pruneLog(database, lease, before, signal);
  await pruneAbandoned(database, before, now, signal);
  return { sizeBytes: logBytes + otherBytes, othersBefore: otherBytes > maxSizeBytes / 2 ? before : byAge };
}
