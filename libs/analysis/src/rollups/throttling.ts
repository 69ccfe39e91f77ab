import type { ByteReader, ByteWriter } from './bytes';
import { isStarting, type ReplicaDetail } from './reading';

/** Of CFS periods. The kubernetes-mixin's CPUThrottlingHigh has the same threshold. */
const THROTTLED_SHARE = 0.25;
/** Only periods in which a container runs are counted, so one that is nearly idle reaches any share by chance. */
const MIN_THROTTLED_SHARE_OF_TIME = 0.01;
const CFS_PERIOD_MS = 100;

const FIELDS = ['readMs', 'throttledMs', 'atStartupMs', 'periods', 'throttledPeriods'] as const;

/** How one container's CPU limit held back its replicas. */
export class Throttling {
  /** The time for which the counters of some replica were read. */
  readMs = 0;
  /** The time in which some replica that had started up was over the threshold. */
  throttledMs = 0;
  /** The same, for replicas that were starting. */
  atStartupMs = 0;
  /** These two leave out start-up. */
  periods = 0;
  throttledPeriods = 0;

  add(replicas: readonly ReplicaDetail[], coversMs: number): void {
    if (!replicas.some(({ cfs }) => cfs)) return;
    const least = (coversMs / CFS_PERIOD_MS) * MIN_THROTTLED_SHARE_OF_TIME;
    const throttled = replicas.filter(
      ({ cfs }) => cfs && cfs.throttledPeriods > Math.max(least, cfs.periods * THROTTLED_SHARE),
    );
    this.readMs += coversMs;
    if (throttled.some(isStarting)) this.atStartupMs += coversMs;
    if (!throttled.every(isStarting)) this.throttledMs += coversMs;
    for (const replica of replicas) {
      if (!replica.cfs || isStarting(replica)) continue;
      this.periods += Math.round(replica.cfs.periods);
      this.throttledPeriods += Math.round(replica.cfs.throttledPeriods);
    }
  }

  merge(other: Throttling): void {
    for (const field of FIELDS) this[field] += other[field];
  }

  write(out: ByteWriter): void {
    for (const field of FIELDS) out.number(this[field]);
  }

  read(input: ByteReader): void {
    for (const field of FIELDS) this[field] = input.number();
  }
}
