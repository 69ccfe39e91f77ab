import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { UserError, type ClusterView, type Past, type UsageSample } from '@bayplan/cluster';
import { Clusters } from './clusters';
import type { ObservedCluster } from './observed-cluster';

/** A cluster at one instant: all that an analysis reads. */
export interface Moment {
  readonly cluster: ObservedCluster;
  /** Undefined for the present. */
  readonly at: number | undefined;
  /** The present's changes between ticks: fork it before yielding or awaiting. */
  readonly view: ClusterView;
  readonly usage: UsageSample | undefined;
  /** The history up to this instant. */
  readonly past: Past | undefined;
}

@Injectable()
export class Moments {
  constructor(private readonly clusters: Clusters) {}

  async open(clusterName: string, at?: string): Promise<Moment> {
    const cluster = this.clusters.named(clusterName);
    if (at !== undefined) throw new UserError(`The cluster "${cluster.name}" has no history.`);
    // Half a list would pass for a cluster with fewer pods and findings than it has.
    if (!cluster.hasSynced) {
      const why = cluster.staleReason ?? 'it is still being listed';
      throw new ServiceUnavailableException(`The cluster "${cluster.name}" has not been read yet: ${why}`);
    }
    return { cluster, at: undefined, view: cluster.view, usage: cluster.usage, past: undefined };
  }
}
