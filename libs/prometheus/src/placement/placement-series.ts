import { LRUCache } from 'lru-cache';
import type { NoScrapes, PastBinding, ScrapedPast, Scrapes } from '@bayplan/analysis/reconstruction';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@bayplan/common';
import { runInSlices, SharedWork } from '@bayplan/slices';
import { PrometheusError, type PrometheusFault } from '../client/errors';
import type { Prometheus } from '../client/prometheus';
import { Patience } from './patience';
import { periodOf, TOO_RECENT, type Period } from './period';
import { endOf, nodesQuery, peersQuery, roomQuery } from './queries';
import { nodesIn, scrapesOf, type ScrapedNodes } from './scrapes';

type Answer = Scrapes | NoScrapes;

/** In each cache, over all its entries. */
const MAX_CACHED_NODES = 50_000;
const MAX_READS = 8;
/** After a failure, nothing is asked for this long. */
const REST_MS = 30 * SECOND_MS;
/** Remote stores get their samples late, and those of one shard later than another's. */
const SETTLED_AFTER_MS = 10 * MINUTE_MS;

const TOO_SLOW: NoScrapes = { why: 'Prometheus did not answer in time' };

/** Whoever sees a cause may not see the configuration, so these name no address. */
const FAULTS: Readonly<Record<PrometheusFault, NoScrapes>> = {
  'too-large': { why: 'Prometheus found the query too large' },
  unavailable: { why: 'Prometheus could not be reached' },
  partial: { why: 'Prometheus gave only a part of its answer' },
  refused: { why: 'Prometheus refused the query' },
};

const weightOf = (value: Answer | ScrapedNodes) => 10 + ('nodes' in value ? value.nodes.length : 0);

export interface PlacementSeriesOptions {
  /** How long callers wait, all together, before they go on without an answer. */
  readonly patienceMs: number;
  /** For a server: its patience comes back after this long, and a late answer is kept for the next caller. */
  readonly renewedAfterMs?: number;
  readonly onFailure?: (error: PrometheusError) => void;
}

/** The past as kube-state-metrics saw it. A binding costs four queries, two of which its neighbours in time share. */
export class PlacementSeries implements ScrapedPast {
  readonly #answers = new LRUCache<string, Answer>({ maxSize: MAX_CACHED_NODES, sizeCalculation: weightOf });
  readonly #nodes = new LRUCache<string, ScrapedNodes>({
    maxSize: MAX_CACHED_NODES,
    sizeCalculation: weightOf,
    ttl: REST_MS,
  });
  readonly #reads = new Map<string, SharedWork<Answer>>();
  readonly #closed = new AbortController();
  readonly #patience: Patience;
  #failure: { readonly answer: NoScrapes; readonly until: number } | undefined;

  constructor(
    private readonly prometheus: Prometheus,
    private readonly options: PlacementSeriesOptions,
  ) {
    this.#patience = new Patience(options.patienceMs, options.renewedAfterMs);
  }

  async around(binding: PastBinding, signal?: AbortSignal): Promise<Answer> {
    const key = `${binding.pod.uid} ${binding.to} ${binding.resources.join()}`;
    const known = this.#answers.get(key);
    if (known) return known;
    if (this.#failure && performance.now() < this.#failure.until) return this.#failure.answer;
    let read = this.#reads.get(key);
    if (!read || read.isAbandoned) {
      if (this.#reads.size >= MAX_READS || this.#closed.signal.aborted) return TOO_SLOW;
      const started = new SharedWork((left) => this.#read(key, binding, AbortSignal.any([left, this.#closed.signal])));
      const forget = () => this.#reads.get(key) === started && this.#reads.delete(key);
      void started.result.then(forget, forget);
      this.#reads.set(key, (read = started));
    }
    const answer = await this.#patience.wait(read.wait(signal));
    if (!answer && this.options.renewedAfterMs === undefined) this.close();
    return answer ?? TOO_SLOW;
  }

  /** Ends the queries that are under way, and starts no more. */
  close(): void {
    this.#closed.abort();
  }

  async #read(key: string, binding: PastBinding, signal: AbortSignal): Promise<Answer> {
    try {
      const period = await periodOf(this.prometheus, binding, signal);
      const answer = 'why' in period ? period : await this.#scrapesIn(period, binding, signal);
      const isSettled = Date.now() > binding.to + SETTLED_AFTER_MS;
      const ttl = answer === TOO_RECENT ? 2 * SECOND_MS : isSettled ? HOUR_MS : REST_MS;
      this.#answers.set(key, answer, { ttl });
      return answer;
    } catch (error) {
      if (signal.aborted) return TOO_SLOW;
      if (!(error instanceof PrometheusError)) throw error;
      this.options.onFailure?.(error);
      const answer = FAULTS[error.fault];
      // To ask again soon would only cost the store as much again.
      if (error.fault === 'too-large') this.#answers.set(key, answer, { ttl: HOUR_MS });
      this.#failure = { answer, until: performance.now() + REST_MS };
      return answer;
    }
  }

  async #scrapesIn(period: Period, binding: PastBinding, signal: AbortSignal): Promise<Answer> {
    const { prometheus } = this;
    const ask = (query: string) => prometheus.instant(query, endOf(period), signal);
    const ofRoom = roomQuery(prometheus, period, binding.resources);
    let nodes = this.#nodes.get(ofRoom);
    if (!nodes) {
      const states = await ask(nodesQuery(prometheus, period));
      // The nodes' states are worth having without it.
      const room = await ask(ofRoom).catch((error: unknown) => {
        if (error instanceof PrometheusError && error.fault === 'too-large') return undefined;
        throw error;
      });
      const found = await runInSlices(nodesIn([...states, ...(room ?? [])], period, binding.resources), signal);
      nodes = { ...found, isRoomTooLarge: !room };
      if (nodes.evaluatedAt !== endOf(period)) return TOO_RECENT;
      this.#nodes.set(ofRoom, nodes);
    }
    return scrapesOf(nodes, await ask(peersQuery(prometheus, period, binding)), period, binding);
  }
}
