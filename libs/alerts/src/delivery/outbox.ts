import { isDeepStrictEqual } from 'node:util';
import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { findingNow, newId, takenBy, toldTo, withEntry, type AlertRecord, type Told } from '../model/alert';
import type { AlertBook } from '../state/alert-book';
import { indexOf, type OutageTiming } from '../model/incident';
import type { Links } from '../messages/links';
import { notified, toldSeverity, worstFirst, type Notification, type NotifiedAlert } from '../messages/notification';
import { FORMATS } from '../receivers';
import { fold } from '../stages/fold';
import { group, type Group } from '../stages/group';
import { notice, type Audience, type Notice } from '../stages/notice';
import { findingToSilence, silencesOver, type SilenceRecord } from '../stages/silence';
import type { Message } from '../state/store';
import type { Unsaved } from '../state/unsaved';
import type { Outcome, PostResult } from './post';
import { keyOf, plainly, saysTheSame, typeOf, type Queued } from './queued';
import { RetryPolicy } from './retry';

export interface OutboxOptions {
  readonly cluster: string;
  readonly receiver: ReceiverConfig;
  readonly timing: OutageTiming;
  readonly book: AlertBook;
  readonly unsaved: Unsaved;
  readonly silences: () => readonly SilenceRecord[];
  readonly links: () => Links;
}

/** A queue that has gained this many messages without running empty is rewritten, which makes digests of them. */
const MAX_BACKLOG = 20;

/**
 * One cluster's messages for one receiver. The alerts record what the receiver has taken, so the queue can be thrown
 * away and written again from them. That is done whenever it may be out of date: after a restart, before a retry, and
 * under a silence. So no message is ever given up while its alert is owed.
 */
export class Outbox {
  #retries = new RetryPolicy();
  #queue: Queued[];
  #sending: Queued | undefined;
  #isRestored = true;
  #backlog = 0;

  constructor(
    private options: OutboxOptions,
    stored: readonly Message[],
  ) {
    this.#queue = stored.map((row) => ({ row: { ...row, isSending: false }, body: '', isSuspect: false }));
    for (const row of stored) if (row.isSending) this.#noteUnsure(row);
  }

  get receiver(): ReceiverConfig {
    return this.options.receiver;
  }

  get size(): number {
    return this.#queue.length;
  }

  /** An attempt has failed, or the process has restarted, since some of it was written. */
  get isOutdated(): boolean {
    return this.#isRestored || this.#queue.some(({ row }) => row.error !== undefined);
  }

  /** When there is next something to send. */
  get dueAt(): number {
    if (this.#queue.length === 0) return Infinity;
    const { retryAt, suspectsAt } = this.#retries;
    return this.#queue.every(({ isSuspect }) => isSuspect) ? Math.max(retryAt, suspectsAt) : retryAt;
  }

  /** Until then, the receiver is taken to be down. */
  get retryAt(): number {
    return this.#retries.retryAt;
  }

  /** For the same receiver with other settings. What is queued is decided again, and a mended address is tried at once. */
  reconfigure(receiver: ReceiverConfig, timing: OutageTiming): void {
    if (!isDeepStrictEqual(receiver, this.receiver)) [this.#isRestored, this.#retries] = [true, new RetryPolicy()];
    this.options = { ...this.options, receiver, timing };
  }

  /** Gives up what is queued, as the store does at a restart without this receiver. */
  close(): void {
    const { book } = this.options;
    const error = 'The receiver was taken out of the configuration';
    for (const queued of this.#queue) this.#update(queued, { state: 'failed', isSending: false, error });
    [this.#queue, this.#sending] = [[], undefined];
    const promised = book
      .all()
      .filter((alert) => toldTo(alert, this.receiver.name) !== takenBy(alert, this.receiver.name));
    for (const alert of promised) book.put(this.#withdrawn(alert));
  }

  alertIds(type?: Message['type']): Set<string> {
    return new Set(this.#queue.flatMap(({ row }) => (type && row.type !== type ? [] : row.alertIds)));
  }

  /** What the receiver is owed beyond the queue, and has waited long enough. */
  plan(groupWaitMs: number, now: number): Group[] {
    if (this.#isRestored) return [];
    const alerts = this.options.book.all();
    return group(this.#noticesOf(alerts, alerts, this.#audience(), groupWaitMs, now), groupWaitMs, now);
  }

  /** Adds what is due. Gives whether the queue changed. */
  fill(groupWaitMs: number, now: number): boolean {
    const mustRewrite = this.#isRestored || this.#backlog > MAX_BACKLOG || this.isSilenced(now);
    const rewrites = mustRewrite && !this.#sending;
    if (rewrites) this.#rewrite(now);
    const groups = this.plan(groupWaitMs, now);
    for (const due of groups) {
      for (const queued of this.#compose(due, now, false)) {
        this.#queue.push(queued);
        this.options.unsaved.putMessage(queued.row);
      }
      for (const each of due.notices) this.options.book.put(this.#promised(each, now), now);
    }
    this.#backlog += groups.length;
    return rewrites || groups.length > 0;
  }

  /** Whether a silence covers anything that is queued. Resolutions go regardless. */
  isSilenced(now: number): boolean {
    const silences = this.options.silences();
    if (silences.length === 0 || this.#queue.length === 0) return false;
    const firing = this.alertIds('firing');
    return this.options.book
      .all()
      .some((alert) => firing.has(alert.id) && silencesOver(findingToSilence(alert), silences, now).length > 0);
  }

  /** The message to send now, if any. It must be followed by `settle`. */
  take(now: number): PostResult | undefined {
    if (this.isOutdated || this.isSilenced(now)) this.#rewrite(now);
    if (this.dueAt > now) return undefined;
    const queued = this.#queue.find(({ isSuspect }) => !isSuspect) ?? this.#queue[0];
    if (!queued) return undefined;
    this.#sending = queued;
    this.#update(queued, { isSending: true });
    return { id: queued.row.id, body: queued.body };
  }

  /** Without an outcome, the message was not sent after all. */
  settle(outcome: Outcome | undefined, now: number): void {
    const queued = this.#sending;
    this.#sending = undefined;
    if (!queued) return;
    if (!outcome) return this.#update(queued, { isSending: false });
    const { row } = queued;
    const attempt = { isSending: false, attempts: row.attempts + 1, lastAttemptAt: now };
    const keys = row.alertIds.map((id) => keyOf(row.type, id));
    this.#retries.record(keys, outcome, now);
    if (outcome.result !== 'delivered') {
      if (outcome.unsure) this.#noteUnsure(row);
      return this.#update(queued, { ...attempt, error: outcome.error });
    }
    this.#update(queued, { ...attempt, state: 'delivered', error: undefined });
    this.#queue = this.#queue.filter((other) => other !== queued);
    if (this.#queue.length === 0) this.#backlog = 0;
    this.#changeTaken(row, (_, entry) => (row.type === 'firing' ? { ...entry, at: now } : undefined));
  }

  /** All that the receiver knows to be firing, as it is now, for one that must be told again and again. */
  standing(now: number): Notification {
    const { cluster, receiver, book, links } = this.options;
    const alerts = book.alerts().flatMap((alert) => {
      const taken = takenBy(alert, receiver.name);
      if (!taken || taken.unsure || !toldTo(alert, receiver.name)) return [];
      const standing = this.#notified({ alert, reason: 'reminder', dueAt: now });
      return [{ ...standing, previousSeverity: undefined, knownAs: taken.severity }];
    });
    return { type: 'firing', grouping: 'burst', cluster, time: now, alerts, links: links() };
  }

  #audience(openAlert = (findingId: string) => this.options.book.get(findingId)): Audience {
    const { cluster, receiver, silences } = this.options;
    return { cluster, receiver, silences: silences(), openAlert };
  }

  /** What an incident is owed depends on `all` of its alerts. */
  #noticesOf(
    alerts: readonly AlertRecord[],
    all: readonly AlertRecord[],
    audience: Audience,
    groupWaitMs: number,
    now: number,
  ): Notice[] {
    const { book, receiver, timing } = this.options;
    const notices = alerts.map((alert) => notice(alert, audience, now)).filter((each) => typeof each !== 'string');
    const byWorkload = FORMATS[receiver.type].routesByWorkload === true;
    const labelsOf = book.labelsOf.bind(book);
    return fold(notices, all, { audience, incidents: book.incidents, labelsOf, timing, byWorkload, groupWaitMs, now });
  }

  #notified(owed: Notice): NotifiedAlert {
    const { book, receiver } = this.options;
    const { finding, incident: tie } = owed.alert;
    const incident = tie && tie.role !== 'prior' ? indexOf(book.incidents.all).byId.get(tie.id) : undefined;
    return { ...notified(owed, receiver.name, book.current(finding.id)), incident };
  }

  #compose({ reason: grouping, notices }: Group, time: number, isSuspect: boolean): Queued[] {
    const { cluster, receiver, links } = this.options;
    const full = notices.map((each) => this.#notified(each));
    const alerts = (isSuspect ? full.map(plainly) : full).sort(worstFirst);
    const type = notices.some(({ reason }) => reason === 'resolved') ? 'resolved' : 'firing';
    const severities = new Map(alerts.map((alert) => [alert.alertId, toldSeverity(alert)]));
    const incidents = grouping === 'incident' ? [...new Set(notices.flatMap(({ news }) => news ?? []))] : undefined;
    const notification = {
      type,
      grouping,
      cluster,
      time,
      alerts,
      incidents,
      links: links(),
      isPlain: isSuspect,
    } as const;
    return FORMATS[receiver.type].render(notification).map(({ body, alertIds }) => ({
      body,
      isSuspect,
      row: {
        id: `msg_${newId(time)}`,
        receiver: receiver.name,
        receiverType: receiver.type,
        type,
        alertIds,
        severities: alertIds.flatMap((id) => severities.get(id) ?? []),
        createdAt: time,
        state: 'queued',
        isSending: false,
        attempts: 0,
      },
    }));
  }

  /** The alert, with that notice queued. */
  #promised(queued: Notice, at: number): AlertRecord {
    const { name: receiver } = this.options.receiver;
    const { alert, reason } = queued;
    const told =
      reason === 'resolved' ? undefined : { receiver, severity: toldSeverity(notified(queued, receiver)), at };
    return { ...alert, told: withEntry(alert.told, receiver, told) };
  }

  /** The alert, with nothing queued. */
  #withdrawn(alert: AlertRecord): AlertRecord {
    const { name } = this.options.receiver;
    return { ...alert, told: withEntry(alert.told, name, takenBy(alert, name)) };
  }

  #rewrite(now: number): void {
    const { book } = this.options;
    const old = this.#queue.map(({ row }) => row);
    const queuedAt = new Map(old.flatMap(({ alertIds, createdAt }) => alertIds.map((id) => [id, createdAt] as const)));
    const before = book.all();
    const after = new Map(
      before.flatMap((alert) => (queuedAt.has(alert.id) ? [[alert.id, this.#withdrawn(alert)]] : [])),
    );
    const audience = this.#audience((findingId) => {
      const open = book.get(findingId);
      return open && this.#withdrawn(open);
    });
    const notices = this.#noticesOf(
      [...after.values()],
      before.map((alert) => after.get(alert.id) ?? alert),
      audience,
      0,
      now,
    );
    const lots = this.#retries.sort(new Map(notices.map((each) => [keyOf(typeOf(each), each.alert.id), each])));
    const compose = (isSuspect: boolean) => (lot: Notice[]) =>
      group(lot, 0, Infinity).flatMap((due) => {
        // It keeps its time, so that a retry has the same body for as long as nothing changes.
        const time = due.notices.reduce((latest, { alert }) => Math.max(latest, queuedAt.get(alert.id) ?? now), 0);
        for (const each of due.notices) after.set(each.alert.id, this.#promised(each, time));
        return this.#compose(due, time, isSuspect);
      });
    this.#queue = [...lots.trusted.flatMap(compose(false)), ...lots.suspects.flatMap(compose(true))];
    [this.#isRestored, this.#backlog] = [false, 0];
    for (const { id, told } of before) {
      const alert = after.get(id);
      if (alert && !isDeepStrictEqual(alert.told, told)) book.put(alert);
    }
    this.#replaceRows(old);
  }

  /** A message that says the same keeps its ID. One that replaces others keeps their last error, to show why it waits. */
  #replaceRows(old: readonly Message[]): void {
    const { unsaved } = this.options;
    const replaced = new Set(old);
    const tried = old
      .filter(({ attempts }) => attempts > 0)
      .sort((a, b) => (b.lastAttemptAt ?? 0) - (a.lastAttemptAt ?? 0));
    for (const queued of this.#queue) {
      const { row } = queued;
      const same = [...replaced].find((other) => saysTheSame(other, row));
      if (same) replaced.delete(same);
      const ids = new Set(row.alertIds);
      const { attempts, lastAttemptAt, error } =
        same ?? tried.find(({ type, alertIds }) => type === row.type && alertIds.some((id) => ids.has(id))) ?? row;
      this.#update(queued, { id: (same ?? row).id, attempts, lastAttemptAt, error });
    }
    const stillQueued = { firing: this.alertIds('firing'), resolved: this.alertIds('resolved') };
    for (const row of replaced) {
      // It stays on record that somebody was not told.
      const hasFailed = row.attempts > 0 && !row.alertIds.some((id) => stillQueued[row.type].has(id));
      if (hasFailed) unsaved.putMessage({ ...row, state: 'failed' });
      else unsaved.removeMessage(row);
    }
  }

  #update(queued: Queued, changes: Partial<Message>): void {
    queued.row = { ...queued.row, ...changes };
    this.options.unsaved.putMessage(queued.row);
  }

  #noteUnsure(row: Message): void {
    this.#changeTaken(row, (taken, entry) => {
      if (row.type === 'firing') return taken ?? { ...entry, unsure: true };
      return taken && { ...taken, unsure: true };
    });
  }

  /** `entry` is what the message says of the alert. */
  #changeTaken(row: Message, change: (taken: Told | undefined, entry: Told) => Told | undefined): void {
    const { receiver, createdAt: at } = row;
    const severities = new Map(row.alertIds.map((id, i) => [id, row.severities[i]]));
    for (const alert of this.options.book.all().filter(({ id }) => severities.has(id))) {
      const before = takenBy(alert, receiver);
      const entry = change(before, { receiver, severity: severities.get(alert.id) ?? findingNow(alert).severity, at });
      if (!isDeepStrictEqual(entry, before)) {
        this.options.book.put({ ...alert, taken: withEntry(alert.taken, receiver, entry) });
      }
    }
  }
}
