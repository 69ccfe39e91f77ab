import { expect, it } from 'vitest';
import { argoRollout, controller, needs, rolledOut } from '@bayplan/cluster/testing';
import { outcomesOf, run } from './what-if';

const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'base' };
const HUGE = { template: { spec: needs('64') } };
const apply = (...objects) => ({ type: 'apply', objects });
const patch = (spec) => ({
  type: 'patch',
  workload: { namespace: 'shop', kind: 'Rollout', name: 'web' },
  patch: { spec },
});

it('applies a Rollout after the Deployment that it refers to, wherever that is written', () => {
  const objects = [argoRollout('web', { replicas: 2, workloadRef }), controller('Deployment', 'base', { replicas: 0 })];
  expect(outcomesOf(run([], apply(...objects)))).toEqual(['placed', 'placed']);
  expect(() => run([], apply(objects[0]))).toThrow('from the Deployment base, which is not known');
});

it.each([
  ['a canary', { canary: { maxSurge: 1, maxUnavailable: 0 } }, 1],
  ['a canary with a step', { canary: { maxSurge: 3, steps: [{ setWeight: 60 }, { pause: { duration: '1m' } }] } }, 2],
  ['a blue-green', { blueGreen: { activeService: 'web' } }, 3],
])('patches %s, and keeps its strategy', (_, strategy, stranded) => {
  const objects = rolledOut('web', ['a', 'b', 'c'], { strategy });
  expect(outcomesOf(run(objects, patch(HUGE))).filter((outcome) => outcome === 'stranded')).toHaveLength(stranded);
  expect(outcomesOf(run(objects, patch({ replicas: 4 })))).toEqual(['placed']);
});

it('names the field that a patch misspells', () => {
  expect(() => run(rolledOut('web', ['a']), patch({ replica: 2 }))).toThrow('the nearest is replicas');
});
