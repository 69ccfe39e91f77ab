import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Clusters } from '../clusters/clusters';
import { registerScrapedGauge } from '../operations/scraped-gauge';
import { Rollups } from './rollups';

@Injectable()
export class BackfillMetrics {
  constructor(clusters: Clusters, rollups: Rollups, registry: Registry) {
    const filling = clusters.all.flatMap((cluster) => {
      const backfill = rollups.backfillOf(cluster);
      return backfill ? { cluster: cluster.name, backfill } : [];
    });
    registerScrapedGauge(
      registry,
      {
        name: 'bayplan_prometheus_hours',
        help: 'The hours of the retention, by whether their usage has been read from Prometheus',
        labelNames: ['cluster', 'state'],
      },
      (gauge) => {
        for (const { cluster, backfill } of filling) {
          if (!backfill.progress) continue;
          const { hoursWanted, hoursRead, hoursEmpty } = backfill.progress;
          const hours = { filled: hoursRead - hoursEmpty, empty: hoursEmpty, pending: hoursWanted - hoursRead };
          for (const [state, count] of Object.entries(hours)) gauge.set({ cluster, state }, count);
        }
      },
    );
    const failures = new Counter({
      name: 'bayplan_prometheus_failures_total',
      help: 'Failed attempts to read past usage from Prometheus',
      labelNames: ['cluster'],
      registers: [registry],
      collect() {
        failures.reset();
        for (const { cluster, backfill } of filling) failures.inc({ cluster }, backfill.failures);
      },
    });
  }
}
