import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { toldTo, type AlertRecord } from '../alert';
import { isAtLeast } from '../severity';
import { route } from './route';
import { silencesOver, type SilenceRecord } from './silence';

/** Something that a receiver is owed. */
export interface Notice {
  readonly alert: AlertRecord;
  readonly reason: 'new' | 'worse' | 'reminder' | 'resolved';
  readonly dueAt: number;
}

/** Why it is owed nothing. */
type Quiet = 'not-firing' | 'easing' | 'already-told' | 'unmatched' | 'excluded' | 'silenced';

export interface Audience {
  readonly cluster: string;
  readonly receiver: ReceiverConfig;
  readonly silences: readonly SilenceRecord[];
}

function owed(alert: AlertRecord, receiver: ReceiverConfig, now: number): Notice | Quiet {
  const told = toldTo(alert, receiver.name);
  const own = alert.levels.find(({ severity }) => severity === receiver.minSeverity);
  if (!own) return 'not-firing';
  if (!own.firing) return told && !own.holds ? { alert, reason: 'resolved', dueAt: own.firingChangedAt } : 'not-firing';
  if (!told) return own.holds ? { alert, reason: 'new', dueAt: own.firingChangedAt } : 'easing';

  const worst = alert.levels.find((level) => level.firing && level.holds);
  if (worst && !isAtLeast(told.severity, worst.severity)) {
    return { alert, reason: 'worse', dueAt: worst.firingChangedAt };
  }
  const dueAt = told.at + ((receiver.type !== 'alertmanager' && receiver.remindAfter) || Infinity);
  if (now < dueAt) return 'already-told';
  return own.holds || alert.hold ? { alert, reason: 'reminder', dueAt } : 'easing';
}

export function notice(alert: AlertRecord, { cluster, receiver, silences }: Audience, now: number): Notice | Quiet {
  const due = owed(alert, receiver, now);
  // Whoever heard it fire hears it resolve, whatever has been silenced or relabelled since.
  if (typeof due === 'string' || due.reason === 'resolved') return due;
  const routing = route(receiver, cluster, alert);
  if (routing !== 'routed') return routing;
  return silencesOver(alert.finding, silences, now).length > 0 ? 'silenced' : due;
}
