import { collectDefaultMetrics, Counter, Registry } from 'prom-client';
import { clusterSchema } from '@bayplan/api/clusters';
import { clockLeadMs } from '../clock';
import type { Clusters } from '../clusters/clusters';
import { registerScrapedGauge } from './scraped-gauge';

// promtool refuses these, since they are gauges with a counter's suffix.
const MISNAMED = ['nodejs_active_handles_total', 'nodejs_active_requests_total', 'nodejs_active_resources_total'];

export function createRegistry({ all }: Clusters): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED) registry.removeSingleMetric(name);

  registerScrapedGauge(
    registry,
    {
      name: 'bayplan_cluster_state',
      help: "1 for the cluster's present state, else 0",
      labelNames: ['cluster', 'state'],
    },
    (gauge) => {
      for (const cluster of all) {
        for (const state of clusterSchema.shape.state.options) {
          gauge.set({ cluster: cluster.name, state }, Number(cluster.state === state));
        }
      }
    },
  );
  registerScrapedGauge(
    registry,
    {
      name: 'bayplan_clock_lead_seconds',
      help: "How far Bayplan's times are ahead of the system's clock, after that has stepped back",
      labelNames: [],
    },
    (gauge) => gauge.set(clockLeadMs() / 1000),
  );
  const changes = new Counter({
    name: 'bayplan_changes_total',
    help: 'Changes to placement that were seen',
    labelNames: ['cluster'],
    registers: [registry],
  });
  for (const cluster of all) {
    const own = changes.labels(cluster.name);
    own.inc(0);
    cluster.observe({ changed: () => own.inc() });
  }
  return registry;
}
