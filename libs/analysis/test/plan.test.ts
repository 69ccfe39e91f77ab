import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { describeGains, groupsOf } from '@bayplan/api/plan-wording';
import {
  budget,
  deployed,
  hardAntiAffinity,
  HOST,
  needs,
  node,
  ownedBy,
  pod,
  softAntiAffinity,
  spread,
  stateful,
  term,
  ZONE,
} from '@bayplan/cluster/testing';
import { poolNode, nodePool, viewNow } from '../../simulator/test/pools';
import { plan } from './planning';
import { ANY_ZONE } from './surviving';

const apart = (name, cpu = '700m', more?) => ({ ...needs(cpu), affinity: softAntiAffinity(term(name)), ...more });
const stacked = (name, cpu?, rest?) => deployed(name, ['a', 'a'], { podSpec: apart(name, cpu), ...rest });
const colocation = (name, namespace = 'shop') => `node-colocation:${namespace}:Deployment:${name}`;
const stackedIn = (ids) => ids.filter((id) => id.startsWith('node-colocation'));
const remainsOf = ({ findings }) => findings.filter(({ result }) => result === 'remains');
const ARGO = { metadata: { labels: { 'argocd.argoproj.io/instance': 'shop' } } };

describe('ten stacked workloads, with room to mend eight', () => {
  const apps = Array.from({ length: 10 }, (_, i) => stacked(`app-${i}`));
  const found = plan([node('a', { cpu: '16' }), node('b', { cpu: '3' }), node('c', { cpu: '3' }), apps]);

  it('promises eight, in a step each', () => {
    expect(stackedIn(found.clears)).toHaveLength(8);
    expect(found.steps).toHaveLength(8);
    expect(found.summary).toMatch(/^8 steps clear 8 of 10 findings\. 8 lesser findings go too\./);
    expect(describeGains(found, found.steps[0])).toMatch(/^It clears node-colocation/);
  });

  it('says of the other two why they remain, and that one small node would mend both', () => {
    expect(stackedIn(found.remains)).toHaveLength(2);
    expect(groupsOf(found, 'remains')).toMatchObject([
      {
        findings: { length: 2 },
        why: 'It could be mended alone, but not after the steps for other workloads.',
        mend: { title: 'Add 1 node like b, and plan again', command: null },
      },
    ]);
  });
});

describe('where fixes compete for room', () => {
  const nodes = [node('a', { cpu: '16' }), node('b', { cpu: '2' })];

  it('mends three small workloads, and not the one large one', () => {
    const apps = [stacked('big', '1900m'), ...['s1', 's2', 's3'].map((name) => stacked(name, '600m'))];
    expect(stackedIn(plan([nodes, apps]).clears)).toEqual(['s1', 's2', 's3'].map((name) => colocation(name)));
  });

  it('gives the room to the workload that matters more', () => {
    const apps = [stacked('cart', '1500m'), stacked('pay', '1500m'), budget('pay', { maxUnavailable: 1 })];
    expect(stackedIn(plan([nodes, apps]).clears)).toEqual([colocation('pay')]);
  });
});

describe('the kind of step', () => {
  const nodes = ['a', 'b', 'c'].map((name) => node(name));
  const actionsOf = (found) => found.steps.map(({ action }) => action);

  it('is a patch, which lasts', () => {
    expect(actionsOf(plan([nodes, deployed('web', ['a', 'a'])]))).toEqual(['patch']);
  });

  it('is a deletion where Argo CD would write the patch back, unless patches are asked for', () => {
    const objects = [nodes, deployed('web', ['a', 'a'], ARGO)];
    expect(actionsOf(plan(objects))).toEqual(['delete-pod']);
    const { steps, script } = plan(objects, { only: 'patches' });
    expect(script).toContain("printf 'Beware: %s\\n' 'Argo CD");
    expect(steps).toMatchObject([{ action: 'patch', warnings: [expect.stringContaining('Argo CD')] }]);
  });

  it('is as many deletions as it takes, where only those are asked for', () => {
    const found = plan([nodes, deployed('web', ['a', 'a', 'a'], { podSpec: apart('web') })], { only: 'deletions' });
    expect(actionsOf(found)).toEqual(['delete-pod', 'delete-pod']);
    expect(found.steps.map((step) => describeGains(found, step))).toEqual([
      'It eases node-colocation and spread-violated.',
      'It clears node-colocation and spread-violated.',
    ]);
    expect(found.patches).toMatch(/^# The plan has no patches.\n# 2 steps of the plan only replace pods/);
  });

  it('is one patch for a workload that is crowded on a node and then in a zone', () => {
    const zoned = [
      node('a1', { zone: 'a', cpu: '32' }),
      node('a2', { zone: 'a', cpu: '32' }),
      node('b1', { zone: 'b' }),
    ];
    const objects = [zoned, pod('filler', { nodeName: 'b1', ...needs('3500m', '15Gi') })];
    const found = plan([objects, deployed('web', ['a1', 'a1'])]);
    expect(actionsOf(found)).toEqual(['patch']);
    expect(found.findings.filter(({ result }) => result !== 'cleared')).toEqual([]);
  });
});

describe('a plan never', () => {
  const nodes = [node('a'), node('b')];
  const whyOf = (objects, request?) => {
    const found = plan([nodes, objects], request);
    expect(found.steps).toEqual([]);
    return remainsOf(found)[0].why;
  };

  it('stops a workload, as a rollout that recreates its pods would', () => {
    const web = deployed('web', ['a', 'a'], { strategy: { type: 'Recreate' } });
    expect(whyOf(web, { only: 'patches' })).toBe('Its fix would stop shop/web from serving for a time.');
  });

  it('takes down more than a budget allows, even by a rollout, and even once it has loosened that budget', () => {
    const found = plan([nodes, stateful('db', ['a', 'a']), budget('db', { minAvailable: 2 })], { severity: 'info' });
    expect(found.steps.map(({ title }) => title)).toEqual([expect.stringContaining('Let the disruption budget db')]);
    expect(remainsOf(found).map(({ why }) => why)).toEqual([
      'Its fix would take down more pods of shop/db than the disruption budget shop/db allows.',
    ]);
  });

  it('sets a strategy under which every later rollout is an outage', () => {
    const full = [node('a', { cpu: '1' }), node('b', { cpu: '100m' })];
    const found = plan([full, deployed('web', ['a'], { podSpec: needs('800m') })], {
      findings: ['rollout-will-block:shop:Deployment:web'],
    });
    expect(found.steps).toEqual([]);
    expect(remainsOf(found)).toMatchObject([
      {
        why: 'Its fix would stop shop/web from serving for a time, in each rollout.',
        mend: { title: 'Add 1 node like a, and plan again' },
      },
    ]);
  });

  it('ships a version that a StatefulSet holds back, and the fix itself warns of that', () => {
    const [set, ...pods] = stateful('db', ['a', 'a'], {
      updateStrategy: { type: 'OnDelete' },
      status: { updateRevision: 'db-2' },
    });
    for (const { metadata } of pods) metadata.labels['controller-revision-hash'] = 'db-1';
    const [{ why, mend }] = remainsOf(plan([nodes, set, pods], { only: 'deletions' }));
    expect(why).toContain('would come back with a version that is being held back');
    expect(mend.warnings).toEqual([
      "db-1 runs an older version than its StatefulSet's template, and comes back with the new one.",
    ]);
  });

  it('replaces the pods of a workload while one of them crashes', () => {
    const web = deployed('web', ['a', 'a', 'b']);
    const waiting = { reason: 'CrashLoopBackOff' };
    web.at(-1).status = {
      phase: 'Running',
      containerStatuses: [{ name: 'main', restartCount: 9, state: { waiting } }],
    };
    expect(whyOf(web, { findings: [colocation('web')] })).toMatch(/^Some of its pods do not serve/);
  });

  it("loosens a single replica's budget", () => {
    const web = deployed('web', ['a'], { strategy: { type: 'Recreate' } });
    const findings = ['budget-blocks-drain:shop:Deployment:web'];
    expect(whyOf([web, budget('web', { minAvailable: 1 })], { findings })).toContain('A drain would then interrupt it');
  });

  it('deletes a pod that is marked against it', () => {
    const mark = (each) => ({
      ...each,
      metadata: { ...each.metadata, annotations: { 'karpenter.sh/do-not-disrupt': 'true' } },
    });
    expect(whyOf(stacked('web').map(mark), { only: 'deletions' })).toMatch(/whose owner asks that it be left running/);
  });

  it('patches what an operator owns', () => {
    const metadata = ownedBy({ apiVersion: 'example.com/v1', kind: 'Cache', metadata: { name: 'main', uid: 'u' } });
    expect(whyOf(deployed('web', ['a', 'a'], { metadata }), { only: 'patches' })).toMatch(/^The Cache main owns/);
  });

  it('touches what the provider manages', () => {
    const metadata = { labels: { 'addonmanager.kubernetes.io/mode': 'Reconcile' } };
    expect(whyOf(stacked('dns', '100m', { metadata }))).toMatch(/provider manages it/);
  });

  it('adds a node or gives up a rule, though it names that as the mend', () => {
    const web = deployed('web', ['a', 'b', null], { podSpec: { affinity: hardAntiAffinity(term('web')) } });
    const found = plan([nodes, web], { findings: ['unschedulable:shop:Deployment:web'] });
    expect(found.steps).toEqual([]);
    expect(remainsOf(found)).toMatchObject([
      { why: expect.stringContaining('leaves it to you'), mend: { title: expect.stringMatching(/^Add 1 node like/) } },
    ]);
  });

  it('preempts a pod that then finds no node', () => {
    const important = { ...needs('2'), priority: 1000, affinity: hardAntiAffinity(term('web')) };
    const web = deployed('web', ['a', 'a'], { podSpec: important });
    const batch = deployed('batch', ['b'], { podSpec: needs('4') });
    expect(whyOf([web, batch], { findings: [colocation('web')] })).toBe(
      'Its fix would leave shop/batch short of replicas.',
    );
  });
});

it('promises nothing that rests on which pod is preempted, and deletes no pod that a later rollout replaces', () => {
  const nodes = [node('n0', { zone: 'x' }), node('n1', { zone: 'y' }), node('n2', { zone: 'x', cpu: '2' })];
  const soft = (name, key) => [spread(name, key, 'ScheduleAnyway')];
  const found = plan(
    [
      nodes,
      ['n0', 'n1'].map((nodeName) =>
        deployed(`job-${nodeName}`, [nodeName], { podSpec: needs('700m'), strategy: { type: 'Recreate' } }),
      ),
      deployed('api', ['n0'], {
        podSpec: { ...needs('1300m'), priority: 1000, topologySpreadConstraints: soft('api', HOST) },
      }),
      deployed('web', ['n0', 'n0'], {
        podSpec: { ...needs('300m'), priority: 10, topologySpreadConstraints: soft('web', ZONE) },
      }),
      deployed('low', ['n0', 'n1', 'n1', 'n1'], { podSpec: needs('700m') }),
      deployed('dns', ['n0'], { podSpec: { ...needs('300m'), priority: 1000 } }),
    ],
    { severity: 'info' },
  );
  const preempting = found.steps.filter(({ costs }) => costs.some((cost) => cost.includes('may preempt')));
  expect(preempting).not.toEqual([]);
  for (const { findings, workload } of preempting)
    expect(findings.filter((id) => !id.endsWith(`:${workload.name}`))).toEqual([]);
  expect(found.steps.filter(({ workload }) => workload.name === 'web')).toMatchObject([{ action: 'patch' }]);
});

it('credits one step with all the workloads of a budget that they share', () => {
  const shared = budget('all', { maxUnavailable: 0, selector: {} });
  const objects = [node('a'), node('b'), deployed('api', ['a', 'b']), deployed('web', ['a', 'b']), shared];
  const ids = ['api', 'web'].map((name) => `budget-blocks-drain:shop:Deployment:${name}`);
  expect(plan(objects, { findings: ids })).toMatchObject({ steps: [{ findings: ids }], clears: ids, remains: [] });
});

it('counts on an autoscaler, and says which node it needs', () => {
  const view = viewNow(nodePool('general'), poolNode('a', 'general', { zone: 'a' }), deployed('web', ['a', 'a']));
  const { steps, clears } = plan(view, { findings: [colocation('web')] });
  expect(clears).toContain(colocation('web'));
  expect(steps[0].costs.join()).toMatch(/It needs \d new nodes? from Karpenter/);
});

describe('a narrower plan', () => {
  const nodes = [node('a', { zone: 'x', cpu: '8' }), node('b', { zone: 'y', cpu: '8' })];
  const objects = [nodes, stacked('web'), stacked('api'), stacked('web', '100m', { namespace: 'blog' })];
  const touchedBy = (request) =>
    plan(objects, request).steps.map(({ workload }) => `${workload.namespace}/${workload.name}`);

  it('is for one namespace', () => {
    expect(touchedBy({ namespace: 'blog' })).toEqual(['blog/web']);
    const { clears, remains } = plan(objects, { namespace: 'blog' });
    expect([...clears, ...remains].filter((id) => !id.includes(':blog:'))).toEqual([]);
  });

  it('is for chosen findings', () => {
    expect(plan(objects, { findings: [colocation('api')] })).toMatchObject({
      steps: [{ findings: [colocation('api')] }],
      clears: [colocation('api')],
      remains: [],
    });
  });

  it('is for an objective', () => {
    const request = { objectives: [{ ...ANY_ZONE, namespaces: ['blog'] }], objective: ANY_ZONE.name };
    expect(touchedBy(request)).toEqual(['blog/web']);
    expect(plan(objects, request).clears).toEqual(['objective-missed:blog:Deployment:web:tier-1']);
  });

  it('promises nothing about objectives that a large cluster cannot afford to judge again', () => {
    const many = Array.from({ length: 2001 }, (_, n) => node(`n${n}`, { zone: `z${n % 3}` }));
    const filler = deployed(
      'filler',
      Array.from({ length: 200 }, (_, n) => `n${n}`),
      { namespace: 'other' },
    );
    const objectives = [{ ...ANY_ZONE, namespaces: ['shop'] }];
    const { clears, remains, warnings } = plan([many, filler, deployed('web', ['n0', 'n0'])], {
      objectives,
      namespace: 'shop',
    });
    expect(clears).toContain(colocation('web'));
    expect(remains).toContain('objective-missed:shop:Deployment:web:tier-1');
    expect(warnings).toContainEqual(expect.stringMatching(/objectives were not judged again/));
  });

  it('does not pass off an objective that covers nothing as met', () => {
    const request = { objectives: [{ ...ANY_ZONE, namespaces: ['none'] }], objective: ANY_ZONE.name };
    expect(plan(objects, request).warnings).toEqual([
      expect.stringMatching(/^Whether the objective tier-1 holds is not known/),
    ]);
  });

  it("names an HPA's minimum where that is what misses the objective", () => {
    const scaleTargetRef = { kind: 'Deployment', name: 'web' };
    const hpa = {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { namespace: 'shop', name: 'web' },
      spec: { scaleTargetRef, minReplicas: 1, maxReplicas: 5 },
    };
    const [{ mend }] = remainsOf(plan([nodes, deployed('web', ['a']), hpa], { objectives: [ANY_ZONE] }));
    expect(mend.title).toBe('Raise minReplicas of the HorizontalPodAutoscaler web to 2');
  });

  it.each([
    [{ namespace: 'blog', findings: [colocation('api')] }, 'is outside the namespace'],
    [{ namespace: 'shpo' }, 'There is no namespace "shpo". The nearest are shop'],
    [{ objective: 'gold' }, 'There is no objective "gold".'],
    [{ findings: [colocation('wbe')] }, 'There is no finding "node-colocation:shop:Deployment:wbe". The nearest'],
  ])('refuses the mistyped %j', (request, message) => {
    expect(() => plan(objects, request)).toThrow(message);
  });
});

it('leaves notes alone unless they are asked for, and still accounts for them', () => {
  const objects = [node('a'), node('b'), node('c'), deployed('web', ['a', 'b'])];
  const id = 'apart-by-luck:shop:Deployment:web';
  expect(plan(objects)).toMatchObject({
    steps: [],
    remains: [id],
    summary: 'No step is needed. 1 lesser finding was not planned for.',
  });
  expect(plan(objects, { severity: 'info' })).toMatchObject({ steps: { length: 1 }, clears: [id], remains: [] });
});

it('gives a patch that replaces a list of constraints, where Kustomize would merge it', () => {
  const nodes = [node('a', { zone: 'x' }), node('b', { zone: 'y' })];
  const podSpec = { topologySpreadConstraints: [spread('web', 'zone', 'ScheduleAnyway')] };
  const { patches } = plan([nodes, deployed('web', ['a', 'b'], { podSpec })], { severity: 'info' });
  const [document, ...others] = parseAllDocuments(patches).map((each) => each.toJS());
  expect(others).toEqual([]);
  expect(document.spec.template.spec.topologySpreadConstraints).toMatchObject([
    { topologyKey: ZONE },
    { $patch: 'replace' },
  ]);
});
