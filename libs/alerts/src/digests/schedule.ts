import { hash } from 'node:crypto';
import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { nextDigestAt, type DigestConfig } from '@bayplan/api/digest-config';
import { HOUR_MS, sameContent } from '@bayplan/common';
import type { Outcome, PostResult } from '../delivery/post';
import { retryDelayMs } from '../delivery/retry';
import type { DigestContent } from '../messages/digest';
import type { DigestRecord, DigestStore, Fence } from '../state/store';
import { composeDigest } from './compose';
import { reachOf, type Reach } from './reach';

interface ScheduleOptions {
  readonly cluster: string;
  readonly store: DigestStore;
  readonly fence: Fence;
  readonly now: () => number;
  readonly publicUrl: () => string;
  /** As they are configured at present. */
  readonly receivers: () => readonly ReceiverConfig[];
  /** It has no report while the cluster is stale, or has not been read. */
  readonly contentFor: (reach: Reach) => Promise<DigestContent>;
  /** Undefined where it was not sent after all. */
  readonly send: (receiver: string, message: PostResult) => Promise<Outcome | undefined>;
}

/** A digest waits this long for a cluster that cannot be read, and then says that there is no report. */
const PATIENCE_MS = HOUR_MS;
const MAX_RETRY_MS = HOUR_MS;

export const digestOf = (receiver: ReceiverConfig): DigestConfig | undefined =>
  'digest' in receiver ? receiver.digest : undefined;

const keyOf = ({ schedule, timezone }: DigestConfig) => `${schedule} ${timezone}`;

/** Sends one cluster's digests, for as long as this process holds its lease. */
export class DigestSchedule {
  #records: Map<string, DigestRecord> | undefined;
  #saved: readonly DigestRecord[] = [];
  /** By receiver, while its digest is due. */
  readonly #waits = new Map<string, { since: number; failures: number; retryAt: number }>();

  constructor(private readonly options: ScheduleOptions) {}

  /** Sends what is due. What cannot be stored is kept for the next step, which sends nothing before it is. */
  async step(): Promise<void> {
    const { store, fence, now } = this.options;
    if (!this.#records) {
      this.#saved = await store.of(fence.clusterId);
      this.#records = new Map(this.#saved.map((record) => [record.receiver, record]));
    }
    const known = this.#records;
    // A schedule that is new, or changed, counts from now, so nothing is sent at once.
    const records = new Map(
      this.#subscribers().map(({ receiver: { name }, digest }) => {
        const [record, schedule] = [known.get(name), keyOf(digest)];
        if (record?.schedule === schedule) return [name, record];
        this.#waits.delete(name);
        return [name, { receiver: name, schedule, dueAfter: now(), sentAt: record?.sentAt ?? null, error: null }];
      }),
    );
    this.#records = records;
    await this.#save();
    for (const record of records.values()) {
      const changed = await this.#sendIfDue(record);
      if (changed) records.set(record.receiver, changed);
      await this.#save();
    }
  }

  #subscribers() {
    return this.options.receivers().flatMap((receiver) => {
      const digest = digestOf(receiver);
      const reach = digest && reachOf(receiver, this.options.cluster);
      return reach ? [{ receiver, digest, reach }] : [];
    });
  }

  async #save(evenIfUnchanged = false): Promise<void> {
    const records = [...(this.#records?.values() ?? [])];
    if (!evenIfUnchanged && sameContent(records, this.#saved)) return;
    await this.options.store.save(this.options.fence, records);
    this.#saved = records;
  }

  /** However many were missed, one is sent. */
  async #sendIfDue(record: DigestRecord): Promise<DigestRecord | undefined> {
    const { cluster, now, publicUrl, contentFor, send } = this.options;
    const subscriber = () => this.#subscribers().find(({ receiver }) => receiver.name === record.receiver);
    const { receiver, digest, reach } = subscriber() ?? {};
    if (!receiver || !digest || !reach || keyOf(digest) !== record.schedule) return undefined;
    const dueAt = nextDigestAt(digest, record.dueAfter) ?? Infinity;
    const wait = this.#waits.get(receiver.name) ?? { since: now(), failures: 0, retryAt: 0 };
    if (now() < Math.max(dueAt, wait.retryAt)) return undefined;
    this.#waits.set(receiver.name, wait);

    const content = await contentFor(reach);
    if (!content.report && now() - wait.since < PATIENCE_MS) return undefined;
    // It fails where the lease has passed to another process, which would send it too.
    await this.#save(true);
    const body = composeDigest({ receiver, reach, cluster, publicUrl: publicUrl(), time: now() }, content);
    if (!body || !sameContent(subscriber()?.receiver, receiver)) return undefined;
    // The same for each attempt, and in each process.
    const id = `msg_${hash('sha256', JSON.stringify([cluster, receiver.name, dueAt])).slice(0, 28)}`;
    const outcome = await send(receiver.name, { id, body });
    if (!outcome) return undefined;
    if (outcome.result === 'delivered') {
      this.#waits.delete(receiver.name);
      return { ...record, dueAfter: now(), sentAt: now(), error: null };
    }
    // Each attempt works the report out again, and one without an answer may have arrived.
    const delayMs = Math.max(
      outcome.retryAfterMs ?? 0,
      retryDelayMs(++wait.failures + (outcome.unsure ? 9 : 3), MAX_RETRY_MS),
    );
    wait.retryAt = now() + Math.min(delayMs, MAX_RETRY_MS);
    return { ...record, error: outcome.error };
  }
}
