import fc from 'fast-check';
import { expect, it } from 'vitest';
import { accessConfigSchema } from '@bayplan/api/access';
import { createToken, Tokens } from '../src/access/tokens';
import { TrustedProxy } from '../src/access/trusted-proxy';
import { RequestRate } from '../src/access/request-rate';

const { token, hash } = createToken();
const tokens = new Tokens([{ name: 'on-call', role: 'viewer', hash }]);
const cookie = await tokens.seal(token, 2000);

it('takes a cookie until it expires, and only while its token is listed', async () => {
  expect(await tokens.unseal(cookie, 1999)).toMatchObject({ name: 'on-call', expiresAt: 2000 });
  expect(await tokens.unseal(cookie, 2000)).toBeUndefined();
  expect(await new Tokens([]).unseal(cookie, 0)).toBeUndefined();
});

it('takes neither a hash nor a cookie for a token', () => {
  expect([hash, hash.slice('sha256:'.length), cookie].map((text) => tokens.entryOf(text))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

it('refuses a cookie that was altered or cut short', async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(cookie.length - 2), async (at) => {
      // The last character of a part has bits to spare, so another may stand for the same bytes.
      fc.pre(cookie[at + 1] !== '.');
      const altered = cookie.slice(0, at) + (cookie[at] === 'a' ? 'b' : 'a') + cookie.slice(at + 1);
      expect([await tokens.unseal(altered, 0), await tokens.unseal(cookie.slice(0, at), 0)]).toEqual([
        undefined,
        undefined,
      ]);
    }),
    { seed: 1 },
  );
});

it.each([
  ['10.1.2.3', { 'x-forwarded-user': ['reader'] }, 'viewer'],
  ['::ffff:10.1.2.3', { 'x-forwarded-user': ['reader'], 'x-forwarded-groups': ['dev, sre'] }, 'operator'],
  [
    '10.1.2.3',
    { 'x-forwarded-user': ['reader'], 'x-forwarded-groups': [Buffer.from('équipe').toString('latin1')] },
    'operator',
  ],
  ['10.2.0.1', { 'x-forwarded-user': ['reader'], 'x-forwarded-for': ['10.1.2.3'] }, undefined],
  ['10.1.2.3', { 'x-forwarded-user': ['claimed', 'reader'] }, undefined],
  ['10.1.2.3', {}, undefined],
])('from %s, the headers %j give the role %s', (remoteAddress, headersDistinct, role) => {
  const { proxy } = accessConfigSchema.parse({
    proxy: { addresses: ['10.1.0.0/16'], operatorGroups: ['sre', 'équipe'] },
  });
  expect(new TrustedProxy(proxy).callerOf({ socket: { remoteAddress }, headersDistinct })?.role).toBe(role);
});

it.each([
  [undefined, 'sales', [{ role: 'viewer', namespaces: ['*'] }], undefined],
  [
    [{ name: 'pay', role: 'operator', namespaces: ['pay'] }],
    'pay',
    [{ role: 'operator', namespaces: ['pay'] }],
    undefined,
  ],
  [[{ name: '*', namespaces: ['shared'] }], '', [{ role: 'viewer', namespaces: ['shared'] }], undefined],
  [[{ name: 'pay' }], 'sales, staff', [], expect.stringMatching(/^reader .* the groups "sales", "staff"\.$/)],
  [[{ name: 'pay' }], '', [], expect.stringContaining('no groups at all')],
])("with the groups %j, a proxy's user in %j has %j", (listed, header, grants, refusal) => {
  const { proxy, groups } = accessConfigSchema.parse({ proxy: { addresses: ['10.1.2.3'] }, groups: listed });
  const headersDistinct = { 'x-forwarded-user': ['reader'], 'x-forwarded-groups': [header] };
  const caller = new TrustedProxy(proxy, groups).callerOf({ socket: { remoteAddress: '10.1.2.3' }, headersDistinct });
  expect([caller.grants, caller.refusal]).toMatchObject([grants, refusal]);
});

it('limits each client on its own, second by second', () => {
  const rate = new RequestRate(2);
  const asked = [
    ['a', 0],
    ['a', 1],
    ['a', 999],
    ['b', 999],
    ['a', 1000],
  ];
  expect(asked.map(([client, time]) => rate.admits(client, time))).toEqual([true, true, false, true, true]);
});
