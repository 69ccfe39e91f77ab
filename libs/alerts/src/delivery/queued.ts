import { isDeepStrictEqual } from 'node:util';
import type { NotifiedAlert } from '../messages/notification';
import { undetailed } from '../model/alert';
import type { Notice } from '../stages/notice';
import type { Message } from '../state/store';

/** A message in an outbox. */
export interface Queued {
  row: Message;
  readonly body: string;
  readonly isSuspect: boolean;
}

export const keyOf = (type: Message['type'], alertId: string) => `${type} ${alertId}`;

export const typeOf = ({ reason }: Notice): Message['type'] => (reason === 'resolved' ? 'resolved' : 'firing');

export const saysTheSame = (old: Message, fresh: Message) =>
  old.type === fresh.type &&
  isDeepStrictEqual(old.alertIds, fresh.alertIds) &&
  old.severities.every((severity, i) => severity === fresh.severities[i]);

export const plainly = (alert: NotifiedAlert): NotifiedAlert => ({
  ...alert,
  finding: undetailed({ ...alert.finding, evidence: {} }),
});
