import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Logger } from 'pino';
import type { Config } from '@bayplan/api/config';
import type { OidcConfig } from '@bayplan/api/oidc-config';
import { memoise, UserError } from '@bayplan/common';
import { cookiesOf, sessionCookie, SESSION_COOKIE, setCookie } from '../cookies';
import { newChecks, Provider, type Checks } from './provider';
import { Sealer } from './sealer';
import { Sessions } from './sessions';

/** A sign-in that has been begun. The browser holds it, so any process can finish it. */
interface Attempt extends Checks {
  /** Relative to Bayplan's own address. */
  readonly returnTo: string;
  /** Tabs that sign in side by side share it, so that one sign-out ends them all. */
  readonly browserId: string;
  readonly begunAt: number;
}

export interface Redirect {
  readonly url: string;
  readonly cookies: readonly string[];
}

/** With the state after it, so that each tab has its own. */
const ATTEMPT_COOKIE = 'bayplan_oidc_';
const FAILURE_COOKIE = 'bayplan_sign_in_failure';
export const ATTEMPT_LASTS_MS = 30 * 60_000;
/** Longer than it counts, so that somebody who was too slow still gets back to their page. */
const ATTEMPT_COOKIE_SECONDS = 86_400;
const FAILURE_COOKIE_SECONDS = 60;
/** Proxies limit a request's headers, so abandoned attempts must not pile up. */
const MAX_ATTEMPTS_CHARACTERS = 4000;
const MAX_RETURN_CHARACTERS = 1500;

/** The browser's way to the provider and back. Whatever happens, it ends on a page of the dashboard. */
export class OidcSignIn {
  readonly provider: Provider;
  readonly sessions: Sessions;
  readonly #attempts: Sealer<Attempt>;
  readonly #failures: Sealer<string>;

  constructor(
    private readonly config: OidcConfig,
    publicUrl: string,
    private readonly listed: ReadonlySet<string>,
  ) {
    this.provider = new Provider(config, publicUrl);
    this.sessions = new Sessions(config, listed);
    this.#attempts = new Sealer('attempt', config);
    this.#failures = new Sealer('failure', config);
  }

  async begin(request: IncomingMessage, log: Logger): Promise<Redirect> {
    const returnTo = this.#ownPage(queryOf(request).get('to') ?? '');
    const cookies = cookiesOf(request);
    // Browsers list the oldest first.
    const others = Object.keys(cookies)
      .filter((name) => /^bayplan_oidc_[\w-]+$/.test(name))
      .reverse();
    const earlier =
      (await this.sessions.unseal(cookies[SESSION_COOKIE], Date.now())) ??
      (await this.#attempts.unseal(cookies[others[0] ?? '']));
    const browserId = earlier?.browserId ?? randomBytes(12).toString('base64url');
    const attempt: Attempt = { ...newChecks(), returnTo, browserId, begunAt: Date.now() };
    const sealed = await this.#attempts.seal(attempt);
    let characters = sealed.length;
    const surplus = others.filter(
      (name) => (characters += name.length + (cookies[name]?.length ?? 0)) > MAX_ATTEMPTS_CHARACTERS,
    );
    try {
      return {
        url: await this.provider.authorizationUrl(attempt),
        cookies: [
          this.#attemptCookie(ATTEMPT_COOKIE + attempt.state, sealed),
          ...surplus.map((name) => this.#attemptCookie(name, '')),
        ],
      };
    } catch (error) {
      return { url: this.provider.home + returnTo, cookies: [await this.#report(error, log)] };
    }
  }

  async finish(request: IncomingMessage, log: Logger): Promise<Redirect> {
    const answer = queryOf(request);
    const attempt = await this.#attempts.unseal(cookiesOf(request)[`${ATTEMPT_COOKIE}${answer.get('state')}`]);
    if (!attempt) {
      const failure = 'That sign-in was used already, or was not begun in this browser. Try again.';
      return { url: this.provider.home, cookies: [await this.#failureCookie(failure)] };
    }
    const outcome = await this.#admit(answer, attempt, log).catch((error: unknown) => this.#report(error, log));
    return {
      url: this.provider.home + attempt.returnTo,
      cookies: [outcome, this.#attemptCookie(ATTEMPT_COOKIE + attempt.state, '')],
    };
  }

  /** Why this browser's last sign-in failed, and the cookie that sees to it that this is told once. */
  async takeFailure(request: IncomingMessage): Promise<{ message: string; cookie: string } | undefined> {
    const message = await this.#failures.unseal(cookiesOf(request)[FAILURE_COOKIE]);
    return message ? { message, cookie: setCookie(FAILURE_COOKIE, '', 0, { url: this.provider.home }) } : undefined;
  }

  async #admit(answer: URLSearchParams, attempt: Attempt, log: Logger): Promise<string> {
    if (Date.now() - attempt.begunAt > ATTEMPT_LASTS_MS) throw new UserError('That sign-in took too long. Try again.');
    const person = await this.provider.redeem(answer, attempt);
    const sealed = await this.sessions.seal(person, attempt.browserId, Date.now());
    const { name: caller, groups } = person;
    if (this.listed.has('*') || groups.some((group) => this.listed.has(group))) log.info({ caller }, 'Signed in');
    else log.warn({ caller, groups }, 'Signed in, but is in no group of access.groups');
    return sessionCookie(sealed, this.config.sessionDuration, { url: this.provider.home });
  }

  /** Anything that is not under Bayplan's own address gives its first page. */
  #ownPage(wanted: string): string {
    const { home } = this.provider;
    const href = URL.canParse(wanted, home) ? new URL(wanted, home).href : '';
    const page = href.startsWith(home) ? href.slice(home.length) : '';
    const fits = (text: string) => JSON.stringify(text).length <= MAX_RETURN_CHARACTERS;
    return [page, page.replace(/[?#].*/, '')].find(fits) ?? '';
  }

  /** It must come along when the provider's site sends the browser back, which a strict cookie would not. */
  #attemptCookie(name: string, value: string): string {
    const url = new URL('.', this.provider.redirectUri).href;
    return setCookie(name, value, value ? ATTEMPT_COOKIE_SECONDS : 0, { url, sameSite: 'lax' });
  }

  #report(error: unknown, log: Logger): Promise<string> {
    if (!(error instanceof UserError)) throw error;
    log.warn(`A sign-in failed. ${error.message}`);
    return this.#failureCookie(error.message);
  }

  /** In a cookie and not in the address, so that nobody can make a link that puts their own words on the page. */
  async #failureCookie(message: string): Promise<string> {
    const sealed = await this.#failures.seal(message);
    return setCookie(FAILURE_COOKIE, sealed, FAILURE_COOKIE_SECONDS, { url: this.provider.home });
  }
}

const queryOf = ({ url = '' }: IncomingMessage) => new URLSearchParams(/\?.*/.exec(url)?.[0]);

/** Undefined where no provider is configured. */
export const oidcOf = memoise(({ access: { oidc, groups = [] }, publicUrl }: Config) =>
  oidc && publicUrl ? new OidcSignIn(oidc, publicUrl, new Set(groups.map(({ name }) => name))) : undefined,
);
