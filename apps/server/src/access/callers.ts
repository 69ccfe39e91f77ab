import type { IncomingMessage } from 'node:http';
import { Injectable, UnauthorizedException } from '@nestjs/common';
import { parse, serialize } from 'cookie';
import type { AccessConfig, Caller } from '@bayplan/api/access';
import { memoise } from '@bayplan/common';
import { basePathOf } from '../http/base-path';
import { Settings } from '../settings';
import { SignOuts } from './sign-outs';
import { callerWith, everywhere } from './grants';
import { SIGN_IN_MS, Tokens, type Session } from './tokens';
import { TrustedProxy } from './trusted-proxy';

const COOKIE = 'bayplan_sign_in';
const ANYONE = callerWith(null, 'none', [everywhere('operator')]);

export interface KnownCaller extends Caller {
  /** Set where a cookie says who it is. */
  readonly session?: Session;
}

export const requiresSignIn = (access: AccessConfig): boolean =>
  access.tokens.length > 0 || access.proxy !== undefined || 'admitsNobody' in access;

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
    const signedIn = await this.#sessionOf(request);
    if (signedIn && !this.signOuts.hasEnded(signedIn))
      return { ...callerWith(signedIn.name, 'cookie', [signedIn]), session: signedIn };
    return proxyOf(this.settings.config.access)?.callerOf(request);
  }

  async signIn(token: string, request: IncomingMessage): Promise<{ caller: Caller; cookie: string }> {
    const entry = this.#tokens.entryOf(token);
    if (!entry) throw new UnauthorizedException('That token is unknown, or has been revoked.');
    const sealed = await this.#tokens.seal(token, Date.now() + SIGN_IN_MS);
    return {
      caller: callerWith(entry.name, 'cookie', [entry]),
      cookie: this.#cookie(sealed, SIGN_IN_MS / 1000, request),
    };
  }

  /** Ends the request's session, and returns the cookie that clears the browser's. */
  async signOut(request: IncomingMessage): Promise<string> {
    const session = await this.#sessionOf(request);
    if (session) await this.signOuts.add(session);
    return this.#cookie('', 0, request);
  }

  async #sessionOf({ headers }: IncomingMessage) {
    const cookie = parse(headers.cookie ?? '')[COOKIE];
    return cookie ? this.#tokens.unseal(cookie, Date.now()) : undefined;
  }

  #cookie(value: string, maxAge: number, { headers }: IncomingMessage): string {
    const { publicUrl } = this.settings.config;
    // TLS ends at a proxy, so only the page's origin shows it. A port-forward is plain HTTP, whatever publicUrl says.
    const secure = (headers.origin ?? publicUrl ?? '').startsWith('https:');
    return serialize(COOKIE, value, {
      maxAge,
      secure,
      httpOnly: true,
      sameSite: 'strict',
      path: basePathOf(publicUrl),
    });
  }
}
