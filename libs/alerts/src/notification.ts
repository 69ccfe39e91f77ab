import type { Delivery } from '@bayplan/api/alerts';
import type { Finding, Severity } from '@bayplan/api/findings';
import type { BareFinding } from './alert';
import type { Links } from './links';
import { compareSeverity } from './severity';
import type { Group } from './stages/group';
import type { Notice } from './stages/notice';

export interface NotifiedAlert {
  readonly alertId: string;
  readonly reason: Notice['reason'];
  readonly finding: Finding;
  readonly firedAt: number;
  /** What this receiver was last told. */
  readonly previousSeverity?: Severity;
  /** Of a resolved one: what remains of the finding, below what this receiver takes. */
  readonly remainder?: BareFinding;
}

/** What to tell one receiver, before it is put in that receiver's form. */
export interface Notification {
  readonly type: Delivery['type'];
  readonly grouping: Group['reason'] | 'test';
  readonly cluster: string;
  readonly time: number;
  /** Worst first. */
  readonly alerts: readonly NotifiedAlert[];
  readonly links: Links;
}

export const worstFirst = (
  { finding: a }: { finding: BareFinding },
  { finding: b }: { finding: BareFinding },
): number => compareSeverity(a.severity, b.severity) || (a.id < b.id ? -1 : Number(a.id > b.id));
