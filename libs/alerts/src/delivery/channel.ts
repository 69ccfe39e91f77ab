import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { pause } from '@bayplan/slices';
import { FORMATS } from '../receivers';
import { post, type Outcome, type Post, type PostResult } from './post';

/** A request that is cut off would be repeated after the restart, so it gets this long to finish. */
const STOP_GRACE_MS = 3000;

/** The way to one receiver, which all clusters share, since its rate limit is one. */
export class Channel {
  #turn: Promise<unknown> = Promise.resolve();
  #freeAt = 0;

  constructor(
    /** A reload may replace it. A message that waits for its turn goes to the new address. */
    public receiver: ReceiverConfig,
    private readonly postTo: Post = post,
  ) {}

  /** Undefined where the signal has aborted, or the message is not wanted any more, when its turn comes. */
  send(message: PostResult, signal: AbortSignal, isWanted = () => true): Promise<Outcome | undefined> {
    const sent = this.#turn.then(() => this.#sendInTurn(message, signal, isWanted));
    this.#turn = sent;
    return sent;
  }

  async #sendInTurn(message: PostResult, signal: AbortSignal, isWanted: () => boolean): Promise<Outcome | undefined> {
    if (this.#freeAt > performance.now()) await pause(this.#freeAt - performance.now(), signal);
    if (signal.aborted || !isWanted()) return undefined;
    const cutOff = new AbortController();
    const cutOffSoon = () => void setTimeout(() => cutOff.abort(), STOP_GRACE_MS).unref();
    signal.addEventListener('abort', cutOffSoon);
    const outcome = await this.postTo(this.receiver, message, cutOff.signal);
    signal.removeEventListener('abort', cutOffSoon);
    this.#freeAt = performance.now() + FORMATS[this.receiver.type].spacingMs;
    return outcome;
  }
}
