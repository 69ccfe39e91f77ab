import { describe, expect, it } from 'vitest';
import { allFindings, DEFAULT_RULE_SETTINGS, worstFirst } from '@bayplan/analysis/findings';
import { RULES } from '@bayplan/analysis/rules';
import { mapNodes, overviewOf, podsOnNodes, searchNames } from '@bayplan/analysis/map';
import { finish, namespacesMatching } from '@bayplan/common';
import { deployed, needs, node, viewOf } from '@bayplan/cluster/testing';

const view = viewOf(
  node('a', { zone: 'z2', labels: { disk: 'ssd' } }),
  node('b', { zone: 'z1' }),
  node('c', { labels: { disk: 'ssd' } }),
  deployed('web', ['a', 'a'], { podSpec: needs('1', '4Gi') }),
  deployed('mail', ['b', null, null], { namespace: 'ops' }),
);
const findings = finish(allFindings({ view, rules: RULES, settings: DEFAULT_RULE_SETTINGS })).toSorted(worstFirst);
const mapOf = (query = {}, usage = undefined) => finish(mapNodes(view, usage, findings, { groupBy: 'zone', ...query }));

describe('the map', () => {
  it('groups by any label, with the nodes that lack it last', () => {
    expect(mapOf()).toMatchObject({
      groups: ['z1', 'z2', null],
      nodes: { group: [1, 0, 2] },
    });
    expect(mapOf({ groupBy: 'label:disk' })).toMatchObject({ groups: ['ssd', null], nodes: { group: [0, 1, 0] } });
    expect(mapOf({ groupBy: 'label:constructor' }).groups).toEqual([null]);
  });

  it.each([
    [{}, [2, 1, 0]],
    [{ namespaces: namespacesMatching(['ops']) }, [null, 1, null]],
    [{ workload: 'shop/Deployment/web' }, [2, null, null]],
    [{ nodeSelector: 'disk=ssd' }, [2, null, 0]],
    [{ labelSelector: 'disk=ssd' }, [null, null, null]],
    [{ labelSelector: 'app!=web' }, [null, 1, null]],
    [{ labelSelector: 'app=web', nodeSelector: 'disk=ssd' }, [2, null, null]],
    [{ labelSelector: 'app=mail', nodeSelector: 'disk=ssd' }, [null, null, null]],
    [{ search: 'MAIL' }, [null, 1, null]],
  ])('keeps every node under the filter %j', (filter, matching) => {
    expect(mapOf(filter).nodes.matching).toEqual(matching);
  });

  it('has waste only where usage is known', () => {
    const usage = { time: 0, nodes: new Map([['a', { cpuMillis: 1000, memoryBytes: 9 * 2 ** 30 }]]), pods: new Map() };
    expect(mapOf({}, usage).nodes).toMatchObject({
      waste: [0.125, null, null],
      used: { cpuMillis: [1000, null, null] },
    });
  });

  it('marks the node and the pods that a finding names', () => {
    expect(mapOf().nodes).toMatchObject({
      risk: ['critical', expect.toBeOneOf([null, 'info']), null],
      podsAtRisk: [2, 0, 0],
    });
    expect(finish(podsOnNodes(view, findings, { nodes: ['a', 'gone'] })).items).toMatchObject([
      { node: 'a', pods: [{ risk: 'critical' }, { risk: 'critical' }] },
    ]);
  });
});

it('lists one pending pod for each workload', () => {
  expect(overviewOf(view)).toMatchObject({ pods: { pending: 2 }, pending: [{ name: 'mail-abc12-1', alike: 1 }] });
  expect(overviewOf(view, namespacesMatching(['other'])).pending).toEqual([]);
});

it('finds a workload before its pods, and counts what it leaves out', () => {
  expect(finish(searchNames(view, 'Shop we', 2))).toEqual({
    items: [
      { kind: 'Deployment', namespace: 'shop', name: 'web' },
      { kind: 'Pod', namespace: 'shop', name: 'web-abc12-0' },
    ],
    total: 3,
  });
});
