/** Where a rollup's figures come from. These bits are stored. */
export const ORIGIN = {
  metricsApi: 1,
  /** Its readings. */
  prometheus: 2,
  /** Peaks, throttling and kills, beside the readings of the metrics API. */
  prometheusDetail: 4,
  /** Prometheus could not say whose the pods that are gone were. */
  withoutOwners: 8,
} as const;
