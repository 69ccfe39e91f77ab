// What the scheduler keeps from one placement to the next must never show in an answer.
import { affinityTermsOf, clusterInfo, ClusterState, KINDS, pinnedTo, runningOn, unbound } from '@bayplan/cluster';
import {
  deployed,
  hardAntiAffinity,
  HOST,
  needs,
  node,
  softAntiAffinity,
  spread,
  term,
  viewOf,
  ZONE,
} from '@bayplan/cluster/testing';
import { expect, test } from 'vitest';
import { Dice } from '../../../test/support/dice';
import { DEFAULT_SCHEDULER_CONFIG, fitOf, hardRulesIn, schedule } from '../src';
import { dependsOnPods, Filtering } from '../src/filtering';
import { Cycle } from '../src/framework/cycle';
import { opinionatedGroups, requiredTerms, termMatches } from '../src/framework/affinity-terms';

const byExpression = (operator, values) => ({
  topologyKey: ZONE,
  labelSelector: { matchExpressions: [{ key: 'app', operator, values }] },
});

const RULES = [
  () => ({}),
  (own) => ({ affinity: hardAntiAffinity(term(own)) }),
  (own) => ({ affinity: softAntiAffinity(term(own, HOST, { namespaceSelector: {} })) }),
  () => ({ affinity: softAntiAffinity(byExpression('In', ['app0', 'app1'])) }),
  () => ({ affinity: softAntiAffinity(byExpression('NotIn', ['app2'])) }),
  (own) => ({ topologySpreadConstraints: [spread(own, ZONE), spread(own, HOST, 'ScheduleAnyway')] }),
  (own) => ({ nodeSelector: { [ZONE]: 'z1' }, topologySpreadConstraints: [spread(own, HOST)] }),
  () => ({ affinity: pinnedTo('n3', {}).affinity }),
  // The two score a node's load differently.
  () => ({ ...needs('100m', '1Gi'), schedulerName: 'gke.io/optimize-utilization-scheduler' }),
  () => needs('100m', '1Gi'),
];

function clusterFrom(dice) {
  const nodes = dice.times(20, 20, (n) => node(`n${n}`, { zone: `z${n % 3}`, cpu: String(dice.int(1, 4)) }));
  const apps = RULES.map((rules, i) => {
    const podSpec = { ...needs(`${dice.int(1, 6)}00m`, `${dice.int(1, 3)}Gi`), ...rules(`app${i}`) };
    const homes = dice.times(18, 18, () => dice.pick(nodes).metadata.name);
    return deployed(`app${i}`, homes, { podSpec, namespace: dice.pick(['shop', 'shop', 'infra']) });
  });
  return viewOf(nodes, apps);
}

function change(state, dice) {
  const [pod, target] = [dice.pick(state.list('Pod')), dice.pick(state.nodes())];
  const taints = dice.maybe(0.5, () => [{ key: 'x', effect: dice.pick(['NoSchedule', 'PreferNoSchedule']) }]) ?? [];
  const images = dice.maybe(0.5, () => [{ names: ['registry.example/app:1'], sizeBytes: 2 ** 30 }]) ?? [];
  const moved = runningOn(unbound(pod), target.name);
  state.put(
    dice.pick([
      moved,
      moved,
      unbound(pod),
      { ...pod, deletionAt: 1 },
      { ...target, cordoned: dice.next() < 0.3, taints, images },
      { ...target, name: `added${dice.int(0, 2)}` },
    ]),
  );
}

test.each(['1.31', '1.34', '1.37'])('a view with a past gets the answers of one that is new (%s)', (version) => {
  const dice = new Dice(Number(version) * 100);
  const first = clusterFrom(dice);
  first.put(clusterInfo(version, []));
  const views = [first, first.fork()];
  for (let step = 0; step < 120; step++) {
    if (dice.next() < 0.1) views[1] = dice.pick(views).fork();
    for (const view of views) change(view, dice);
    const pod = dice.pick(first.list('Pod'));
    // Both are open at once, and share what is kept for their nodes.
    const fits = views.map((view) => fitOf(view, pod));
    for (const [i, view] of views.entries()) {
      const fresh = ClusterState.of(KINDS.flatMap((kind) => view.list(kind)));
      const expected = schedule(fresh, pod);
      const feasible = expected.nodes.flatMap(({ name, feasible }) => (feasible ? name : []));
      // Finding nothing among some nodes says nothing of the others.
      expect(fits[i].first(['n0'])).toBe(feasible.find((name) => name === 'n0'));
      expect(fits[i].feasible()).toEqual(feasible);
      // Where a weight is a guess, a fit also names the best at its other extreme.
      expect(fits[i].best()).toEqual(pod.spec.schedulerName ? fitOf(fresh, pod).best() : expected.best);
      expect(view.nodes().flatMap(({ name }) => (fits[i].refusals(name).length ? [] : name))).toEqual(feasible);
      expect(schedule(view, pod).nodes.map(({ total }) => total)).toEqual(expected.nodes.map(({ total }) => total));
    }
  }
});

test.each(['1.31', '1.34'])(
  "a refused pod's sentence, and where preemption may help it, are what the full refusals give (%s)",
  (version) => {
    const dice = new Dice(Number(version) * 100);
    const view = clusterFrom(dice);
    view.put(clusterInfo(version, []));
    const reasons = new Set();
    for (let step = 0; step < 400; step++) {
      change(view, dice);
      const sample = unbound(dice.pick(view.list('Pod')));
      const requests = dice.pick([
        { cpu: 3000 },
        { memory: 2 ** 34 },
        { cpu: 500, gpu: 1 },
        { gpu: 1, fpga: 1 },
        { cpu: 100 },
      ]);
      const pod = { ...sample, spec: { ...sample.spec, containers: [{ ...sample.spec.containers[0], requests }] } };
      if (dice.next() < 0.05) view.put({ ...pod, nominatedNode: dice.pick(view.nodes()).name });
      const { message, nodes } = schedule(view, pod);
      expect(fitOf(view, pod).message()).toBe(message);
      const filtering = new Filtering(new Cycle(view, pod, DEFAULT_SCHEDULER_CONFIG));
      const inFull = (row) =>
        !filtering.isRuledOut(row) && dependsOnPods(filtering.firstFailure(row) ?? { refusals: [] });
      expect(nodes.map((_, row) => filtering.isResolvable(row))).toEqual(nodes.map((_, row) => inFull(row)));
      if (message) for (const { failedPlugin } of nodes) reasons.add(failedPlugin);
    }
    expect([...reasons].sort()).toEqual([
      'InterPodAffinity',
      'NodeAffinity',
      'NodeResourcesFit',
      'NodeUnschedulable',
      'PodTopologySpread',
      'TaintToleration',
    ]);
  },
);

test('every bound pod with a term about a pod is in one of the groups that are found for it', () => {
  const dice = new Dice(1);
  const view = clusterFrom(dice);
  for (let step = 0; step < 100; step++) {
    change(view, dice);
    const pod = dice.pick(view.list('Pod'));
    const found = opinionatedGroups(view, pod).flatMap((group) => view.podsOfGroup(group).pods);
    const isAbout = (other) => affinityTermsOf(other.spec).some((each) => termMatches(view, each, other, pod));
    const namesOf = (pods) => pods.flatMap((other) => (other.node && isAbout(other) ? other.name : [])).sort();
    expect(namesOf(found)).toEqual(namesOf(view.list('Pod')));
  }
});

test('the hard rules of a pod name every pod that repels it, bound or pending', () => {
  const dice = new Dice(2);
  const selectors = [term('app0'), term('app1'), byExpression('In', ['app0', 'app2']), byExpression('NotIn', ['app1'])];
  const apps = dice.times(12, 12, (i) =>
    deployed(
      `app${i}`,
      dice.times(1, 3, () => dice.pick(['n0', 'n1', null])),
      {
        namespace: dice.pick(['shop', 'shop', 'infra']),
        podSpec: i < 3 ? {} : { affinity: hardAntiAffinity(dice.pick(selectors)) },
      },
    ),
  );
  const view = viewOf(node('n0', { zone: 'z0' }), node('n1', { zone: 'z1' }), apps);
  const rulesOf = hardRulesIn(view, DEFAULT_SCHEDULER_CONFIG);
  const repels = (a, b) => requiredTerms(a.spec.affinity?.podAntiAffinity).some((it) => termMatches(view, it, a, b));
  expect(view.pendingPods().size).toBeGreaterThan(3);
  for (const pod of view.list('Pod')) {
    const expected = view.list('Pod').filter((other) => repels(pod, other) || repels(other, pod));
    expect(new Set(rulesOf(pod).apart.flatMap(({ pods }) => pods))).toEqual(new Set(expected));
  }
});
