import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import type { Digest } from '../messages/digest';
import type { Notification, NotifiedAlert } from '../messages/notification';

interface Rendered {
  readonly body: string;
  readonly alertIds: readonly string[];
}

/** `refused` is about the message, and the others about the receiver. Either way, the alerts are still owed. */
export type Failure = 'retry' | 'gone' | 'refused';

/** All that differs between types of receiver. */
export interface ReceiverFormat {
  render(notification: Notification): Rendered[];
  /** The body of a scheduled report, for a type that takes one. */
  readonly renderDigest?: (digest: Digest) => object;
  address(url: URL): URL;
  headers(receiver: ReceiverConfig, message: { id: string; body: string }, now: number): Record<string, string>;
  /** For any status but 2xx. */
  failureOf(status: number): Failure;
  /** Set where a 2xx is not enough: whether the start of the answer is that of some other server. */
  readonly isImpostor?: (answer: string) => boolean;
  /** The least time between two requests. */
  readonly spacingMs: number;
  /** Set where the receiver forgets an alert that is not sent again. */
  readonly resendMs?: number;
  /** Set where it routes and groups by itself, and so must hear of each of an incident's workloads. */
  readonly routesByWorkload?: true;
}

/** Well under the 1 MB that proxies commonly allow. */
const MAX_BODY_BYTES = 512 * 1024;

/** Puts the alerts' entries in as few JSON bodies as their size allows. */
export function splitIntoBodies<Entry>(
  alerts: readonly NotifiedAlert[],
  entriesOf: (alert: NotifiedAlert) => Entry[],
  wrap: (entries: Entry[]) => unknown,
): Rendered[] {
  const parts: { entries: Entry[]; alertIds: string[]; bytes: number }[] = [];
  for (const alert of alerts) {
    const entries = entriesOf(alert);
    const bytes = Buffer.byteLength(JSON.stringify(entries));
    let part = parts.at(-1);
    if (!part || part.bytes + bytes > MAX_BODY_BYTES) parts.push((part = { entries: [], alertIds: [], bytes: 0 }));
    part.entries.push(...entries);
    part.alertIds.push(alert.alertId);
    part.bytes += bytes;
  }
  return parts.map(({ entries, alertIds }) => ({ body: JSON.stringify(wrap(entries)), alertIds }));
}
