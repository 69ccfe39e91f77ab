import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { pino } from 'pino';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { configSchema } from '@bayplan/api/config';
import { cookiesAfter, startIdentityProvider } from '../../../test/support/identity-provider';
import { listen } from '../../../test/support/ports';
import { scratch } from '../../../test/support/scratch';
import { toolPath } from '../../../test/support/tools';
import { Callers } from '../src/access/callers';
import { ATTEMPT_LASTS_MS, oidcOf } from '../src/access/oidc/oidc-sign-in';
import { MAX_COOKIE_CHARACTERS, MAX_GROUPS } from '../src/access/oidc/sessions';
import { SignOuts } from '../src/access/sign-outs';

const publicUrl = 'https://ops.example/bayplan';
const numbered = (count) => Array.from({ length: count }, (_, i) => `cn=group-${i},ou=groups,dc=example,dc=com`);
const accounts = {
  developer: { email: 'developer@example.com', groups: ['staff', 'payments'] },
  outsider: { email: 'outsider@example.com', groups: ['staff', 'sales'] },
  veteran: { email: 'veteran@example.com', groups: [...numbered(800), 'payments'] },
};
const PAYMENTS = { role: 'operator', clusters: ['*'], namespaces: ['payments'] };
const GROUPS = [{ name: 'payments', ...PAYMENTS }];

const provider = await startIdentityProvider({ publicUrl, accounts });
afterAll(() => provider.stop());

async function another(options) {
  const started = await startIdentityProvider({ publicUrl, accounts, ...options });
  onTestFinished(() => started.stop());
  return started;
}

/** One process. It shares nothing with another. */
function replica(oidc = {}, groups = GROUPS) {
  const lines = [];
  const log = pino({}, { write: (line) => lines.push(line) });
  const settings = { log };
  const reload = (changed, listed = groups) =>
    (settings.config = configSchema.parse({
      publicUrl,
      access: { oidc: { ...provider.config, ...oidc, ...changed }, groups: listed },
    }));
  reload();
  const callers = new Callers(settings, new SignOuts({ all: [] }, settings));
  return { lines, log, reload, callers, oidc: () => oidcOf(settings.config) };
}

class Browser {
  received = [];
  request = (url = '') => ({ url, headers: { cookie: cookiesAfter(this.received) } });

  async #step(step, server, url) {
    const redirect = await server.oidc()[step](this.request(url), server.log);
    this.received.push(...redirect.cookies);
    return redirect.url;
  }

  begin = (server, to = '') => this.#step('begin', server, `/oidc/start?${new URLSearchParams({ to })}`);
  finish = (server, back) => this.#step('finish', server, back.pathname + back.search);
  callerAt = (server) => server.callers.of(this.request());
  failureAt = async (server) => (await server.oidc().takeFailure(this.request()))?.message;

  async signIn(server, account, at = provider) {
    await this.finish(server, await at.signIn(await this.begin(server), account));
    return this;
  }
}

function later(ms) {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + ms);
  onTestFinished(() => clock.mockRestore());
}

describe('the code flow', () => {
  it('begins in one process, ends in another, and returns to the link', async () => {
    const [first, second, browser] = [replica(), replica(), new Browser()];
    const link = 'clusters/arn%2Fprod/findings/a:b?at=2026-01-01T00:00:00Z#fixes';
    const url = await browser.begin(first, link);
    expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject({
      scope: 'openid profile email groups',
      code_challenge_method: 'S256',
      nonce: expect.any(String),
    });
    expect(await browser.finish(second, await provider.signIn(url, 'developer'))).toBe(`${publicUrl}/${link}`);
    expect(await browser.callerAt(first)).toMatchObject({ name: 'developer@example.com', grants: [PAYMENTS] });
    expect(browser.received.map((line) => line.replace(/^[^;]*; /, ''))).toEqual([
      'Max-Age=86400; Path=/bayplan/oidc/; HttpOnly; Secure; SameSite=Lax',
      'Max-Age=28800; Path=/bayplan/; HttpOnly; Secure; SameSite=Strict',
      'Max-Age=0; Path=/bayplan/oidc/; HttpOnly; Secure; SameSite=Lax',
    ]);
  });

  it("returns to none but Bayplan's own pages, and drops a query that no cookie would hold", async () => {
    const server = replica();
    const endOf = async (to) => {
      const browser = new Browser();
      const state = new URL(await browser.begin(server, to)).searchParams.get('state');
      return browser.finish(server, new URL(`${publicUrl}/oidc/callback?state=${state}`));
    };
    const foreign = [
      '//else.example',
      '/\\else.example',
      'https://ops.example.else.example/',
      '../grafana',
      '%2e%2e/x',
    ];
    for (const to of [...foreign, '/bayplan-old', 'javascript:0', 'http://', 'x'.repeat(5000)])
      expect(await endOf(to)).toBe(`${publicUrl}/`);
    expect(await endOf(`map?q=${'x'.repeat(5000)}`)).toBe(`${publicUrl}/map`);
  });

  it('lets two tabs sign in side by side, and one sign-out ends both but no other browser', async () => {
    const [server, browser] = [replica(), new Browser()];
    const phone = await new Browser().signIn(server, 'developer');
    const tabs = [await browser.begin(server, 'one'), await browser.begin(server, 'two')];
    expect(await browser.finish(server, await provider.signIn(tabs[1], 'developer'))).toBe(`${publicUrl}/two`);
    const earlier = browser.request();
    expect(await browser.finish(server, await provider.signIn(tabs[0], 'developer'))).toBe(`${publicUrl}/one`);

    const { providerUrl } = await server.callers.signOut(browser.request());
    expect([...new URL(providerUrl).searchParams.keys()]).toEqual(['id_token_hint', 'client_id']);
    expect([await server.callers.of(earlier), await browser.callerAt(server)]).toEqual([undefined, undefined]);
    expect(await phone.callerAt(server)).toBeDefined();
    expect(await (await browser.signIn(server, 'developer')).callerAt(server)).toBeDefined();
  });

  it('keeps abandoned attempts from piling up', async () => {
    const [server, browser] = [replica(), new Browser()];
    for (let i = 0; i < 20; i++) await browser.begin(server);
    await browser.signIn(server, 'developer');
    expect(browser.request().headers.cookie.length).toBeLessThan(4000 + MAX_COOKIE_CHARACTERS);
    expect(await browser.callerAt(server)).toBeDefined();
  });

  it("refuses an answer that is replayed, or is another browser's, or another attempt's", async () => {
    const [server, browser, copy, stranger] = [replica(), new Browser(), new Browser(), new Browser()];
    const back = await provider.signIn(await browser.begin(server), 'developer');
    await stranger.finish(server, back);
    expect(await stranger.failureAt(server)).toContain('not begun in this browser');

    const swapped = new URL(back);
    swapped.searchParams.set('state', new URL(await stranger.begin(server)).searchParams.get('state'));
    await stranger.finish(server, swapped);

    const again = await provider.signIn(await browser.begin(server), 'developer');
    copy.received = [...browser.received];
    await browser.finish(server, again);
    await copy.finish(server, again);
    expect(await copy.failureAt(server)).toContain('used already');
    expect([await stranger.callerAt(server), await copy.callerAt(server)]).toEqual([undefined, undefined]);
  });

  it('refuses an ID token with another nonce', async () => {
    const [server, browser] = [replica(), new Browser()];
    const url = (await browser.begin(server)).replace('nonce=', 'nonce=x');
    await browser.finish(server, await provider.signIn(url, 'developer'));
    expect([await browser.failureAt(server), await browser.callerAt(server)]).toEqual([
      expect.stringContaining('"nonce"'),
      undefined,
    ]);
  });

  it('keeps the link of an attempt that took too long', async () => {
    const [server, browser] = [replica(), new Browser()];
    const back = await provider.signIn(await browser.begin(server, 'map'), 'developer');
    later(ATTEMPT_LASTS_MS + 1);
    expect(await browser.finish(server, back)).toBe(`${publicUrl}/map`);
    expect(await browser.failureAt(server)).toBe('That sign-in took too long. Try again.');
  });

  it("tells the provider's refusal", async () => {
    const server = replica();
    expect(await (await new Browser().signIn(server, 'unknown')).failureAt(server)).toBe(
      'The provider did not sign you in (access_denied: Not assigned).',
    );
  });
});

describe('the provider', () => {
  it('may be down at first, and at a sign-out', async () => {
    const flaky = await another();
    const [server, browser] = [replica(flaky.config), new Browser()];
    flaky.isDown = true;
    expect(await browser.begin(server, 'map')).toBe(`${publicUrl}/map`);
    expect(await browser.failureAt(server)).toMatch(/cannot reach the provider at localhost.*ECONNRESET/);
    flaky.isDown = false;
    await browser.signIn(server, 'developer', flaky);
    flaky.isDown = true;
    server.reload();
    expect(await browser.callerAt(server)).toBeDefined();
    expect(await server.callers.signOut(browser.request())).toMatchObject({ providerUrl: null });
    expect(await browser.callerAt(server)).toBeUndefined();
  });

  it('is given the secret that is in the file now, which is never shown', async () => {
    const clientSecretFile = join(scratch(), 'secret');
    const server = replica({ clientSecret: undefined, clientSecretFile });
    await expect(server.oidc().provider.check()).rejects.toThrow('access.oidc.clientSecretFile names (ENOENT)');
    writeFileSync(clientSecretFile, 'T0KEN');
    await expect(server.oidc().provider.check()).rejects.toThrow('does not accept the client');
    expect(await (await new Browser().signIn(server, 'developer')).failureAt(server)).toContain('invalid_client');
    expect(server.lines.join()).toContain('invalid_client');
    expect(server.lines.join()).not.toContain('T0KEN');
    writeFileSync(clientSecretFile, `${provider.config.clientSecret}\n`);
    await server.oidc().provider.check();
  });

  it('may know the client without a secret', async () => {
    const open = await another({ clientSecret: null });
    const server = replica({ ...open.config, clientSecret: undefined });
    expect(await (await new Browser().signIn(server, 'developer', open)).callerAt(server)).toBeDefined();
  });

  it.each([
    [(issuer) => issuer.replace('localhost', '127.0.0.1'), /calls itself "http:\/\/localhost:\d+"/],
    [(issuer) => `${issuer}/realms/none`, /HTTP 404 Not Found. Check access.oidc.issuer/],
  ])('is not taken for another (%#)', async (alter, message) => {
    await expect(
      replica({ issuer: alter(provider.config.issuer) })
        .oidc()
        .provider.check(),
    ).rejects.toThrow(message);
  });

  it('is reached through a proxy, under a private authority', async () => {
    const [key, caFile] = ['key', 'certificate'].map((name) => join(scratch(), name));
    const flags = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ');
    execFileSync(toolPath('openssl'), ['req', ...flags, '-keyout', key, '-out', caFile], { stdio: 'ignore' });
    const { issuer } = (await another({ tls: { key: readFileSync(key), cert: readFileSync(caFile) } })).config;
    const tunnels = [];
    const proxy = http.createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      const onward = net.connect(new URL(issuer).port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      socket
        .on('error', () => {})
        .pipe(onward.on('error', () => {}))
        .pipe(socket);
    });
    const proxyUrl = `http://127.0.0.1:${await listen(proxy)}`;
    onTestFinished(() => void proxy.close());
    await expect(replica({ issuer }).oidc().provider.check()).rejects.toThrow('The certificate was not accepted');
    await replica({ issuer, caFile, proxyUrl }).oidc().provider.check();
    expect(tunnels).toEqual([new URL(issuer).host, new URL(issuer).host]);
  });
});

describe('a session', () => {
  it('follows access.groups as it is at each request', async () => {
    const server = replica();
    const browser = await new Browser().signIn(server, 'outsider');
    expect(await browser.callerAt(server)).toMatchObject({
      grants: [],
      refusal: expect.stringMatching(/^outsider@example.com .* the groups "staff", "sales"\.$/),
    });
    server.reload({}, [{ name: 'sales' }, ...GROUPS]);
    const { grants, refusal } = await browser.callerAt(server);
    expect([grants, refusal]).toEqual([[{ role: 'viewer', clusters: ['*'], namespaces: ['*'] }], undefined]);
  });

  it('fits in a cookie with hundreds of groups', async () => {
    const wordy = await another({ claimsInIdToken: true });
    const server = replica(wordy.config);
    const browser = await new Browser().signIn(server, 'veteran', wordy);
    expect(browser.request().headers.cookie.length).toBeLessThan(MAX_COOKIE_CHARACTERS);
    expect((await browser.callerAt(server)).grants).toEqual([PAYMENTS]);
    server.reload({}, [{ name: numbered(150).at(-1), ...PAYMENTS }]);
    expect((await browser.callerAt(server)).grants).toEqual([PAYMENTS]);
    server.reload({}, []);
    expect((await browser.callerAt(server)).refusal).toMatch(/"payments", "cn=group-0,.* and 79\d more\.$/);
    server.reload(
      {},
      numbered(MAX_GROUPS + 1).map((name) => ({ name })),
    );
    expect(await (await browser.signIn(server, 'veteran', wordy)).failureAt(server)).toContain('You are in 201 of');
  });

  it('keeps exactly the listed groups that a person has, whatever their names', async () => {
    const names = fc.uniqueArray(fc.string({ unit: 'binary', minLength: 1 }), { maxLength: 400, size: 'max' });
    await fc.assert(
      fc.asyncProperty(names, async (all) => {
        const [groups, listed] = [all.filter((_, i) => i % 5 > 0), all.filter((_, i) => i % 3 === 0)];
        const { sessions } = replica(
          {},
          listed.map((name) => ({ name })),
        ).oidc();
        const cookie = await sessions.seal(
          { subject: 's', name: '名'.repeat(100), groups },
          'b'.repeat(16),
          Date.now(),
        );
        const kept = (await sessions.unseal(cookie, Date.now())).groups;
        expect(cookie.length).toBeLessThanOrEqual(MAX_COOKIE_CHARACTERS);
        expect(listed.filter((name) => kept.includes(name))).toEqual(listed.filter((name) => groups.includes(name)));
      }),
      { seed: 1, numRuns: 10 },
    );
  });

  it('expires, sooner if the duration is shortened, and no later if it is lengthened', async () => {
    const server = replica();
    const browser = await new Browser().signIn(server, 'developer');
    later(7 * 3_600_000);
    expect(await browser.callerAt(server)).toBeDefined();
    server.reload({ sessionDuration: '6h' });
    expect(await browser.callerAt(server)).toBeUndefined();
    later(3_600_000);
    server.reload({ sessionDuration: '7d' });
    expect(await browser.callerAt(server)).toBeUndefined();
  });

  it('rests on the cookie secret, the issuer and the client, and no other cookie passes for it', async () => {
    const [server, browser] = [replica(), new Browser()];
    await browser.signIn(server, 'developer');
    const attempt = browser.received[0].split(/[=;]/)[1];
    expect(await server.callers.of({ headers: { cookie: `bayplan_sign_in=${attempt}` } })).toBeUndefined();
    for (const change of [{ cookieSecret: 'd'.repeat(32) }, { issuer: 'https://id.example' }, { clientId: 'other' }]) {
      server.reload(change);
      expect(await browser.callerAt(server)).toBeUndefined();
    }
    server.reload({ clientSecret: 'rotated' });
    expect(await browser.callerAt(server)).toBeDefined();
  });
});
