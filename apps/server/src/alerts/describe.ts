import {
  digestOf,
  findingNow,
  findingToSilence,
  silencesOver,
  silenceState,
  type AlertRecord,
  type DigestRecord,
  type SilenceRecord,
} from '@bayplan/alerts';
import type {
  Alert,
  AlertDetail,
  AlertMarks,
  ReceiverHealth,
  Risk,
  Silence,
  WorkloadExposure,
} from '@bayplan/api/alerts';
import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { nextDigestAt } from '@bayplan/api/digest-config';
import { faultOfSilence } from '@bayplan/api/silence-faults';
import { parseWorkloadKey } from '@bayplan/cluster';
import { formatTime } from '@bayplan/format';
import { groupBy, sumOf } from '@bayplan/common';
import type { ExposureTotal, StoredDelivery } from '@bayplan/history';

export const stateOf = ({ firedAt, resolvedAt }: AlertRecord): Alert['state'] =>
  resolvedAt !== undefined ? 'resolved' : firedAt !== undefined ? 'firing' : 'pending';

export const severityOf = ({ latest, severity }: AlertRecord): Alert['severity'] => latest?.severity ?? severity;

export function describeAlert(alert: AlertRecord, silences: readonly SilenceRecord[], now: number): Alert {
  const state = stateOf(alert);
  return {
    id: alert.id,
    state,
    severity: severityOf(alert),
    worstSeverity: alert.severity,
    finding: findingNow(alert),
    startedAt: formatTime(alert.startedAt),
    firedAt: formatTime(alert.firedAt),
    clearedAt: formatTime(alert.clearedAt),
    resolvedAt: formatTime(alert.resolvedAt),
    hold: alert.hold ?? null,
    incidentId: alert.incident && alert.incident.role !== 'prior' ? alert.incident.id : null,
    silencedBy: state === 'resolved' ? [] : silencesOver(findingToSilence(alert), silences, now).map(({ id }) => id),
  };
}

export const describeHistory = ({ history }: AlertRecord): AlertDetail['history'] =>
  history.map(({ time, type, severity = null, hold = null }) => ({ time: formatTime(time), type, severity, hold }));

export function describeDelivery(delivery: StoredDelivery): AlertDetail['deliveries'][number] {
  const { id, receiver, type, state, attempts, error } = delivery;
  const lastAttemptAt = formatTime(delivery.lastAttemptAt?.getTime());
  return { id, receiver, type, state, attempts, createdAt: delivery.createdAt.toISOString(), lastAttemptAt, error };
}

export const describeMark = ({ count, worst }: { count: number; worst: AlertRecord }): AlertMarks['items'][number] => ({
  time: formatTime(worst.firedAt ?? worst.startedAt),
  count,
  severity: worst.severity,
  alertId: worst.id,
  findingId: worst.finding.id,
  rule: worst.finding.rule,
  workload: worst.finding.workload,
  summary: worst.finding.summary,
  resolvedAt: formatTime(worst.resolvedAt),
});

export const describeSilence = (silence: SilenceRecord, now: number): Silence => ({
  ...silence,
  state: silenceState(silence, now),
  fault: faultOfSilence(silence.match)?.message ?? null,
  startsAt: formatTime(silence.startsAt),
  endsAt: formatTime(silence.endsAt),
});

export const minutesOf = (ms: number): number => Math.round(ms / 600) / 100;

/** A moment that rounds to nothing, such as between two replicas of a rollout, is listed only while it lasts. */
export const describeExposure = (
  totals: readonly ExposureTotal[],
  isCounted: (risk: Risk) => boolean,
): WorkloadExposure[] =>
  [...groupBy(totals, ({ workload }) => workload)].flatMap(([key, own]) => {
    const minutesByRisk = { 'single-replica': 0, node: 0, zone: 0, domain: 0, quorum: 0, down: 0 };
    for (const { risk, exposedMs } of own) if (isCounted(risk)) minutesByRisk[risk] = minutesOf(exposedMs);
    const exposedMinutes = Number(sumOf(Object.values(minutesByRisk), (minutes) => minutes).toFixed(2));
    const risk = own.find(({ isLatest }) => isLatest)?.risk ?? null;
    const isListed = exposedMinutes > 0 || (risk !== null && isCounted(risk));
    return isListed ? { workload: parseWorkloadKey(key), exposedMinutes, minutesByRisk, risk } : [];
  });

export function describeDigest(receiver: ReceiverConfig, records: readonly DigestRecord[]): ReceiverHealth['digest'] {
  const [schedule, record] = [digestOf(receiver), records.find((one) => one.receiver === receiver.name)];
  if (!schedule || !record) return undefined;
  const { dueAfter, sentAt, error } = record;
  return { dueAt: formatTime(nextDigestAt(schedule, dueAfter)), lastSentAt: formatTime(sentAt ?? undefined), error };
}
