import { ApiError, isRefusal, SilenceError, statusOf } from '../client/faults';
import { textAt } from '../json/paths';
import { isEssential, RESOURCES, type WatchedKind } from '../resources';
import { describeFailure, whyUnread } from './degraded';
import type { Delivery } from './delivery';
import type { Freshness, ResourceApi } from './resource-api';
import { backoffMs, pause, type Timing } from './timing';

/** How a reflector stands with its kind. */
export type Standing =
  | { readonly is: 'watching' }
  /** It is between watches. If one opens soon, nothing was missed. */
  | { readonly is: 'connecting'; readonly reason: string }
  /** Changes were missed, or came late. */
  | { readonly is: 'behind'; readonly reason: string }
  /** The cluster is followed without this kind. */
  | { readonly is: 'unread'; readonly reason: string };

export interface ReflectorHost {
  readonly timing: Timing;
  report(kind: WatchedKind, standing: Standing): void;
  /** Waits until the API server answers a probe. Resolves to false where it did not answer the first. */
  confirmReachable(kind: WatchedKind): Promise<boolean>;
}

// A restarting API server refuses even what is allowed until it has loaded its roles, and throttles until its caches fill.
const FAILURES_TO_DEGRADE = 4;
const THROTTLES_TO_DEGRADE = 10;
const REFUSALS_TO_CLEAR = 7;
const FAILURES_TO_RELIST = 5;
const SHORTEST_SOUND_WATCH_MS = 1000;

/** Keeps one kind listed and watched, through any failure. */
export class Reflector {
  #resourceVersion = '';
  #nextList: Freshness | undefined = 'any';
  #drainsFirst = false;
  #wasRead = false;
  #isUnread = false;
  #failures = 0;
  #notBefore = 0;
  #attempt = new AbortController();
  #isWatching = false;
  #relists = 0;

  constructor(
    private readonly api: ResourceApi,
    private readonly delivery: Delivery,
    private readonly host: ReflectorHost,
  ) {}

  get resourceVersion(): string {
    return this.#resourceVersion;
  }

  /** Gives up a watch that may lead nowhere. It is resumed from where it was. */
  reconnect(): void {
    if (this.#isWatching || this.#failures > 0) this.interrupt();
  }

  /** Gives up whatever is under way, a list too. */
  interrupt(): void {
    this.#attempt.abort();
    this.#report('connecting', 'is reconnecting');
  }

  /** For when the server's past may not be the one that was seen. With `drainFirst`, a watch gets what it still can. */
  relist({ drainFirst }: { drainFirst: boolean }): void {
    if (!this.#wasRead) return;
    this.#relists++;
    this.#nextList = 'latest';
    this.#drainsFirst = drainFirst && this.#resourceVersion !== '';
    if (!drainFirst) this.#resourceVersion = '';
    this.#attempt.abort();
    this.#report('behind', 'is starting over');
  }

  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#attempt.abort(), { once: true });
    while (!signal.aborted) {
      const attempt = (this.#attempt = new AbortController()).signal;
      try {
        await pause(Math.max(0, this.#notBefore - performance.now()), attempt);
        attempt.throwIfAborted();
        if (this.#nextList) await this.#list(this.#nextList, attempt);
        await this.#watch(attempt);
        this.#report('connecting', 'is being renewed');
      } catch (error) {
        if (attempt.aborted) await this.host.confirmReachable(this.api.kind);
        else await this.#recover(error, attempt);
      }
    }
  }

  #report(is: 'connecting' | 'behind', what: string): void {
    this.#reportReason(is, `the watch of ${RESOURCES[this.api.kind].plural} ${what}`);
  }

  #reportReason(is: 'connecting' | 'behind', reason: string): void {
    const { kind } = this.api;
    if (!this.#isUnread) this.host.report(kind, { is: isEssential(kind) ? is : 'connecting', reason });
  }

  async #list(freshness: Freshness, signal: AbortSignal): Promise<void> {
    const relists = this.#relists;
    const { listSilenceMs, watchSlackMs } = this.host.timing;
    if (this.#drainsFirst) {
      this.#drainsFirst = false;
      const from = { resourceVersion: this.#resourceVersion, timeoutSeconds: 1 };
      const listener = { opened() {}, event: (type: string, raw: unknown) => this.#deliver(type, raw) };
      await this.api.watch(from, { silenceMs: watchSlackMs, signal }, listener).catch(() => {});
    }
    const version = await this.delivery.list((read) =>
      this.api.list(freshness, { silenceMs: listSilenceMs, signal }, read),
    );
    this.#wasRead = true;
    if (relists !== this.#relists) return;
    this.#resourceVersion = version;
    this.#nextList = undefined;
  }

  #deliver(type: string, raw: unknown): void {
    if (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED') this.delivery.change(raw, type === 'DELETED');
    this.#resourceVersion = textAt(raw, 'metadata', 'resourceVersion') ?? this.#resourceVersion;
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { kind } = this.api;
    const { essentialWatchSeconds, otherWatchSeconds, watchSlackMs } = this.host.timing;
    const timeoutSeconds = isEssential(kind)
      ? essentialWatchSeconds
      : Math.ceil(otherWatchSeconds * (0.5 + Math.random() / 2));
    let openedAt = Infinity;
    let hadEvents = false;
    const wasSound = () => hadEvents || performance.now() - openedAt >= SHORTEST_SOUND_WATCH_MS * 0.9;
    this.#isWatching = true;
    try {
      await this.api.watch(
        { resourceVersion: this.#resourceVersion || undefined, timeoutSeconds },
        { silenceMs: timeoutSeconds * 1000 + watchSlackMs, signal },
        {
          opened: () => {
            signal.throwIfAborted();
            openedAt = performance.now();
            this.#isUnread = false;
            this.host.report(kind, { is: 'watching' });
          },
          event: (type, raw) => {
            signal.throwIfAborted();
            this.#deliver(type, raw);
            hadEvents = true;
          },
        },
      );
    } finally {
      this.#isWatching = false;
      if (wasSound()) this.#failures = 0;
    }
    if (!wasSound()) throw new Error('the watch ends as soon as it opens');
  }

  async #recover(error: unknown, signal: AbortSignal): Promise<void> {
    const { kind } = this.api;
    const { firstRetryMs, essentialRetryMs, otherRetryMs } = this.host.timing;
    const status = statusOf(error);
    if (error instanceof ApiError) this.#notBefore = performance.now() + error.retryAfterMs;
    const isGone = status === 410 || (status === 504 && !this.#nextList);
    const isBehind = isGone || error instanceof SilenceError || !this.#wasRead;
    this.#reportReason(isBehind ? 'behind' : 'connecting', describeFailure(kind, error));
    if (isGone) this.#listAgain(error);
    // An outage is nobody's fault here, and its end should not have to wait for a back-off.
    if (!(await this.host.confirmReachable(this.api.kind))) return;
    this.#failures++;
    // Something at this point of the watch may be what breaks it.
    if (this.#failures % FAILURES_TO_RELIST === 0 && status !== 429) this.#listAgain(error);
    if (!isEssential(kind)) await this.#degradeIfDue(error);
    await pause(backoffMs(this.#failures, firstRetryMs, isEssential(kind) ? essentialRetryMs : otherRetryMs), signal);
  }

  #listAgain(error: unknown): void {
    if (this.#nextList) return;
    this.#nextList = this.#resourceVersion ? { atLeast: this.#resourceVersion } : 'latest';
    this.#reportReason('behind', describeFailure(this.api.kind, error));
  }

  async #degradeIfDue(error: unknown): Promise<void> {
    const isPlain = isRefusal(error) ? !this.#wasRead : error instanceof SilenceError && this.#nextList !== undefined;
    if (!isPlain && this.#failures < (statusOf(error) === 429 ? THROTTLES_TO_DEGRADE : FAILURES_TO_DEGRADE)) return;
    this.#isUnread = true;
    this.host.report(this.api.kind, { is: 'unread', reason: whyUnread(error) });
    const listWasRefused = isRefusal(error) && this.#nextList !== undefined;
    if (listWasRefused && this.#wasRead && this.#failures >= REFUSALS_TO_CLEAR) await this.delivery.clear();
    this.#listAgain(error);
  }
}
