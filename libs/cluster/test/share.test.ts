import fc from 'fast-check';
import { expect, it } from 'vitest';
import { share, sharer } from '../src';

it('a sharer gives the object that `share` gives, whatever the family', () => {
  const value = fc.record({ app: fc.constantFrom('web', 'db'), ports: fc.array(fc.nat(1), { maxLength: 2 }) });
  const calls = fc.array(fc.tuple(value, fc.constantFrom(undefined, 'a', 'b')), { size: 'medium' });
  const agrees = fc.property(calls, (list) => {
    const shared = sharer();
    for (const [each, family] of list) expect(shared(each, family)).toBe(share({ ...each }));
  });
  fc.assert(agrees, { seed: 1 });
});
