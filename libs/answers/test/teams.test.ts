import { describe, expect, it } from 'vitest';
import { clusterInfo } from '@bayplan/cluster';
import { deployed, namespace, needs, node, viewOf } from '@bayplan/cluster/testing';
import { EVERY_NAMESPACE, namespacesMatching } from '@bayplan/common';
import { askerOf } from './asking';

const nodes = [node('a', { zone: 'x' }), node('b', { zone: 'y' }), node('c', { zone: 'y' }), node('d', { zone: 'x' })];
const workloads = [
  deployed('api', ['a', 'a'], { namespace: 'pay' }),
  deployed('book', ['b', 'b', null], { namespace: 'pay-ledger' }),
  deployed('calm', ['a', 'b'], { namespace: 'quiet' }),
  deployed('secret', ['c', 'c'], { namespace: 'hidden', podSpec: needs('64') }),
];
const namespaces = [
  namespace('pay', { team: 'payments' }),
  namespace('pay-ledger', { team: 'payments', tier: 'gold' }),
  namespace('quiet', { team: 'calm' }),
  namespace('hidden', { team: 'hidden' }),
];
const objectives = [
  { name: 'all', survive: 'node' },
  { name: 'hidden-only', survive: 'zone', namespaces: ['hidden'] },
];
const view = viewOf(nodes, namespaces, workloads);
const { ask, worked } = askerOf(view, { objectives });
const PAYMENTS = namespacesMatching(['pay*']);
const QUESTIONS = 'pods workloads findings risks plan overview report objectives usage usage/workloads usage/savings';

const namespacesOf = async (query, visible) => [
  ...new Set((await ask('pods', query, visible)).items.map((pod) => pod.namespace)),
];

describe('a filter', () => {
  it.each([
    [{ namespace: 'pay' }, ['pay']],
    [{ namespace: 'quiet, pay,pay' }, ['pay', 'quiet']],
    [{ namespace: 'pay*' }, ['pay-ledger', 'pay']],
    [{ namespace: '!hidden,!pay*' }, ['quiet']],
    [{ namespaceSelector: 'team=payments' }, ['pay-ledger', 'pay']],
    [{ namespaceSelector: 'team in (payments,calm),!tier' }, ['pay', 'quiet']],
    [{ namespaceSelector: 'kubernetes.io/metadata.name=quiet' }, ['quiet']],
    [{ namespace: 'pay,quiet', namespaceSelector: 'team=payments' }, ['pay']],
  ])('%j takes %j', async (query, expected) => {
    expect(await namespacesOf(query)).toEqual(expected);
  });

  it.each([
    [{ namespace: 'pay,' }, 'namespace: Expected a name'],
    [{ namespace: 'pay,qiet' }, 'There is no namespace "qiet". The nearest are quiet'],
    [{ namespace: 'shop-*' }, 'There is no namespace "shop-*".'],
    [{ namespaceSelector: ' ' }, 'Expected a label selector'],
    [{ namespaceSelector: 'team=a b' }, 'is not a label selector'],
    [{ namespaceSelector: 'team=paymnts' }, 'no namespace with "team=paymnts". The nearest are team=payments'],
  ])('%j is refused', async (query, message) => {
    await expect(ask('risks', query)).rejects.toThrow(message);
  });

  it('by label is refused where Namespaces were not read', async () => {
    const forbidden = viewOf(nodes, namespaces, workloads);
    forbidden.put(clusterInfo(undefined, ['Namespace']));
    for (const lacking of [viewOf(nodes, workloads), forbidden]) {
      const asked = askerOf(lacking).ask('pods', { namespaceSelector: '!team' });
      await expect(asked).rejects.toThrow("the cluster's Namespaces were not read");
    }
  });

  it('of nothing is not green', async () => {
    expect((await ask('overview', { namespace: 'shpo' })).verdict).toMatchObject({
      severity: 'info',
      message: 'The cluster has nothing in shpo.',
    });
  });
});

describe.each(QUESTIONS.split(' '))('%s', (name) => {
  const text = async (query, visible) => JSON.stringify(await ask(name, query, visible));

  it('is the same by names, by label and by access, and has nothing of another team', async () => {
    const unworded = (answer) => answer.replaceAll(/pay and pay-ledger|the namespaces with team=payments|pay\*/g, '');
    const named = await text({ namespace: 'pay,pay-ledger' });
    expect(named).not.toMatch(/hidden|secret/);
    expect(named).not.toEqual(await text({}));
    expect(unworded(await text({ namespaceSelector: 'team=payments' }))).toEqual(unworded(named));
    expect(unworded(await text({}, PAYMENTS))).toEqual(unworded(named));
  });

  it('takes a namespace that the caller may not see for one that is not there', async () => {
    const told = (key, value) =>
      text({ [key]: value }, PAYMENTS)
        .catch(({ message }) => message.replace(/ The nearest are (pay|pay-ledger|t\w+=(payments|gold)| and )+\.$/, ''))
        .then((answer) => answer.replaceAll(value, ''));
    expect(await told('namespace', 'hidden')).toEqual(await told('namespace', 'absent'));
    expect(await told('namespaceSelector', 'team=hidden')).toEqual(await told('namespaceSelector', 'team=absent'));
  });
});

it('tallies only what the caller may see', async () => {
  const { counts } = await ask('workloads', { namespace: 'pay', counts: 'true' }, PAYMENTS);
  expect(counts).toMatchObject({ total: 1, unfiltered: 2 });
  expect(counts.byNamespace).toEqual({ pay: 1, 'pay-ledger': 1 });
  const findings = await ask('findings', { counts: 'true' }, PAYMENTS);
  expect(findings.counts.unfiltered).toBe(findings.items.length);
  expect((await ask('namespaces', {}, PAYMENTS)).items).toEqual([
    { name: 'pay', labels: { team: 'payments' }, workloads: 1 },
    { name: 'pay-ledger', labels: { team: 'payments', tier: 'gold' }, workloads: 1 },
  ]);
});

it("gives a team the findings of its pods' nodes, unless it asks by name", async () => {
  const nodesOf = async (query, visible) =>
    (await ask('findings', { ...query, kind: 'Node' }, visible)).items.map((finding) => finding.node);
  expect(await nodesOf({ namespaceSelector: 'team=hidden' })).toEqual(['c']);
  expect(await nodesOf({}, namespacesMatching(['hidden']))).toEqual(['c']);
  expect(await nodesOf({}, PAYMENTS)).toEqual([]);
  expect(await nodesOf({ namespace: 'hidden' })).toEqual([]);
});

describe('a report', () => {
  it('speaks of the team alone', async () => {
    const report = await ask('report', { namespaceSelector: 'team=calm' });
    expect(report).toMatchObject({
      narrowedTo: { description: 'the namespaces with team=calm', namespaces: ['quiet'] },
      pods: 2,
      objectives: [{ name: 'all', state: 'held', workloads: 1 }],
      zones: [{ verdict: 'unharmed' }, { verdict: 'unharmed' }],
      risks: { verdict: { message: 'No placement needs attention in the namespaces with team=calm.' } },
    });
    expect((await ask('report')).zones.map(({ verdict }) => verdict)).toEqual(['interrupted', 'outage']);
  });

  it('simulates the zones and adds up the usage once for all teams', async () => {
    for (const name of ['pay', 'quiet']) await ask('report', {}, namespacesMatching([name]));
    expect(worked.filter((name) => name === 'zones' || name === 'usage').sort()).toEqual(['usage', 'zones']);
  });

  it("has the team's changes, and no record of an objective that others can miss", async () => {
    const span = { startedAt: view.now - 1000, through: view.now, state: 'missed', breaches: {} };
    const later = askerOf(view, {
      objectives,
      earlier: async () => askerOf(viewOf(nodes, namespaces)).contextOf(EVERY_NAMESPACE),
      objectiveSpans: async () => objectives.map(({ name }) => ({ ...span, objective: name })),
    });
    const report = await later.ask('report', { namespace: 'hidden' });
    expect(report.changes.added.items.map(({ subject }) => subject)).toEqual([
      expect.stringContaining('hidden/secret'),
    ]);
    expect(report.objectives.map(({ history }) => history !== null)).toEqual([false, true]);
  });
});
