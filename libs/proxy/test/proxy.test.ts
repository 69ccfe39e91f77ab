import { expect, it } from 'vitest';
import { proxyFor } from '../src';

it.each([
  ['https://api.corp.example', '', true],
  ['https://api.corp.example', 'other, corp.example', false],
  ['https://api.corp.example', '.corp.example', false],
  ['https://corp.example', '.corp.example', true],
  ['https://notcorp.example', 'corp.example', true],
  ['https://corp.example:6443', 'corp.example:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '198.51.100.0/24', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://api.corp.example', '*', false],
  ['https://127.0.0.1:6443', '', false],
])('for %s with NO_PROXY=%j, uses HTTPS_PROXY: %s', (server, no_proxy, used) => {
  const proxy = proxyFor(new URL(server), undefined, { HTTPS_PROXY: 'proxy.example:3128', no_proxy });
  expect(proxy?.href).toBe(used ? 'http://proxy.example:3128/' : undefined);
});
