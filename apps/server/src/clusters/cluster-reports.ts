import { Injectable } from '@nestjs/common';
import type { Cluster } from '@bayplan/api/clusters';
import { formatTime } from '@bayplan/cluster';
import { Histories } from '../history/histories';
import type { ObservedCluster } from './observed-cluster';

@Injectable()
export class ClusterReports {
  constructor(private readonly histories: Histories) {}

  of(cluster: ObservedCluster): Cluster {
    const { view } = cluster;
    const history = this.histories.of(cluster);
    return {
      name: cluster.name,
      origin: cluster.source.origin,
      state: cluster.state,
      staleReason: cluster.staleReason ?? null,
      lastContactAt: formatTime(cluster.lastContactAt),
      recordedThrough: formatTime(history?.recordedThrough),
      role: history?.role ?? null,
      version: view.info?.version ?? null,
      nodes: view.count('Node'),
      pods: view.count('Pod'),
      unreadKinds: [...(view.info?.unreadKinds ?? [])],
      warnings: [...cluster.warnings, ...(history?.warnings ?? [])],
    };
  }
}
