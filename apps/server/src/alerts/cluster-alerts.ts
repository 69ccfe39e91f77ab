import { pause } from '@bayplan/slices';
import type { NumberedChange } from '@bayplan/cluster';
import { messageOf } from '@bayplan/common';
import type { Lease } from '@bayplan/history';
import { steadyNow } from '../clock';
import type { ClusterHealth, ClusterObserver } from '../clusters/cluster-observer';
import type { ClusterHistory } from '../history/cluster-history';
import { AlertSession, type AlertSettings, type SessionOptions } from './alert-session';

const RESUME_RETRY_MS = 1000;
/** Well short of the time between the beats of the demo's past. */
const MAX_LOOK_AHEAD_MS = 5 * 60_000;

/** Has a session while this process is the cluster's collector. A standby has none, and so raises nothing. */
export class ClusterAlerts implements ClusterObserver {
  #session: AlertSession | undefined;
  #leadership = new AbortController();
  #resumed: Promise<void> | undefined;
  /** Set while the demo makes up its past. */
  #isBackDated: boolean;

  constructor(
    private readonly history: ClusterHistory,
    public options: SessionOptions,
  ) {
    const { cluster, database } = options;
    this.#isBackDated = cluster.source.origin === 'demo';
    void cluster.arrived.then(() => {
      this.#isBackDated = false;
      this.#session?.start();
    });
    cluster.observe(this);
    history.onLease((lease) => this.#leaseChanged(lease));
    history.onPrune(async (lease, before) => {
      await database.alerts.prune(lease, before);
      await database.exposure.prune(lease, before);
      await database.incidents.prune(lease, before);
    });
  }

  get session(): AlertSession | undefined {
    return this.#session;
  }

  reconfigure(settings: AlertSettings): void {
    this.options = { ...this.options, ...settings };
    this.#session?.reconfigure(settings);
  }

  async synced(): Promise<void> {
    if (!this.#isBackDated) return;
    await this.history.hasRole;
    await this.#resumed;
  }

  changed(change: NumberedChange): void {
    this.#session?.exposure.changed(change);
    this.#session?.incidents.tracker.changed(change);
    // A node of the demo may fail and come back within one beat.
    if (this.#isBackDated && change.after?.kind === 'Node') this.#session?.stepIncidents(change.time);
  }

  contact(time: number): void {
    if (!this.#isBackDated) return;
    this.#session?.step(time);
    // Nothing changes between beats, so what is pending now fires before the next.
    this.#session?.step(Math.min(time + Math.min(this.options.config.alerts.for, MAX_LOOK_AHEAD_MS), steadyNow()));
  }

  stateChanged(state: ClusterHealth, time: number): void {
    if (state !== 'stale') return;
    this.#session?.exposure.log.interrupt();
    this.#session?.incidents.tracker.interrupt(time, this.options.cluster.staleReason ?? 'the cluster was stale');
  }

  async stop(): Promise<void> {
    this.#leadership.abort();
    await Promise.all([this.#session?.stop(), this.#session?.flush()]);
  }

  #leaseChanged(lease: Lease | undefined): void {
    if (this.#leadership.signal.aborted) return;
    // What was not committed under the old lease is for the new holder to decide again.
    this.#leadership.abort();
    this.#leadership = new AbortController();
    void this.#session?.stop();
    this.#session = undefined;
    this.#resumed = lease && this.#resume(lease, this.#leadership.signal);
  }

  async #resume(lease: Lease, signal: AbortSignal): Promise<void> {
    for (let attempt = 0; !signal.aborted; attempt++) {
      try {
        const { options } = this;
        const session = await AlertSession.resume(options, lease);
        if (signal.aborted) return;
        if (options !== this.options) session.reconfigure(this.options);
        this.#session = session;
        if (!this.#isBackDated) session.start();
        return;
      } catch (error) {
        if (attempt === 0)
          this.options.cluster.log.warn(`Cannot read the alerts, and will try again: ${messageOf(error)}`);
        await pause(RESUME_RETRY_MS, signal);
      }
    }
  }
}
