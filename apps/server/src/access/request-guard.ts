import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { Injectable } from '@nestjs/common';
import type { Caller } from '@bayplan/api/access';
import { Callers, type KnownCaller } from './callers';
import { seesAllOf } from './grants';
import { LocalAccounts } from './local-accounts';
import type { Audience } from '../http/open-to';
import { Settings } from '../settings';
import { RequestRate } from './request-rate';

export interface Rejection {
  readonly status: number;
  readonly detail: string;
}

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

const parseUrl = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

/** A browser that comes back from a provider's form may still name that form's origin, or "null". */
const isVisit = ({ method, headers }: IncomingMessage, audience: Audience) =>
  audience === 'anyone' && method === 'GET' && headers['sec-fetch-mode'] === 'navigate';

/** Decides who may ask, for REST and the socket alike. */
@Injectable()
export class RequestGuard {
  readonly #publicUrl: URL | undefined;
  readonly #rate: RequestRate;
  readonly #accounts = new LocalAccounts();
  readonly #callers = new WeakMap<IncomingMessage, KnownCaller>();

  constructor(
    private readonly settings: Settings,
    private readonly callers: Callers,
  ) {
    this.#publicUrl = parseUrl(settings.config.publicUrl ?? '');
    this.#rate = new RequestRate(settings.config.limits.requestsPerSecond);
    settings.onChange(
      ({ limits }) => limits.requestsPerSecond,
      (max) => (this.#rate.maxPerSecond = max),
    );
  }

  /** Of a request that the guard has let through. */
  callerOf(request: IncomingMessage): KnownCaller | undefined {
    return this.#callers.get(request);
  }

  async rejectionOf(request: IncomingMessage, audience: Audience = 'viewer'): Promise<Rejection | undefined> {
    const caller = await this.callers.of(request);
    if (caller) this.#callers.set(request, caller);
    return (
      this.#foreignHost(request, caller) ??
      (isVisit(request, audience) ? undefined : this.#foreignPage(request)) ??
      (audience === 'probes'
        ? undefined
        : ((await this.#otherAccount(request, caller)) ??
          this.#tooFast(request, caller) ??
          rejectionOfRole(caller, audience, this.settings.clusters)))
    );
  }

  /** Loopback is open to every account on the machine, and they may not all read the kubeconfig. */
  async #otherAccount({ socket }: IncomingMessage, caller: Caller | undefined): Promise<Rejection | undefined> {
    if (caller?.via !== 'none' || (await this.#accounts.admits(socket))) return undefined;
    return {
      status: 403,
      detail:
        'Without sign-in, Bayplan admits only root and the account that runs it. ' +
        'To admit others, set access.tokens (see `bayplan token`), access.oidc or access.proxy in its configuration.',
    };
  }

  /** DNS rebinding lets a foreign page connect from a trusted place, so it matters wherever the place earns trust. */
  #foreignHost({ headers: { host = '' } }: IncomingMessage, caller: Caller | undefined): Rejection | undefined {
    if (caller?.via !== 'none' && caller?.via !== 'proxy') return undefined;
    const name = parseUrl(`http://${host}`)?.hostname ?? '';
    const isAddress = isIP(name.replaceAll(/[[\]]/g, '')) !== 0 && !isLoopback(this.settings.host);
    if (isLoopback(name) || isAddress || name === this.#publicUrl?.hostname) return undefined;
    return { status: 403, detail: `Bayplan does not answer to the host "${host}". Name it in publicUrl.` };
  }

  /** Browsers send Origin with every request that could change something, and with every socket. */
  #foreignPage({ headers: { host, origin } }: IncomingMessage): Rejection | undefined {
    if (origin === undefined || origin === this.#publicUrl?.origin) return undefined;
    if (host !== undefined && parseUrl(origin)?.host === host.toLowerCase()) return undefined;
    return {
      status: 403,
      detail: `Requests from pages at "${origin}" are refused. Bayplan's own address goes in publicUrl.`,
    };
  }

  #tooFast({ socket }: IncomingMessage, caller: Caller | undefined): Rejection | undefined {
    const client = caller?.name ? `caller ${caller.name}` : `address ${socket.remoteAddress}`;
    if (this.#rate.admits(client, performance.now())) return undefined;
    return {
      status: 429,
      detail: `A client may send ${this.#rate.maxPerSecond} requests a second (limits.requestsPerSecond).`,
    };
  }
}

function rejectionOfRole(
  caller: KnownCaller | undefined,
  audience: Audience,
  clusters: Settings['clusters'],
): Rejection | undefined {
  if (audience === 'anyone') return undefined;
  if (!caller) return { status: 401, detail: 'Sign in, or send a valid token as "Authorization: Bearer TOKEN".' };
  if (caller.refusal) return { status: 403, detail: caller.refusal };
  if (audience === 'unlimited')
    return seesAllOf(caller, clusters)
      ? undefined
      : { status: 403, detail: 'This takes access to every namespace of every cluster.' };
  if (audience === 'viewer' || caller.role === 'operator') return undefined;
  return { status: 403, detail: `This takes the operator role, and ${caller.name} is a viewer.` };
}
