import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeSteps, encodeSteps } from '../src/what-if/steps';

const name = fc.stringMatching(/^[a-z0-9][a-z0-9.:-]{0,20}$/);
const workload = fc.record({ namespace: name, kind: name, name }, { requiredKeys: ['namespace', 'name'] });
const step = fc.oneof(
  fc.record({ type: fc.constantFrom('lose-node', 'lose-zone', 'lose-pool', 'drain'), name }),
  fc.record({ type: fc.constant('add-nodes'), like: name, count: fc.integer({ min: 1, max: 1000 }) }),
  fc.record({ type: fc.constant('scale'), workload, replicas: fc.nat(10_000) }),
  fc.record({ type: fc.constant('apply'), manifest: fc.string({ unit: 'binary' }).map((text) => `kind: ${text}`) }),
  fc.record({ type: fc.constant('patch'), workload, patch: fc.dictionary(name, fc.string()) }),
);

it('reads back any steps that it wrote, in their order', () => {
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const { step: texts, hash } = encodeSteps(steps);
      expect(decodeSteps(texts, hash)).toEqual(steps);
    }),
    { seed: 1 },
  );
});

it('keeps manifests and patches out of the query, which proxies log', () => {
  const { step: texts } = encodeSteps([
    { type: 'apply', manifest: 'password: x' },
    { type: 'patch', workload: { namespace: 'shop', name: 'web' }, patch: { password: 'x' } },
  ]);
  expect(texts).toEqual(['apply', 'patch:shop/web']);
});

it.each([
  ['explode:a', 'There is no such step'],
  ['drain:', 'The name is missing'],
  ['scale:web=3', 'NAMESPACE/NAME'],
  ['scale:shop/web=-1', 'whole number'],
  ['add-nodes:a=0', 'from 1'],
  ['apply', 'The manifest is missing'],
  ['patch:shop/web', 'JSON object'],
])('says why %s cannot be read', (text, why) => {
  expect(decodeSteps([text], '#["cut sho')).toEqual([expect.stringContaining(why)]);
});
