import { readFile } from 'node:fs/promises';
import * as client from 'openid-client';
import type { OidcConfig } from '@bayplan/api/oidc-config';
import { codeOf, UserError } from '@bayplan/common';
import { personOf, type Person } from './claims';
import { describeFailure } from './failures';
import { fetchThrough, TIMEOUT_SECONDS } from './transport';

/** What ties the provider's answer to the browser that asked for it. */
export interface Checks {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

export const START_PATH = 'oidc/start';
export const CALLBACK_PATH = 'oidc/callback';

/** The files are read again as often, since secrets and certificates rotate. */
const DISCOVERY_LASTS_MS = 60_000;

export const newChecks = (): Checks => ({
  state: client.randomState(),
  nonce: client.randomNonce(),
  verifier: client.randomPKCECodeVerifier(),
});

/** The path is not quoted, since it may be the secret itself, under the wrong key. */
async function readNamedFile(config: OidcConfig, key: 'clientSecretFile' | 'caFile'): Promise<string | undefined> {
  const file = config[key];
  if (!file) return undefined;
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new UserError(`Cannot read the file that access.oidc.${key} names (${codeOf(error)}).`);
  });
  if (text.trim()) return text.trim();
  throw new UserError(`The file that access.oidc.${key} names is empty.`);
}

/** The form is preferred, since providers disagree on how a secret is escaped in the header. */
const authenticateWith =
  (secret: string): client.ClientAuth =>
  (server, ...rest) => {
    const takesForm = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesForm ? client.ClientSecretPost : client.ClientSecretBasic)(secret)(server, ...rest);
  };

async function discover(config: OidcConfig): Promise<client.Configuration> {
  const secret = config.clientSecret ?? (await readNamedFile(config, 'clientSecretFile'));
  const issuer = new URL(config.issuer);
  return client.discovery(issuer, config.clientId, undefined, secret ? authenticateWith(secret) : client.None(), {
    [client.customFetch]: fetchThrough(config.proxyUrl, await readNamedFile(config, 'caFile')),
    timeout: TIMEOUT_SECONDS,
    execute: issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [],
  });
}

/** The OpenID provider. Nothing is asked of it until somebody signs in. Its failures are `UserError`s. */
export class Provider {
  /** Bayplan's own address, with a slash at its end. */
  readonly home: string;
  readonly redirectUri: string;
  #discovery: { readonly result: Promise<client.Configuration>; readonly until: number } | undefined;

  constructor(
    private readonly config: OidcConfig,
    publicUrl: string,
  ) {
    this.home = new URL(publicUrl).href.replace(/\/*$/, '/');
    this.redirectUri = this.home + CALLBACK_PATH;
  }

  get name(): string {
    return this.config.displayName ?? new URL(this.config.issuer).hostname;
  }

  authorizationUrl({ state, nonce, verifier }: Checks): Promise<string> {
    return this.#use(async (provider) => {
      // Some providers send groups only under this scope, and others refuse a scope that they do not know.
      const groups = provider.serverMetadata().scopes_supported?.filter((scope) => scope === 'groups') ?? [];
      return client.buildAuthorizationUrl(provider, {
        redirect_uri: this.redirectUri,
        scope: [...new Set(['openid', ...(this.config.scopes ?? ['profile', 'email', ...groups])])].join(' '),
        state,
        nonce,
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      }).href;
    });
  }

  /** `answer` is the query with which the browser came back. */
  redeem(answer: URLSearchParams, { state, nonce, verifier }: Checks): Promise<Person & { idToken?: string }> {
    return this.#use(async (provider) => {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await client.authorizationCodeGrant(
        provider,
        new URL(`?${answer.toString()}`, this.redirectUri),
        checks,
      );
      const claims = tokens.claims();
      if (!claims) throw new UserError('The provider sent no ID token.');
      const userInfo = async () =>
        provider.serverMetadata().userinfo_endpoint
          ? client.fetchUserInfo(provider, tokens.access_token, claims.sub)
          : {};
      return { ...(await personOf(claims, userInfo, this.config)), idToken: tokens.id_token };
    });
  }

  /** Undefined where the provider has no such page. */
  endSessionUrl(idToken: string | undefined): Promise<string | undefined> {
    return this.#use(async (provider) =>
      provider.serverMetadata().end_session_endpoint
        ? client.buildEndSessionUrl(provider, idToken ? { id_token_hint: idToken } : {}).href
        : undefined,
    );
  }

  /** Redeems a code that was never issued. A provider that objects only to the code has accepted the client. */
  check(): Promise<void> {
    return this.#use(async (provider) => {
      const { state: code, verifier } = newChecks();
      const grant = { code, code_verifier: verifier, redirect_uri: this.redirectUri };
      await client.genericGrantRequest(provider, 'authorization_code', grant).catch((error: unknown) => {
        if (!(error instanceof client.ResponseBodyError && error.error === 'invalid_grant')) throw error;
      });
    });
  }

  async #use<T>(ask: (provider: client.Configuration) => Promise<T>): Promise<T> {
    if (!this.#discovery || this.#discovery.until < performance.now())
      this.#discovery = { result: discover(this.config), until: performance.now() + DISCOVERY_LASTS_MS };
    try {
      return await ask(await this.#discovery.result);
    } catch (error) {
      this.#discovery = undefined;
      throw new UserError(describeFailure(error));
    }
  }
}
