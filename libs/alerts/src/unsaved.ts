import type { AlertRecord } from './alert';
import type { AlertStore, Fence, Message } from './store';

/** For each receiver of a cluster, in the outbox, and again in memory while the database is down. */
const MOST_QUEUED = 1000;

/** Keeps what was replaced while the save was under way. */
export function forgetSaved<K, V>(unsaved: Map<K, V>, saved: ReadonlyMap<K, V>): void {
  for (const [key, value] of saved) if (unsaved.get(key) === value) unsaved.delete(key);
}

/** What has been decided and not yet committed. A message is sent only from the outbox, so never before its alert is safe. */
export class Unsaved {
  readonly #alerts = new Map<string, AlertRecord | 'removed'>();
  readonly #messages = new Map<string, Message>();

  put(alert: AlertRecord): void {
    this.#alerts.set(alert.id, alert);
  }

  remove(alert: AlertRecord): void {
    this.#alerts.set(alert.id, 'removed');
  }

  queue(message: Message): void {
    this.#messages.set(message.id, message);
  }

  /** Whether so much waits for the database that further notices should stay owed, and go in a digest later. */
  isFull(receiver: string): boolean {
    return [...this.#messages.values()].filter((message) => message.receiver === receiver).length >= MOST_QUEUED / 2;
  }

  /** Gives the messages that are now in the outbox. */
  async commit(store: AlertStore, fence: Fence): Promise<Message[]> {
    const [alerts, messages] = [new Map(this.#alerts), new Map(this.#messages)];
    if (alerts.size + messages.size === 0) return [];
    await store.commit(fence, {
      saved: [...alerts.values()].filter((alert) => alert !== 'removed'),
      removedIds: [...alerts.keys()].filter((id) => alerts.get(id) === 'removed'),
      messages: [...messages.values()],
      mostQueued: MOST_QUEUED,
    });
    forgetSaved(this.#alerts, alerts);
    forgetSaved(this.#messages, messages);
    return [...messages.values()];
  }
}
