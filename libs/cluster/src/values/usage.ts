import type { Resources } from './types';

/** CPU may have a fraction of a millicore. Memory is the working set. */
export interface ContainerUsage extends Resources {
  readonly name: string;
}

/** One reading of `metrics.k8s.io`. What is not in it is unknown, not zero. */
export interface UsageSample {
  readonly time: number;
  /** Set where the pods' usage came from there, since the metrics API gave none. */
  readonly origin?: 'prometheus';
  /** The time that it stands for, where that is not the polling interval: a rollup's, or the demo's made-up past. */
  readonly resolutionMs?: number;
  /** By name, in whole numbers. */
  readonly nodes: ReadonlyMap<string, Resources>;
  /** By `objectKey`. */
  readonly pods: Pick<ReadonlyMap<string, readonly ContainerUsage[]>, 'get' | 'size'> &
    Iterable<[string, readonly ContainerUsage[]]>;
}
