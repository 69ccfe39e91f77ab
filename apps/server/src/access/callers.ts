import type { IncomingMessage } from 'node:http';
import { Injectable, UnauthorizedException } from '@nestjs/common';
import type { AccessConfig, Caller } from '@bayplan/api/access';
import { memoise } from '@bayplan/common';
import { Settings } from '../settings';
import { atMost } from '../tasks/at-most';
import { cookiesOf, sessionCookie, SESSION_COOKIE } from './cookies';
import { memberOf, type Member } from './membership';
import { oidcOf } from './oidc/oidc-sign-in';
import { SignOuts } from './sign-outs';
import { callerWith, everywhere } from './grants';
import { SIGN_IN_MS, Tokens, type Session } from './tokens';
import { TrustedProxy } from './trusted-proxy';

/** A provider that is down must not hold up a sign-out. */
const PROVIDER_WAIT_MS = 2000;
const ANYONE = callerWith(null, 'none', [everywhere('operator')]);

export interface KnownCaller extends Member {
  /** Set where a cookie says who it is. */
  readonly session?: Session;
}

export const requiresSignIn = (access: AccessConfig): boolean =>
  access.tokens.length > 0 || access.proxy !== undefined || access.oidc !== undefined || 'admitsNobody' in access;

/** For a running server that has lost its last way to sign in. */
export const admittingNobody = (access: AccessConfig) => ({ ...access, admitsNobody: true });

const tokensOf = memoise(({ tokens }: AccessConfig) => new Tokens(tokens));
const proxyOf = memoise(({ proxy, groups }: AccessConfig) => proxy && new TrustedProxy(proxy, groups));

/** Tells who sent a request, by the configuration that is in force at that moment. */
@Injectable()
export class Callers {
  constructor(
    private readonly settings: Settings,
    private readonly signOuts: SignOuts,
  ) {}

  get #tokens(): Tokens {
    return tokensOf(this.settings.config.access);
  }

  /** A proxy may pass on a bearer token of its own, so one that is unknown here does not end the search. */
  async of(request: IncomingMessage): Promise<KnownCaller | undefined> {
    if (!requiresSignIn(this.settings.config.access)) return ANYONE;
    const bearer = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const entry = bearer ? this.#tokens.entryOf(bearer) : undefined;
    if (entry) return callerWith(entry.name, 'token', [entry]);
    const signedIn = await this.#signedIn(request);
    if (signedIn && !this.signOuts.hasEnded(signedIn.session)) return signedIn;
    return proxyOf(this.settings.config.access)?.callerOf(request);
  }

  async signIn(token: string, request: IncomingMessage): Promise<{ caller: Caller; cookie: string }> {
    const entry = this.#tokens.entryOf(token);
    if (!entry) throw new UnauthorizedException('That token is unknown, or has been revoked.');
    const sealed = await this.#tokens.seal(token, Date.now() + SIGN_IN_MS);
    return {
      caller: callerWith(entry.name, 'cookie', [entry]),
      cookie: this.#cookie(sealed, SIGN_IN_MS, request),
    };
  }

  /** Ends the request's session. The cookie clears the browser's. */
  async signOut(request: IncomingMessage): Promise<{ cookie: string; providerUrl: string | null }> {
    const { session } = (await this.#signedIn(request)) ?? {};
    if (session) await this.signOuts.add(session);
    const provider = session && 'browserId' in session && oidcOf(this.settings.config)?.provider;
    const url = provider && (await atMost(PROVIDER_WAIT_MS, provider.endSessionUrl(session.idToken)).catch(() => null));
    return { cookie: this.#cookie('', 0, request), providerUrl: url || null };
  }

  async #signedIn(request: IncomingMessage) {
    const cookie = cookiesOf(request)[SESSION_COOKIE];
    if (!cookie) return undefined;
    const { config } = this.settings;
    const token = await this.#tokens.unseal(cookie, Date.now());
    if (token) return { ...callerWith(token.name, 'cookie', [token]), session: token };
    const person = await oidcOf(config)?.sessions.unseal(cookie, Date.now());
    return person && { ...memberOf(person.name, 'cookie', person, config.access.groups), session: person };
  }

  #cookie(value: string, lastsMs: number, { headers: { origin } }: IncomingMessage): string {
    return sessionCookie(value, lastsMs, { url: this.settings.config.publicUrl, origin });
  }
}
