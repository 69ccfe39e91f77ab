import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { newId, toldTo, type AlertRecord } from './alert';
import { AlertBook, type BookOptions } from './alert-book';
import { pause } from './delivery/pause';
import { Links } from './links';
import { worstFirst, type Notification, type NotifiedAlert } from './notification';
import { FORMATS } from './receivers';
import { worseOf } from './severity';
import { group, type Group } from './stages/group';
import { notice, type Notice } from './stages/notice';
import type { SilenceRecord } from './stages/silence';
import type { AlertStore, Fence, Message } from './store';
import { Unsaved } from './unsaved';

interface AlertingOptions extends BookOptions {
  readonly store: AlertStore;
  readonly fence: Fence;
  readonly publicUrl: () => string;
}

/** Causes and fixes take replays and simulations, so of a flood only the worst get theirs. */
const MOST_DETAILED = 20;
const SILENCES_FRESH_MS = 5000;
const SILENCES_WAIT_MS = 5000;

type Plan = { readonly receiver: ReceiverConfig; readonly group: Group }[];

/** Takes one cluster's findings through the stages, as far as the outbox. */
export class Alerting {
  readonly #unsaved = new Unsaved();
  readonly #book: AlertBook;
  #silences: readonly SilenceRecord[] = [];
  #silencesReadAt = -Infinity;
  #reading: Promise<void> | undefined;
  #isSyncing = true;

  private constructor(
    private readonly options: AlertingOptions,
    stored: readonly AlertRecord[],
  ) {
    this.#book = new AlertBook(options, this.#unsaved, stored);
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

  alerts(): AlertRecord[] {
    return this.#book.alerts();
  }

  /** Moves each alert between pending, firing and resolved. */
  step(now: number): void {
    const observation = this.options.probe.observe();
    this.#isSyncing = observation.state === 'syncing';
    this.#book.step(observation, now);
  }

  /**
   * Works out causes and fixes for what has fired, and writes the messages that are due. Steps may go on meanwhile.
   * Gives whether there were any messages.
   */
  async announce(now: number): Promise<boolean> {
    const due = this.#plan(now).flatMap((each) => each.group.notices.filter(({ reason }) => reason !== 'resolved'));
    await this.#detail([...due.map(({ alert }) => alert), ...this.#book.takeRaised()]);
    // Any process may have added a silence, and a message cannot be taken back. Without the database, the last will do.
    if (due.length > 0 || now - this.#silencesReadAt >= SILENCES_FRESH_MS) await this.#refreshSilences(now);
    const plan = this.#plan(now);
    for (const each of plan) this.#tell(each.receiver, each.group, now);
    return plan.length > 0;
  }

  /** For a silence that this process added or ended, which then holds even if the database fails a moment later. */
  async silencesChanged(now: number): Promise<void> {
    // A read that is under way may have missed it.
    await this.#reading;
    await this.#refreshSilences(now);
  }

  /** Gives the messages that reached the outbox. What cannot be committed is kept for the next call. */
  commit(): Promise<Message[]> {
    return this.#unsaved.commit(this.options.store, this.options.fence);
  }

  /** All that a receiver has been told is firing, for one that must be told again and again. */
  standing(receiver: string, now: number): Notification {
    const alerts = this.alerts().flatMap((alert): NotifiedAlert[] => {
      const told = toldTo(alert, receiver);
      if (!told) return [];
      const finding = { ...alert.finding, severity: told.severity };
      return [{ alertId: alert.id, reason: 'reminder', finding, firedAt: alert.firedAt ?? now }];
    });
    return { type: 'firing', grouping: 'burst', cluster: this.options.cluster, time: now, alerts, links: this.#links };
  }

  #plan(now: number): Plan {
    const { cluster, config } = this.options;
    if (this.#isSyncing) return [];
    return config.receivers.flatMap((receiver) => {
      if (this.#unsaved.isFull(receiver.name)) return [];
      const audience = { cluster, receiver, silences: this.#silences };
      const notices = this.alerts()
        .map((alert) => notice(alert, audience, now))
        .filter((decision) => typeof decision !== 'string');
      return group(notices, config.groupWait, now).map((due) => ({ receiver, group: due }));
    });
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
    const over = new AbortController();
    await Promise.race([this.#reading, pause(SILENCES_WAIT_MS, over.signal)]);
    over.abort();
  }

  async #detail(alerts: readonly AlertRecord[]): Promise<void> {
    const ids = [...new Set(alerts.toSorted(worstFirst).map(({ finding }) => finding.id))].slice(0, MOST_DETAILED);
    await Promise.all(
      ids.map(async (id) => {
        const detailed = await this.options.probe.detail(id);
        const alert = this.#book.get(id);
        if (alert && detailed) this.#book.put({ ...alert, finding: this.#book.freshFinding(alert, detailed) });
      }),
    );
  }

  get #links(): Links {
    return new Links(this.options.publicUrl(), this.options.cluster);
  }

  #tell(receiver: ReceiverConfig, { reason: grouping, notices }: Group, now: number): void {
    const alerts = notices.map((each) => this.#markTold(receiver.name, each, now)).sort(worstFirst);
    const type = notices.some(({ reason }) => reason === 'resolved') ? 'resolved' : 'firing';
    const notification = {
      type,
      grouping,
      cluster: this.options.cluster,
      time: now,
      alerts,
      links: this.#links,
    } as const;
    for (const { body, alertIds } of FORMATS[receiver.type].render(notification)) {
      const id = `msg_${newId(now)}`;
      this.#unsaved.queue({
        id,
        receiver: receiver.name,
        receiverType: receiver.type,
        type,
        alertIds,
        body,
        createdAt: now,
      });
    }
  }

  #markTold(receiver: string, { alert: planned, reason }: Notice, now: number): NotifiedAlert {
    // Telling an earlier receiver has replaced the record.
    const alert = this.#book.get(planned.finding.id) ?? planned;
    const previousSeverity = toldTo(alert, receiver)?.severity;
    const others = alert.told.filter((told) => told.receiver !== receiver);
    const common = { alertId: alert.id, reason, firedAt: alert.firedAt ?? now, previousSeverity };
    if (reason === 'resolved') {
      const remainder = this.#book.current(alert.finding.id);
      this.#book.put({ ...alert, told: others }, now);
      return { ...common, finding: { ...alert.finding, severity: previousSeverity ?? alert.severity }, remainder };
    }
    const finding = this.#book.freshFinding(alert, undefined);
    const severity = worseOf(finding.severity, previousSeverity ?? finding.severity);
    const told = [...others, { receiver, severity, at: now }];
    this.#book.put({ ...alert, finding, severity: worseOf(severity, alert.severity), told });
    return { ...common, finding };
  }
}
