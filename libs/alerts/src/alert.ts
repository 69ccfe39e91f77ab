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

/** What a receiver has been sent, until it is sent the resolution. */
interface Told {
  readonly receiver: string;
  readonly severity: Severity;
  readonly at: number;
}

/** How things stood while the finding last held, to tell a cure from a loss of nodes. */
export interface Baseline {
  readonly eligibleNodes: number;
  readonly crowding?: { readonly topologyKey: string; readonly eligibleDomains: number; readonly fullestShare: number };
}

interface AlertEvent {
  readonly time: number;
  readonly type: 'pending' | 'held' | 'fired' | 'worsened' | 'eased' | 'resolved';
  readonly severity?: Severity;
  readonly hold?: Hold;
}

/** One spell of one finding. It is replaced on every change, so a new object is one that must be saved. */
export interface AlertRecord {
  readonly id: string;
  readonly finding: Finding;
  readonly severity: Severity;
  /** Those of its subject, for routing. */
  readonly labels: Readonly<Record<string, string>>;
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
  readonly told: readonly Told[];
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

/** "shop/Deployment/web", "node/node-a" or "pod/shop/debug"; empty for the cluster itself. */
export function subjectOf({ workload, node, pod }: BareFinding): string {
  if (workload) return `${workload.namespace}/${workload.kind}/${workload.name}`;
  return node ? `node/${node}` : pod ? `pod/${pod}` : '';
}
