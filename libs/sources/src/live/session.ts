import {
  AUTOSCALER_STATUS,
  isEssential,
  WATCHED_KINDS,
  type ClusterInfoRecord,
  type PlacementEvent,
  type WatchedKind,
} from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { pause } from '@bayplan/slices';
import type { ApiClient } from '../client/api-client';
import { ApiError, causeOf, SilenceError } from '../client/faults';
import { completeUsage, type OtherUsage } from '../other-usage';
import { skippedReporter } from '../skipped';
import type { Sink } from '../source';
import { UnreadKinds } from './degraded';
import { eventDelivery, recordDelivery, type Delivery, type RecordSink } from './delivery';
import { Liveness, SERVER } from './liveness';
import { Prober, type Outage, type ProbeListener } from './prober';
import { Reflector, type ReflectorHost, type WatchStatus } from './reflector';
import { ResourceApi } from './resource-api';
import { StatusHeartbeat } from './status-heartbeat';
import type { Timing } from './timing';
import { readUsage } from './usage';

const AWAITING_SIGN_IN = "new credentials have not been issued yet; Bayplan's log may ask for a sign-in";

/** A promise, and the function that resolves it. */
function latch(): { readonly opened: Promise<void>; readonly open: () => void } {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** One run of `Source.watch`: a reflector for each kind, the probe, and the polling of usage. */
export class Session implements ReflectorHost, ProbeListener {
  readonly #prober: Prober;
  readonly #liveness: Liveness;
  /** By their APIs' IDs, which for most are the kinds. */
  readonly #reflectors: ReadonlyMap<string, Reflector>;
  readonly #unread = new UnreadKinds();
  readonly #heartbeat: StatusHeartbeat;
  readonly #firstLive = latch();
  /** Pods are cheapest to apply after their owners. */
  readonly #podsTurn = latch();
  readonly #beforePods: Set<ResourceApi>;
  readonly #warnings = new Map<string, readonly string[]>();
  #goingLive: Promise<unknown> = Promise.resolve();
  #info: ClusterInfoRecord | undefined;
  #version: string | undefined;
  #wasReached = false;
  #hadBreak = false;
  #restoreCheckedAt = performance.now();
  #overdue: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: ApiClient,
    private readonly sink: Sink,
    readonly timing: Timing,
    readonly now: () => number,
    private readonly signal: AbortSignal,
  ) {
    client.log = (message) => sink.log(message);
    this.#prober = new Prober(client, timing, signal);
    this.#heartbeat = new StatusHeartbeat(sink, now);
    const apis = WATCHED_KINDS.flatMap((kind) => ResourceApi.allOf(client, kind));
    const ofState = apis.filter(({ kind }) => kind !== 'Event');
    this.#beforePods = new Set(ofState.filter(({ kind }) => kind !== 'Pod'));
    this.#liveness = new Liveness(
      [SERVER, ...ofState.map(({ id }) => id)],
      { live: () => this.#goLive(), lost: (reason) => sink.lost(reason), contact: () => this.#contact() },
      timing,
    );
    const skip = skippedReporter((message) => sink.warn(message));
    this.#reflectors = new Map(apis.map((api) => [api.id, new Reflector(api, this.#deliveryOf(api, skip), this)]));
  }

  #deliveryOf({ kind, objectName }: ResourceApi, skip: (problem: string) => void): Delivery {
    if (kind === 'Event') {
      const event = (seen: PlacementEvent) => {
        this.#unread.noteSign(seen);
        this.sink.event(seen);
      };
      return eventDelivery({ event }, skip);
    }
    const sink = kind === 'Node' ? this.#notingSigns() : objectName === AUTOSCALER_STATUS ? this.#heartbeat : this.sink;
    return recordDelivery({ kind, objectName }, sink, skip, kind === 'Pod' ? this.#podsTurn.opened : undefined);
  }

  #notingSigns(): RecordSink {
    return {
      list: (kind, records, skipped) => {
        for (const record of records) if (record.kind === 'Node') this.#unread.noteSign(record);
        return this.sink.list(kind, records, skipped);
      },
      change: (change) => {
        if (change.op === 'put' && change.record.kind === 'Node') this.#unread.noteSign(change.record);
        this.sink.change(change);
      },
    };
  }

  async run(usageIntervalMs: number, otherUsage?: OtherUsage): Promise<void> {
    const { signal } = this;
    const stop = () => {
      this.#liveness.stop();
      clearTimeout(this.#overdue);
      this.#firstLive.open();
      this.#podsTurn.open();
    };
    signal.addEventListener('abort', stop, { once: true });
    this.#expectProbe();
    const reached = this.#prober.confirmReachable();
    await Promise.all([
      this.#prober.run(this),
      // Events and usage are no part of the state, and must not delay it.
      ...[...this.#reflectors.values()].map((reflector) =>
        (reflector.api.kind === 'Event' ? this.#firstLive.opened : reached).then(() => reflector.run(signal)),
      ),
      this.#firstLive.opened.then(() => this.#goingLive).then(() => this.#pollUsage(usageIntervalMs, otherUsage)),
    ]);
    await this.#goingLive;
  }

  confirmReachable(kind: WatchedKind): Promise<boolean> {
    this.#hadBreak ||= isEssential(kind);
    return this.#prober.confirmReachable();
  }

  report(api: ResourceApi, status: WatchStatus): void {
    if (status.is === 'connecting' || status.is === 'behind') {
      if (api.kind !== 'Event') this.#liveness[status.is === 'behind' ? 'lose' : 'doubt'](api.id, status.reason);
      return;
    }
    this.#unread.set(api, status.is === 'unread' ? status.reason : undefined);
    this.#beforePods.delete(api);
    if (this.#beforePods.size === 0) this.#podsTurn.open();
    if (this.#info) this.#publishInfo();
    this.#liveness.fine(api.id);
  }

  failed(error: unknown): void {
    const isSilent = error instanceof SilenceError;
    this.#expectProbe();
    this.#liveness[isSilent || !this.#wasReached ? 'lose' : 'doubt'](SERVER, causeOf(error));
    if (isSilent) for (const reflector of this.#reflectors.values()) reflector.interrupt();
  }

  async answered({ version, outage }: Parameters<ProbeListener['answered']>[0]): Promise<void> {
    this.#version = version ?? this.#version;
    if (outage && this.#wasReached) this.#resumeAfter(outage);
    if (outage || this.#hadBreak) await this.#checkForRestore(['Node', 'Pod']);
    else if (performance.now() - this.#restoreCheckedAt > this.timing.restoreCheckMs)
      await this.#checkForRestore(['Node']);
    if (this.signal.aborted) return;
    this.#wasReached = true;
    if (this.#info) this.#publishInfo();
    this.#liveness.fine(SERVER);
    this.#liveness.contact();
    this.#expectProbe();
  }

  /** A probe that waits for a credential plugin neither fails nor answers. */
  #expectProbe(): void {
    clearTimeout(this.#overdue);
    if (this.signal.aborted) return;
    const overdueMs = this.timing.probeIntervalMs + this.timing.probeTimeoutMs + this.timing.watchSlackMs;
    const lose = () =>
      this.#liveness.lose(
        SERVER,
        this.client.isWaitingForCredentials ? AWAITING_SIGN_IN : new SilenceError(overdueMs).message,
      );
    this.#overdue = setTimeout(lose, overdueMs);
  }

  /** The view is only as current as the kind that was confirmed longest ago. */
  #contact(): void {
    const ofState = [...this.#reflectors.values()].filter(({ api }) => api.kind !== 'Event');
    const confirmedAt = Math.min(...ofState.map((reflector) => reflector.confirmedAt ?? Infinity));
    this.#heartbeat.confirmed(confirmedAt);
    this.sink.contact(undefined, confirmedAt);
  }

  #resumeAfter({ durationMs, serverWasDown }: Outage): void {
    const { probeIntervalMs, graceMs, longOutageMs } = this.timing;
    if (durationMs > probeIntervalMs + graceMs)
      this.#liveness.lose(SERVER, 'contact with the API server was interrupted');
    for (const reflector of this.#reflectors.values()) {
      if (serverWasDown || durationMs > longOutageMs) reflector.relist({ drainFirst: true });
      else reflector.reconnect();
    }
  }

  /** A watch from a version that the server has not reached is accepted, and stays silent. */
  async #hasGoneBack(kind: WatchedKind): Promise<boolean> {
    const seen = Number(this.#reflectors.get(kind)?.resourceVersion);
    if (!(seen > 0)) return false;
    const timeouts = { silenceMs: this.timing.probeTimeoutMs, signal: this.signal };
    try {
      return Number(await new ResourceApi(this.client, kind).currentVersion(timeouts)) < seen;
    } catch (error) {
      if (error instanceof ApiError) return false;
      throw error;
    }
  }

  /** Each kind is compared with itself, since a large cluster may keep some in an etcd of their own. */
  async #checkForRestore(kinds: readonly WatchedKind[]): Promise<void> {
    this.#hadBreak = false;
    const wentBack = await Promise.all(kinds.map((kind) => this.#hasGoneBack(kind)));
    this.#restoreCheckedAt = performance.now();
    if (!wentBack.includes(true)) return;
    this.sink.warn('The API server went back to an earlier state, as after a restore of etcd. It was read afresh.');
    for (const reflector of this.#reflectors.values()) reflector.relist({ drainFirst: false });
  }

  #goLive(): void {
    this.#publishInfo();
    this.#firstLive.open();
    this.#contact();
    this.#goingLive = this.sink.live();
  }

  #publishInfo(): void {
    this.#setWarnings('kinds', this.#unread.warnings());
    const record = this.#unread.info(this.#version);
    if (!sameContent(record, this.#info)) this.sink.change({ op: 'put', record });
    this.#info = record;
  }

  #setWarnings(topic: string, warnings: readonly string[]): void {
    const before = this.#warnings.get(topic) ?? [];
    for (const warning of before) if (!warnings.includes(warning)) this.sink.withdraw?.(warning);
    for (const warning of warnings) if (!before.includes(warning)) this.sink.warn(warning);
    this.#warnings.set(topic, warnings);
  }

  async #pollUsage(intervalMs: number, otherUsage: OtherUsage | undefined): Promise<void> {
    while (!this.signal.aborted) {
      const interval = pause(intervalMs, this.signal);
      const { sample, problem } = await completeUsage(await readUsage(this.client, this.signal), otherUsage);
      if (this.signal.aborted) return;
      if (sample) this.sink.usage(sample);
      this.#setWarnings('usage', problem ? [problem] : []);
      await interval;
    }
  }
}
