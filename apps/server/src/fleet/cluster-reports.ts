import { Injectable } from '@nestjs/common';
import type { Cluster } from '@bayplan/api/clusters';
import type { NamespaceSet } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { sizeWarning, usageKeptFrom } from '@bayplan/history';
import { steadyNow } from '../clock';
import type { ClusterHistory } from '../history/cluster-history';
import { Histories } from '../history/histories';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { Rollups } from '../rollups/rollups';
import { partialDumpWarnings } from '@bayplan/analysis/wording';

function reachOf({ reach, sizeBytes }: ClusterHistory): Cluster['history'] {
  if (reach?.keptFrom === undefined) return null;
  const now = steadyNow();
  return {
    keptFrom: formatTime(reach.keptFrom),
    limitedBy: reach.limitedBy,
    usageKeptFrom: formatTime(usageKeptFrom(reach, now)),
    full: sizeWarning(reach, now) !== undefined,
    maxAgeSeconds: Number.isFinite(reach.maxAgeMs) ? reach.maxAgeMs / 1000 : null,
    maxSizeBytes: reach.maxSizeBytes,
    sizeBytes: sizeBytes ?? null,
  };
}

/** Warnings quote objects of any namespace, and are for whoever runs Bayplan. */
export const reportWithin = (report: Cluster, visible: NamespaceSet): Cluster =>
  visible.isAll
    ? report
    : { ...report, warnings: [], missingPods: report.missingPods && 'This file may be a partial dump.' };

@Injectable()
export class ClusterReports {
  constructor(
    private readonly histories: Histories,
    private readonly rollups: Rollups,
  ) {}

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
      history: history ? reachOf(history) : null,
      prometheus: this.rollups.backfillOf(cluster)?.progress ?? null,
      role: history?.role ?? null,
      version: view.info?.version ?? null,
      nodes: view.count('Node'),
      pods: view.count('Pod'),
      unreadKinds: [...(view.info?.unreadKinds ?? [])],
      missingPods: partialDumpWarnings(view)[0] ?? null,
      warnings: [...cluster.warnings, ...(history?.warnings ?? [])],
    };
  }
}
