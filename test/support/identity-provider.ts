import { generateKeyPairSync } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
// @ts-expect-error It has no types.
import Provider from 'oidc-provider';
import { listen } from './ports';

interface Options {
  /** Bayplan's own address. */
  publicUrl: string;
  /** Each account's claims. An account that is not here is turned away. */
  accounts: Record<string, object>;
  /** Otherwise only userinfo has them. */
  claimsInIdToken?: boolean;
  clientSecret?: string | null;
  tls?: https.ServerOptions;
}

const CLIENT_ID = 'bayplan';
const CLIENT_SECRET = 'the secret+of/the:client';
const KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

// The provider's own pages load fonts from the internet.
const page = (body: string) => `<!doctype html><title>Provider</title>${body}`;
const FORM = page('<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>');

const settingsOf = ({ publicUrl, accounts, claimsInIdToken, clientSecret = CLIENT_SECRET }: Options) => ({
  clients: [
    {
      client_id: CLIENT_ID,
      redirect_uris: [`${publicUrl}/oidc/callback`],
      ...(clientSecret ? { client_secret: clientSecret } : { token_endpoint_auth_method: 'none' }),
    },
  ],
  jwks: { keys: [KEY] },
  cookies: { keys: ['test'] },
  pkce: { required: () => true },
  ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  claims: { email: ['email'], profile: ['preferred_username'], groups: ['groups'] },
  conformIdTokenClaims: !claimsInIdToken,
  findAccount: (_: unknown, sub: string) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  renderError: (context: { body: string }, { error }: { error: string }) => void (context.body = page(error)),
  features: {
    devInteractions: { enabled: false },
    rpInitiatedLogout: {
      logoutSource: (context: { body: string }, form: string) =>
        void (context.body = page(`${form}<button form="op.logoutForm" name="logout" value="yes">Leave</button>`)),
      postLogoutSuccessSource: (context: { body: string }) => void (context.body = page('<h1>Left</h1>')),
    },
  },
});

/** A real OpenID provider on loopback. It is at `localhost`, which to a browser is another site than 127.0.0.1. */
export async function startIdentityProvider(options: Options) {
  const server = options.tls ? https.createServer(options.tls) : http.createServer();
  const issuer = `${options.tls ? 'https' : 'http'}://localhost:${await listen(server)}`;
  const provider = new Provider(issuer, settingsOf(options));
  const answer = provider.callback();

  async function interact(request: http.IncomingMessage, response: http.ServerResponse) {
    if (request.method === 'GET') return void response.setHeader('content-type', 'text/html').end(FORM);
    const accountId = new URLSearchParams(await text(request)).get('account') ?? '';
    if (!options.accounts[accountId])
      return provider.interactionFinished(request, response, {
        error: 'access_denied',
        error_description: 'Not assigned',
      });
    const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  const handle = {
    isDown: false,
    /** As `access.oidc` takes it. */
    config: { issuer, clientId: CLIENT_ID, clientSecret: CLIENT_SECRET, cookieSecret: 'c'.repeat(32) },
    stop: () => server.close().closeAllConnections(),

    /** Does what a person's browser would, from the provider's address to the one that leads back to Bayplan. */
    async signIn(url: string, account: string): Promise<URL> {
      const cookies = new Map<string, string>();
      let next = new URL(url);
      while (next.origin === issuer) {
        const form = next.pathname.startsWith('/interaction/') && { method: 'POST', body: `account=${account}` };
        const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
        const response = await fetch(next, { redirect: 'manual', headers, ...form });
        for (const [name = '', value = ''] of response.headers.getSetCookie().map((line) => line.split(/[=;]/)))
          cookies.set(name, value);
        const location = response.headers.get('location');
        if (!location) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
        next = new URL(location, next);
      }
      return next;
    },
  };
  server.on('request', (request: http.IncomingMessage, response: http.ServerResponse) => {
    if (handle.isDown) request.socket.destroy();
    else if (request.url?.startsWith('/interaction/')) void interact(request, response);
    else answer(request, response);
  });
  return handle;
}

/** The Cookie header of a browser that was sent these Set-Cookie headers, in this order. */
export function cookiesAfter(setCookies: readonly string[]): string {
  const latest = new Map(setCookies.map((line) => [line.split('=')[0], line.split(';')[0] ?? '']));
  return [...latest.values()].filter((pair) => !pair.endsWith('=')).join('; ');
}

/** Begins on one server and comes back on another, and gives the Cookie header. */
export async function signInThrough(
  provider: Awaited<ReturnType<typeof startIdentityProvider>>,
  account: string,
  first: string,
  second = first,
): Promise<string> {
  const begun = await fetch(`${first}/oidc/start`, { redirect: 'manual' });
  const { pathname, search } = await provider.signIn(begun.headers.get('location') ?? '', account);
  const headers = { cookie: cookiesAfter(begun.headers.getSetCookie()) };
  return cookiesAfter(
    (await fetch(second + pathname + search, { redirect: 'manual', headers })).headers.getSetCookie(),
  );
}
