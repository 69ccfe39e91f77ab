import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { type ClusterView, type Past, type UsageSample } from '@bayplan/cluster';
import { RecordedPast } from '@bayplan/history';
import { steadyNow } from '../clock';
import { Histories } from '../history/histories';
import { Rollups } from '../rollups/rollups';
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
  constructor(
    private readonly clusters: Clusters,
    private readonly histories: Histories,
    private readonly rollups: Rollups,
  ) {}

  async open(clusterName: string, at?: string, signal?: AbortSignal): Promise<Moment> {
    const cluster = this.clusters.named(clusterName);
    if (at !== undefined) return this.#openPast(cluster, Date.parse(at), signal);
    // Half a list would pass for a cluster with fewer pods and findings than it has.
    if (!cluster.hasSynced) {
      const why = cluster.staleReason ?? 'it is still being listed';
      throw new ServiceUnavailableException(`The cluster "${cluster.name}" has not been read yet: ${why}`);
    }
    return { cluster, at: undefined, view: cluster.view, usage: cluster.usage, past: this.histories.of(cluster)?.past };
  }

  async #openPast(cluster: ObservedCluster, at: number, signal: AbortSignal | undefined): Promise<Moment> {
    const reader = this.histories.require(cluster).reader();
    const view = await reader.at(at, steadyNow(), signal);
    const usage = await this.rollups.usageAt(cluster, view, at);
    return { cluster, at, view, usage, past: new RecordedPast(reader, view, at) };
  }
}
