// What a source of usage feeds to a workload's rollup. Whatever it leaves out is unknown, not zero.
import type { ContainerUsage } from '@bayplan/cluster';
import { MINUTE_MS } from '@bayplan/common';

/** Long enough for a slow JVM, seen through a rate over five minutes. */
export const STARTUP_MS = 10 * MINUTE_MS;

/** When a reading was taken, and what it counts for. */
export interface Reading {
  readonly time: number;
  /** The seconds between readings, so that percentiles stay true to time when the interval changes. */
  readonly weight: number;
  /** Set where CPU is a mean: the part of the weight for which a replica was at its `peakCpuMillis`. */
  readonly peakWeight?: number;
  /** By default, the metrics API. */
  readonly origin?: 'prometheus' | undefined;
  /** The time before it that it covers. */
  readonly coversMs: number;
  /** Set where an OOM kill in that time would not have been seen. */
  readonly killsUnread?: boolean;
}

/** What may be known of one container of one pod, beyond its usage, in the time that a reading covers. */
export interface ReplicaDetail {
  /** The container's. */
  readonly name: string;
  /** Since the container last started, or else since its pod did. */
  readonly ageMs?: number;
  readonly peakCpuMillis?: number;
  readonly peakMemoryBytes?: number;
  /** How far the two CFS counters rose. A container without a CPU limit has none. */
  readonly cfs?: { readonly periods: number; readonly throttledPeriods: number };
}

export interface ReplicaUsage extends ContainerUsage, ReplicaDetail {
  /** Tells the replicas apart from one reading to the next. */
  readonly pod: string;
}

export const isStarting = ({ ageMs = Infinity }: ReplicaDetail): boolean => ageMs <= STARTUP_MS;
