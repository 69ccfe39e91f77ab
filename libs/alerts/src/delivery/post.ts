import type http from 'node:http';
import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { describeFault, describeStatus, proxyFor, request } from '@bayplan/proxy';
import { FORMATS } from '../receivers';
import type { Failure } from '../receivers/format';

/** An error is made from codes alone: the messages of Node.js and of servers may quote the URL, which is a secret. */
export type Outcome =
  | { readonly result: 'delivered' }
  | {
      readonly result: Failure;
      readonly error: string;
      readonly retryAfterMs?: number;
      /** No answer came from the receiver itself, so it may have taken the message. */
      readonly unsure?: true;
    };

export type Post = typeof post;

export interface PostResult {
  readonly id: string;
  readonly body: string;
}

const TIMEOUT_MS = 15_000;
const GATEWAY_TIMEOUT = 504;
const MAX_ANSWER_CHARACTERS = 256;

const SLACK_FAULTS = new Set([
  'action_prohibited',
  'channel_is_archived',
  'channel_not_found',
  'invalid_blocks',
  'invalid_payload',
  'invalid_token',
  'no_active_hooks',
  'no_service',
  'no_team',
  'no_text',
  'posting_to_general_channel_denied',
  'team_disabled',
]);

function retryAfterOf(header: string | undefined, now: number): number | undefined {
  if (!header) return undefined;
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now) || undefined;
}

async function openingOf(response: http.IncomingMessage): Promise<string> {
  let text = '';
  try {
    for await (const chunk of response) {
      text += String(chunk);
      if (text.length > MAX_ANSWER_CHARACTERS) break;
    }
  } catch {
    // The status says enough.
  }
  return text.trim();
}

async function postThrough(
  proxy: URL | undefined,
  receiver: ReceiverConfig,
  message: PostResult,
  stop: AbortSignal | undefined,
): Promise<Outcome> {
  const format = FORMATS[receiver.type];
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  stop?.addEventListener('abort', abort);
  const sent = { isWhole: false };
  try {
    const url = format.address(new URL(receiver.url));
    const headers = {
      'user-agent': 'Bayplan',
      ...('headers' in receiver && receiver.headers),
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(message.body),
      ...format.headers(receiver, message, Date.now()),
    };
    const onSent = () => (sent.isWhole = true);
    const response = await request(url, proxy, { headers, body: message.body, signal: attempt.signal, onSent });
    const { statusCode = 0 } = response;
    const status = describeStatus(statusCode);
    if (statusCode >= 200 && statusCode < 300) {
      const isImpostor = format.isImpostor?.(await openingOf(response));
      response.destroy();
      return isImpostor
        ? { result: 'retry', error: `${status}, with a web page for an answer` }
        : { result: 'delivered' };
    }
    const answer = await openingOf(response);
    return {
      result: format.failureOf(statusCode),
      error: SLACK_FAULTS.has(answer) ? `${status}: ${answer}` : status,
      retryAfterMs: retryAfterOf(response.headers['retry-after'], Date.now()),
      ...(statusCode === GATEWAY_TIMEOUT && { unsure: true }),
    };
  } catch (error) {
    const timedOut = attempt.signal.aborted && !stop?.aborted;
    return {
      result: 'retry',
      error: timedOut ? `No answer within ${TIMEOUT_MS / 1000} s` : describeFault(error),
      ...(sent.isWhole && { unsure: true }),
    };
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener('abort', abort);
  }
}

/** One attempt. It follows no redirect, and never rejects. */
export async function post(receiver: ReceiverConfig, message: PostResult, stop?: AbortSignal): Promise<Outcome> {
  let proxy: URL | undefined;
  try {
    proxy = proxyFor(new URL(receiver.url), receiver.proxyUrl);
  } catch {
    return { result: 'retry', error: 'The proxy in the environment is not an http, https or socks5 URL' };
  }
  const outcome = await postThrough(proxy, receiver, message, stop);
  return proxy && outcome.result !== 'delivered'
    ? { ...outcome, error: `${outcome.error}, through the proxy` }
    : outcome;
}
