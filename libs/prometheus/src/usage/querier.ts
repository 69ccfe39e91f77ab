import type { Period } from '@bayplan/analysis/usage';
import { chunksOf, MINUTE_MS, SECOND_MS } from '@bayplan/common';
import { jitteredBackoffMs, pause } from '@bayplan/slices';
import type { Sample, Series } from '../client/answer';
import { PrometheusError } from '../client/errors';
import type { Prometheus } from '../client/prometheus';
import { duration } from '../client/promql';

/** Usage is read in steps of this length, each of which ends at a multiple of it. */
export const STEP_MS = 5 * MINUTE_MS;

/** A query for some of the pods or namespaces that are wanted. */
export interface Question<Name> {
  /** Questions of one kind cost alike, so a refusal of one makes the later ones smaller too. */
  readonly kind: string;
  readonly names: readonly Name[];
  /** In whole steps. */
  readonly period: Period;
  /** `range` is the length of the part of the period that is asked for, as PromQL writes it. */
  readonly query: (names: readonly Name[], range: string) => string;
}

interface Size {
  names: number;
  steps: number;
}

const MAX_NAMES = 150;
/** VictoriaMetrics takes 16 KiB. */
const MAX_QUERY_LENGTH = 16_000;
const MAX_ATTEMPTS = 3;
/** A store that lets every query time out would otherwise be asked for half as much some twenty times. */
const MAX_REFUSED_MS = 3 * MINUTE_MS;

/** Asks in parts that the store accepts. A series can come in several pieces. */
export class Querier {
  readonly #sizes = new Map<string, Size>();
  #answeredAt = performance.now();

  constructor(
    readonly prometheus: Prometheus,
    readonly signal?: AbortSignal,
    private readonly firstRetryMs = SECOND_MS,
  ) {}

  /** At the end of each step. */
  range<Name>(question: Question<Name>, stepMs = STEP_MS): Promise<Series[]> {
    return this.#inParts(question, (query, { from, to }) =>
      this.prometheus.range(query, { from: from + stepMs, to, stepMs }, this.signal),
    );
  }

  /** At the period's end, for a query that looks back over `range`. */
  over<Name>(question: Question<Name>): Promise<Sample[]> {
    return this.#inParts(question, (query, { to }) => this.prometheus.instant(query, to, this.signal));
  }

  async #inParts<Name, T>(
    question: Question<Name>,
    ask: (query: string, period: Period) => Promise<T[]>,
  ): Promise<T[]> {
    const { kind, names, period } = question;
    if (names.length === 0) return [];
    const size = this.#sizes.get(kind) ?? { names: MAX_NAMES, steps: Infinity };
    this.#sizes.set(kind, size);
    const steps = Math.ceil((period.to - period.from) / STEP_MS);
    const query = question.query(names.slice(0, size.names), duration(period.to - period.from));
    if (query.length > MAX_QUERY_LENGTH && Math.min(names.length, size.names) > 1) {
      size.names = Math.floor(Math.min(names.length, size.names) * 0.75);
    } else if (names.length <= size.names && steps <= size.steps) {
      try {
        return await this.#withRetries(() => ask(query, period));
      } catch (error) {
        const isTooLarge = error instanceof PrometheusError && error.fault === 'too-large';
        if (!isTooLarge || names.length * steps <= 1 || performance.now() - this.#answeredAt > MAX_REFUSED_MS)
          throw error;
        // Fewer series help against every limit, and less time only against some.
        if (names.length > 1) size.names = Math.min(size.names, Math.ceil(names.length / 2));
        else size.steps = Math.min(size.steps, Math.ceil(steps / 2));
      }
    }
    const cut = period.from + size.steps * STEP_MS;
    const periods =
      cut < period.to
        ? [
            { from: period.from, to: cut },
            { from: cut, to: period.to },
          ]
        : [period];
    const parts: T[][] = [];
    for (const some of chunksOf(names, size.names)) {
      for (const part of periods) parts.push(await this.#inParts({ ...question, names: some, period: part }, ask));
    }
    return parts.flat();
  }

  async #withRetries<T>(ask: () => Promise<T>): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        const answer = await ask();
        this.#answeredAt = performance.now();
        return answer;
      } catch (error) {
        const mayPass = error instanceof PrometheusError && ['unavailable', 'partial'].includes(error.fault);
        if (!mayPass || failures >= MAX_ATTEMPTS) throw error;
        await pause(jitteredBackoffMs(failures, this.firstRetryMs, MINUTE_MS), this.signal);
      }
    }
  }
}
