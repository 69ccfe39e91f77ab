import { describe, expect, it } from 'vitest';
import {
  argoRollout,
  budget,
  claimSpec,
  container,
  controller,
  daemons,
  deployed,
  hardAntiAffinity,
  HOST,
  mounts,
  needs,
  node,
  openClaim,
  pinnedVolume,
  pod,
  priorityClass,
  rolledOut,
  spread,
  stateful,
  storageClass,
  term,
  ZONE,
} from '@bayplan/cluster/testing';
import { nodePool, poolNode } from '../../simulator/test/pools';
import {
  against,
  ALONE,
  APART,
  autoscaler,
  failing,
  linted,
  NEW_IMAGE,
  ON_EACH,
  running,
  told,
  web,
  zoned,
} from './linting';

const BUILT_IN_CLASSES = [
  priorityClass('system-cluster-critical', 2e9),
  priorityClass('system-node-critical', 2_000_001_000),
];
const job = (podSpec, metadata?) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { namespace: 'shop', name: 'migrate', ...metadata },
  spec: { template: { spec: { restartPolicy: 'Never', ...podSpec } } },
});

describe('what is there already', () => {
  const faulty = [
    running(['a1', 'a1', 'a1'], { affinity: hardAntiAffinity(term('wbe')) }),
    budget('web', { maxUnavailable: 0 }),
  ];

  it('is not told for unchanged manifests', async () => {
    const answer = await linted([faulty[0][0], faulty[1]], against(faulty));
    expect(answer).toMatchObject({ findings: [], objects: { judged: 2, changed: 0 } });
  });

  it('is only noted for a change that is no worse', async () => {
    const changed = web(3, { affinity: hardAntiAffinity(term('wbe')), ...NEW_IMAGE });
    const { findings, notes } = await linted([changed, faulty[1]], against(faulty));
    expect(findings).toEqual([]);
    expect(notes.join()).toContain('budget-blocks-drain');
  });

  it("is not told of another team's workload", async () => {
    expect(await told([controller('Deployment', 'api', { replicas: 3 })], against(faulty))).toEqual([]);
  });

  it('is not told of replicas that a rollout parts by luck, unless the change took their rule away', async () => {
    expect(await told([web(2, NEW_IMAGE)], against(running(['a1', 'a1'])))).toEqual([]);
    expect(await told([web(2, NEW_IMAGE)], against(running(['a1', 'b1'], APART)))).toEqual(['info apart-by-luck web']);
  });

  it('keeps the count of an autoscaler', async () => {
    const rest = [autoscaler(2), budget('web', { minAvailable: 1 })];
    expect(await told([web(1, APART), rest], against(running(ON_EACH, APART), rest))).toEqual([]);
  });

  it('is not told of a second replica that is on spot capacity as the first was', async () => {
    const cluster = [zoned('a1 b1', { labels: { 'karpenter.sh/capacity-type': 'spot' } }), running(['a1'], APART)];
    expect(await told([web(2, APART)], { cluster })).toEqual([]);
  });
});

describe('a sound change passes', () => {
  it.each([
    ['a new workload', [web(3, APART), budget('web', { maxUnavailable: 1 })], []],
    ['a new workload without rules', [web(2)], []],
    ['a new image', [web(3, { ...APART, ...NEW_IMAGE })], running(ON_EACH, APART)],
    ['more replicas than nodes', [web(7, APART)], running(ON_EACH, APART)],
    ['no replicas', [web(0, APART)], running(ON_EACH, APART)],
    [
      'a rollout that frees a node first',
      [web(3, { ...ALONE, ...NEW_IMAGE }, { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } })],
      running(ON_EACH, ALONE),
    ],
    ['a DaemonSet', [controller('DaemonSet', 'agent')], []],
    ['a Job that fits', [job(needs('1'))], []],
    ['a Helm test that does not', [job(needs('64'), { annotations: { 'helm.sh/hook': 'test' } })], []],
    [
      'a hook that differs from its last run',
      [job(NEW_IMAGE, { annotations: { 'helm.sh/hook': 'pre-upgrade' } })],
      [job(needs('100m'))],
    ],
    [
      'a claim of the default class',
      [web(1, mounts('data')), openClaim('data', claimSpec())],
      [storageClass('fast', { isDefault: true })],
    ],
  ])('%s', async (_, manifests, objects) => {
    expect(await failing(manifests, against(objects))).toEqual([]);
  });
});

describe('pods that fit nowhere', () => {
  it.each([
    ['are too large', [web(2, needs('64'))]],
    ['ask for a GPU', [web(1, { containers: [container({}, { limits: { 'nvidia.com/gpu': 1 } })] })]],
    ['select no node', [web(2, { nodeSelector: { pool: 'gone' } })]],
    ['must be alone on more nodes than there are', [web(4, ALONE)]],
    ['must spread over a label that no node has', [web(2, { topologySpreadConstraints: [spread('web', 'rack')] })]],
    [
      'need a pod that is nowhere',
      [web(2, { affinity: { podAffinity: ALONE.affinity.podAntiAffinity } }, { labels: { app: 'x' } })],
    ],
    ['are too many', [web(20, needs('1'))]],
    ["are too many at an autoscaler's minimum", [web(undefined, needs('1')), autoscaler(20, 30)]],
    ['belong to a StatefulSet', [controller('StatefulSet', 'web', { replicas: 2, podSpec: needs('64') })]],
    ['belong to a DaemonSet', [controller('DaemonSet', 'web', { podSpec: needs('64') })]],
    ['belong to an Argo Rollout', [argoRollout('web', { replicas: 2, podSpec: needs('64') })]],
    ['have no owner', [{ ...pod('web', needs('64')), status: undefined }]],
    ['belong to a Job', [job(needs('64'), { name: 'web' })]],
    [
      'belong to a CronJob',
      [
        {
          ...job({}, { name: 'web' }),
          kind: 'CronJob',
          spec: { schedule: '@daily', jobTemplate: { spec: job(needs('64')).spec } },
        },
      ],
    ],
    ['mount a claim that is nowhere', [web(1, mounts('data'))], [pinnedVolume('other', ZONE, 'a')]],
    [
      'mount a claim of a class that is nowhere',
      [web(1, mounts('data')), openClaim('data', claimSpec('fsat'))],
      [storageClass('fast'), pinnedVolume('other', ZONE, 'a')],
    ],
  ])('%s', async (_, manifests, objects = []) => {
    expect(await failing(manifests, against(objects))).toContain('unschedulable web');
  });

  it('are no finding where an autoscaler adds the nodes, within its limits', async () => {
    const cluster = (limits?) => [nodePool('general', { limits }), poolNode('a1')];
    const manifests = [web(6, { ...APART, ...needs('3') })];
    expect(await failing(manifests, { cluster: cluster() })).toEqual([]);
    expect(await failing(manifests, { cluster: cluster({ cpu: '8' }) })).toContain('unschedulable web');
    expect(await failing([web(1, needs('640'))], { cluster: cluster() })).toEqual(['unschedulable web']);
  });

  it('are told at the autoscaler that asks for them', async () => {
    const { findings } = await linted([autoscaler(4)], against(running(ON_EACH, ALONE), autoscaler(3)));
    expect(findings).toMatchObject([{ rule: 'unschedulable', location: { field: 'spec.minReplicas' } }]);
  });

  it('are told at the requests, with the cause', async () => {
    const [{ message, location }] = (await linted([web(2, needs('64'))], against())).findings;
    expect(message).toMatch(/64 (CPUs|cores)/);
    expect(location.field).toBe('spec.template.spec.containers[0].resources');
  });
});

describe('pods that are refused', () => {
  const quota = {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { namespace: 'shop', name: 'cpu' },
    spec: { hard: { pods: '2' } },
  };

  it('by a quota', async () => {
    expect(await failing([web(3)], against(quota))).toEqual(['short-of-replicas web']);
  });

  it('for a PriorityClass that is nowhere', async () => {
    const manifests = [web(2, { priorityClassName: 'hihg' })];
    expect(await failing(manifests, against(priorityClass('high', 100), BUILT_IN_CLASSES))).toEqual([
      'short-of-replicas web',
    ]);
  });

  it('are only noted for a PriorityClass that may not have been read', async () => {
    const notesFor = async (priorityClassName) =>
      (await linted([web(2, { priorityClassName })], against(priorityClass('high', 100)))).notes.join();
    expect(await notesFor('hihg')).toContain('The PriorityClass hihg is neither in the manifests nor');
    expect(await notesFor('high')).not.toContain('PriorityClass');
    expect(await notesFor('system-node-critical')).not.toContain('is neither');
  });

  it('for a change of selector', async () => {
    const manifests = [web(3, {}, { labels: { name: 'web' } })];
    expect(await told(manifests, against(running(ON_EACH)))).toEqual(['critical invalid-manifest web']);
  });
});

describe('a rollout that hangs', () => {
  it('on its own anti-affinity', async () => {
    const { findings } = await linted([web(3, { ...ALONE, ...NEW_IMAGE })], against(running(ON_EACH, ALONE)));
    expect(findings.map(({ rule }) => rule)).toEqual(['rollout-will-block']);
    expect(findings.flatMap(({ fixes }) => fixes.map(({ yaml }) => yaml)).join()).toContain('maxUnavailable: 1');
  });

  it('of a StatefulSet whose volume is in another zone', async () => {
    const [set, ...pods] = stateful('web', ['a1'], { claims: true });
    set.spec.volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claimSpec('') }];
    const moved = structuredClone(set);
    Object.assign(moved.spec.template.spec, { nodeSelector: { [ZONE]: 'b' } });
    expect(await failing([moved], against(set, pods, pinnedVolume('data-web-0', ZONE, 'a')))).toContain(
      'unschedulable web',
    );
  });

  it('of a DaemonSet', async () => {
    const manifests = [controller('DaemonSet', 'web', { podSpec: needs('64') })];
    expect(await failing(manifests, against(daemons('web', ON_EACH)))).toContain('unschedulable web');
  });

  it('next time, for a new workload', async () => {
    expect(await failing([web(3, ALONE)], against())).toEqual(['rollout-will-block web']);
  });

  it('of an Argo Rollout', async () => {
    const manifests = [argoRollout('web', { replicas: 3, podSpec: { ...ALONE, ...NEW_IMAGE } })];
    expect(await failing(manifests, against(rolledOut('web', ON_EACH, { podSpec: ALONE })))).toContain(
      'rollout-will-block web',
    );
  });

  it('of an Argo Rollout that is not in the manifests, and takes its template from them', async () => {
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
    const cluster = against(web(0), rolledOut('web', ON_EACH, { workloadRef }));
    expect(await told([web(0), argoRollout('web', { replicas: 3, workloadRef })], cluster)).toEqual([]);
    const { findings } = await linted([web(0, needs('64'))], cluster);
    expect(findings.find(({ rule }) => rule === 'unschedulable')).toMatchObject({
      workload: { kind: 'Rollout' },
      location: { object: { kind: 'Deployment' }, field: 'spec.template.spec.containers[0].resources' },
    });
  });
});

describe('replicas that end up together', () => {
  it('on the one node that is selected', async () => {
    const manifests = [web(3, { nodeSelector: { [HOST]: 'a1' } })];
    expect(await failing(manifests, against(running(ON_EACH)))).toEqual(['node-colocation web']);
  });

  it('on the one node that has room, which the message says', async () => {
    const full = ['b1', 'c1'].map((nodeName) => pod(`big-${nodeName}`, { nodeName, ...needs('3900m') }));
    const { findings } = await linted([web(2, { ...APART, ...needs('500m') })], against(full));
    expect(findings.slice(0, 1)).toMatchObject([{ rule: 'node-colocation', causes: [{ code: 'other-nodes-full' }] }]);
  });

  it('in the one zone that is selected', async () => {
    const cluster = [zoned('a1 a2 a3 b1 c1'), running(ON_EACH)];
    const manifests = [web(3, { nodeSelector: { [ZONE]: 'a' } })];
    expect(await failing(manifests, { cluster })).toEqual(['zone-colocation web']);
    // A new workload may be meant for that zone.
    expect(await told(manifests, { cluster: cluster[0] })).toEqual(['info zone-colocation web']);
  });

  it('is no finding on a cluster of one node', async () => {
    expect(await failing([web(2, APART)], { cluster: [node('a1', { zone: 'a' })] })).toEqual([]);
  });
});

describe('budgets and rules', () => {
  it('warns of a budget for a workload that only the cluster has', async () => {
    const { findings } = await linted([budget('web', { minAvailable: 3 })], against(running(ON_EACH)));
    expect(findings).toMatchObject([{ rule: 'budget-blocks-drain', location: { field: 'spec.minAvailable' } }]);
  });

  it("warns of fewer replicas than the cluster's budget needs", async () => {
    const { findings } = await linted([web(2)], against(running(ON_EACH), budget('web', { minAvailable: 2 })));
    expect(findings).toMatchObject([{ rule: 'budget-blocks-drain', location: { field: 'spec.replicas' } }]);
  });

  it("warns of a budget that blocks at an autoscaler's minimum, if the change brings that", async () => {
    const [tight, workload] = [budget('web', { minAvailable: 1 }), running(ON_EACH, APART)];
    const sitesOf = async (manifests, ...objects) =>
      (await linted(manifests, against(workload, objects))).findings.map(
        ({ rule, location }) => `${rule} ${location.field}`,
      );
    expect(await sitesOf([autoscaler(1), tight])).toEqual(['budget-blocks-drain spec.minAvailable']);
    expect(await sitesOf([tight], autoscaler(1))).toEqual(['budget-blocks-drain spec.minAvailable']);
    expect(await sitesOf([autoscaler(1), tight], autoscaler(2), tight)).toEqual([
      'budget-blocks-drain spec.minReplicas',
    ]);
    expect(await sitesOf([autoscaler(1, 20), tight], autoscaler(1), tight)).toEqual([]);
    expect(await sitesOf([autoscaler(2), tight])).toEqual([]);
    expect(await told([autoscaler(1)], against(running(['a1']), tight))).toEqual([]);
    const metadata = { ...tight.metadata, annotations: { 'bayplan.io/ignore': 'budget-blocks-drain' } };
    expect(await sitesOf([autoscaler(1), { ...tight, metadata }])).toEqual([]);
  });

  it('warns of a budget that allows no eviction, whatever it covers', async () => {
    expect(await failing([budget('web', { maxUnavailable: 0 })], against(running(ON_EACH)))).toEqual([
      'budget-blocks-drain web',
    ]);
  });

  it('warns of a budget whose pods do not even run', async () => {
    const manifests = [web(2, needs('64')), budget('web', { maxUnavailable: 0 })];
    expect(await failing(manifests, against())).toEqual(['unschedulable web', 'budget-blocks-drain web']);
  });

  it('warns of a soft rule on a label that no node has', async () => {
    const manifests = [web(3, { topologySpreadConstraints: [spread('web', 'rack', 'ScheduleAnyway')] })];
    expect(await failing(manifests, against())).toContain('ineffective-rule web');
  });

  it('passes a term for a workload that only the cluster has', async () => {
    const manifests = [web(2, { affinity: hardAntiAffinity(term('db')) })];
    expect(await failing(manifests, against(deployed('db', ['a1'])))).toEqual([]);
  });
});

describe('what others pay', () => {
  it('tells of pods that are preempted', async () => {
    const cluster = against(priorityClass('high', 100), deployed('api', ON_EACH, { podSpec: needs('3') }));
    const manifests = [web(1, { priorityClassName: 'high', ...needs('3') })];
    expect(await failing(manifests, cluster)).toEqual(
      expect.arrayContaining(['preempts-pods web', 'unschedulable api']),
    );
  });

  it('does not mind placeholders', async () => {
    const spare = deployed('spare', ON_EACH, { podSpec: { ...needs('3'), priority: -10 } });
    const { findings, notes } = await linted([web(1, needs('3'))], against(spare));
    expect([...findings.filter(({ severity }) => severity !== 'info'), ...notes]).toEqual([]);
  });
});
