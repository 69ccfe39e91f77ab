import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { deployed, node } from '@bayplan/cluster/testing';
import { BayplanServer, freePort, launchChromium, runBayplan, scratch, until } from './support';
import { signInThrough, startIdentityProvider } from './support/identity-provider';
import { needs } from './support/needs';

const [, example] = /## OpenID Connect.*?```yaml\n(.*?)```/s.exec(readFileSync('docs/access.md', 'utf8'));
const [file, configFile] = ['cluster.json', 'bayplan.yaml'].map((name) => join(scratch(), name));
writeFileSync(file, JSON.stringify([node('a'), node('b'), ...deployed('web', ['a', 'a'])]));
writeFileSync(configFile, example);

const accounts = {
  sre: { email: 'on-call@example.com', groups: ['staff', 'sre'] },
  developer: { email: 'developer@example.com', groups: 'payments' },
  outsider: { email: 'sales@example.com', groups: ['staff', '<b>sales</b>'] },
};

let provider, server, publicUrl, env;
const start = (options) =>
  BayplanServer.start({
    args: ['-f', file, '--cluster-name', 'c'],
    config: parse(example),
    env,
    waitFor: 'listening',
    ...options,
  });

beforeAll(async () => {
  const port = await freePort();
  publicUrl = `http://127.0.0.1:${port}/bayplan`;
  provider = await startIdentityProvider({ publicUrl, accounts });
  env = {
    BAYPLAN_PUBLIC_URL: publicUrl,
    BAYPLAN_ACCESS_OIDC_ISSUER: provider.config.issuer,
    OIDC_CLIENT_SECRET: provider.config.clientSecret,
    OIDC_COOKIE_SECRET: provider.config.cookieSecret,
  };
  provider.isDown = true;
  server = await start({ port });
  provider.isDown = false;
});
afterAll(() => Promise.all([server?.stop(), provider?.stop()]));

const me = (cookie, at = server) => at.fetch('/api/v1/me', { headers: { cookie } });

function connect(cookie, at = server) {
  const options = { path: '/api/v1/feed', auth: { cluster: 'c' }, reconnection: false, forceNew: true };
  const socket = io(at.url, { ...options, extraHeaders: { cookie } });
  onTestFinished(() => void socket.close());
  return new Promise((resolve) => socket.on('connect', () => resolve(socket)).on('connect_error', () => resolve(null)));
}

it("gives the manual's groups their grants, and refuses anybody else", async () => {
  expect((await me('')).status).toBe(401);
  expect(await (await me(await signInThrough(provider, 'developer', publicUrl, server.url))).json()).toMatchObject({
    name: 'developer@example.com',
    grants: [{ role: 'viewer', clusters: ['*'], namespaces: ['payments', 'payments-*'] }],
  });
  const cookie = await signInThrough(provider, 'outsider', server.url);
  for (const path of ['/api/v1/me', '/api/v1/clusters', '/api/v1/clusters/c/nodes', '/metrics'])
    expect((await server.fetch(path, { headers: { cookie } })).status).toBe(403);
  expect(await connect(cookie)).toBeNull();
  expect(server.log).not.toContain(provider.config.clientSecret);
});

it("lets a browser come back with the provider's origin, but only to a page that is open anyway", async () => {
  const headers = { origin: provider.config.issuer, 'sec-fetch-mode': 'navigate' };
  const statusOf = (path) =>
    new Promise((resolve) => get(publicUrl + path, { headers }, (answer) => resolve(answer.resume().statusCode)));
  expect(await Promise.all(['/oidc/callback', '/', '/api/v1/me'].map(statusOf))).toEqual([303, 200, 403]);
});

it('finishes in another process, and closes the sockets of a sign-in that expires', async () => {
  const brief = await start({ env: { ...env, BAYPLAN_ACCESS_OIDC_SESSION_DURATION: '2s' } });
  onTestFinished(async () => void (await brief.stop()));
  const { cookie, socket } = await until('a sign-in that has not expired yet', async () => {
    const fresh = await signInThrough(provider, 'sre', server.url, brief.url);
    const opened = await connect(fresh, brief);
    return opened && { cookie: fresh, socket: opened };
  });
  await expect.poll(() => socket.connected).toBe(false);
  await expect.poll(async () => (await me(cookie, brief)).status).toBe(401);
});

it('is checked by the doctor', async () => {
  const args = ['doctor', '--config', configFile, '--kubeconfig', `${file}.absent`, '-o', 'json'];
  const { stdout } = await runBayplan(args, { env });
  expect(JSON.parse(stdout).checks).toContainEqual({
    name: 'sign-in',
    status: 'ok',
    detail: expect.stringContaining(`${publicUrl}/oidc/callback`),
  });
});

needs('chromium')('in a browser', () => {
  it('leads from a link through the provider and back, says what is wrong, and signs out', async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on(
      'console',
      (message) => message.text().includes('Content Security Policy') && problems.push(message.text()),
    );
    const click = (role, name) => page.getByRole(role, { name }).click();
    const signInAs = async (account) => {
      await click('link', 'Sign in with Staff login');
      await page.getByLabel('Account').fill(account);
      await click('button', 'Continue');
    };
    const link = `${publicUrl}/clusters/c/findings?severity=critical`;

    await page.goto(link);
    await signInAs('unknown');
    expect(await page.getByRole('alert').innerText()).toContain('access_denied: Not assigned');
    expect(await page.getByLabel('Token').count()).toBe(0);

    await signInAs('outsider');
    await page.getByRole('heading', { name: 'You have no access yet' }).waitFor();
    expect(await page.getByRole('main').innerText()).toContain('the groups "staff", "<b>sales</b>"');
    await click('button', 'Sign out');
    await click('link', 'sign out of Staff login too');
    await click('button', 'Leave');
    await page.getByRole('heading', { name: 'Left' }).waitFor();

    await page.goto(link);
    await signInAs('sre');
    await page.getByRole('img', { name: 'Signed in as on-call@example.com' }).waitFor();
    expect(page.url()).toBe(link);

    const cookie = async () =>
      (await page.context().cookies(`${publicUrl}/`)).map(({ name, value }) => `${name}=${value}`).join('; ');

    // The sign-in ends under the open page. The provider's session lasts, so one click leads back.
    await page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name: 'Workloads' }).click();
    await page.waitForURL('**/workloads*');
    const place = page.url();
    await server.fetch('/api/v1/sign-out', { method: 'POST', headers: { cookie: await cookie() } });
    await click('link', 'Sign in with Staff login');
    await page.getByRole('img', { name: 'Signed in as on-call@example.com' }).waitFor();
    expect(page.url()).toBe(place);

    const copy = await cookie();
    expect((await me(copy)).status).toBe(200);
    await click('button', 'Sign out on-call@example.com');
    await page.getByRole('heading', { name: 'Sign in to Bayplan' }).waitFor();
    expect((await me(copy)).status).toBe(401);
    expect(problems).toEqual([]);
  });
});
