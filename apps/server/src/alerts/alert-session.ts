import {
  Alerting,
  Dispatcher,
  ExposureLog,
  newId,
  type AlertRecord,
  type Channel,
  type Outcome,
} from '@bayplan/alerts';
import type { RuleContext, RuleSettings } from '@bayplan/analysis/findings';
import { IncidentTracker } from '@bayplan/analysis/incidents';
import { RULES } from '@bayplan/analysis/rules';
import type { Config } from '@bayplan/api/config';
import { messageOf } from '@bayplan/common';
import { LeaseLostError, type Database, type Lease } from '@bayplan/history';
import { steadyNow } from '../clock';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { FindingsService } from '../findings/findings.service';
import { RepeatingTask } from '../tasks/repeating-task';
import { ExposureTracker } from './exposure-tracker';
import { IncidentLog } from './incident-log';
import { probeOf } from './probe';
import { alertStoreSkippingRefused, exposureStoreSkippingRefused } from './skip-refused-rows';

export interface SessionOptions {
  readonly cluster: ObservedCluster;
  readonly database: Database;
  readonly findings: FindingsService;
  readonly config: Config;
  readonly publicUrl: () => string;
  readonly channels: readonly Channel[];
  readonly onAttempt: (receiver: string, outcome: Outcome) => void;
}

/** What a reload can change. */
export type AlertSettings = Pick<SessionOptions, 'config' | 'channels'>;

interface Delivery {
  readonly channel: Channel;
  readonly dispatcher: Dispatcher;
  readonly removed: AbortController;
}

const alertsConfigOf = ({ config, channels }: AlertSettings) => ({
  ...config.alerts,
  receivers: channels.map(({ receiver }) => receiver),
});

const STEP_MS = 250;
/** With thousands of alerts open, the steps come less often, to stay a small part of the time. */
const STEP_PAUSE_FACTOR = 30;
const ANNOUNCE_MS = 500;
const COMMIT_MS = 1000;
const EXPOSURE_MS = 4000;
const HEALTH_MS = 60_000;

/** A cluster's alerting for as long as this process holds its lease. */
export class AlertSession {
  readonly #stop = new AbortController();
  readonly #deliveries = new Map<string, Delivery>();
  readonly #tasks: Record<'step' | 'incidents' | 'announce' | 'commit' | 'exposure' | 'health', RepeatingTask>;
  readonly #errors = new Map<string, string | undefined>();
  /** By the outbox's rows, which outlast a restart. */
  #failing: ReadonlySet<string> = new Set();
  /** Of each dispatcher until it has ended, which may be after its receiver was removed. */
  readonly #runs = new Map<Delivery, Promise<unknown>>();
  #isStarted = false;

  private constructor(
    private options: SessionOptions,
    private readonly lease: Lease,
    /** Shared with the trackers and the probe. */
    private readonly context: RuleContext & { settings: RuleSettings },
    private readonly alerting: Alerting,
    readonly exposure: ExposureTracker,
    readonly incidents: IncidentLog,
  ) {
    const { cluster, channels } = options;
    const { log } = cluster;
    // Apart, so that neither a slow replay nor a database that hangs stops the alerts' clocks.
    this.#tasks = {
      step: new RepeatingTask(
        'judge alerts',
        log,
        async () => this.step(steadyNow()),
        (tookMs) => STEP_MS + tookMs * STEP_PAUSE_FACTOR,
      ),
      // Also between steps, which come seldom just when a large failure has left much to do.
      incidents: new RepeatingTask(
        'follow incidents',
        log,
        async () => this.stepIncidents(steadyNow()),
        (tookMs) => (incidents.tracker.isBehind ? tookMs : STEP_MS),
      ),
      announce: new RepeatingTask(
        'write alert messages',
        log,
        () => this.#announce(),
        () => ANNOUNCE_MS,
      ),
      commit: new RepeatingTask(
        'save alerts',
        log,
        () => this.#commit(),
        () => COMMIT_MS,
      ),
      exposure: new RepeatingTask(
        'save exposure',
        log,
        () => exposure.log.save(),
        () => EXPOSURE_MS,
      ),
      health: new RepeatingTask(
        "read the receivers' health",
        log,
        () => this.#readHealth(),
        () => HEALTH_MS,
      ),
    };
    this.#dispatchTo(channels);
  }

  static async resume(options: SessionOptions, lease: Lease): Promise<AlertSession> {
    const { cluster, database, findings, config, publicUrl } = options;
    const warn = (message: string) => cluster.warn(message);
    const context = { view: cluster.view, rules: RULES, settings: config.rules };
    const incidents = new IncidentLog(new IncidentTracker(context, config.alerts, newId), database, lease, warn);
    const store = alertStoreSkippingRefused(database, warn);
    const alerting = await Alerting.resume(
      {
        cluster: cluster.name,
        config: alertsConfigOf(options),
        probe: probeOf(cluster, findings, context, incidents.tracker),
        // An incident is stored before any alert or message that names it.
        store: { ...store, commit: (fence, changes) => incidents.save().then(() => store.commit(fence, changes)) },
        fence: lease,
        publicUrl,
      },
      steadyNow(),
    );
    const log = await ExposureLog.resume(exposureStoreSkippingRefused(database, warn), lease);
    await incidents.restore(alerting.incidentIds());
    return new AlertSession(options, lease, context, alerting, new ExposureTracker(log, context), incidents);
  }

  /** Alerts, incidents and queues go on, so nobody is told again. */
  reconfigure(settings: AlertSettings): void {
    const now = steadyNow();
    this.options = { ...this.options, ...settings };
    this.context.settings = settings.config.rules;
    this.incidents.tracker.timing = settings.config.alerts;
    this.stepIncidents(now);
    this.alerting.reconfigure(alertsConfigOf(settings), now);
    this.#dispatchTo(settings.channels);
  }

  alerts(): AlertRecord[] {
    return this.alerting.alerts();
  }

  silencesChanged(): Promise<void> {
    return this.alerting.silencesChanged(steadyNow());
  }

  resendError(receiver: string): string | undefined {
    return this.#deliveries.get(receiver)?.dispatcher.resendError;
  }

  queued(receiver: string): number {
    return this.alerting.outbox(receiver).size;
  }

  isFailing(receiver: string): boolean {
    return this.#failing.has(receiver) || this.resendError(receiver) !== undefined;
  }

  /** Goes on in real time. */
  start(): void {
    if (this.#isStarted || this.#stop.signal.aborted) return;
    this.#isStarted = true;
    for (const task of Object.values(this.#tasks)) task.runSoon();
    for (const delivery of this.#deliveries.values()) this.#run(delivery);
  }

  step(now: number): void {
    const { state, lastContactAt } = this.options.cluster;
    this.stepIncidents(now);
    this.alerting.step(now);
    if (state === 'live' && lastContactAt !== undefined) this.exposure.step(lastContactAt);
  }

  stepIncidents(now: number): void {
    const { cluster, findings } = this.options;
    if (cluster.state === 'live') this.incidents.tracker.step(now, findings.list(cluster));
  }

  /** Resolves once the attempts under way are over, and recorded. */
  async stop(): Promise<void> {
    this.#stop.abort();
    for (const task of Object.values(this.#tasks)) void task.stop();
    await Promise.all(this.#runs.values());
  }

  async flush(): Promise<void> {
    await Promise.all([this.#tasks.commit.stop(), this.#tasks.exposure.stop()]);
    await this.#commit();
    await this.exposure.log.save();
  }

  /** A receiver that keeps its channel keeps its dispatcher. */
  #dispatchTo(channels: readonly Channel[]): void {
    for (const [name, { channel, removed }] of this.#deliveries) {
      if (channels.includes(channel)) continue;
      removed.abort();
      for (const byName of [this.#deliveries, this.#errors]) byName.delete(name);
    }
    for (const channel of channels) {
      if (this.#deliveries.has(channel.receiver.name)) continue;
      const delivery = { channel, dispatcher: this.#dispatcherOf(channel), removed: new AbortController() };
      this.#deliveries.set(channel.receiver.name, delivery);
      if (this.#isStarted) this.#run(delivery);
    }
  }

  #dispatcherOf(channel: Channel): Dispatcher {
    return new Dispatcher({
      channel,
      alerting: this.alerting,
      now: steadyNow,
      onAttempt: (outcome) => this.#attempted(channel.receiver.name, outcome),
      onRecorded: () => this.#tasks.health.runSoon(),
      onStoreFault: (error) => {
        // It would go on re-sending what it last knew, which the new collector may have resolved.
        if (error instanceof LeaseLostError) this.#stop.abort();
        else this.options.cluster.log.debug(`Cannot use the outbox: ${messageOf(error)}`);
      },
    });
  }

  #run(delivery: Delivery): void {
    const running = delivery.dispatcher.run(AbortSignal.any([this.#stop.signal, delivery.removed.signal]));
    this.#runs.set(
      delivery,
      running.finally(() => this.#runs.delete(delivery)),
    );
  }

  async #commit(): Promise<void> {
    await this.incidents.save();
    await this.alerting.commit();
    this.incidents.forgetOld(this.alerting.incidentIds());
  }

  async #announce(): Promise<void> {
    if (!(await this.alerting.announce(steadyNow()))) return;
    this.#tasks.commit.runSoon();
    for (const { dispatcher } of this.#deliveries.values()) dispatcher.wake();
  }

  async #readHealth(): Promise<void> {
    if (this.#deliveries.size === 0) return;
    const records = await this.options.database.alertSearch.receivers(this.lease.clusterId);
    this.#failing = new Set(records.flatMap(({ receiver, error }) => (error ? receiver : [])));
  }

  /** A failure that repeats is logged once. */
  #attempted(receiver: string, outcome: Outcome): void {
    const { log } = this.options.cluster;
    const error = outcome.result === 'delivered' ? undefined : outcome.error;
    if (error !== this.#errors.get(receiver)) {
      if (error) log.warn({ receiver }, `Cannot deliver to ${receiver}, and will try again: ${error}`);
      else log.info({ receiver }, `Can deliver to ${receiver} again`);
    }
    this.#errors.set(receiver, error);
    this.options.onAttempt(receiver, outcome);
  }
}
