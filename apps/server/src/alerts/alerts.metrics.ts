import { Counter, type Registry } from 'prom-client';
import type { Outcome } from '@bayplan/alerts';
import { SEVERITIES } from '@bayplan/analysis/findings';
import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { scopeTypeSchema } from '@bayplan/api/incidents';
import { registerScrapedGauge } from '../operations/scraped-gauge';
import type { ClusterAlerts } from './cluster-alerts';
import { severityOf, stateOf } from './describe';

const RESULTS = { delivered: 'delivered', retry: 'retried', gone: 'retried', refused: 'failed' } as const;

/** Gives the function that counts an attempt at delivery. A standby has no series for a cluster. */
export function registerAlertMetrics(
  registry: Registry,
  receivers: () => readonly ReceiverConfig[],
  clusters: () => readonly ClusterAlerts[],
): (receiver: string, outcome: Outcome) => void {
  const collected = () =>
    clusters().flatMap(({ session, options: { cluster, channels } }) =>
      session ? { cluster: cluster.name, receivers: channels.map(({ receiver }) => receiver), session } : [],
    );

  registerScrapedGauge(
    registry,
    { name: 'bayplan_alerts', help: 'Open alerts.', labelNames: ['cluster', 'state', 'severity'] },
    (gauge) => {
      for (const { cluster, session } of collected()) {
        for (const state of ['pending', 'firing'])
          for (const severity of SEVERITIES) gauge.set({ cluster, state, severity }, 0);
        for (const alert of session.alerts())
          gauge.inc({ cluster, state: stateOf(alert), severity: severityOf(alert) });
      }
    },
  );

  registerScrapedGauge(
    registry,
    { name: 'bayplan_incidents_open', help: 'Open incidents.', labelNames: ['cluster', 'scope'] },
    (gauge) => {
      for (const { cluster, session } of collected()) {
        for (const scope of scopeTypeSchema.options) gauge.set({ cluster, scope }, 0);
        for (const { endedAt, scope } of session.incidents.tracker.incidents)
          if (endedAt === undefined) gauge.inc({ cluster, scope: scope.type });
      }
    },
  );

  registerScrapedGauge(
    registry,
    { name: 'bayplan_alert_messages_queued', help: 'Messages in the outbox.', labelNames: ['cluster', 'receiver'] },
    (gauge) => {
      for (const { cluster, receivers, session } of collected()) {
        for (const { name } of receivers) gauge.set({ cluster, receiver: name }, session.queued(name));
      }
    },
  );

  registerScrapedGauge(
    registry,
    {
      name: 'bayplan_alert_receiver_failing',
      help: '1 where the latest attempt failed, or a message that failed still waits.',
      labelNames: ['cluster', 'receiver'],
    },
    (gauge) => {
      for (const { cluster, receivers, session } of collected()) {
        for (const { name } of receivers) gauge.set({ cluster, receiver: name }, Number(session.isFailing(name)));
      }
    },
  );

  const attempts = new Counter({
    name: 'bayplan_alert_delivery_attempts_total',
    help: 'Requests to receivers. One is retried where the receiver is at fault, and failed where it refused the message.',
    labelNames: ['receiver', 'result'],
    registers: [registry],
    collect() {
      for (const { name } of receivers())
        for (const result of Object.values(RESULTS)) this.inc({ receiver: name, result }, 0);
    },
  });
  return (receiver, { result }) => attempts.inc({ receiver, result: RESULTS[result] });
}
