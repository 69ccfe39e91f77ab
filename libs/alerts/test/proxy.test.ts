import http from 'node:http';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { listen } from '../../../test/support/ports';
import { Receiver } from '../../../test/support/receiver';
import { post } from '../src/delivery/post';
import { hook } from './world';

const MESSAGE = { id: 'msg_1', body: '{}' };
const CREDENTIALS = `Basic ${btoa('me:p@ss')}`;

beforeEach(() => {
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']) vi.stubEnv(name, '').stubEnv(name.toLowerCase(), '');
});
afterEach(() => vi.unstubAllEnvs());

async function startReceiver() {
  const receiver = await Receiver.start();
  onTestFinished(() => receiver.stop());
  return receiver;
}

/** It opens no tunnel, so the names in these tests are never looked up. */
async function startTunnelProxy(onConnect) {
  const sockets = [];
  const server = http.createServer().on('connect', (request, socket) => {
    sockets.push(socket.on('error', () => {}));
    onConnect(request, socket);
  });
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `http://me:p%40ss@127.0.0.1:${await listen(server)}`;
}

it('asks HTTPS_PROXY for a tunnel, and names its refusal', async () => {
  const asked = [];
  const proxy = await startTunnelProxy(({ url, headers }, socket) => {
    asked.push([url, headers['proxy-authorization']]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  vi.stubEnv('HTTPS_PROXY', proxy);
  expect(await post({ type: 'slack', url: 'https://hooks.invalid/T0KEN' }, MESSAGE)).toEqual({
    result: 'retry',
    error: 'HTTP 403 Forbidden, through the proxy',
  });
  expect(asked).toEqual([['hooks.invalid:443', CREDENTIALS]]);
});

it('can be stopped while it waits for a tunnel', async () => {
  const stop = new AbortController();
  vi.stubEnv('https_proxy', await startTunnelProxy(() => stop.abort()));
  const outcome = await post(hook('ops', { url: 'https://hooks.invalid/' }), MESSAGE, stop.signal);
  expect(outcome).toEqual({ result: 'retry', error: 'The request failed, through the proxy' });
});

it('hands a plain request to HTTP_PROXY whole', async () => {
  const proxy = await startReceiver();
  vi.stubEnv('HTTP_PROXY', proxy.url.replace('//', '//me:p%40ss@'));
  const receiver = { type: 'alertmanager', url: 'http://you:too@alertmanager.invalid:9093' };
  expect(await post(receiver, MESSAGE)).toEqual({ result: 'delivered' });
  expect(proxy.requests).toMatchObject([
    {
      path: 'http://alertmanager.invalid:9093/api/v2/alerts',
      headers: {
        host: 'alertmanager.invalid:9093',
        authorization: `Basic ${btoa('you:too')}`,
        'proxy-authorization': CREDENTIALS,
      },
    },
  ]);
});

it("goes straight to loopback, and prefers the receiver's own proxy", async () => {
  const [general, own, target] = [await startReceiver(), await startReceiver(), await startReceiver()];
  vi.stubEnv('HTTP_PROXY', general.url);
  await post(hook('ops', { url: target.url }), MESSAGE);
  await post(hook('ops', { url: 'http://hooks.invalid', proxyUrl: own.url }), MESSAGE);
  expect([general, own, target].map(({ requests }) => requests.length)).toEqual([0, 1, 1]);
});

it('names a proxy setting that cannot be used, without quoting it', async () => {
  vi.stubEnv('HTTPS_PROXY', 'ftp://me:secret@127.0.0.1');
  expect((await post(hook('ops', { url: 'https://hooks.invalid' }), MESSAGE)).error).toBe(
    'The proxy in the environment is not an http, https or socks5 URL',
  );
});
