import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { isRollingOut } from '@bayplan/analysis/alerting';
import { FindingsEngine } from '@bayplan/analysis/findings';
import { describeWorkload } from '@bayplan/analysis/inventory';
import {
  argoRevision,
  argoRollout,
  controller,
  deployed,
  hardAntiAffinity,
  HOST,
  needs,
  recordOf,
  rolledOut,
  spread,
  term,
  viewOf,
  ZONE,
} from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { fixes } from './fixing';
import { contextOf, found, judged, nodes, refuse, zoned } from './judging';
import { lose, restart, run } from './what-if';

const WEB = { namespace: 'shop', kind: 'Rollout', name: 'web' };
const HASH = 'rollouts-pod-template-hash';
const APART = { antiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} } };
const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'base' };
const base = (more?) => controller('Deployment', 'base', { replicas: 0, labels: { app: 'web' }, ...more });
const web = (places, more?) => rolledOut('web', places.split(' '), more);
const idsOf = (...objects) => judged(objects).map(({ id }) => id);
const patchFor = (rule, ...objects) => fixes(rule, objects, { bestFixOnly: false }).find(({ yaml }) => yaml);
const changingPods = (objects, change) => objects.map((each) => (each.kind === 'Pod' ? change(each) : each));

/** In the middle of an update, with the pods of each revision on those nodes. */
const updating = (strategy, stable, fresh, { status, podSpec, change = refuse } = {}) => [
  argoRollout('web', {
    replicas: stable.length,
    strategy,
    podSpec,
    status: { currentPodHash: 'new', stableRS: 'old', ...status },
  }),
  ...argoRevision('web', 'old', stable, { podSpec }),
  ...changingPods(argoRevision('web', 'new', fresh, { podSpec }), change),
];

describe('a patch', () => {
  it("counts one revision by Argo's label, and says which steps were not modelled", () => {
    const steps = [
      { setWeight: 50 },
      { pause: {} },
      { analysis: {} },
      { experiment: {} },
      { analysis: {} },
      { odd: {} },
    ];
    const fix = patchFor(
      'node-colocation',
      nodes('a b c'),
      web('a a', { strategy: { canary: { steps, trafficRouting: {} } } }),
    );
    expect(fix.command).toMatch(/^kubectl -n shop patch rollouts\.argoproj\.io web --type=merge /);
    expect(fix.command).toContain(`"matchLabelKeys":["${HASH}"]`);
    expect(fix.outcome).toContain('The finding clears.');
    expect(fix.warnings).toEqual([
      'Not modelled in the update of shop/Rollout/web, and taken to pass at once: the wait for a promotion at step 2; the analysis at steps 3 and 5; the experiment and its pods at step 4; the unknown action at step 6; traffic routing.',
    ]);
  });

  it('goes to the Deployment that has the template, after the strategy has gone to the Rollout', () => {
    const podSpec = needs('1500m');
    const metadata = { annotations: { 'meta.helm.sh/release-name': 'shop' } };
    const full = deployed('filler', ['b'], { podSpec: needs('2') });
    const fix = patchFor(
      'node-colocation:shop:Rollout:web',
      nodes('a b'),
      full,
      base({ podSpec, metadata }),
      web('a a', { workloadRef, podSpec }),
    );
    const documents = parseAllDocuments(fix.yaml).map((document) => document.toJS());
    expect(documents.map(({ kind, spec }) => `${kind} ${Object.keys(spec)}`)).toEqual([
      'Rollout strategy',
      'Deployment template',
    ]);
    expect(fix.command).toMatch(
      /patch rollouts\.argoproj\.io web .*"canary":\{"maxSurge":0.* && .* patch deployment base /,
    );
    expect(fix.warnings.join()).toMatch(/from the Deployment base.*Helm \(release shop\)/);
  });

  it('has no command where the template was not read', () => {
    const fix = patchFor('node-colocation', nodes('a b'), web('a a', { workloadRef }));
    expect(fix).toMatchObject({ command: null, warnings: [expect.stringContaining('which was not read')] });
  });

  it('warns that it rolls an aborted revision out again', () => {
    const aborted = updating({ canary: {} }, ['a', 'a'], [], { status: { abort: true } });
    expect(patchFor('node-colocation', nodes('a b'), aborted).warnings.join()).toContain('was aborted');
  });
});

it.each(['web', 'base'])(
  'a what-if that patches %s rolls the Rollout out, and names the steps that it passed over',
  (name) => {
    const strategy = { canary: { steps: [{ setWeight: 50 }, { pause: { duration: '1m' } }] } };
    const { workloads, notes } = run([base(), web('a b', { workloadRef, strategy })], restart(name));
    expect(workloads).toMatchObject([{ name: 'web', replicasAfter: 2, rolloutHangs: false }]);
    expect(notes.join()).toContain('taken to pass at once: the pause at step 2.');
  },
);

describe('the findings', () => {
  it('leave a Deployment alone that only holds a template, but not one that still runs pods', () => {
    const podSpec = { topologySpreadConstraints: [spread('nothing', HOST)] };
    const rollout = web('a a', { workloadRef: { ...workloadRef, scaleDown: 'onsuccess' }, podSpec });
    const ofBase = (...objects) => idsOf(nodes('a b'), ...objects).filter((id) => id.endsWith(':base'));
    expect(ofBase(base({ podSpec, replicas: 1 }))).not.toEqual([]);
    expect(ofBase(base({ podSpec, replicas: 1 }), rollout)).toEqual([]);
    expect(ofBase(deployed('base', ['b', 'b']), rollout)).toContain('node-colocation:shop:Deployment:base');
  });

  it("follow a change to the referent's template at once", () => {
    const context = contextOf([nodes('a b'), base(), web('a b', { workloadRef })]);
    const engine = new FindingsEngine(
      () => context,
      (error) => expect.unreachable(error),
    );
    finish(engine.sweep());
    const [before, after] = [context.view.get('Deployment', 'shop', 'base'), recordOf(base({ podSpec: needs('8') }))];
    context.view.put(after);
    engine.touch({ before, after });
    finish(engine.judgeTouched());
    expect(engine.of(WEB).map(({ rule }) => rule)).toContain('rollout-will-block');
  });

  it("name a Deployment's label in matchLabelKeys, and mend it", () => {
    const keyed = (key) => ({
      topologySpreadConstraints: [spread('web', ZONE, 'DoNotSchedule', { matchLabelKeys: [key] })],
    });
    const cluster = (key) => [zoned('a b c'), web('a b c', { podSpec: keyed(key) })];
    expect(found('ineffective-rule', cluster(HASH))).toBeUndefined();
    expect(found('ineffective-rule', cluster('pod-template-hash')).summary).toContain('a label that these pods lack');
    expect(patchFor('ineffective-rule', cluster('pod-template-hash')).title).toContain(`matchLabelKeys: ${HASH}`);
  });

  it('find no fault in the term that Argo added to the pods', () => {
    const labelSelector = { matchExpressions: [{ key: HASH, operator: 'In', values: ['gone'] }] };
    const podSpec = { affinity: hardAntiAffinity({ labelSelector, topologyKey: HOST, namespaces: ['shop'] }) };
    const [rollout] = web('a b', { strategy: { blueGreen: APART } });
    const objects = [nodes('a b c d'), rollout, argoRevision('web', 'abc12', ['a', 'b'], { podSpec })];
    expect(idsOf(objects)).toEqual(['apart-by-luck:shop:Rollout:web']);
  });

  it('do not count a preview as replicas', () => {
    const objects = [nodes('a b c'), updating({ blueGreen: {} }, ['a', 'a'], ['b', 'c'])];
    expect(found('node-colocation', objects).summary).toBe('Both replicas are on a.');
    expect(describeWorkload(viewOf(objects), WEB).note).toBe(
      'An Argo Rollout with a blue-green strategy. An update is under way. 2 pods get no traffic, and are not counted as replicas.',
    );
    expect(run(objects.slice(1), lose('a')).workloads).toMatchObject([{ name: 'web', replicasBefore: 2, down: true }]);
  });

  it('keep to an opt-out in the pod template, and to one on the Rollout', () => {
    const annotations = { 'bayplan.io/ignore': 'true' };
    const inPods = changingPods(web('a a'), (pod) => ({ ...pod, metadata: { ...pod.metadata, annotations } }));
    expect([idsOf(nodes('a b'), inPods), idsOf(nodes('a b'), web('a a', { metadata: { annotations } }))]).toEqual([
      [],
      [],
    ]);
  });

  it('tell of an update that is stuck, and how to abort it', () => {
    const containerStatuses = [{ name: 'main', restartCount: 5, state: { waiting: { reason: 'CrashLoopBackOff' } } }];
    const change = (pod) => ({ ...pod, status: { phase: 'Running', containerStatuses } });
    const stuck = (status?) => [nodes('a b'), updating({ blueGreen: {} }, ['a', 'b'], ['a'], { change, status })];
    expect(fixes('stuck-rollout', stuck()).at(-1).outcome).toContain(
      `'{"status":{"abort":true}}' --subresource=status`,
    );
    expect(found('stuck-rollout', stuck({ abort: true }))).toBeUndefined();
  });

  it('hold no alert back for a canary that stands still', () => {
    const isHeld = (fresh) =>
      isRollingOut(contextOf([nodes('a b'), updating({ canary: {} }, ['a', 'a'], fresh)]), {
        rule: 'node-colocation',
        workload: WEB,
      });
    expect([isHeld(['a']), isHeld([null])]).toEqual([false, true]);
  });

  it("take OpenKruise's Rollout for no workload", () => {
    const kruise = { ...argoRollout('other', { workloadRef }), apiVersion: 'rollouts.kruise.io/v1beta1' };
    expect(() => recordOf(kruise)).toThrow('is not kept');
  });
});

describe('rollout-will-block', () => {
  const large = needs('2');
  const alone = { affinity: hardAntiAffinity(term('web')) };
  const dynamic = {
    trafficRouting: {},
    dynamicStableScale: true,
    steps: [25, 50, 75].map((setWeight) => ({ setWeight })),
  };
  it.each([
    [
      'a a b c',
      large,
      { blueGreen: { previewReplicaCount: 1 } },
      'a blue-green update runs 4 extra pods beside the stable ones, and only 2 fit',
    ],
    ['a b c', large, { blueGreen: {} }, undefined],
    ['a b', alone, { blueGreen: {} }, 'a blue-green update runs 2 extra pods beside the stable ones, and only 1 fits'],
    [
      'a b c',
      {},
      { blueGreen: APART },
      'a blue-green update runs 3 extra pods on other nodes than the stable ones, and none fits',
    ],
    [
      'a a b c',
      large,
      { canary: { trafficRouting: {} } },
      'a canary with traffic routing runs 4 extra pods beside the stable ones, and only 2 fit',
    ],
    ['a a b c', large, { canary: dynamic }, undefined],
    [
      'a b c',
      alone,
      { canary: {} },
      'maxUnavailable (25% of 3 replicas) rounds down to 0, and the extra pod fits nowhere',
    ],
    ['a b c', alone, { canary: { maxUnavailable: 1 } }, undefined],
    [
      'a b c',
      alone,
      { canary: { maxUnavailable: 1, steps: [{ setWeight: 25 }] } },
      'a step of the canary runs 1 extra pod beside the stable ones, and it fits nowhere',
    ],
  ])('on %s with %j and %j', (places, podSpec, strategy, why) => {
    const finding = found('rollout-will-block', nodes('a b c'), web(places, { podSpec, strategy }));
    expect(finding?.summary).toBe(why && `The next rollout cannot finish: ${why}.`);
  });

  it('counts all the extra pods against a quota', () => {
    const quota = (pods) => ({
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { namespace: 'shop', name: 'q' },
      spec: { hard: { pods } },
    });
    const summary = (pods) =>
      found('rollout-will-block', nodes('a b'), quota(pods), web('a b', { strategy: { blueGreen: {} } }))?.summary;
    expect([summary('3'), summary('4')]).toEqual([expect.stringContaining('its 2 extra pods'), undefined]);
  });

  it("is mended by nodes, or by softening Argo's anti-affinity", () => {
    const first = (more) => fixes('rollout-will-block', [nodes('a b c'), web('a b c', more)])[0];
    expect(first({ podSpec: alone, strategy: { blueGreen: {} } })).toMatchObject({
      title: 'Add 3 nodes like a',
      outcome: 'No running pod is touched. The finding clears.',
    });
    expect(first({ strategy: { blueGreen: APART } }).title).toBe("Make the strategy's antiAffinity a preference");
  });

  it('leaves an update that is under way enough nodes for all its new pods', () => {
    const objects = [nodes('a b'), updating({ blueGreen: {} }, ['a', 'b'], [null, null], { podSpec: needs('3') })];
    expect(fixes('unschedulable', objects).map(({ title }) => title)).toContain('Add 2 nodes like a');
  });
});
