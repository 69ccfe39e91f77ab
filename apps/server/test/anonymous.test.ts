import { describe, expect, it } from 'vitest';
import { container, deployed, node, pod, viewOf } from '@bayplan/cluster/testing';
import { finish, namespacesMatching } from '@bayplan/common';
import { admit } from '../src/scope/admit';
import { Anonymiser } from '../src/scope/anonymous-answer';
import { strangersTo } from '../src/scope/strangers';

const NEIGHBOURS = ['batch', 'web', 'node', 'default', 'apps', 'team', 'count', 'affinity', 'library'];
const visible = namespacesMatching(['shop']);
const view = viewOf(
  node('a', { labels: { 'team/rack': '1' } }),
  pod('own', { containers: [container({}, { image: 'library/nginx' })] }),
  ['web', 'node', 'default'].map((name) => deployed(name, ['a'], { namespace: 'batch' })),
);
const anonymiser = (asked = '') =>
  new Anonymiser(
    visible,
    strangersTo(visible, view, (word) => NEIGHBOURS.includes(word), asked),
  );
const anonymous = (value, asked) => anonymiser(asked).of(value);

describe('a sentence', () => {
  it.each([
    ['It would preempt batch/x on a.', 'It would preempt a pod of another team on a.'],
    ['batch/web goes down. Batch/x stays.', 'A workload of another team goes down. A pod of another team stays.'],
    ['Move batch/x, apps/y and 4 more away.', 'Move 2 pods of other teams and 4 more away.'],
    ['It broke when the Namespace batch changed.', 'It broke when other namespaces changed.'],
    ['shop/web, batch/x and batch/y stay.', 'shop/web and 2 pods of other teams stay.'],
    ['shop/web and batch/web go down.', 'shop/web and a workload of another team go down.'],
    ['It is preempted for a pod of batch/web.', 'It is preempted for a pod of another team.'],
    ['The pod batch/web-0~new holds it.', 'A pod of another team holds it.'],
    [
      'It would break the disruption budget batch/x, which…',
      'It would break a disruption budget of another team, which…',
    ],
    ['It broke when the Deployment batch/web was scaled.', 'It broke when a Deployment of another team was scaled.'],
    ['It takes 2 pods of lower priority (batch/x and batch/y).', 'It takes 2 pods of lower priority, of other teams.'],
    [
      'It takes 7 pods (batch/x, batch/y, apps/z and 4 more).',
      'It takes 7 pods, of which at least 3 belong to other teams.',
    ],
    [
      'It takes 3 pods (batch/x, shop/a-0~new and batch/y).',
      'It takes 3 pods (shop/a-0~new and 2 pods of other teams).',
    ],
    ['It takes 8 pods (batch/x, shop/a and 6 more).', 'It takes 8 pods (shop/a, a pod of another team and 6 more).'],
    [
      'Evicted for "batch/x": batch/Job/a:b ended.',
      'Evicted for a pod of another team: a workload of another team ended.',
    ],
    ['It has pods only in the namespaces batch, shop and web.', 'It has pods only in the namespaces shop and others.'],
  ])('%s loses its names', (text, expected) => {
    expect(anonymous(text)).toBe(expected);
  });

  it.each([
    'shop/web runs on a node with the default scheduler, as web does.',
    'shop/Deployment/web lacks node.kubernetes.io/instance-type and example.com/batch/x.',
    "0/5 nodes are available: 5 node(s) didn't match Pod's node affinity/selector.",
    'It selects team/owner=shop, spreads over team/rack, and has the taint team/x:NoSchedule.',
    'It now runs library/nginx and batch/api:1.2, and its quota limits count/pods.',
    '{"apiVersion":"batch/v1"} was sent to /api/v1/namespaces/shop/pods.',
  ])('%s is left alone', (text) => {
    expect(anonymous(text)).toBe(text);
  });

  it("keeps the caller's own words", () => {
    expect(anonymous('There is no node "batch/x".', '{"name":"batch/x"}')).toBe('There is no node "batch/x".');
  });
});

it("keeps a row's figures, withholds its words, and leaves the shared answer as it was", () => {
  const workload = { namespace: 'batch', kind: 'Deployment', name: 'web' };
  const row = { namespace: 'batch', name: 'x', workload, toNode: 'a', requested: { cpuMillis: 5 }, novel: 'claim x' };
  const whole = { workloads: [workload], pods: [row], own: { namespace: 'shop', name: 'web' } };
  const before = structuredClone(whole);
  const alias = { namespace: '(others)', kind: 'Deployment', name: 'workload-1' };
  expect(anonymous(whole)).toEqual({
    workloads: [alias],
    pods: [{ ...row, namespace: '(others)', name: 'pod-1', workload: alias, novel: 'It belongs to another team.' }],
    own: whole.own,
  });
  expect(whole).toEqual(before);
});

it('refuses a limited caller a question that does not say how it is scoped', () => {
  expect(() => admit({ role: 'viewer' }, {}, visible)).toThrow('not open to a caller');
});

it('gives the same in steps as at once', () => {
  const answer = {
    pods: Array.from({ length: 300 }, (_, i) => ({ namespace: 'batch', name: `x${i}` })),
    summary: 'batch/x',
  };
  expect(finish(anonymiser().inSteps(answer))).toEqual(anonymous(answer));
});
