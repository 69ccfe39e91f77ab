import { randomBytes } from 'node:crypto';
import type { Hold } from '@bayplan/api/alerts';
import type { Finding, Severity } from '@bayplan/api/findings';

/** A finding before its causes and fixes are worked out. */
export type BareFinding = Omit<Finding, 'message' | 'causes' | 'fixes' | 'detailed'>;

/** Whether a finding is at least this severe. Receivers differ in what they take, so each severity has its own clock. */
export interface Level {
  readonly severity: Severity;
  readonly holds: boolean;
  readonly since: number;
  /** Follows `holds`, once that has lasted. */
  readonly firing: boolean;
  readonly firingChangedAt: number;
}

/** What a receiver knows of an alert, from when it hears it fire until it hears it resolve. */
export interface Told {
  readonly receiver: string;
  readonly severity: Severity;
  readonly at: number;
  /** A request got no answer, so the receiver is owed the alert if it fires, and the resolution if it does not. */
  readonly unsure?: true;
}

/** How things stood while the finding last held, to tell a cure from a loss of nodes. */
export interface Baseline {
  readonly eligibleNodes: number;
  readonly crowding?: { readonly topologyKey: string; readonly eligibleDomains: number; readonly fullestShare: number };
  /** Those that the finding could do without, since it held although they were not read. */
  readonly unreadKinds?: readonly string[];
}

interface AlertEvent {
  readonly time: number;
  readonly type: 'pending' | 'held' | 'fired' | 'worsened' | 'eased' | 'resolved';
  readonly severity?: Severity;
  readonly hold?: Hold;
}

/** An alert's part in an incident. */
export interface IncidentTie {
  readonly id: string;
  /** It says that replicas are missing, is a side effect of that, or had fired before and is about something else. */
  readonly role: 'outage' | 'effect' | 'prior';
}

/** One spell of one finding. It is replaced on every change, so a new object is one that must be saved. */
export interface AlertRecord {
  readonly id: string;
  /** As it last was at `severity`. */
  readonly finding: Finding;
  /** The worst that it has fired at. */
  readonly severity: Severity;
  /** As it is now, while it is open and better or worse than `severity`. */
  readonly latest?: Finding;
  /** Since when the finding has not held at all. */
  readonly clearedAt?: number;
  /** Those of its subject, for routing. */
  readonly labels: Readonly<Record<string, string>>;
  /** Those of its subject that an Alertmanager knows it by, or will once it is told. */
  readonly carried?: readonly { readonly receiver: string; readonly labels: AlertRecord['labels'] }[] | undefined;
  /** It was there when Bayplan first looked. */
  readonly initial: boolean;
  readonly startedAt: number;
  readonly firedAt?: number;
  readonly resolvedAt?: number;
  /** Worst first. */
  readonly levels: readonly Level[];
  readonly hold?: Hold;
  readonly rolloutSince?: number;
  readonly baseline?: Baseline;
  readonly incident?: IncidentTie;
  /** What receivers will know once their queues are empty. */
  readonly told: readonly Told[];
  /** What they have accepted. A resolved alert that has any is still owed to somebody. */
  readonly taken: readonly Told[];
  readonly history: readonly AlertEvent[];
}

/** Unique, and sorts by time. */
export const newId = (time: number): string =>
  Math.floor(time).toString(16).padStart(12, '0') + randomBytes(8).toString('hex');

export const undetailed = (finding: BareFinding): Finding => ({
  ...finding,
  message: finding.summary,
  causes: [],
  fixes: [],
  detailed: false,
});

export function newAlert(
  finding: BareFinding,
  about: Pick<AlertRecord, 'labels' | 'initial'>,
  now: number,
): AlertRecord {
  const { severity } = finding;
  const history = [{ time: now, type: 'pending', severity } as const];
  return {
    id: newId(now),
    finding: undetailed(finding),
    severity,
    ...about,
    startedAt: now,
    levels: [],
    told: [],
    taken: [],
    history,
  };
}

const EVENTS_KEPT_AT_EACH_END = 20;

export function withEvent(alert: AlertRecord, event: AlertEvent): AlertRecord {
  const history = [...alert.history, event];
  if (history.length > 2 * EVENTS_KEPT_AT_EACH_END) history.splice(EVENTS_KEPT_AT_EACH_END, 1);
  return { ...alert, history };
}

export const toldTo = (alert: AlertRecord, receiver: string): Told | undefined =>
  alert.told.find((told) => told.receiver === receiver);

export const takenBy = (alert: AlertRecord, receiver: string): Told | undefined =>
  alert.taken.find((taken) => taken.receiver === receiver);

export const carriedTo = (alert: AlertRecord, receiver: string): AlertRecord['labels'] =>
  alert.carried?.find((carried) => carried.receiver === receiver)?.labels ?? {};

/** With that receiver's entry replaced, added or removed. */
export const withEntry = (entries: readonly Told[], receiver: string, entry: Told | undefined): Told[] =>
  [...entries.filter((other) => other.receiver !== receiver), ...(entry ? [entry] : [])].sort((a, b) =>
    a.receiver < b.receiver ? -1 : 1,
  );

export const findingNow = (alert: AlertRecord): Finding => alert.latest ?? alert.finding;

export const withFinding = (alert: AlertRecord, finding: Finding): AlertRecord =>
  finding.severity === alert.severity ? { ...alert, finding, latest: undefined } : { ...alert, latest: finding };

/** "shop/Deployment/web", "node/node-a" or "pod/shop/debug"; empty for the cluster itself. */
export function subjectOf({ workload, node, pod }: BareFinding): string {
  if (workload) return `${workload.namespace}/${workload.kind}/${workload.name}`;
  return node ? `node/${node}` : pod ? `pod/${pod}` : '';
}
