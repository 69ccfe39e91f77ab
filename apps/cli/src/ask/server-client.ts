import { problemSchema } from '@bayplan/api/common';
import { describeStale, describeUnobserved } from '@bayplan/api/coverage-wording';
import { gapSchema } from '@bayplan/api/history';
import { ASKS_FOR_PROGRESS, readAnswer } from '@bayplan/api/progress';
import { questionNamed, type AnswerTo, type QuestionName, type ResponseTo } from '@bayplan/api/questions';
import { routeOf, urlOf, type Method } from '@bayplan/api/routes';
import { isFields } from '@bayplan/cluster';
import { messageOf, NotFoundError, UserError } from '@bayplan/common';
import { listed } from '@bayplan/format';
import { progressLine } from '../output/progress';
import { eraseProgress, printWarning } from '../output/terminal';

/** A server that is at work says so every few seconds, so the work itself may take any time. */
const MAX_SILENCE_MS = 120_000;

function baseOf(server: string): URL {
  const url = URL.canParse(server) ? new URL(server) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new UserError('--server takes an http or https URL, such as http://127.0.0.1:7420.');
  }
  if (url.username || url.password) throw new UserError('--server takes no credentials. Set BAYPLAN_TOKEN.');
  return new URL(`${url.pathname.replace(/\/+$/, '')}/`, url.origin);
}

/** Reads from a running Bayplan. */
export class ServerClient {
  readonly #base: URL;
  readonly #headers: Record<string, string>;
  #hasWarnedOfGap = false;

  constructor(server: string, token = process.env['BAYPLAN_TOKEN']?.trim()) {
    this.#base = baseOf(server);
    // fetch would refuse it too, but quotes the value in its error.
    if (token && !/^[!-~]+$/.test(token)) throw new UserError('BAYPLAN_TOKEN has characters that a token cannot have.');
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  /** The name may be left out where the server follows only one cluster. */
  async clusterName(given: string | undefined): Promise<string> {
    if (given) return given;
    const names = (await this.ask('/clusters', {})).items.map(({ name }) => name);
    if (names[0] !== undefined && names.length === 1) return names[0];
    throw new UserError(`The server follows ${listed(names, 10) || 'no cluster'}. Choose one with --cluster.`);
  }

  /** Else old answers would pass for the present. */
  async warnIfStale(cluster: string): Promise<void> {
    const status = await this.ask('/clusters/{cluster}', { cluster });
    if (status.state === 'stale') printWarning(describeStale(status));
  }

  /** `parameters` are those of the path, the cluster among them, and of the query. */
  async ask<Name extends QuestionName>(name: Name, parameters: object, sent?: unknown): Promise<AnswerTo<Name>> {
    const { gap, ...answer } = await this.responseTo(name, parameters, sent);
    if (gap && !this.#hasWarnedOfGap) printWarning(describeUnobserved(gap));
    this.#hasWarnedOfGap ||= gap !== undefined;
    return answer as unknown as AnswerTo<Name>;
  }

  /** Like `ask`, but it leaves the gap to its caller. */
  async responseTo<Name extends QuestionName>(
    name: Name,
    parameters: object,
    sent?: unknown,
    signal?: AbortSignal,
  ): Promise<ResponseTo<Name>> {
    const url = new URL(urlOf(name, parameters), this.#base);
    const { response, status, body } = await this.#exchange(routeOf(name).method, url, sent, signal);
    if (status >= 300) throw this.#errorOf(status, response, body);
    const gap = isFields(body) ? gapSchema.safeParse(body['gap']).data : undefined;
    const answer = questionNamed(name).answer.safeParse(body);
    if (answer.success) return Object.assign(answer.data as AnswerTo<Name>, gap && { gap });
    throw new UserError(`${this.#base.origin} did not answer as this version of Bayplan does.`);
  }

  /** It asks for progress even where none is shown, since that keeps a proxy from closing the connection. */
  async #exchange(method: Method, url: URL, sent: unknown, cancelled: AbortSignal | undefined) {
    const headers = { ...this.#headers, ...ASKS_FOR_PROGRESS };
    const request = sent
      ? { method, headers: { ...headers, 'content-type': 'application/json' }, body: JSON.stringify(sent) }
      : { method, headers };
    const [silence, show] = [new AbortController(), progressLine('Waiting for the server')];
    const timer = setTimeout(
      () => silence.abort(new Error(`it was silent for ${MAX_SILENCE_MS / 1000} s`)),
      MAX_SILENCE_MS,
    );
    const signal = AbortSignal.any([silence.signal, ...(cancelled ? [cancelled] : [])]);
    let response: Response | undefined;
    try {
      // A redirect is most often to a proxy's sign-in page, and the token is for this server alone.
      response = await fetch(url, { ...request, redirect: 'manual', signal });
      const answer = await readAnswer(response, (progress) => {
        timer.refresh();
        show(progress);
      });
      return { response, ...answer };
    } catch (error) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      const lead = response ? 'Lost the connection to' : 'Cannot reach';
      throw new UserError(`${lead} ${url.origin}: ${messageOf(cause) || messageOf(error)}`);
    } finally {
      clearTimeout(timer);
      eraseProgress();
    }
  }

  #errorOf(status: number, { statusText, headers }: Response, body: unknown): UserError {
    const { origin } = this.#base;
    if (status === 401) {
      const advice = this.#headers['authorization'] ? 'refused the token in' : 'needs a token: set';
      return new UserError(`${origin} ${advice} BAYPLAN_TOKEN.`);
    }
    const detail = problemSchema.safeParse(body).data?.detail;
    if (detail) return status === 404 ? new NotFoundError(detail) : new UserError(detail);
    const location = headers.get('location');
    return new UserError(`${origin} answered ${status} ${statusText}${location ? `, pointing to ${location}` : ''}.`);
  }
}
