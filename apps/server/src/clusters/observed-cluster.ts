import type { Logger } from 'pino';
import {
  ClusterState,
  objectKey,
  poolWarnings,
  type Change,
  type ClusterRecord,
  type ClusterView,
  type ConfiguredPoolRecord,
  type Kind,
  type NumberedChange,
  type PastNodeRecord,
  type PlacementEvent,
  type PriceListRecord,
  type Transition,
  type UsageSample,
} from '@bayplan/cluster';
import { chunksOf, type Work } from '@bayplan/common';
import { readPresentUsage, type Prometheus } from '@bayplan/prometheus';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { runInSlices } from '@bayplan/slices';
import type { Sink, Source } from '@bayplan/sources';
import { clockLeadMs, steadyNow } from '../clock';
import type { ClusterHealth, ClusterObserver } from './cluster-observer';
import { NodeMemory } from './node-memory';

const USAGE_INTERVALS_KEPT = 3;
const MAX_WARNINGS = 10;
const MAX_EARLY_EVENTS = 10_000;
const RECORDS_PER_STEP = 64;

/** One cluster's live view. It turns what a source delivers into numbered changes, and knows nothing of who follows them. */
export class ObservedCluster {
  readonly #live = new ClusterState();
  readonly #nodeMemory = new NodeMemory(this.#live);
  readonly #observers: ClusterObserver[] = [];
  readonly #warnings = new Set<string>();
  #poolWarnings: readonly string[] = [];
  #earlyEvents: PlacementEvent[] = [];
  #state: ClusterHealth = 'syncing';
  #staleReason?: string;
  /** In this outage. Several watches may fail in turn, each with its own. */
  readonly #reasonsLogged = new Set<string>();
  #outages = 0;
  #synced?: Promise<unknown>;
  #seq = 0;
  #time = 0;
  #lastContactAt?: number;
  /** As the source last gave it, which counts once the cluster is live. */
  #confirmedAt?: number;
  #usage?: UsageSample;
  #prices?: PriceListRecord;
  /** What the source has itself of the kinds that the configuration can give, as the demo and a snapshot do. */
  readonly #sourceRecords = new Map<Kind, readonly ClusterRecord[]>();
  #arrive?: () => void;

  /** Resolves once the present has been analysed, which for the demo is after its made-up past. */
  readonly arrived = new Promise<void>((resolve) => (this.#arrive = resolve));

  constructor(
    readonly name: string,
    readonly source: Source,
    readonly scheduler: SchedulerConfig,
    readonly log: Logger,
    private readonly usageIntervalMs: number,
    private pools: readonly ConfiguredPoolRecord[] = [],
    readonly prometheus?: Prometheus,
  ) {
    this.#live.setNow(steadyNow);
    for (const pool of pools) this.#live.put(pool);
  }

  /** It changes between ticks: fork it before yielding or awaiting. */
  get view(): ClusterView {
    return this.#live;
  }

  get state(): ClusterHealth {
    return this.#state;
  }

  /** Whether the view has ever been complete. */
  get hasSynced(): boolean {
    return this.#synced !== undefined;
  }

  get staleReason(): string | undefined {
    return this.#staleReason;
  }

  /** Every change up to this time is in the view. It trails the present by as long as a watch lasts. */
  get lastContactAt(): number | undefined {
    return this.#lastContactAt;
  }

  /** Of the latest change. */
  get seq(): number {
    return this.#seq;
  }

  get warnings(): string[] {
    return [...this.#warnings, ...this.#poolWarnings];
  }

  /** Undefined once it is three intervals old. A file's does not age. */
  get usage(): UsageSample | undefined {
    const age = steadyNow() - (this.#usage?.time ?? 0);
    return this.source.origin === 'file' || age < USAGE_INTERVALS_KEPT * this.usageIntervalMs ? this.#usage : undefined;
  }

  observe(observer: ClusterObserver): void {
    this.#observers.push(observer);
  }

  /** Takes what the history knows of past nodes. What this process has seen itself is newer. */
  inherit(pastNodes: readonly PastNodeRecord[]): void {
    for (const record of pastNodes) {
      if (!this.#live.get('PastNode', '', record.name)) this.#applyOwn({ op: 'put', record });
    }
  }

  /** Replaces the prices, at any time. They take the place of the source's own, which only the demo has. */
  setPrices(prices: PriceListRecord | undefined): void {
    this.#prices = prices;
    this.#replaceOwn('PriceList');
  }

  setPools(pools: readonly ConfiguredPoolRecord[]): void {
    this.pools = pools;
    this.#replaceOwn('ConfiguredPool');
    if (this.#state === 'live') this.#checkPools();
  }

  #replaceOwn(kind: Kind): void {
    const records = this.#withOwn(kind, this.#sourceRecords.get(kind) ?? []);
    const byName = new Map(records.map((record) => [record.name, record]));
    for (const held of this.#live.list(kind)) if (!byName.has(held.name)) this.#applyOwn({ op: 'delete', ref: held });
    for (const record of byName.values()) this.#applyOwn({ op: 'put', record });
  }

  #withOwn(kind: Kind, records: readonly ClusterRecord[]): readonly ClusterRecord[] {
    if (kind === 'PriceList' && this.#prices) return [this.#prices];
    return kind === 'ConfiguredPool' ? [...records, ...this.pools] : records;
  }

  /** Follows the source until the signal aborts. */
  run(signal: AbortSignal): Promise<void> {
    const sink: Sink = {
      list: (kind, records, skipped) => {
        if (kind === 'PriceList' || kind === 'ConfiguredPool') this.#sourceRecords.set(kind, records);
        return runInSlices(this.#reconcile(kind, this.#withOwn(kind, records), skipped));
      },
      change: (change, time) => this.#apply(change, time),
      event: (event, time) => this.#event(event, time),
      usage: (read) => {
        const sample = { ...read, time: read.time + clockLeadMs() };
        this.#usage = sample;
        if (this.hasSynced) this.#tell((observer) => observer.usage?.(sample));
      },
      setNow: (time) => this.#live.setNow(time ?? steadyNow),
      live: (time) => this.#goLive(time),
      contact: (time, confirmedAt) => {
        this.#confirmedAt = confirmedAt;
        this.#contact(time);
      },
      lost: (reason) => this.#goStale(reason),
      warn: (message) => this.warn(message),
      log: (message) => this.log.warn(message),
      withdraw: (message) => void this.#warnings.delete(message),
    };
    const { prometheus, usageIntervalMs } = this;
    // A live reading's time is the system's, as the metrics API's is.
    const present = () => (this.source.origin === 'file' ? this.#live.now : Date.now());
    const otherUsage = prometheus && (() => readPresentUsage(prometheus, this.#live.fork(), present(), signal));
    return this.source.watch(sink, { usageIntervalMs, otherUsage, signal, now: steadyNow });
  }

  #now(time = steadyNow()): number {
    return (this.#time = Math.max(this.#time, time));
  }

  /** One observer's fault must not stop the others, nor the watch. */
  #tell(call: (observer: ClusterObserver) => void): void {
    for (const observer of this.#observers) {
      try {
        call(observer);
      } catch (err) {
        this.log.error({ err }, 'A feature failed to follow the cluster');
      }
    }
  }

  async #await(call: (observer: ClusterObserver) => void | Promise<void>): Promise<void> {
    for (const result of await Promise.allSettled(this.#observers.map(async (observer) => call(observer)))) {
      if (result.status === 'rejected') this.log.error({ err: result.reason }, 'A feature failed to catch up');
    }
  }

  #apply(change: Change, time?: number): void {
    this.#publish(this.#live.apply(change), false, time);
  }

  /** It is nothing that happened in the cluster at this time. */
  #applyOwn(change: Change): void {
    this.#publish(this.#live.apply(change), true, this.#time);
  }

  #publish(transitions: readonly Transition[], inferred: boolean, time?: number): void {
    if (!this.hasSynced) return;
    for (const transition of transitions) {
      // Spreading an object is many times slower than this.
      const { before, after } = transition;
      const change = { before, after, seq: ++this.#seq, time: this.#now(time), inferred } as NumberedChange;
      this.#tell((observer) => observer.changed?.(change));
      const record = this.#nodeMemory.changed(change, change.time);
      if (record) this.#applyOwn({ op: 'put', record });
    }
  }

  *#reconcile(kind: Kind, records: readonly ClusterRecord[], skipped: Iterable<string> = []): Work<void> {
    const gone = new Set<string>();
    for (const [i, record] of this.#live.list(kind).entries()) {
      gone.add(objectKey(record));
      if (i % RECORDS_PER_STEP === 0) yield;
    }
    for (const some of chunksOf(records, RECORDS_PER_STEP)) {
      if (gone.size > 0) for (const record of some) gone.delete(objectKey(record));
      if (this.hasSynced) for (const record of some) this.#publish(this.#live.put(record), true);
      else this.#live.putAll(some);
      yield;
    }
    for (const key of skipped) gone.delete(key);
    if (gone.size === 0) return;
    for (const record of this.#live.list(kind)) {
      if (!gone.has(objectKey(record))) continue;
      this.#publish(this.#live.remove(record), true);
      yield;
    }
  }

  #event(event: PlacementEvent, time?: number): void {
    if (this.hasSynced) this.#tell((observer) => observer.event?.(event, this.#now(time)));
    // They come oldest first, and the newest matter most.
    else if (this.#earlyEvents.push(event) > 2 * MAX_EARLY_EVENTS) this.#earlyEvents.splice(0, MAX_EARLY_EVENTS);
  }

  async #goLive(time?: number): Promise<void> {
    const outages = this.#outages;
    if (!this.hasSynced) this.#nodeMemory.synced();
    this.#synced ??= this.#await((observer) => observer.synced?.(this.#now(time)));
    await this.#synced;
    for (const event of this.#earlyEvents.splice(0)) this.#event(event, time);
    await this.#await((observer) => observer.settle?.());
    if (time === undefined) this.#arrive?.();
    if (outages !== this.#outages || this.#state === 'live') return;
    this.#staleReason = undefined;
    this.#reasonsLogged.clear();
    this.#enter('live', this.#now(time));
    this.#contact(time);
    this.log.info({ nodes: this.#live.count('Node'), pods: this.#live.count('Pod') }, 'The cluster is live');
  }

  #contact(time?: number): void {
    if (this.#state !== 'live') return;
    const now = this.#now(time);
    this.#lastContactAt = Math.max(this.#lastContactAt ?? 0, this.#confirmedAt ?? now);
    for (const change of this.#nodeMemory.tidy(now)) this.#applyOwn(change);
    this.#checkPools();
    this.#tell((observer) => observer.contact?.(now));
  }

  #checkPools(): void {
    const warnings = poolWarnings(this.#live).slice(0, MAX_WARNINGS);
    for (const warning of warnings) if (!this.#poolWarnings.includes(warning)) this.log.warn(warning);
    this.#poolWarnings = warnings;
  }

  #goStale(reason: string): void {
    this.#outages++;
    if (!this.#reasonsLogged.has(reason)) this.log.warn(`The cluster is stale: ${reason}`);
    if (this.#reasonsLogged.size < MAX_WARNINGS) this.#reasonsLogged.add(reason);
    this.#staleReason = reason;
    if (this.#state !== 'stale') this.#enter('stale', this.#lastContactAt ?? this.#now());
  }

  #enter(state: ClusterHealth, time: number): void {
    this.#state = state;
    this.#tell((observer) => observer.stateChanged?.(state, time));
  }

  /** Logs it once, and shows it in the cluster's `warnings`. */
  warn(message: string): void {
    if (!this.#warnings.delete(message)) this.log.warn(message);
    this.#warnings.add(message);
    const [oldest = ''] = this.#warnings;
    if (this.#warnings.size > MAX_WARNINGS) this.#warnings.delete(oldest);
  }
}
