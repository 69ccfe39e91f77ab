import { describe, expect, it } from 'vitest';
import {
  argoRollout,
  budget,
  controller,
  hardAntiAffinity,
  HOST,
  softAntiAffinity,
  spread,
  term,
  ZONE,
} from '@bayplan/cluster/testing';
import { APART, autoscaler, failing, linted, PER_REVISION, told, web } from './linting';

const spreading = (...topologySpreadConstraints) => ({ topologySpreadConstraints });
const named = (object, name) => ({ ...object, metadata: { ...object.metadata, name } });
const annotated = (object, annotations) => ({ ...object, metadata: { ...object.metadata, annotations } });
const TYPO = { affinity: hardAntiAffinity(term('wbe')) };

describe('rules', () => {
  it.each([
    ['a misspelt value', TYPO],
    ['a soft term with a misspelt value', { affinity: softAntiAffinity(term('wbe')) }],
    ['a value in the wrong case', { affinity: hardAntiAffinity(term('Web')) }],
    ['a term without a selector', { affinity: hardAntiAffinity({ topologyKey: HOST }) }],
    ['a term whose value no manifest has', { affinity: hardAntiAffinity(term('old-name')) }],
    [
      'a term with another naming key',
      { affinity: hardAntiAffinity({ topologyKey: HOST, labelSelector: { matchLabels: { 'k8s-app': 'web' } } }) },
    ],
    ['a spread of other pods', spreading(spread('api', ZONE))],
    ['a spread without a selector', spreading({ ...spread('web', ZONE), labelSelector: undefined })],
    ['a misspelt topology key', spreading(spread('web', 'topology.kubernetes.io/zones'))],
    ['a topology key without its prefix', { affinity: hardAntiAffinity(term('web', 'kubernetes.io/zone')) }],
  ])('warns of %s', async (_, podSpec) => {
    expect(await told([web(3, podSpec)])).toEqual(['warning ineffective-rule web']);
  });

  it.each([
    ['no rule', {}],
    ['a term for another namespace', { affinity: hardAntiAffinity(term('api', HOST, { namespaces: ['other'] })) }],
    ['spread constraints for each revision', APART],
    ['a key of the cluster’s own', spreading(spread('web', 'example.com/rack', 'DoNotSchedule', PER_REVISION))],
    ['a term that keeps it from another workload of the manifests', { affinity: hardAntiAffinity(term('db')) }],
    [
      'a term for a workload elsewhere, beside one for itself',
      { affinity: hardAntiAffinity(term('web'), term('batch')) },
    ],
    [
      'an affinity to a workload elsewhere',
      { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term('cache')] } } },
    ],
  ])('passes %s', async (_, podSpec) => {
    expect(await told([web(3, podSpec), controller('Deployment', 'db')])).toEqual([]);
  });

  it('only notes a rule that counts the old pods of a rollout', async () => {
    expect(await told([web(3, spreading(spread('web', ZONE)))])).toEqual(['info ineffective-rule web']);
  });

  it('gives a fix that makes the rule select its own pods', async () => {
    const [{ fixes, location }] = (await linted([web(3, TYPO)])).findings;
    expect(fixes[0].yaml).toContain('app: web');
    expect(location.field).toMatch(/podAntiAffinity\.required\w+\[0\]\.labelSelector$/);
  });
});

describe('budgets', () => {
  it.each([
    ['maxUnavailable 0', [web(3), budget('web', { maxUnavailable: 0 })]],
    ['maxUnavailable 0%', [web(3), budget('web', { maxUnavailable: '0%' })]],
    ['minAvailable 100%', [web(undefined), budget('web', { minAvailable: '100%' })]],
    ['as many as there are', [web(2), budget('web', { minAvailable: 2 })]],
    ['more than there are', [web(2), budget('web', { minAvailable: 5 })]],
    ['a share that rounds up to all', [web(3), budget('web', { minAvailable: '80%' })]],
    ['the one replica that is the default', [web(undefined), budget('web', { minAvailable: 1 })]],
    ["an autoscaler's minimum", [web(undefined), autoscaler(2), budget('web', { minAvailable: 2 })]],
    [
      'two budgets for the same pods',
      [web(3), budget('web', { maxUnavailable: 1 }), named(budget('web', { maxUnavailable: 1 }), 'also')],
    ],
    ['a StatefulSet', [controller('StatefulSet', 'web', { replicas: 3 }), budget('web', { minAvailable: 3 })]],
    ['no eviction, of pods that are elsewhere', [budget('web', { maxUnavailable: 0 })]],
  ])('warns of %s', async (_, objects) => {
    expect(await told(objects)).toEqual(['warning budget-blocks-drain web']);
  });

  it.each([
    ['one at a time', [web(1), budget('web', { maxUnavailable: 1 })]],
    ['a share that rounds up to one', [web(2), budget('web', { maxUnavailable: '10%' })]],
    ['one fewer than there are', [web(3), budget('web', { minAvailable: 2 })]],
    ['a count that an autoscaler raises', [web(1), autoscaler(3), budget('web', { minAvailable: 2 })]],
    ['a workload without replicas', [web(0), budget('web', { minAvailable: 1 })]],
    ['pods that are elsewhere', [budget('web', { minAvailable: 2 })]],
    ['another namespace', [web(1), budget('web', { minAvailable: 1 }, 'other')]],
    ['two workloads together', [web(1), named(web(1), 'canary'), budget('web', { minAvailable: 1 })]],
    ['a DaemonSet', [controller('DaemonSet', 'web'), budget('web', { maxUnavailable: 0 })]],
  ])('passes a budget for %s', async (_, objects) => {
    expect(await told(objects)).toEqual([]);
  });

  it('notes a budget that selects nothing', async () => {
    const { notes } = await linted([
      web(2),
      budget('web', { maxUnavailable: 1 }),
      budget('wbe', { maxUnavailable: 1 }),
    ]);
    expect(notes).toEqual(['The disruption budget shop/wbe selects no pod of these manifests.']);
  });

  it("takes KEDA's minimum for the count", async () => {
    const scaled = (minReplicaCount) => ({
      apiVersion: 'keda.sh/v1alpha1',
      kind: 'ScaledObject',
      metadata: { namespace: 'shop', name: 'web' },
      spec: { scaleTargetRef: { name: 'web' }, minReplicaCount },
    });
    const rest = [web(undefined), budget('web', { minAvailable: 2 })];
    expect(await failing([scaled(2), rest])).toEqual(['budget-blocks-drain web']);
    expect(await failing([scaled(3), rest])).toEqual([]);
  });
});

describe('Argo Rollouts', () => {
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };

  it('are judged as Deployments are', async () => {
    const objects = [argoRollout('web', { replicas: 2, podSpec: TYPO }), budget('web', { minAvailable: 2 })];
    expect(await failing(objects)).toEqual(['budget-blocks-drain web', 'ineffective-rule web']);
  });

  it('are told at the object that has their template', async () => {
    const { findings } = await linted([argoRollout('web', { replicas: 2, workloadRef }), web(0, TYPO)]);
    expect(findings).toMatchObject([{ workload: { kind: 'Rollout' }, location: { object: { kind: 'Deployment' } } }]);
    expect(findings[0].fixes[0].yaml).toContain('kind: Deployment');
  });

  it('do not count the replicas of a Deployment that they scale down', async () => {
    const rollout = argoRollout('web', { replicas: 2, workloadRef: { ...workloadRef, scaleDown: 'onsuccess' } });
    expect(await failing([rollout, web(2), budget('web', { minAvailable: 2 })])).toEqual(['budget-blocks-drain web']);
  });

  it("are told apart from OpenKruise's", async () => {
    const kruise = { ...argoRollout('web', { workloadRef }), apiVersion: 'rollouts.kruise.io/v1beta1' };
    const { notes } = await linted([kruise, web(2)]);
    expect(notes.join()).toContain('Objects of kind Rollout.rollouts.kruise.io are not judged');
  });

  it('are not judged without their template, and a note says so', async () => {
    const { findings, notes } = await linted([argoRollout('web', { replicas: 2, workloadRef })]);
    expect(findings).toEqual([]);
    expect(notes.join()).toContain('its pod template is in the Deployment web');
  });

  it.each([
    ['spec.strategy.blueGreen', { strategy: { canary: {}, blueGreen: {} } }],
    ['spec.strategy.type', { strategy: { type: 'RollingUpdate' } }],
    ['spec.selector', { selector: { matchLabels: { app: 'other' } } }],
    ['spec.template.spec.afinity', { podSpec: { afinity: {} } }],
  ])('are refused for a fault in %s', async (field, spec) => {
    const { findings } = await linted([argoRollout('web', spec)]);
    expect(findings).toMatchObject([{ rule: 'invalid-manifest', location: { field } }]);
  });
});

describe('choices', () => {
  const blocked = budget('web', { maxUnavailable: 0 });
  const ignore = { 'bayplan.io/ignore': 'budget-blocks-drain' };

  it('honours an opt-out on the workload or the budget, for that rule alone', async () => {
    expect(await failing([annotated(web(2, TYPO), ignore), blocked])).toEqual(['ineffective-rule web']);
    expect(await failing([web(2), annotated(blocked, ignore)])).toEqual([]);
  });

  it('honours the configured severities', async () => {
    const severity = { 'budget-blocks-drain': 'off', 'single-replica': 'critical' };
    expect(await told([web(1), blocked], { severity })).toEqual(['critical single-replica web']);
  });

  it("leaves out Helm's tests", async () => {
    expect(await told([annotated(web(2, TYPO), { 'helm.sh/hook': 'test' })])).toEqual([]);
  });
});

describe('a topology key that is a nickname', () => {
  it.each([
    ['kubernetes.io/host', ['ineffective-rule web']],
    ['kubernetes.io/node-name', ['ineffective-rule web']],
    ['topology.kubernetes.io/az', ['ineffective-rule web']],
    ['topology.kubernetes.io/rack', []],
    ['example.com/host', []],
  ])('%s', async (key, expected) => {
    expect(await failing([web(3, { affinity: hardAntiAffinity(term('web', key)) })])).toEqual(expected);
  });
});

describe('a hard affinity beside a hard anti-affinity', () => {
  const both = (wanted, avoided) => ({
    affinity: { ...hardAntiAffinity(avoided), podAffinity: hardAntiAffinity(wanted).podAntiAffinity },
  });
  const primary = { ...term('db'), labelSelector: { matchLabels: { app: 'db', role: 'primary' } } };

  it.each([
    ['to its own pods', 3, term('web'), term('web'), ['unschedulable web']],
    ['to other pods', 1, term('db'), term('db'), ['unschedulable web']],
    ['to some of the pods that it avoids', 1, primary, term('db'), ['unschedulable web']],
    ['to more pods than it avoids', 1, term('db'), primary, []],
    ['to its only pod', 1, term('web'), term('web'), []],
    ['on a wider key', 3, term('web', ZONE), term('web'), []],
  ])('%s', async (_, replicas, wanted, avoided, expected) => {
    expect(await failing([web(replicas, both(wanted, avoided))])).toEqual(expected);
  });
});
