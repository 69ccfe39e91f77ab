import { setMaxListeners } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { checkServerIdentity, createSecureContext } from 'node:tls';
import { isFields, type Fields } from '@bayplan/cluster';
import { memoise, UserError } from '@bayplan/common';
import { createAgent, hostOf, isLoopback, proxyFor } from '@bayplan/proxy';
import { pacedWatch, sliced, type Urgency } from '@bayplan/slices';
import { gunzip, type Bytes } from '../files/bytes';
import { textAt } from '../json/paths';
import { decodeStatus, PROTOBUF } from '../protobuf/streams';
import { batched } from './batched';
import { CredentialCache } from './credential-cache';
import type { Credential } from './credentials';
import { ApiError, causeOf, privateCauseOf } from './faults';
import type { ClusterChoice, Target } from './kubeconfig';
import { SilenceTimer } from './silence-timer';

export interface ApiRequest {
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly protobuf?: boolean;
  /** The request fails once nothing has come for this long. */
  readonly silenceMs: number;
  readonly signal?: AbortSignal;
  /** Of reading the answer. */
  readonly urgency?: Urgency;
}

export interface ApiResponse {
  readonly isProtobuf: boolean;
  readonly body: Bytes;
}

const MAX_SMALL_BODY_BYTES = 2 ** 20;
const MAX_RETRY_AFTER_MS = 120_000;

/** Each kind has a connection of its own, and would parse the keys again. */
const contextOf = memoise((tls: Credential['tls']) => createSecureContext(tls));

export function serverUrl({ cluster }: Target): URL {
  const { server } = cluster.parsed;
  const address = server.includes('://') ? server : `https://${server}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new UserError(`The server of the kubeconfig's cluster "${cluster.parsed.name}" is not an http or https URL.`);
}

/** Undefined where it is not what an API server sends, such as a proxy's error page. */
async function readSmall({ isProtobuf, body }: ApiResponse): Promise<Fields | undefined> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_SMALL_BODY_BYTES) return undefined;
  }
  try {
    const value: unknown = isProtobuf ? decodeStatus(bytes) : JSON.parse(bytes.toString());
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function retryAfterMs(header = ''): number {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Math.min(MAX_RETRY_AFTER_MS, Math.max(0, ms || 0));
}

/** It can only GET, so nothing that uses it can change a cluster. */
export class ApiClient {
  readonly #target: Target;
  readonly #server: URL;
  readonly #proxy: URL | undefined;
  readonly #credentials: CredentialCache;
  readonly #closing = new AbortController();
  #agent: Promise<http.Agent> | undefined;

  /** Set by whoever runs on, with nobody at the terminal to be told. It may be given secrets. */
  log: ((message: string) => void) | undefined;

  constructor(choice: ClusterChoice, target: Target, pluginTimeoutMs: number) {
    this.#target = target;
    this.#server = serverUrl(target);
    this.#proxy = proxyFor(this.#server, target.cluster.parsed.proxyUrl);
    const log = (message: string) => (this.log ?? console.error)(message);
    const plugin = { timeoutMs: pluginTimeoutMs, signal: this.#closing.signal, log };
    this.#credentials = new CredentialCache(choice, target, plugin, (error) =>
      this.log?.(`Cannot sign in: ${privateCauseOf(error)}`),
    );
    setMaxListeners(0, this.#closing.signal);
  }

  get isWaitingForCredentials(): boolean {
    return this.#credentials.isBeingIssued;
  }

  /** Rejects with an ApiError for any status but success. The caller must read the body. */
  async open(request: ApiRequest): Promise<ApiResponse> {
    const credential = await this.#credentials.get();
    try {
      return await this.#send(request, credential);
    } catch (error) {
      // A rotated certificate authority shows as a TLS error.
      const mayHaveRotated = error instanceof ApiError ? error.status === 401 : causeOf(error).includes('certificate');
      if (!mayHaveRotated || !(await this.#credentials.rejected(credential))) throw error;
      return this.#send(request, await this.#credentials.get());
    }
  }

  async json(request: ApiRequest): Promise<Fields> {
    const value = await readSmall(await this.open(request));
    if (!value) throw new Error('what answered is not a Kubernetes API server');
    return value;
  }

  /** After an outage, connections that were kept open may lead nowhere. */
  async dropIdleConnections(): Promise<void> {
    for (const sockets of Object.values((await this.#agent)?.freeSockets ?? {})) {
      for (const socket of sockets?.slice() ?? []) socket.destroy();
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    (await this.#agent)?.destroy();
  }

  #optionsFor({ path, query = {}, protobuf }: ApiRequest, { headers, tls }: Credential): https.RequestOptions {
    const server = this.#server;
    const { parsed, raw } = this.#target.cluster;
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
    const local = isLoopback(server) && !this.#proxy;
    return {
      ...tls,
      ...(server.protocol === 'https:' && { secureContext: contextOf(tls) }),
      host: hostOf(server),
      port: server.port || undefined,
      path: `${server.pathname.replace(/\/$/, '')}${path}${search.size > 0 ? `?${search.toString()}` : ''}`,
      servername: parsed.tlsServerName,
      rejectUnauthorized: !parsed.skipTLSVerify,
      // The SOCKS agent does not tell TLS the host where that is an IP address.
      ...(this.#proxy?.protocol.startsWith('socks') && {
        checkServerIdentity: (_host, cert) => checkServerIdentity(parsed.tlsServerName ?? hostOf(server), cert),
      }),
      headers: {
        // Like kubectl, it sends no credentials over a network in the clear.
        ...((server.protocol === 'https:' || local) && headers),
        'user-agent': 'bayplan',
        accept: protobuf ? `${PROTOBUF}, application/json` : 'application/json',
        ...(!local && raw['disable-compression'] !== true && { 'accept-encoding': 'gzip' }),
      },
    };
  }

  /** A gateway in front of the API server may quote what it was sent. */
  #withoutSecrets(text: string, { headers }: Credential): string {
    const secrets = [headers.authorization?.replace(/^\w+ /, ''), this.#proxy?.password];
    return secrets.reduce<string>((rest, secret) => (secret ? rest.replaceAll(secret, '[hidden]') : rest), text);
  }

  async #send(request: ApiRequest, credential: Credential): Promise<ApiResponse> {
    const agent = await (this.#agent ??= createAgent(this.#server, this.#proxy));
    const signals = [this.#closing.signal, request.signal];
    for (const signal of signals) signal?.throwIfAborted();
    const outgoing = (this.#server.protocol === 'https:' ? https : http).get({
      ...this.#optionsFor(request, credential),
      agent,
    });
    let incoming: http.IncomingMessage | undefined;
    const answered = new Promise<http.IncomingMessage>((resolve, reject) => {
      const fail = (error: Error) => {
        // While a proxy has yet to connect, destroying the request tells nobody.
        reject(error);
        (incoming ?? outgoing).destroy(error);
        release();
      };
      const abort = () => fail(new Error('the request was cancelled'));
      const silence = new SilenceTimer(request.silenceMs, () => outgoing.socket?.bytesRead ?? 0, fail);
      const release = () => {
        silence.stop();
        for (const signal of signals) signal?.removeEventListener('abort', abort);
      };
      for (const signal of signals) signal?.addEventListener('abort', abort);
      outgoing.on('error', reject).on('close', release);
      // Whoever reads the body is told of its errors.
      outgoing.on('response', (response) => resolve((incoming = response.on('error', () => {}))));
    });
    const response = await answered;
    const { statusCode = 0, headers } = response;
    const { urgency = 'asked' } = request;
    const received = batched(response, urgency);
    const bytes = headers['content-encoding'] === 'gzip' ? gunzip(received) : received;
    const result = {
      isProtobuf: headers['content-type']?.startsWith(PROTOBUF) ?? false,
      body: request.query?.['watch'] ? pacedWatch(bytes) : sliced(bytes, urgency),
    };
    if (statusCode !== 401) this.#credentials.accepted();
    if (statusCode === 200) return result;
    // The status is the cause, even where its body never comes.
    const detail = textAt(await readSmall(result).catch(() => undefined), 'message');
    throw new ApiError(
      statusCode,
      detail && this.#withoutSecrets(detail, credential),
      retryAfterMs(headers['retry-after']),
    );
  }
}
