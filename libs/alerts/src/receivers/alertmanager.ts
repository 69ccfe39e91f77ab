import { alertmanagerNameOf } from '@bayplan/api/alertmanager-labels';
import type { Severity } from '@bayplan/api/findings';
import { describeOrigin } from '@bayplan/api/incident-wording';
import { asOfNow, toldSeverity, type Notification, type NotifiedAlert } from '../messages/notification';
import { splitIntoBodies, type ReceiverFormat } from './format';

const API_PATH = '/api/v2/alerts';
/** An `endsAt` must be in the past by Alertmanager's clock, which may be behind. */
const CLOCK_SKEW_MS = 1000;

const known = (fields: Record<string, string | null | undefined>) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

function entriesOf({ type, grouping, cluster, time, links }: Notification, alert: NotifiedAlert): object[] {
  const { finding, firedAt, previousSeverity, incident, labels = {} } = alert;
  const carried = Object.fromEntries(Object.entries(labels).map(([key, value]) => [alertmanagerNameOf(key), value]));
  const [fix] = alert.cleared ? [] : finding.fixes;
  // Labels are the identity, so nothing that changes with the placement is one.
  const entry = (severity: Severity, ended: boolean) => ({
    labels: known({
      ...carried,
      alertname: finding.rule,
      source: 'bayplan',
      finding: finding.id,
      severity,
      cluster,
      namespace: finding.namespace,
      workload_kind: finding.workload?.kind,
      workload: finding.workload?.name,
      node: finding.node,
      test: grouping === 'test' ? 'true' : undefined,
    }),
    annotations: known({
      summary: asOfNow(alert, finding.summary),
      description: asOfNow(alert, finding.message),
      current_severity: finding.severity,
      fix: fix && `${fix.title.replace(/\.$/, '')}. ${fix.outcome}`,
      fix_command: fix?.command,
      fix_checked_at: fix?.checkedAt,
      map_url: links.map(firedAt, finding),
      runbook_url: links.rule(finding),
      incident: incident && describeOrigin(incident),
      incident_url: incident && links.incident(incident),
    }),
    startsAt: new Date(firedAt).toISOString(),
    ...(ended && { endsAt: new Date(Math.max(firedAt, time - CLOCK_SKEW_MS)).toISOString() }),
    generatorURL: links.freshCheck(finding),
  });
  const severity = toldSeverity(alert);
  const replaced = previousSeverity && previousSeverity !== severity ? [entry(previousSeverity, true)] : [];
  return [...replaced, entry(severity, type === 'resolved')];
}

export const alertmanager: ReceiverFormat = {
  spacingMs: 0,
  // It resolves an alert that it has not been sent for five minutes.
  resendMs: 60_000,
  routesByWorkload: true,
  render: (notification) =>
    splitIntoBodies(
      notification.alerts,
      (alert) => entriesOf(notification, alert),
      (entries) => entries,
    ),
  headers: () => ({}),
  failureOf: (status) => (status === 400 || status === 413 || status === 422 ? 'refused' : 'retry'),

  address(url) {
    const address = new URL(url);
    const path = url.pathname.replace(/\/+$/, '');
    address.pathname = path.endsWith(API_PATH) ? path : path + API_PATH;
    return address;
  },
};
