import { Injectable } from '@nestjs/common';
import type { Cluster } from '@bayplan/api/clusters';
import { formatTime } from '@bayplan/cluster';
import type { ObservedCluster } from './observed-cluster';

@Injectable()
export class ClusterReports {
  of(cluster: ObservedCluster): Cluster {
    const { view } = cluster;
    return {
      name: cluster.name,
      origin: cluster.source.origin,
      state: cluster.state,
      staleReason: cluster.staleReason ?? null,
      lastContact: formatTime(cluster.lastContact),
      recordedThrough: null,
      version: view.info?.version ?? null,
      nodes: view.count('Node'),
      pods: view.count('Pod'),
      unreadKinds: [...(view.info?.unreadKinds ?? [])],
      warnings: cluster.warnings,
    };
  }
}
