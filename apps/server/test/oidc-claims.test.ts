import { describe, expect, it } from 'vitest';
import { personOf } from '../src/access/oidc/claims';

describe('claims', () => {
  const down = new Error('userinfo is down');
  const read = (idToken, userInfo, groupsClaim = 'groups') =>
    personOf({ sub: 'id', ...idToken }, () => (userInfo === down ? Promise.reject(down) : Promise.resolve(userInfo)), {
      groupsClaim,
      nameClaim: 'email',
    });

  it.each([
    [{ groups: ['a', 7, 'a'] }, { groups: ['b'], email: 'e' }, 'groups', { name: 'e', groups: ['a'] }],
    [{ groups: null }, { groups: 'a, b' }, 'groups', { name: 'id', groups: ['a, b'] }],
    [{ groups: [], preferred_username: 'u' }, down, 'groups', { name: 'u', groups: [] }],
    [{ realm_access: { roles: ['a'] } }, {}, 'realm_access.roles', { groups: ['a'] }],
    [{ 'https://id.example/groups': ['a'] }, {}, 'https://id.example/groups', { groups: ['a'] }],
    [{}, {}, 'groups', { groups: [] }],
  ])('of %j and %j', async (idToken, userInfo, claim, person) => {
    expect(await read(idToken, userInfo, claim)).toMatchObject(person);
  });

  it('that are withheld or out of reach are not taken for none', async () => {
    await expect(read({}, down)).rejects.toBe(down);
    await expect(read({ _claim_names: { groups: 'src1' } }, {})).rejects.toThrow('left your groups out');
  });
});
