import { explanationSchema } from '@bayplan/api/explanation';
import { clusterInfo, finish, NotFoundError, runningOn } from '@bayplan/cluster';
import {
  hardAntiAffinity,
  needs,
  node,
  pinnedVolume,
  pod,
  recordOf,
  softAntiAffinity,
  spread,
  term,
  viewOf,
  ZONE,
} from '@bayplan/cluster/testing';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { describe, expect, test } from 'vitest';
import { explainPod } from '../src/explain';

const BOUND_AT = '2026-03-01T10:00:00.000Z';
const web = (spec?, name = 'web') => pod(name, { labels: { app: 'web' }, ...spec });
const filler = (nodeName, cpu, memory?) => pod(`filler-${nodeName}`, { nodeName, ...needs(cpu, memory) });
const taint = (key, effect = 'NoSchedule') => ({ taints: [{ key, effect }] });
const mounting = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };

async function explain(view, past?, wanted?) {
  const work = await explainPod(
    { view, past },
    { namespace: 'shop', name: 'web', ...wanted },
    DEFAULT_SCHEDULER_CONFIG,
  );
  const explanation = finish(work);
  expect(explanationSchema.parse(explanation)).toEqual(explanation);
  return explanation;
}

/** A history that holds one binding of shop/web. */
function bind(before, nodeName) {
  const bound = runningOn(before.get('Pod', 'shop', 'web'), nodeName);
  const today = before.fork();
  today.put(bound);
  const past = {
    lastSeen: async ({ name, uid = bound.uid }) => (name === bound.name && uid === bound.uid ? bound : undefined),
    bindingOf: async ({ uid }) =>
      uid === bound.uid ? { type: 'bound', seq: 7, time: Date.parse(BOUND_AT), pod: bound } : undefined,
    before: async (seq) => (seq === 7 ? before : undefined),
  };
  return { today, past, bound };
}

function recorded(nodeName, ...objects) {
  const { today, past } = bind(viewOf(objects), nodeName);
  return explain(today, past);
}

describe('a recorded binding', () => {
  test('says which score decided it', async () => {
    const affinity = softAntiAffinity(term('web'));
    const explanation = await recorded(
      'a',
      node('a'),
      node('b', taint('spare', 'PreferNoSchedule')),
      web({ nodeName: 'a' }, 'first'),
      web({ affinity }),
    );
    expect(explanation).toMatchObject({
      summary:
        'It went to a; b lost by 97 points: its PreferNoSchedule taint (spare) cost 300, more than anti-affinity gave (200).',
      decidingPlugin: 'TaintToleration',
      basis: 'recorded',
      boundAt: BOUND_AT,
      agreement: { outcome: 'agrees' },
    });
  });

  test.each([
    ['It went to a, the only node.', null, []],
    ['It went to a, which tied with b at 497 points; the scheduler breaks ties at random.', null, [node('b')]],
    [
      'It went to a, the only node that fitted: 2 nodes were ruled out by a lack of CPU and 1 by a cordon.',
      'NodeResourcesFit',
      [node('b'), filler('b', '4'), node('c'), filler('c', '4'), node('d', { unschedulable: true })],
    ],
  ])('%s', async (summary, decidingPlugin, others) => {
    expect(await recorded('a', node('a'), others, web())).toMatchObject({ summary, decidingPlugin });
  });

  test("keeps today's nodes out of the past, for a deleted pod too", async () => {
    const { today, past, bound } = bind(viewOf(node('a'), node('gone'), web()), 'a');
    today.put(recordOf(node('new')));
    today.remove(today.node('gone'));
    today.remove(bound);
    expect(await explain(today, past)).toMatchObject({
      status: 'deleted',
      node: 'a',
      nodes: [{ name: 'a' }, { name: 'gone' }],
      joinedLater: [{ name: 'new' }],
    });
    await expect(explain(today, past, { name: 'other' })).rejects.toThrow(NotFoundError);
  });

  test('tells pods of one name apart by UID', async () => {
    const { today, past, bound } = bind(viewOf(node('a'), web()), 'a');
    today.put(recordOf(web({ metadata: { uid: 'second' } })));
    expect(await explain(today, past)).toMatchObject({ uid: 'second', status: 'pending' });
    expect(await explain(today, past, { uid: bound.uid })).toMatchObject({ status: 'deleted', basis: 'recorded' });
  });

  test('falls back on today where the history no longer reaches', async () => {
    const { today, past } = bind(viewOf(node('a'), web()), 'a');
    expect(await explain(today, { ...past, before: async () => undefined })).toMatchObject({
      basis: 'current',
      agreement: null,
    });
  });

  test('credits no plugin for a pod that named its node', async () => {
    const today = viewOf(node('a', taint('gpu')), node('b'), web({ nodeName: 'a' }));
    const past = { bindingOf: async () => undefined, asCreated: async (created) => created };
    expect(await explain(today, past)).toMatchObject({
      summary: 'It was created with nodeName a, so no scheduler chose that node.',
      agreement: null,
    });
  });

  test('does not blame a volume that was made for the chosen node', async () => {
    const [volume, claim] = pinnedVolume('data', ZONE, 'east');
    claim.metadata.annotations['volume.kubernetes.io/selected-node'] = 'a';
    claim.spec.storageClassName = 'late';
    const late = { kind: 'StorageClass', metadata: { name: 'late' }, volumeBindingMode: 'WaitForFirstConsumer' };
    const madeAt = (creationTimestamp) =>
      recorded(
        'a',
        node('a', { zone: 'east' }),
        node('b', { zone: 'west' }),
        late,
        claim,
        { ...volume, metadata: { ...volume.metadata, creationTimestamp } },
        web({ ...mounting, metadata: { creationTimestamp: '2026-03-01T09:59:50Z' } }),
      );
    expect((await madeAt('2026-03-01T09:59:58Z')).best).toEqual(['a', 'b']);
    expect(await madeAt('2026-02-01T00:00:00Z')).toMatchObject({ best: ['a'], decidingPlugin: 'VolumeBinding' });
  });
});

describe('the self-check', () => {
  const uneven = [node('a'), filler('a', '3', '12Gi'), node('b')];

  test('admits a node that the model ranks lower, and suspects a burst only where there was one', async () => {
    const alone = await recorded('a', uneven, web());
    expect(alone).toMatchObject({ decidingPlugin: null, agreement: { outcome: 'disagrees' } });
    expect(alone.summary).toMatch(/^It went to a, although the model puts that node \d+ points behind b\.$/);
    expect(alone.agreement.message).not.toContain('burst');
    expect((await recorded('a', uneven, web(), web({}, 'twin'))).agreement.message).toContain(
      'a burst of bindings (1 other pod',
    );
  });

  test('is inconclusive for another scheduler', async () => {
    expect(await recorded('a', uneven, web({ schedulerName: 'volcano' }))).toMatchObject({
      summary:
        'The scheduler "volcano" put it on a, by rules that are not known; default-scheduler would have chosen b.',
      agreement: { outcome: 'inconclusive' },
    });
  });

  test('lets sampling excuse a low score, but not a refusal', async () => {
    const many = [uneven, Array.from({ length: 120 }, (_, i) => node(`n${i}`))];
    expect(await recorded('a', many, web())).toMatchObject({
      agreement: { outcome: 'inconclusive' },
      caveats: [{ code: 'sampled' }],
    });
    expect(await recorded('a', many, web(needs('2')))).toMatchObject({
      summary: 'It went to a, although in the model a has 3000m of 4000m CPU requested, and the pod asks for 2000m.',
      agreement: { outcome: 'disagrees' },
    });
  });
});

describe('a binding that was not recorded', () => {
  const at = (second) => `2026-03-01T10:00:${second}Z`;
  const scheduled = (second) => ({
    status: {
      phase: 'Running',
      conditions: [{ type: 'PodScheduled', status: 'True', lastTransitionTime: at(second) }],
    },
  });
  const born = (name, second, spec?) => node(name, { metadata: { creationTimestamp: at(second) }, ...spec });
  const subject = web({ nodeName: 'a', ...needs('3'), ...scheduled(30) });

  test('gives only what timestamps prove, and where it would go today', async () => {
    const view = viewOf(
      born('a', 10),
      born('same-second', 30),
      born('later', 31, { cpu: '32' }),
      born('full-before', 10),
      pod('older', { nodeName: 'full-before', ...needs('2'), ...scheduled(20) }),
      born('full-after', 10),
      pod('younger', { nodeName: 'full-after', ...needs('2'), ...scheduled(40) }),
      born('tainted', 10, { taints: [{ key: 'down', effect: 'NoExecute', timeAdded: at(20) }] }),
      subject,
    );
    const explanation = await explain(view);
    expect(explanation).toMatchObject({ basis: 'current', joinedLater: [{ name: 'later' }], agreement: null });
    expect(explanation.evidence).toEqual([
      'When it was bound, full-before had no room beside older pods that are still there, at their present sizes.',
      'When it was bound, later did not exist yet.',
      'When it was bound, tainted already had the taint down:NoExecute.',
    ]);
    expect(explanation.summary).toMatch(
      /^Its binding to a was not recorded; placed again today, it would go to later; a loses by/,
    );
  });

  test('claims nothing of ages where its own node is younger than the binding', async () => {
    const { joinedLater, evidence } = await explain(viewOf(born('a', 40), born('b', 40), subject));
    expect(joinedLater).toEqual([]);
    expect(evidence).toEqual([expect.stringContaining('a registered again')]);
  });

  test('is labelled approximate for another version', async () => {
    const view = viewOf(node('a'), subject);
    view.put(clusterInfo('v1.35.1', []));
    expect(await explain(view)).toMatchObject({
      model: { version: '1.35', approximate: true },
      caveats: [{ code: 'approximate-version' }],
    });
  });
});

describe('a pending pod', () => {
  test('gets a funnel, and the nearest misses first', async () => {
    const view = viewOf(
      node('a'),
      filler('a', '3900m'),
      node('b'),
      filler('b', '2100m'),
      node('c', taint('gpu')),
      node('d', taint('gpu')),
      filler('d', '4'),
      web(needs('2')),
    );
    expect(await explain(view)).toMatchObject({
      summary: 'No node fits: 2 nodes are ruled out by a lack of CPU and 2 by taints.',
      message: '0/4 nodes are available: 2 Insufficient cpu, 2 node(s) had untolerated taint(s).',
      funnel: [
        { plugin: 'TaintToleration', refused: 2, remaining: 2 },
        { plugin: 'NodeResourcesFit', refused: 2, remaining: 0, reasons: [{ reason: 'Insufficient cpu', nodes: 2 }] },
      ],
      nearestMisses: ['b', 'a', 'c'],
      remedies: [
        { message: 'Lower its total CPU request from 2000m to 1900m.', node: 'b', feasibleNodes: 1 },
        { message: 'Tolerate the taint gpu:NoSchedule.', node: 'c' },
        { message: 'Add a node like b.' },
      ],
    });
  });

  const zonal = { topologySpreadConstraints: [spread('web', ZONE)] };
  const repelling = (name) => pod(name, { nodeName: 'a', affinity: hardAntiAffinity(term('web', ZONE)) });

  test.each([
    [['Uncordon a.'], {}, [node('a', { unschedulable: true, ...taint('node.kubernetes.io/unschedulable') })]],
    [
      ['Mend a, so that it loses the taint node.kubernetes.io/disk-pressure.'],
      {},
      [node('a', taint('node.kubernetes.io/disk-pressure'))],
    ],
    [[], {}, [node('a', taint('node-role.kubernetes.io/control-plane'))]],
    [['Lower its total memory request from 2Gi to 1907Mi.'], needs('1', '2Gi'), [node('a', { memory: '2G' })]],
    [['Free 1900m of requested CPU on a.', 'Add a node like a.'], needs('2'), [node('a'), filler('a', '3900m')]],
    [['Free 1 pod slot on a.', 'Add a node like a.'], {}, [node('a', { pods: '1' }), filler('a', '1')]],
    [['Drop disk=ssd from its nodeSelector.'], { nodeSelector: { disk: 'ssd' } }, [node('a')]],
    [['Provide the claim data, bound to a volume that a can mount.'], mounting, [node('a'), node('b')]],
    [[], mounting, [node('a', { zone: 'east' }), pinnedVolume('data', ZONE, 'west')]],
    [
      ['Move shop/x out of east and move shop/y out of east.'],
      {},
      [node('a', { zone: 'east' }), repelling('x'), repelling('y')],
    ],
    [
      ['Make its podAntiAffinity on kubernetes.io/hostname preferred instead of required.', 'Add a node like a.'],
      { affinity: hardAntiAffinity(term('web')) },
      [node('a'), web({ nodeName: 'a' }, 'first')],
    ],
    [
      [
        `Set nodeTaintsPolicy: Honor on its spread over ${ZONE}.`,
        `Raise maxSkew over ${ZONE} from 1 to 2.`,
        'Tolerate the taint gpu:NoSchedule.',
      ],
      zonal,
      [node('a', { zone: 'east' }), web({ nodeName: 'a' }, 'first'), node('b', { zone: 'west', ...taint('gpu') })],
    ],
  ])('is offered %j', async (messages, spec, objects) => {
    const view = viewOf(objects, web(spec));
    const { revision } = view;
    expect((await explain(view)).remedies.map(({ message }) => message)).toEqual(messages);
    expect(view.revision).toBe(revision);
  });

  test("is told that its sibling's copy of a rule would still keep it off", async () => {
    const affinity = hardAntiAffinity(term('web'));
    const { remedies } = await explain(viewOf(node('a'), web({ nodeName: 'a', affinity }, 'first'), web({ affinity })));
    expect(remedies.map(({ message }) => message)).toEqual([
      'Add a node like a.',
      'Make its podAntiAffinity on kubernetes.io/hostname preferred instead of required, also in the running pods that have the same rule.',
    ]);
  });

  test.each([
    [
      'It is held by the scheduling gate example.com/quota; once released, it would go to a, the only node.',
      { schedulingGates: [{ name: 'example.com/quota' }] },
    ],
    [
      `It waits for the scheduler "volcano"; by default-scheduler's rules, it would go to a, the only node.`,
      { schedulerName: 'volcano' },
    ],
    ['No node fits: it cannot mount the claim data, which does not exist.', mounting],
    [
      'The scheduler refused it at its last try, but the model finds room: it would go to a, the only node.',
      { status: { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '0/0' }] } },
    ],
  ])('%s', async (summary, spec) => {
    expect((await explain(viewOf(node('a'), web(spec)))).summary).toBe(summary);
  });
});
