import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MultiIndex } from '../src/state/multi-index';

const MEMBERS = 200;

const step = fc.record({
  action: fc.constantFrom('add', 'add', 'remove', 'remove', 'fork', 'read'),
  index: fc.nat(),
  member: fc.nat(MEMBERS + 20),
});

it('keeps large sets apart across forks, each as a plain Set would be', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 300, size: 'max' }), (steps) => {
      const pairs = [{ real: new MultiIndex(), model: new Set(Array(MEMBERS).keys()) }];
      for (const member of pairs[0].model) pairs[0].real.replace('key', undefined, member);
      for (const { action, index, member } of steps) {
        const { real, model } = pairs[index % pairs.length];
        if (action === 'fork') pairs.push({ real: new MultiIndex(real), model: new Set(model) });
        else if (action === 'read') real.get('key');
        else {
          real.replace('key', ...(action === 'add' ? [undefined, member] : [member, undefined]));
          model[action === 'add' ? 'add' : 'delete'](member);
        }
      }
      for (const { real, model } of pairs) {
        expect(real.count('key')).toBe(model.size);
        expect([...real.get('key')].join()).toBe([...model].join());
      }
    }),
    { seed: 1 },
  );
});
