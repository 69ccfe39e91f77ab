import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import pLimit from 'p-limit';
import { hashText } from '@bayplan/cluster';
import { MEBIBYTE, MINUTE_MS, SECOND_MS } from '@bayplan/common';
import { describeFault, proxyFor, request } from '@bayplan/proxy';
import { readAnswer, type Reply, type Sample, type Series } from './answer';
import { readCredentials, type Credentials, type PrometheusSettings } from './credentials';
import { PrometheusError } from './errors';
import { selector, type Matchers } from './promql';

/** A query is evaluated at `from`, and at each step after it up to and including `to`. */
export interface Range {
  readonly from: number;
  readonly to: number;
  readonly stepMs: number;
}

const LIMITS = { concurrency: 2, timeoutMs: MINUTE_MS, maxAnswerBytes: 32 * MEBIBYTE };

/** Undefined where it is longer than that, once unpacked. */
async function readBody(response: IncomingMessage, maxBytes: number): Promise<string | undefined> {
  const isPacked = response.headers['content-encoding'] === 'gzip';
  const stream = isPacked ? pipeline(response, createGunzip({ chunkSize: 2 ** 17 }), () => {}) : response;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/**
 * One cluster's series in a store with Prometheus' query API. Times are in milliseconds. A query rejects with a
 * `PrometheusError`, or with its signal's reason. It never gives a partial answer.
 */
export class Prometheus {
  /** As in "Prometheus at https://thanos.example". The rest of the URL may be a secret. */
  readonly description: string;
  readonly #settings: PrometheusSettings;
  readonly #limits: typeof LIMITS;
  readonly #inTurn: ReturnType<typeof pLimit>;
  #queries = 0;

  constructor(settings: PrometheusSettings, limits: Partial<typeof LIMITS> = {}) {
    this.description = `Prometheus at ${new URL(settings.url).origin}`;
    this.#settings = settings;
    this.#limits = { ...LIMITS, ...limits };
    this.#inTurn = pLimit(this.#limits.concurrency);
  }

  /** It changes with the store's address and the cluster's labels, and not with credentials. */
  get fingerprint(): string {
    const { origin, pathname } = new URL(this.#settings.url);
    return hashText(origin + pathname + this.selector('')).toString(16);
  }

  get hasLabels(): boolean {
    return Object.keys(this.#settings.labels ?? {}).length > 0;
  }

  /** How many have been sent. */
  get queries(): number {
    return this.#queries;
  }

  /** With the cluster's own labels. Every selector in a query must come from here. */
  selector(metric: string, ...matchers: readonly Matchers[]): string {
    return selector(metric, this.#settings.labels ?? {}, ...matchers);
  }

  async instant(query: string, at: number, signal?: AbortSignal): Promise<Sample[]> {
    const series = await this.#ask('query', { query, time: String(at / SECOND_MS) }, signal);
    return series.map(({ labels, values }) => ({ labels, value: values.at(-1) ?? 0 }));
  }

  /** The samples as they were scraped, of a selector with a range, such as `up[5m]`. */
  stored(selectorWithRange: string, at: number, signal?: AbortSignal): Promise<Series[]> {
    return this.#ask('query', { query: selectorWithRange, time: String(at / SECOND_MS) }, signal);
  }

  range(query: string, { from, to, stepMs }: Range, signal?: AbortSignal): Promise<Series[]> {
    const [start = '', end = '', step = ''] = [from, to, stepMs].map((ms) => String(ms / SECOND_MS));
    return this.#ask('query_range', { query, start, end, step }, signal);
  }

  #ask(path: string, parameters: Record<string, string>, signal?: AbortSignal): Promise<Series[]> {
    return this.#inTurn(async () => {
      const credentials = await readCredentials(this.#settings);
      signal?.throwIfAborted();
      this.#queries++;
      const reply = await this.#send(path, parameters, credentials, signal);
      return readAnswer(reply, this.description, credentials.redact);
    });
  }

  async #send(path: string, parameters: object, { headers, ca }: Credentials, signal?: AbortSignal): Promise<Reply> {
    const { timeoutMs, maxAnswerBytes } = this.#limits;
    const url = Object.assign(new URL(this.#settings.url), { username: '', password: '' });
    url.pathname = `${url.pathname.replace(/\/+$/, '')}/api/v1/${path}`;
    // Thanos and a VictoriaMetrics cluster give partial answers unless they are told not to.
    const complete = { partial_response: 'false', deny_partial_response: '1' };
    const body = String(new URLSearchParams({ ...parameters, ...complete, timeout: String(timeoutMs / SECOND_MS) }));
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener('abort', abort);
    let [proxy, wasSent]: [URL | undefined, boolean] = [undefined, false];
    try {
      proxy = proxyFor(url, this.#settings.proxyUrl);
      const response = await request(url, proxy, {
        headers: {
          'user-agent': 'Bayplan',
          ...headers,
          'accept-encoding': 'gzip',
          'content-type': 'application/x-www-form-urlencoded',
          'content-length': body.length,
        },
        body,
        ca,
        signal: attempt.signal,
        onSent: () => (wasSent = true),
      });
      const text = await readBody(response, maxAnswerBytes);
      if (text !== undefined) return { status: response.statusCode ?? 0, body: text };
    } catch (error) {
      signal?.throwIfAborted();
      const server = `${this.description}${proxy ? ', through the proxy,' : ''}`;
      if (!attempt.signal.aborted)
        throw new PrometheusError('unavailable', `${server} could not be read. ${describeFault(error)}.`);
      const fault = wasSent ? 'too-large' : 'unavailable';
      throw new PrometheusError(fault, `${server} did not answer within ${timeoutMs / SECOND_MS} s.`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
    throw new PrometheusError('too-large', `${this.description} answered with over ${maxAnswerBytes / MEBIBYTE} MiB.`);
  }
}
