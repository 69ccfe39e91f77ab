import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { sameContent } from '@bayplan/common';
import { carriedTo, takenBy, toldTo, type AlertRecord, type BareFinding } from '../model/alert';
import type { IncidentNews } from '../model/incident';
import { isAtLeast } from '../model/severity';
import { route, type Routable } from './route';
import { findingToSilence, silencesOver, type SilenceRecord } from './silence';

/** Something that a receiver is owed. */
export interface Notice {
  readonly alert: AlertRecord;
  readonly reason: 'new' | 'worse' | 'reminder' | 'resolved';
  readonly dueAt: number;
  /** Set where it goes in an incident's message. */
  readonly news?: IncidentNews;
}

/** Why it is owed nothing. */
type SkipReason = 'not-firing' | 'easing' | 'fires-again' | 'already-told' | 'unmatched' | 'excluded' | 'silenced';

export interface Audience {
  readonly cluster: string;
  readonly receiver: ReceiverConfig;
  readonly silences: readonly SilenceRecord[];
  /** The open alert of a finding. */
  readonly openAlert: (findingId: string) => AlertRecord | undefined;
}

function owed(alert: AlertRecord, receiver: ReceiverConfig, now: number): Notice | SkipReason {
  const told = toldTo(alert, receiver.name);
  const own = alert.levels.find(({ severity }) => severity === receiver.minSeverity);
  if (!own) return 'not-firing';
  if (!own.firing) return told && !own.holds ? { alert, reason: 'resolved', dueAt: own.firingChangedAt } : 'not-firing';
  if (!told || told.unsure) {
    const isUncured = own.holds || (alert.hold !== undefined && alert.hold !== 'rollout');
    return isUncured ? { alert, reason: 'new', dueAt: own.firingChangedAt } : 'easing';
  }

  const worst = alert.levels.find((level) => level.firing && level.holds);
  if (worst && !isAtLeast(told.severity, worst.severity)) {
    return { alert, reason: 'worse', dueAt: worst.firingChangedAt };
  }
  const toldAt = Math.max(told.at, takenBy(alert, receiver.name)?.at ?? 0);
  const dueAt = toldAt + ((receiver.type !== 'alertmanager' && receiver.remindAfter) || Infinity);
  if (now < dueAt) return 'already-told';
  return own.holds || alert.hold ? { alert, reason: 'reminder', dueAt } : 'easing';
}

function lateResolution(alert: AlertRecord, dueAt: number, { receiver, openAlert }: Audience): Notice | SkipReason {
  if (!toldTo(alert, receiver.name)) return 'not-firing';
  // Receivers may go by the finding, and would take this for the end of its next alert.
  const next = openAlert(alert.finding.id);
  const isTakenOver =
    next && toldTo(next, receiver.name) && sameContent(carriedTo(next, receiver.name), carriedTo(alert, receiver.name));
  return isTakenOver ? 'fires-again' : { alert, reason: 'resolved', dueAt };
}

/** Undefined where it is routed to the receiver, and not silenced. */
export function whyNotFor(
  alert: AlertRecord | (Routable & { readonly finding: BareFinding }),
  { cluster, receiver, silences }: Audience,
  now: number,
): SkipReason | undefined {
  const routing = route(receiver, cluster, alert);
  if (routing !== 'routed') return routing;
  const finding = 'levels' in alert ? findingToSilence(alert) : alert.finding;
  return silencesOver(finding, silences, now).length > 0 ? 'silenced' : undefined;
}

export function notice(alert: AlertRecord, audience: Audience, now: number): Notice | SkipReason {
  if (alert.resolvedAt !== undefined) return lateResolution(alert, alert.resolvedAt, audience);
  const due = owed(alert, audience.receiver, now);
  // Whoever heard it fire hears it resolve, whatever has been silenced or relabelled since.
  if (typeof due === 'string' || due.reason === 'resolved') return due;
  return whyNotFor(alert, audience, now) ?? due;
}
