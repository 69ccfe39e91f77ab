import { ORIGIN, startOf } from '@bayplan/analysis/rollups';
import type { Period } from '@bayplan/analysis/usage';
import type { PrometheusProgress } from '@bayplan/api/clusters';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '@bayplan/common';
import { counted } from '@bayplan/format';
import type { Lease, Reach } from '@bayplan/history';
import { PrometheusError, Querier, readHours, STEP_MS, type Prometheus } from '@bayplan/prometheus';
import { backoffMs, runInBackground } from '@bayplan/slices';
import type { ObservedCluster } from '../clusters/observed-cluster';
import { startsIn, type ClusterRollups } from './cluster-rollups';
import { FillMarks, type Mark } from './fill-marks';
import type { Storage } from './series';

/** No answer looks further back. */
const MAX_AGE_MS = 90 * DAY_MS;
/** Samples take a while to reach a remote store. */
const SETTLE_MS = 5 * MINUTE_MS;
const RETRY = { firstMs: 5 * SECOND_MS, maxMs: 10 * MINUTE_MS };
const IDLE_MS = 30 * SECOND_MS;
const STANDBY_MS = 5 * SECOND_MS;

type History = Storage & {
  readonly cluster: Pick<ObservedCluster, 'view' | 'log' | 'hasSynced'>;
  readonly reach: Pick<Reach, 'maxAgeMs' | 'rollupsCutTo'> | undefined;
};

/**
 * Fills a cluster's rollups from Prometheus, newest first, and then keeps up with each hour that ends. An hour can be
 * filled any number of times, so one that was cut short by a failure or a restart is simply read again.
 */
export class Backfill {
  readonly #marks: FillMarks;
  /** The whole hours that should be filled, oldest first. Undefined until the database has said which are. */
  #wanted: readonly number[] | undefined;
  #marked: ReadonlyMap<number, Mark> = new Map();
  #notBefore = new Map<number, number>();
  #presentReadUnder: Lease | undefined;
  #hoursUnderWay = 0;
  #failure: { readonly message: string; readonly hour: number } | undefined;
  #failuresInRow = 0;
  failures = 0;

  constructor(
    private readonly history: History,
    private readonly rollups: ClusterRollups,
    private readonly prometheus: Prometheus,
  ) {
    this.#marks = new FillMarks(history, prometheus.fingerprint);
  }

  get progress(): PrometheusProgress | undefined {
    if (!this.#wanted) return undefined;
    const marks = [...this.#marked.values()];
    return {
      hoursWanted: this.#wanted.length,
      hoursRead: Math.min(this.#wanted.length, marks.length + Math.floor(this.#hoursUnderWay)),
      hoursEmpty: marks.filter((mark) => mark === 'empty').length,
      fault: this.#failure?.message ?? null,
    };
  }

  /** A sentence for an answer about this period, while some of it is still to come. */
  pendingIn({ from, to }: Period): string | undefined {
    if (!this.#wanted) return 'Its past has not been read from Prometheus yet.';
    const hours = this.#wanted.filter((hour) => hour >= from && hour < to);
    const left = hours.filter((hour) => !this.#marked.has(hour)).length;
    if (left === 0) return undefined;
    const sentence = `Prometheus has been read for ${hours.length - left} of these ${counted(hours.length, 'hour')} so far.`;
    return this.#failure ? `${sentence} The last attempt failed.` : sentence;
  }

  /** Reads a day at most, and gives how long to wait before the next. A standby only looks at how far it has got. */
  async step(now: number, signal: AbortSignal): Promise<number> {
    const { clusterId, lease, reach, cluster } = this.history;
    if (clusterId === undefined || !reach) return SECOND_MS;
    const settled = startOf(now - SETTLE_MS, STEP_MS);
    const oldest = Math.max(now - Math.min(reach.maxAgeMs, MAX_AGE_MS), reach.rollupsCutTo ?? 0);
    const [first, present] = [startOf(oldest + HOUR_MS - 1, HOUR_MS), startOf(settled, HOUR_MS)];
    const wanted = startsIn(first, present, HOUR_MS);
    this.#marked = await this.#marks.read(clusterId, wanted);
    this.#wanted = wanted;
    this.#notBefore = new Map([...this.#notBefore].filter(([hour, time]) => hour >= first && time > now));
    if (!lease || (this.#failure && this.#failure.hour < first)) this.#failure = undefined;
    if (!lease) return STANDBY_MS;
    if (!cluster.hasSynced) return SECOND_MS;

    // The present hour is read once for the time before this process collected, and again when it has ended.
    const hours =
      lease === this.#presentReadUnder || settled === present || present < first ? wanted : [...wanted, present];
    const due = new Set(hours.filter((hour) => this.#marked.get(hour) !== 'filled' && !this.#notBefore.has(hour)));
    const newest = [...due].at(-1);
    if (newest === undefined) return IDLE_MS;
    let from = newest;
    while (from % DAY_MS !== 0 && due.has(from - HOUR_MS)) from -= HOUR_MS;
    const period = { from, to: Math.min(settled, newest + HOUR_MS) };
    const startedAt = performance.now();
    try {
      await this.#fill(lease, period, now, signal);
    } catch (error) {
      if (!(error instanceof PrometheusError)) throw error;
      return this.#failed(error, period, now);
    } finally {
      this.#hoursUnderWay = 0;
    }
    if (period.to === settled) this.#presentReadUnder = lease;
    this.#succeeded(period);
    // Prometheus gets a rest for a third of the time.
    return (performance.now() - startedAt) / 2;
  }

  async #fill(lease: Lease, period: Period, now: number, signal: AbortSignal): Promise<void> {
    const whole = startsIn(period.from, startOf(period.to, HOUR_MS), HOUR_MS);
    const marks = new Map(whole.map((hour): [number, Mark] => [hour, 'empty']));
    const unread = whole.filter((hour) => !this.#marked.has(hour)).length;
    const view = this.history.cluster.view.fork();
    const querier = new Querier(this.prometheus, signal);
    for await (const { hours, done } of readHours(querier, {
      view,
      period,
      run: (work) => runInBackground(work, signal),
    })) {
      await this.rollups.fill(lease, startOf(period.from, DAY_MS), hours);
      for (const own of hours.values())
        for (const [hour, { origins }] of own)
          if (origins & ORIGIN.prometheus && marks.has(hour)) marks.set(hour, 'filled');
      this.#hoursUnderWay = done * unread;
    }
    await this.#marks.write(lease, marks);
    this.#marked = new Map([...this.#marked, ...marks]);
    // Late samples come to recent hours, so the wait grows with an hour's age.
    for (const [hour, mark] of marks)
      if (mark === 'empty') this.#notBefore.set(hour, now + Math.max(RETRY.maxMs, now - hour - HOUR_MS));
    if (unread > 1 && this.#marked.size === this.#wanted?.length) this.#logEnd();
  }

  #logEnd(): void {
    const filled = [...this.#marked.values()].filter((mark) => mark === 'filled').length;
    const { log } = this.history.cluster;
    if (filled > 0)
      log.info(`Usage has been read from ${this.prometheus.description}, which has ${counted(filled, 'hour')} of it`);
    else
      log.warn(
        `${this.prometheus.description} has no usage of this cluster. \`bayplan doctor\` names the series that it lacks.`,
      );
  }

  #failed({ fault, message }: PrometheusError, { from, to }: Period, now: number): number {
    if (message !== this.#failure?.message)
      this.history.cluster.log.warn(`Cannot read past usage, and will try again: ${message}`);
    this.#failure = { message, hour: startOf(to - 1, HOUR_MS) };
    this.failures++;
    const pauseMs = backoffMs(++this.#failuresInRow, RETRY.firstMs, RETRY.maxMs);
    // These may be the fault of one day, which must not hold back the older ones.
    if (fault === 'partial' || fault === 'too-large')
      for (const hour of startsIn(from, to, HOUR_MS)) this.#notBefore.set(hour, now + pauseMs + RETRY.maxMs);
    return pauseMs;
  }

  #succeeded({ from, to }: Period): void {
    this.#failuresInRow = 0;
    const hour = this.#failure?.hour;
    if (hour === undefined || (this.#notBefore.has(hour) && (hour < from || hour >= to))) return;
    this.#failure = undefined;
    this.history.cluster.log.info('Can read past usage again');
  }
}
