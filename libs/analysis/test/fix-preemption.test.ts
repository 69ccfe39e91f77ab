import { expect, it } from 'vitest';
import { describeVictims } from '@bayplan/analysis/wording';
import { imaginedPod } from '@bayplan/cluster';
import { deployed, needs, node, pod, recordOf, softAntiAffinity, term } from '@bayplan/cluster/testing';
import { fixes } from './fixing';

const web = (priority) =>
  deployed('web', ['a', 'a'], { podSpec: { ...needs('2'), priority, affinity: softAntiAffinity(term('web')) } });

it('says whom a fix would preempt', () => {
  const objects = [node('a'), node('b'), web(10), deployed('batch', ['b'], { podSpec: needs('3') })];
  const [best] = fixes('node-colocation', objects);
  expect(best.outcome).toContain('The finding clears.');
  expect(best.costs).toContain(
    'To make room, the scheduler may preempt 1 pod of lower priority (shop/batch-abc12-0). It may then stay Pending.',
  );
});

it('does not say that a victim stays Pending where it finds another node', () => {
  const spare = node('c', { taints: [{ key: 'batch', effect: 'NoSchedule' }] });
  const podSpec = { ...needs('3'), tolerations: [{ key: 'batch', operator: 'Exists' }] };
  const [best] = fixes('node-colocation', [
    node('a'),
    node('b'),
    spare,
    web(10),
    deployed('batch', ['b'], { podSpec }),
  ]);
  expect(best.costs).toContain('To make room, the scheduler may preempt 1 pod of lower priority (shop/batch-abc12-0).');
});

it('says nothing of preemption where there is room', () => {
  const offered = fixes('node-colocation', [
    node('a', { cpu: '8' }),
    node('b', { cpu: '8' }),
    web(10),
    deployed('batch', ['b']),
  ]);
  expect(offered[0].action).toBe('delete-pod');
  expect(offered.flatMap(({ costs }) => costs).join()).not.toContain('preempt');
});

it('names no victim that only the simulation has', () => {
  const real = recordOf(pod('batch-0'));
  const made = imaginedPod('shop', 'batch-1~new', real);
  expect([[made], [made, real]].map(describeVictims)).toEqual([
    '1 pod of lower priority',
    '2 pods of lower priority (shop/batch-0 and 1 more)',
  ]);
});
