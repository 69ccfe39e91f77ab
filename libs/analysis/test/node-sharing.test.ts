import { describe, expect, it } from 'vitest';
import { shareNode } from '@bayplan/analysis/usage';
import { container, needs, node, pod, viewOf } from '@bayplan/cluster/testing';
import { sample, sized } from './usage-samples';

describe('sharing a node', () => {
  const share = (pods, usage?) => {
    const view = viewOf(
      node('a', { cpu: '30' }),
      Object.entries(pods).map(([name, spec]) => pod(name, { nodeName: 'a', ...spec })),
    );
    return shareNode(view, view.node('a'), usage).pods;
  };
  const contended = (pods) => share(pods).map(({ cpuMillis }) => cpuMillis.contended);

  it('divides CPU by requests, and passes on what limits leave over', () => {
    expect(contended({ a: needs('5'), b: needs('4') })).toEqual([16_667, 13_333]);
    expect(contended({ a: sized({ cpu: '5' }, { cpu: '6' }), b: needs('4'), c: needs('2') })).toEqual([
      6000, 16_000, 8000,
    ]);
    expect(contended({ a: sized({}, { cpu: '6' }), b: sized({}), c: sized({}) })).toEqual([6000, 12_000, 12_000]);
    const halfLimited = {
      containers: [container({}, { limits: { cpu: '1' } }), container({ cpu: '1' }, { name: 'other' })],
    };
    expect(contended({ a: halfLimited })).toEqual([30_000]);
  });

  it('evicts those above their request first, by priority and then by excess, and never critical pods', () => {
    const pods = {
      within: needs('1', '1Gi'),
      little: needs('1', '100Mi'),
      much: needs('1', '100Mi'),
      important: { ...needs('1', '100Mi'), priority: 1000 },
      critical: { ...sized({}), priority: 2e9 },
      unmeasured: sized({}, { cpu: '1', memory: '1Gi' }),
    };
    const usage = sample({
      within: [1, 900],
      little: [1, 150],
      much: [1, 400],
      important: [1, 900],
      critical: [1, 900],
    });
    expect(
      share(pods, usage).map(({ name, qosClass, eviction }) => [name, qosClass, eviction.rank, eviction.reason]),
    ).toEqual([
      ['much', 'Burstable', 1, '300Mi above its request'],
      ['little', 'Burstable', 2, '50Mi above its request'],
      ['important', 'Burstable', 3, '800Mi above its request'],
      ['within', 'Burstable', 4, 'within its request'],
      ['critical', 'BestEffort', null, 'never: system-critical'],
      ['unmeasured', 'Guaranteed', null, 'usage unknown'],
    ]);
  });
});
