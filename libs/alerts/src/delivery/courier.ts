import type { Notification } from '../notification';
import { FORMATS } from '../receivers';
import type { AlertStore, Attempt, Fence, QueuedMessage } from '../store';
import type { Channel } from './channel';
import { pause } from './pause';
import { backoffMs, sequelOf, type Sequel } from './retry';

interface CourierOptions {
  readonly channel: Channel;
  readonly store: AlertStore;
  readonly fence: Fence;
  /** All that this receiver has been told is firing. */
  readonly standing: (now: number) => Notification;
  readonly onAttempt: (sequel: Sequel) => void;
  readonly onRecorded: () => void;
  readonly onStoreFault: (error: unknown) => void;
}

const STORE_RETRY_MS = 1000;
const IDLE_MS = 3_600_000;

/** Empties one cluster's outbox for one receiver, in order. Each has its own, so a dead receiver delays no other. */
export class Courier {
  /** Why the latest re-sending failed. It does not go through the outbox, so only this process knows. */
  resendError: string | undefined;
  #woken = new AbortController();
  #resendAt = 0;
  #resendFailures = 0;

  constructor(private readonly options: CourierOptions) {}

  /** To be called when a message has been committed. */
  wake(): void {
    this.#woken.abort();
  }

  async run(signal: AbortSignal): Promise<void> {
    const { store, fence, channel, onStoreFault } = this.options;
    signal.addEventListener('abort', () => this.wake());
    while (!signal.aborted) {
      this.#woken = new AbortController();
      let restMs = IDLE_MS;
      try {
        const message = await store.nextMessage(fence, channel.receiver.name);
        if (message) {
          await this.#deliver(message, signal);
          continue;
        }
      } catch (error) {
        onStoreFault(error);
        restMs = STORE_RETRY_MS;
      }
      // Only with nothing queued, or it could overtake a message. A database that is down must not resolve anything.
      await this.#resend(signal);
      await pause(Math.min(restMs, this.#resendAt - performance.now()), this.#woken.signal);
    }
  }

  async #deliver(message: QueuedMessage, signal: AbortSignal): Promise<void> {
    const { channel, onAttempt } = this.options;
    const { id: messageId, attempts } = message;
    // Re-sending tells a receiver even what it once refused.
    if (message.type === 'resolved' && message.unheard && !FORMATS[message.receiverType].resendMs) {
      return this.#record({ messageId, state: 'skipped', attempts, time: Date.now() }, signal);
    }
    const outcome = await channel.send(message, signal);
    if (!outcome) return;
    const [time, answeredAt] = [Date.now(), performance.now()];
    const sequel = sequelOf(message, outcome, time);
    onAttempt(sequel);
    const error = sequel.state === 'delivered' ? undefined : sequel.error;
    await this.#record({ messageId, state: sequel.state, attempts: attempts + 1, time, error }, signal);
    if (sequel.state === 'queued') await pause(answeredAt + sequel.delayMs - performance.now(), signal);
  }

  /** It persists, since a delivery that is not recorded would be repeated. */
  async #record(attempt: Attempt, signal: AbortSignal): Promise<void> {
    do {
      try {
        await this.options.store.recordAttempt(this.options.fence, attempt);
        return this.options.onRecorded();
      } catch (error) {
        this.options.onStoreFault(error);
      }
      await this.#resend(signal);
      await pause(STORE_RETRY_MS, signal);
    } while (!signal.aborted);
  }

  async #resend(signal: AbortSignal): Promise<void> {
    const { channel, standing, onAttempt } = this.options;
    const format = FORMATS[channel.receiver.type];
    if (performance.now() < this.#resendAt) return;
    this.#resendAt = performance.now() + (format.resendMs ?? Infinity);
    if (!format.resendMs) return;
    const now = Date.now();
    let error: string | undefined;
    for (const { body } of format.render(standing(now))) {
      const outcome = await channel.send({ id: 'resend', body }, signal);
      if (!outcome) return;
      onAttempt(sequelOf({ attempts: this.#resendFailures, createdAt: now }, outcome, now));
      if (outcome.result !== 'delivered') error = outcome.error;
      if (outcome.result === 'retry') break;
    }
    this.resendError = error;
    this.#resendFailures = error ? this.#resendFailures + 1 : 0;
    if (error) this.#resendAt = performance.now() + backoffMs(this.#resendFailures);
  }
}
