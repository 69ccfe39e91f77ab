import type { Delivery, Hold } from '@bayplan/api/alerts';
import type { Finding, Severity } from '@bayplan/api/findings';
import { carriedTo, findingNow, toldTo, type BareFinding } from '../model/alert';
import type { IncidentNews, IncidentState } from '../model/incident';
import type { Links } from './links';
import { compareSeverity, worseOf } from '../model/severity';
import type { Group } from '../stages/group';
import type { Notice } from '../stages/notice';

export interface NotifiedAlert {
  readonly alertId: string;
  readonly reason: Notice['reason'];
  readonly finding: Finding;
  readonly firedAt: number;
  /** Those of its subject that this receiver knows it by. */
  readonly labels?: Readonly<Record<string, string>>;
  /** What this receiver was last told. */
  readonly previousSeverity?: Severity;
  /** Of one that is only sent again: the severity that identifies it to the receiver, whatever it is now. */
  readonly knownAs?: Severity;
  /** Of a resolved one: what remains of the finding, below what this receiver takes. */
  readonly remainder?: BareFinding;
  readonly resolvedAt?: number;
  /** Of an open one whose finding is gone, so that its text is of the past: why it stays open. */
  readonly cleared?: Hold | 'resolving';
  readonly incident?: IncidentState;
}

/** What to tell one receiver, before it is put in that receiver's form. */
export interface Notification {
  readonly type: Delivery['type'];
  readonly grouping: Group['reason'] | 'test';
  readonly cluster: string;
  readonly time: number;
  /** Worst first. */
  readonly alerts: readonly NotifiedAlert[];
  /** Set where the message is about them, and the alerts are its details. */
  readonly incidents?: readonly IncidentNews[];
  readonly links: Links;
  /** As little as will do, for a receiver that has refused the full message. */
  readonly isPlain?: boolean;
}

export function notified({ alert, reason }: Notice, receiver: string, current?: BareFinding): NotifiedAlert {
  const told = toldTo(alert, receiver);
  const common = {
    alertId: alert.id,
    reason,
    firedAt: alert.firedAt ?? alert.startedAt,
    labels: carriedTo(alert, receiver),
  };
  if (reason === 'resolved') {
    const { resolvedAt } = alert;
    const finding = { ...alert.finding, severity: told?.severity ?? alert.severity };
    const remainder = resolvedAt === undefined ? current : undefined;
    return { ...common, finding, previousSeverity: told?.severity, remainder, resolvedAt };
  }
  const previousSeverity = told?.unsure ? undefined : told?.severity;
  const cleared = alert.clearedAt === undefined ? undefined : (alert.hold ?? 'resolving');
  return { ...common, finding: findingNow(alert), previousSeverity, cleared };
}

/** What the receiver knows it as afterwards. It does not go down, or each return to the worse would page again. */
export const toldSeverity = ({ finding, previousSeverity, knownAs }: NotifiedAlert): Severity =>
  knownAs ?? worseOf(finding.severity, previousSeverity ?? finding.severity);

const STILL_OPEN = {
  resolving: 'It resolves if it stays away.',
  rollout: 'The alert stays open while a rollout is under way.',
  'short-of-replicas': 'The alert stays open, since the workload is short of replicas.',
  'nodes-ineligible': 'The alert stays open, since nodes that the workload could use are unavailable.',
} as const;

/** A text of the finding, marked where it is of the past. */
export function asOfNow({ cleared }: NotifiedAlert, text: string): string {
  if (cleared === 'kind-unread') return `When last seen: ${text} Bayplan is forbidden to read what this rests on.`;
  return cleared ? `No longer so: ${text} ${STILL_OPEN[cleared]}` : text;
}

export const worstFirst = (
  { finding: a }: { finding: BareFinding },
  { finding: b }: { finding: BareFinding },
): number => compareSeverity(a.severity, b.severity) || (a.id < b.id ? -1 : Number(a.id > b.id));
