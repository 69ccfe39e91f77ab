import type { AlertsConfig, ReceiverConfig } from '@bayplan/api/alerts-config';
import { pause } from '@bayplan/slices';
import { findingNow, type AlertRecord } from './model/alert';
import { AlertBook, type BookOptions } from './state/alert-book';
import { Outbox } from './delivery/outbox';
import type { PostResult } from './delivery/post';
import { Links } from './messages/links';
import { worstFirst } from './messages/notification';
import type { SilenceRecord } from './stages/silence';
import type { AlertStore, Fence, Message } from './state/store';
import { Unsaved } from './state/unsaved';

interface AlertingOptions extends BookOptions {
  readonly store: AlertStore;
  readonly fence: Fence;
  readonly publicUrl: () => string;
}

/** Causes and fixes take replays and simulations, so of a flood only the worst get theirs. */
const MAX_DETAILED = 20;
/** The least time between two rounds of details for alerts that have changed, and that nobody is being told of. */
const REDETAIL_MS = 30_000;
/** A fix in a message that is still waiting is checked again after this. */
const MAX_FIX_AGE_MS = 10 * 60_000;
const SILENCES_FRESH_MS = 5000;
const SILENCES_WAIT_MS = 5000;
/** News of an outage waits no longer for its causes and fixes. */
const OUTAGE_DETAIL_MS = 2500;

async function within(limitMs: number, task: Promise<void>): Promise<void> {
  const over = new AbortController();
  await Promise.race([task, pause(limitMs, over.signal)]).finally(() => over.abort());
}

/** Takes one cluster's findings through the stages, as far as the outboxes. */
export class Alerting {
  readonly #unsaved: Unsaved;
  readonly #book: AlertBook;
  readonly #outboxes = new Map<string, Outbox>();
  #silences: readonly SilenceRecord[] = [];
  #silencesReadAt = -Infinity;
  #reading: Promise<void> | undefined;
  #redetailAt = 0;
  #isSyncing = true;

  private constructor(
    private options: AlertingOptions,
    { alerts, messages }: Awaited<ReturnType<AlertStore['resume']>>,
  ) {
    this.#unsaved = new Unsaved(options.store, options.fence);
    this.#book = new AlertBook(options, this.#unsaved, alerts);
    for (const receiver of options.config.receivers) {
      const own = messages.filter((message) => message.receiver === receiver.name);
      this.#openOutbox(receiver, own);
    }
  }

  #openOutbox(receiver: ReceiverConfig, stored: readonly Message[]): void {
    const { cluster, config, publicUrl } = this.options;
    const options = {
      cluster,
      receiver,
      timing: config,
      book: this.#book,
      unsaved: this.#unsaved,
      silences: () => this.#silences,
      links: () => new Links(publicUrl(), cluster),
    };
    this.#outboxes.set(receiver.name, new Outbox(options, stored));
  }

  static async resume(options: AlertingOptions, now: number): Promise<Alerting> {
    const { store, fence, config } = options;
    const stored = await store.resume(
      fence,
      config.receivers.map(({ name, type }) => ({ name, type })),
    );
    const alerting = new Alerting(options, stored);
    await alerting.#readSilences(now);
    return alerting;
  }

  /**
   * Has the effect of a restart with that configuration, but needs no database, and keeps what is only in memory.
   * A receiver is the same one for as long as its name and type are.
   */
  reconfigure(config: AlertsConfig, now: number): void {
    this.options = { ...this.options, config };
    for (const [name, outbox] of this.#outboxes) {
      const same = config.receivers.find((other) => other.name === name && other.type === outbox.receiver.type);
      if (same) outbox.reconfigure(same, config);
      else {
        outbox.close();
        this.#outboxes.delete(name);
      }
    }
    this.#book.reconfigure(config);
    for (const receiver of config.receivers) if (!this.#outboxes.has(receiver.name)) this.#openOutbox(receiver, []);
    // Before any message is written, since a route may now read labels that the alerts do not carry yet.
    this.step(now);
  }

  /** Grows whenever what an open alert says changes. */
  get rewordings(): number {
    return this.#book.rewordings;
  }

  alerts(): AlertRecord[] {
    return this.#book.alerts();
  }

  /** The incidents that a message may still have to speak of. */
  incidentIds(): Set<string> {
    return new Set(this.#book.all().flatMap(({ incident }) => incident?.id ?? []));
  }

  outbox(receiver: string): Outbox {
    const outbox = this.#outboxes.get(receiver);
    if (!outbox) throw new RangeError(`There is no receiver "${receiver}"`);
    return outbox;
  }

  /** Moves each alert between pending, firing and resolved. */
  step(now: number): void {
    const observation = this.options.probe.observe();
    this.#isSyncing = observation.state === 'syncing';
    this.#book.step(observation, now);
  }

  /**
   * Works out causes and fixes for what has fired, and queues the messages that are due. Steps may go on meanwhile.
   * Gives whether any outbox changed.
   */
  async announce(now: number): Promise<boolean> {
    const { groupWait } = this.options.config;
    const outboxes = () => (this.#isSyncing ? [] : [...this.#outboxes.values()]);
    const notices = outboxes().flatMap((outbox) => outbox.plan(groupWait, now).flatMap((due) => due.notices));
    const due = notices.flatMap(({ alert, reason }) => (reason === 'resolved' ? [] : alert));
    const news = [...due, ...this.#book.takeRaised()];
    const detailing = this.#detail(news.length > 0 ? news : this.#takeOutdated(now));
    await (news.some(({ incident }) => incident?.role === 'outage') ? within(OUTAGE_DETAIL_MS, detailing) : detailing);
    // Any process may have added a silence. Without the database, the last will do.
    if (due.length > 0 || now - this.#silencesReadAt >= SILENCES_FRESH_MS) await this.#refreshSilences(now);
    const changed = outboxes().filter((outbox) => outbox.fill(groupWait, now));
    const queued = [...this.#outboxes.values()].map((outbox) => outbox.alertIds());
    this.#book.dropSettled((id) => queued.some((ids) => ids.has(id)));
    return changed.length > 0;
  }

  /** When that receiver next has something to be sent. Nothing goes until the cluster has been read. */
  dueAt(receiver: string): number {
    return this.#isSyncing ? Infinity : this.outbox(receiver).dueAt;
  }

  /**
   * The message to send now, if any, whose outcome the outbox must be told. It first commits, so that nothing is sent
   * before its alert is safe, nor by a process that has lost the lease.
   */
  async takeMessage(receiver: string, now: number): Promise<PostResult | undefined> {
    const outbox = this.outbox(receiver);
    let message: PostResult | undefined;
    if (this.dueAt(receiver) <= now) {
      if (outbox.isOutdated) await this.#detail(this.#withOldDetails(outbox.alertIds('firing'), now));
      await this.#refreshSilences(now);
      message = outbox.take(now);
    }
    try {
      await this.#unsaved.commit();
      return message;
    } catch (error) {
      outbox.settle(undefined, now);
      throw error;
    }
  }

  /** For a silence that this process added or ended, which then holds even if the database fails a moment later. */
  async silencesChanged(now: number): Promise<void> {
    // A read that is under way may have missed it.
    await this.#reading;
    await this.#refreshSilences(now);
  }

  /** What cannot be committed is kept for the next call. */
  async commit(): Promise<void> {
    if (!this.#unsaved.isEmpty) await this.#unsaved.commit();
  }

  #takeOutdated(now: number): AlertRecord[] {
    const outdated = now < this.#redetailAt ? [] : this.alerts().filter((alert) => this.#book.isOutdated(alert));
    if (outdated.length > 0) this.#redetailAt = now + REDETAIL_MS;
    return outdated;
  }

  #withOldDetails(alertIds: ReadonlySet<string>, now: number): AlertRecord[] {
    const hasOldFix = (alert: AlertRecord) =>
      findingNow(alert).fixes.some(({ checkedAt }) => now - Date.parse(checkedAt) > MAX_FIX_AGE_MS);
    return this.alerts().filter(
      (alert) => alertIds.has(alert.id) && (this.#book.isOutdated(alert) || hasOldFix(alert)),
    );
  }

  async #readSilences(now: number): Promise<void> {
    this.#silences = await this.options.store.silences(this.options.fence.clusterId, now);
    this.#silencesReadAt = now;
  }

  /** A database that hangs must not keep an alert from being written before it resolves. */
  async #refreshSilences(now: number): Promise<void> {
    this.#reading ??= this.#readSilences(now)
      .catch(() => {})
      .finally(() => (this.#reading = undefined));
    await within(SILENCES_WAIT_MS, this.#reading);
  }

  async #detail(alerts: readonly AlertRecord[]): Promise<void> {
    const holding = alerts.flatMap((alert) => (alert.clearedAt === undefined ? { finding: findingNow(alert) } : []));
    const ids = [...new Set(holding.sort(worstFirst).map(({ finding }) => finding.id))].slice(0, MAX_DETAILED);
    await Promise.all(
      ids.map(async (id) => {
        const detailed = await this.options.probe.detail(id);
        if (detailed) this.#book.putDetails(detailed);
      }),
    );
  }
}
