// What is kept up as things change, against what is worked out anew.
import { ClusterState, isEligible, isReplica, runningOn, unbound } from '@bayplan/cluster';
import { controller, deployed, needs, node, ownedBy, pod, recordOf, viewOf } from '@bayplan/cluster/testing';
import { sumOf } from '@bayplan/common';
import { expect, test } from 'vitest';
import { Dice } from '../../../test/support/dice';
import { DEFAULT_RULE_SETTINGS, findingsOf, SEVERITIES, worstFirst } from '../src/findings';
import { SortedFindings } from '../src/findings/sorted-findings';
import { commonTo, sharedDomains } from '../src/incidents/origin';
import { ServingCounts } from '../src/incidents/serving-counts';
import { isReadyService } from '../src/incidents/standing';
import { Toll } from '../src/incidents/toll';
import { RULES } from '../src/rules';
import { eligibleNodes } from '../src/spread';
import { FixSubject } from '../src/trials';
import { hasRelapsed, judgeOutcome, leavesAsManyPending } from '../src/trials/judgement';

test('findings stay worst first', () => {
  const [dice, sorted, byId] = [new Dice(1), new SortedFindings(), new Map()];
  for (let step = 0; step < 2000; step++) {
    const id = `rule:${dice.int(0, 30)}`;
    const finding = dice.maybe(0.7, () => ({ id, severity: dice.pick(SEVERITIES), step }));
    sorted.replace(byId.get(id), finding);
    byId.set(id, finding);
    if (dice.next() > 0.1) continue;
    expect(sorted.list).toEqual([...byId.values()].filter(Boolean).sort(worstFirst));
  }
  const { list } = sorted;
  expect(sorted.list).toBe(list);
});

test("an incident's toll is the sum over its casualties", () => {
  const [dice, toll, casualties] = [new Dice(2), new Toll(), new Map()];
  for (let step = 0; step < 300; step++) {
    const [key, state] = [dice.int(0, 9), dice.pick(['down', 'short', 'recovered', 'removed'])];
    const recoveredAt = state.startsWith('re') ? step : undefined;
    const casualty = { state, recoveredAt, usualReplicas: dice.int(0, 5), replicas: dice.int(0, 5) };
    toll.replace(casualties.get(key), casualty);
    const all = [...casualties.set(key, casualty).values()];
    const ailing = all.filter((each) => each.recoveredAt === undefined);
    expect({ ...toll }).toEqual({
      ailing: ailing.length,
      down: ailing.filter((each) => each.state === 'down').length,
      missingReplicas: sumOf(ailing, (each) => Math.max(0, each.usualReplicas - each.replicas)),
      recovered: all.filter((each) => each.state === 'recovered').length,
    });
  }
});

test('what failed nodes have in common stands for all of them', () => {
  const dice = new Dice(3);
  const anyNode = () => ({ zone: dice.pick(['a', 'a', 'a', 'b', undefined]), pool: dice.pick(['p', 'p', 'p', 'q']) });
  for (let step = 0; step < 200; step++) {
    const nodes = dice.times(1, 4, anyNode);
    expect(sharedDomains([nodes.reduce((common, next) => commonTo([common, next]))])).toEqual(sharedDomains(nodes));
  }
});

test('eligible nodes follow the changes of forks that share their nodes', () => {
  const dice = new Dice(4);
  const first = viewOf(dice.times(8, 8, (n) => node(`n${n}`, { labels: { disk: dice.pick(['ssd', 'hdd']) } })));
  const views = [first, first.fork()];
  const specs = [{}, { nodeSelector: { disk: 'ssd' } }, { tolerations: [{ key: 'x', operator: 'Exists' }] }];
  for (let step = 0; step < 300; step++) {
    const [view, { spec }] = [dice.pick(views), recordOf(pod('p', dice.pick(specs)))];
    const taints = dice.maybe(0.3, () => [{ key: 'x', effect: 'NoSchedule' }]) ?? [];
    view.put({ ...dice.pick(view.nodes()), cordoned: dice.next() < 0.3, taints });
    expect(eligibleNodes(view, spec)).toEqual(view.nodes().filter((each) => isEligible(spec, each)));
  }
});

test('the replicas that serve are those that a count finds', () => {
  const [dice, view] = [new Dice(7), new ClusterState()];
  const counts = new ServingCounts(view);
  const owner = (kind: string, name: string) => ownedBy({ kind, metadata: { name } });
  const anyPod = () =>
    pod(`p${dice.int(0, 11)}`, {
      nodeName: dice.pick(['a', 'b', 'c']),
      metadata: {
        uid: dice.pick(['1', '2']),
        ...dice.pick([owner('ReplicaSet', 'web-1'), owner('StatefulSet', 'db')]),
      },
      status: { phase: 'Running', conditions: [{ type: 'Ready', status: dice.pick(['True', 'True', 'False']) }] },
    });
  const anyNode = () => node(dice.pick(['a', 'b', 'c']), { ready: dice.next() < 0.8 });
  const anySet = () => controller('ReplicaSet', 'web-1', { metadata: owner('Deployment', dice.pick(['web', 'api'])) });
  let most = 0;
  for (let step = 0; step < 3000; step++) {
    const record = recordOf(dice.pick([anyPod, anyPod, anyPod, anyPod, anyNode, anySet])());
    for (const transition of dice.next() < 0.8 ? view.put(record) : view.remove(record)) counts.changed(transition);
    for (const workload of view.workloads().filter(() => dice.next() < 0.5)) {
      const serving = sumOf(view.podsOf(workload), (each) => Number(isReadyService(each) && isReplica(view, each)));
      expect(counts.of(workload)).toBe(serving);
      most = Math.max(most, serving);
    }
  }
  expect(most).toBeGreaterThan(3);
});

test('the few rules that a relapse is judged by say what all of them do', () => {
  const dice = new Dice(6);
  const names = ['n0', 'n1', 'n2', 'n3'];
  const nodes = names.map((name, i) => node(name, { zone: `z${i % 2}`, cpu: '2', ready: i < 3 }));
  const strategy = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
  const refusal = { message: '0/4 nodes are available' };
  const moved = (replica) =>
    dice.next() < 0.2 ? { ...unbound(replica), refusal } : runningOn(unbound(replica), dice.pick(names));
  const [rules, relapses] = [new Set(), new Set()];
  for (let round = 0; round < 50; round++) {
    const podSpec = needs(dice.pick(['100m', '2']));
    const view = viewOf(nodes, deployed('web', names.slice(0, dice.int(2, 4)), { podSpec, strategy }));
    for (const replica of view.list('Pod')) if (dice.next() < 0.25) view.put(moved(replica));
    const context = { view, rules: RULES, settings: DEFAULT_RULE_SETTINGS };
    const [workload] = view.workloads();
    for (const finding of [undefined, ...findingsOf(workload, context)]) {
      const [subject, after] = [new FixSubject(workload, context, finding), view.fork()];
      for (const replica of view.list('Pod')) after.put(moved(replica));
      const [plain, mended] = [judgeOutcome(subject, after), { extent: dice.int(0, 1) }];
      const expected = plain.extent > mended.extent || plain.result === 'no-better';
      expect(hasRelapsed(subject, mended, after)).toBe(expected);
      expect(leavesAsManyPending(subject, after) && plain.result !== 'no-better').toBe(false);
      rules.add(finding?.rule);
      relapses.add(expected);
    }
  }
  expect([...rules]).toEqual(
    expect.arrayContaining(['unschedulable', 'node-colocation', 'rollout-will-block', 'replicas-lost']),
  );
  expect(relapses.size).toBe(2);
});
