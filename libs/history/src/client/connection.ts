import { setTimeout as sleep } from 'node:timers/promises';
import { openChannel, type Channel } from './channel';
import { asDatabaseFailure } from '../database/errors';
import type { Reply, Request } from './host';
import { isEmbedded, type DatabaseLocation } from '../database/location';

/** Starting a thread and a database is dear, and what stopped the last may still be there. */
const REOPEN_PAUSE_MS = 3000;
const DOWN_PAUSE_MS = 1000;

/** A channel to the open database. One that has broken is replaced when it is next needed. */
export class Connection {
  /** The answer to the first attempt. */
  readonly tried: Promise<Reply>;
  /** The first answer that is not of a server that is down. */
  readonly opened: Promise<Reply>;
  readonly #location: DatabaseLocation;
  #channel: Promise<Channel>;
  #opening: Promise<Reply>;
  #failedAt: number | undefined;
  #isClosing = false;
  #down: Reply | undefined;

  constructor(location: DatabaseLocation) {
    this.#location = location;
    this.#channel = openChannel(isEmbedded(location));
    this.tried = this.#opening = this.#open();
    this.opened = this.#outwaitOutage();
  }

  async send(request: Request): Promise<Reply> {
    await this.tried;
    if (this.#down) return this.#down;
    if (this.#failedAt !== undefined && performance.now() - this.#failedAt > REOPEN_PAUSE_MS && !this.#isClosing) {
      this.#failedAt = undefined;
      this.#channel = this.#channel.then((broken) => broken.end()).then(() => openChannel(isEmbedded(this.#location)));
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

  async #outwaitOutage(): Promise<Reply> {
    let reply = await this.tried;
    while ('failure' in reply && reply.isDown && !this.#isClosing) {
      this.#down = reply;
      await sleep(DOWN_PAUSE_MS, undefined, { ref: false });
      if (!this.#isClosing) reply = await (this.#opening = this.#open());
    }
    this.#down = undefined;
    return reply;
  }

  #broke(reply: Reply): void {
    // Nothing is left of a database in memory.
    if (this.#location === 'memory') return;
    this.#failedAt ??= performance.now();
    this.#opening = Promise.resolve(reply);
  }
}
