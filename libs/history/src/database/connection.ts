import { openChannel } from './channel';
import { asDatabaseFailure } from './errors';
import type { Reply, Request } from './host';
import type { DatabaseLocation } from './location';

/** Starting a thread and a database is dear, and what stopped the last may still be there. */
const REOPEN_PAUSE_MS = 3000;

/** A channel to the open database. One that has broken is replaced when it is next needed. */
export class Connection {
  /** The answer to the first attempt. */
  readonly opened: Promise<Reply>;
  readonly #location: DatabaseLocation;
  #channel = openChannel();
  #opening: Promise<Reply>;
  #failedAt: number | undefined;
  #isClosing = false;

  constructor(location: DatabaseLocation) {
    this.#location = location;
    this.opened = this.#opening = this.#open();
  }

  async send(request: Request): Promise<Reply> {
    if (this.#failedAt !== undefined && performance.now() - this.#failedAt > REOPEN_PAUSE_MS && !this.#isClosing) {
      this.#failedAt = undefined;
      this.#channel = this.#channel.then((broken) => broken.end()).then(openChannel);
      this.#opening = this.#open();
    }
    const [channel, opening] = [this.#channel, this.#opening];
    const opened = await opening;
    const reply = 'failure' in opened ? opened : await (await channel).send(request);
    if (!('failure' in reply) || !(reply.isFatal || reply === opened)) return reply;
    // Whatever keeps it from opening again is no fault of the caller's.
    const broken = { failure: asDatabaseFailure(reply.failure) };
    if (channel === this.#channel) this.#broke(broken);
    return broken;
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await this.#opening;
    await (await this.#channel).send({ type: 'close' });
  }

  async end(): Promise<void> {
    await (await this.#channel).end();
  }

  async #open(): Promise<Reply> {
    return (await this.#channel).send({ type: 'open', location: this.#location });
  }

  #broke(reply: Reply): void {
    // Nothing is left of a database in memory.
    if (this.#location === 'memory') return;
    this.#failedAt ??= performance.now();
    this.#opening = Promise.resolve(reply);
  }
}
