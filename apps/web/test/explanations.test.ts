import { describe, expect, it } from 'vitest';
import { workingOf } from '../src/why/requests';
import { groupRefused, pluginsOf, rankingOf } from '../src/why/scores';

const scored = (name, fit) => ({
  name,
  feasible: true,
  scores: { TaintToleration: 300, PodTopologySpread: fit % 2, NodeResourcesFit: fit },
  total: 300 + fit,
});
const refused = (name, ...messages) => ({
  name,
  feasible: false,
  scores: {},
  total: 0,
  refusals: messages.map((message) => ({ plugin: 'P', message })),
});

describe('score bars', () => {
  const nodes = [scored('a', 10), scored('b', 51), scored('c', 51), scored('d', 30), refused('e', 'is full')];

  it('start with the plugin that decided, and end with those that made no difference', () => {
    expect(pluginsOf({ nodes, node: 'b', decidingPlugin: 'NodeResourcesFit' })).toMatchObject([
      { name: 'NodeResourcesFit', decided: true },
      { name: 'PodTopologySpread', decided: false, even: false },
      { name: 'TaintToleration', even: true },
    ]);
  });

  it('credit no score where the same plugin decided as a filter', () => {
    expect(
      pluginsOf({ nodes, node: 'e', decidingPlugin: 'NodeResourcesFit' }).filter(({ decided }) => decided),
    ).toEqual([]);
  });

  it("keep the pod's own node in sight, with its true rank", () => {
    const ranking = rankingOf({ nodes, node: 'a' }, 3).map(({ name, rank, behind }) => `${rank} ${name} ${behind}`);
    expect(ranking).toEqual(['1 b 0', '1 c 0', '4 a 41', '3 d 21']);
  });
});

it('groups nodes that are refused in the same words, fewest obstacles first', () => {
  const groups = groupRefused([refused('a', 'x', 'y'), refused('b', 'x'), refused('c', 'x')]);
  expect(groups.map(({ nodes }) => nodes)).toEqual([['b', 'c'], ['a']]);
});

it('counts only the sidecars that start before an init container towards it', () => {
  const container = (role, cpuMillis) => ({ name: role, role, requested: { cpuMillis, memoryBytes: 0 } });
  const containers = [
    container('sidecar', 10),
    container('init', 500),
    container('sidecar', 20),
    container('app', 100),
  ];
  const lines = workingOf({ containers, podLevelRequests: null, overhead: null });
  expect(lines.slice(4).map(({ label, amounts }) => [label, amounts.cpuMillis])).toEqual([
    ['While starting', 510],
    ['While running', 130],
  ]);
});
