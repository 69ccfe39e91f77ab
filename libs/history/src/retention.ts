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
  while (!signal?.aborted && !(await database.retention.pruneStep(lease, before)));
  return { sizeBytes: logBytes + otherBytes, othersBefore: otherBytes > maxSizeBytes / 2 ? before : byAge };
}
