import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { io } from 'socket.io-client';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { deployed, node } from '@bayplan/cluster/testing';
import { bayplanJson, BayplanServer, outputOf, runBayplan, scratch } from './support';

const file = join(scratch(), 'cluster.json');
writeFileSync(file, JSON.stringify([node('a'), node('b'), ...deployed('web', ['a', 'a'])]));
const source = ['-f', file, '--cluster-name', 'c'];
const PROXY = '127.0.0.2';
const CLUSTER = '/api/v1/clusters/c';
const JSON_BODY = { 'content-type': 'application/json' };

const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });

function ask(server, path, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const answered = async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, text });
    };
    request(server.url + path, { agent: false, ...options }, answered)
      .on('error', reject)
      .end(body);
  });
}

/** Resolves with whether the feed let it in. */
function connects(server, extraHeaders, options) {
  const socket = io(server.url, {
    path: '/api/v1/feed',
    auth: { cluster: 'c' },
    extraHeaders,
    reconnection: false,
    forceNew: true,
    ...options,
  });
  onTestFinished(() => void socket.close());
  return new Promise((resolve) => socket.on('connect', () => resolve(true)).on('connect_error', () => resolve(false)));
}

it('refuses to start off loopback without sign-in', async () => {
  const { status, stderr } = await runBayplan(['serve', ...source, '--host', '0.0.0.0']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('access.tokens')]);
});

// Only root can act as another account.
it.runIf(process.platform === 'linux' && process.getuid() === 0)(
  'without sign-in, gives another account on the machine nothing but the probes',
  async () => {
    const server = await BayplanServer.start({ args: source });
    onTestFinished(async () => void (await server.stop()));
    const paths = [`${CLUSTER}/pods`, '/metrics', '/api/v1/feed/?EIO=4&transport=polling', '/readyz'];
    const script = `process.setuid(65534);
      Promise.all(${JSON.stringify(paths)}.map((path) => fetch('${server.url}' + path)))
        .then((answers) => console.log(answers.map(({ status }) => status).join()))`;
    expect((await outputOf(process.execPath, ['-e', script])).trim()).toBe('403,403,403,200');
  },
);

it('outlives clients that reset a socket while it is being admitted', async () => {
  const server = await BayplanServer.start({ args: source });
  onTestFinished(async () => void (await server.stop()));
  const headers = 'Host: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13';
  for (let i = 0; i < 50; i++) {
    const client = connect(server.options.port, '127.0.0.1').on('error', () => {});
    const reset = () => setTimeout(() => client.resetAndDestroy(), i % 5);
    client.write(`GET /api/v1/feed/?EIO=4&transport=websocket HTTP/1.1\r\n${headers}\r\n\r\n`, reset);
    await new Promise((resolve) => client.resume().once('close', resolve));
  }
  expect(await connects(server)).toBe(true);
});

describe('with sign-in, under a sub-path', () => {
  let server, viewer, operator;
  beforeAll(async () => {
    [viewer, operator] = await Promise.all(
      ['viewer', 'operator'].map((role) => bayplanJson(['token', `a ${role}`, '--role', role])),
    );
    const tokens = [viewer, operator].map(({ name, role, hash }) => ({ name, role, hash }));
    const access = { tokens, proxy: { addresses: [PROXY], operatorGroups: ['sre'] } };
    server = await BayplanServer.start({
      args: source,
      config: { publicUrl: 'https://ops.example/bayplan', access },
      headers: bearer(viewer),
    });
  });
  afterAll(() => server?.stop());

  it('guards every route of the API but signing in and out', async () => {
    const { paths, servers } = await server.get('/api/openapi.json');
    expect(servers).toEqual([{ url: '/bayplan' }]);
    const open = [];
    for (const [path, operations] of Object.entries({ ...paths, '/metrics': { get: {} } })) {
      for (const method of Object.keys(operations)) {
        const { status } = await ask(server, path.replaceAll(/\{\w+\}/g, 'c'), { method });
        if (status !== 401) open.push(path);
      }
    }
    expect(open).toEqual(['/api/v1/sign-in', '/api/v1/sign-in', '/api/v1/sign-out']);
  });

  it.each(['/%61pi/v1/clusters', '/bayplan/api/v1/clusters', '/healthz/../api/v1/clusters'])(
    'guards %s too',
    async (path) => {
      expect(await ask(server, path)).toMatchObject({
        status: 401,
        headers: { 'www-authenticate': expect.stringContaining('Bearer') },
      });
    },
  );

  it.each(['/healthz', '/readyz', '/docs/rules/node-colocation', '/bayplan'])('leaves %s open', async (path) => {
    expect((await ask(server, path, { headers: { host: 'pod-address' } })).status).toBe(200);
  });

  it('lets a viewer read and simulate, and only an operator change anything', async () => {
    const post = (route, who, body) =>
      ask(server, `${CLUSTER}/${route}`, {
        method: 'POST',
        headers: { ...JSON_BODY, ...bearer(who) },
        body: JSON.stringify(body),
      });
    expect((await post('simulations', viewer, { steps: [{ type: 'lose-node', name: 'a' }] })).status).toBe(200);
    expect(await post('silences', viewer, {})).toMatchObject({
      status: 403,
      text: expect.stringContaining('operator role'),
    });
    expect((await post('silences', operator, {})).status).toBe(400);
  });

  it('signs a person in with a cookie that scripts and other sites cannot use', async () => {
    const signIn = (token) =>
      ask(server, '/api/v1/sign-in', {
        method: 'POST',
        headers: { ...JSON_BODY, origin: 'https://ops.example' },
        body: JSON.stringify({ token }),
      });
    expect((await signIn(operator.hash)).status).toBe(401);
    const [setCookie] = (await signIn(operator.token)).headers['set-cookie'];
    expect(setCookie).toMatch(/; Path=\/bayplan\/; HttpOnly; Secure; SameSite=Strict$/);
    const [cookie] = setCookie.split(';');
    expect(JSON.parse((await ask(server, '/api/v1/me', { headers: { cookie } })).text)).toEqual({
      name: 'a operator',
      role: 'operator',
      via: 'cookie',
      grants: [{ role: 'operator', clusters: ['*'], namespaces: ['*'] }],
    });
    const post = (headers, body) =>
      ask(server, `${CLUSTER}/simulations`, { method: 'POST', headers: { cookie, ...headers }, body });
    expect((await post({ ...JSON_BODY, origin: 'https://elsewhere.example' }, '{}')).status).toBe(403);
    expect((await post({ 'content-type': 'application/x-www-form-urlencoded' }, 'a=1')).status).toBe(415);
    expect((await post({ 'content-type': 'text/plain' }, '{}')).status).toBe(415);
    expect(await connects(server, { cookie })).toBe(true);
    expect(await connects(server, { cookie, origin: 'https://elsewhere.example' })).toBe(false);
    expect(server.log).not.toContain(operator.token);
  });

  // Only Linux answers on the whole loopback range.
  it.runIf(process.platform === 'linux')('trusts identity headers from the named proxy alone', async () => {
    const headers = { 'x-forwarded-user': 'on-call', 'x-forwarded-groups': 'sre', 'x-forwarded-for': PROXY };
    expect((await ask(server, '/api/v1/me', { headers })).status).toBe(401);
    const { text } = await ask(server, '/api/v1/me', { headers, localAddress: PROXY });
    expect(JSON.parse(text)).toMatchObject({ name: 'on-call', role: 'operator', via: 'proxy' });
  });

  it.each(['polling', 'websocket'])('guards the socket over %s, with and without the sub-path', async (transport) => {
    const transports = [transport];
    expect(await connects(server, {}, { transports })).toBe(false);
    expect(await connects(server, bearer(viewer), { transports })).toBe(true);
    expect(await connects(server, bearer(viewer), { transports, path: '/bayplan/api/v1/feed' })).toBe(true);
  });

  it.each([
    ['an offer to upgrade to HTTP/2', { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c' }],
    ["a sign-in proxy's large cookies", { cookie: `_oauth2_proxy=${'x'.repeat(30_000)}` }],
  ])('answers a request that comes with %s', async (_, more) => {
    const headers = { ...bearer(viewer), ...JSON_BODY, ...more };
    const body = JSON.stringify({ steps: [{ type: 'lose-node', name: 'a' }] });
    expect((await ask(server, '/bayplan/api/v1/me', { headers })).status).toBe(200);
    expect((await ask(server, `${CLUSTER}/simulations`, { method: 'POST', headers, body })).status).toBe(200);
  });

  it('serves the dashboard under the sub-path, with security headers', async () => {
    const { text, headers } = await ask(server, '/bayplan/clusters/c/nodes/node.example');
    expect(text).toContain('<base href="/bayplan/"');
    expect(headers).toMatchObject({
      'x-content-type-options': 'nosniff',
      'content-security-policy': expect.stringContaining("frame-ancestors 'none'"),
    });
    const [, script] = /src="(?:\.\/)?(assets\/[^"]+)"/.exec(text);
    expect((await ask(server, `/bayplan/${script}`)).headers['content-type']).toContain('javascript');
  });

  it.each([
    ['too large', JSON.stringify({ steps: 'x'.repeat(2 ** 20) }), 413, '1 MiB'],
    ['too deep', `{"steps":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 400, '64 levels'],
    ['not JSON', '{"steps":', 400, 'JSON'],
  ])('refuses a body that is %s', async (_, body, status, cause) => {
    const response = await server.fetch('simulations', { method: 'POST', headers: JSON_BODY, body });
    expect(await response.json()).toMatchObject({ status, detail: expect.stringContaining(cause) });
  });
});

it('refuses requests and sockets beyond its limits, but never a probe, and warns of an open public URL', async () => {
  const server = await BayplanServer.start({
    args: source,
    config: { publicUrl: 'https://ops.example', limits: { requestsPerSecond: 10, sockets: 1 } },
  });
  onTestFinished(async () => void (await server.stop()));
  expect(server.log).toContain('whoever can reach https://ops.example is an operator');
  expect([await connects(server), await connects(server)]).toEqual([true, false]);
  const answers = await Promise.all(Array.from({ length: 200 }, () => ask(server, '/api/v1/me')));
  expect(answers.find(({ status }) => status === 429)).toMatchObject({
    headers: { 'retry-after': '1' },
    text: expect.stringContaining('10 requests a second'),
  });
  const probes = await Promise.all(Array.from({ length: 50 }, () => ask(server, '/healthz')));
  expect(new Set(probes.map(({ status }) => status))).toEqual(new Set([200]));
});
