import { describe, expect, it } from 'vitest';
import { failureMatrix, simulate } from '@bayplan/analysis/simulation';
import { zoneLosses, zoneOutlooks } from '@bayplan/analysis/survival';
import { simulationSchema } from '@bayplan/api/simulation';
import { budget, daemons, deployed, needs, node, pinnedVolume, stateful, ZONE } from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { configuredPool, groupNode, nodeClaim, nodePool, poolNode, viewNow } from '../../simulator/test/pools';
import { filler } from './explaining';
import { refuse } from './judging';
import { drain, restart, runOn } from './what-if';

const loseA = { type: 'lose-zone', name: 'a' };
const large = { podSpec: needs('3') };
const apps = [deployed('web', ['a1'], large), deployed('api', ['b1'], large), daemons('agent', ['a1', 'b1'])];
const owned = [poolNode('a1'), poolNode('b1'), apps];
const described = [owned, nodePool('general'), nodeClaim('first', 90, { nodeName: 'b1', tookMinutes: 2 })];

describe('a lost zone', () => {
  it('runs again once a node has come, and says how long that takes', () => {
    const answer = runOn(viewNow(described), loseA);
    expect(simulationSchema.parse(answer)).toEqual(answer);
    expect(answer).toMatchObject({
      verdict: 'interrupted',
      nodeStartupSeconds: 120,
      nodesAdded: [{ pool: 'general', zone: 'b', instanceType: 'medium', capacityType: 'on-demand' }],
    });
    expect(answer.summary).toContain(
      '1 pod lands on a new node, and runs once Karpenter has added 1 node (1 medium in general). The one node that was timed here took 2m. The cloud may have no capacity.',
    );
    expect(answer.pods.filter(({ onNewNode }) => onNewNode).map(({ workload }) => workload.name)).toEqual(['web']);
  });

  it('is an outage with the autoscalers off, and says that they are', () => {
    const answer = finish(
      simulate(viewNow(described), [loseA], DEFAULT_SCHEDULER_CONFIG, undefined, { autoscalers: false }),
    );
    expect(answer).toMatchObject({ verdict: 'outage', nodesAdded: [] });
    expect(answer.notes.join(' ')).toContain('switched off');
  });

  it('cannot be told from nodes alone, and can once their pool is configured', () => {
    const answer = runOn(viewNow(owned), loseA);
    expect(answer).toMatchObject({ verdict: 'unknown', worstCase: 'outage', nodesAdded: [] });
    expect(answer.workloads[0]).toMatchObject({ name: 'web', stranded: 1, mayGetNode: 1 });
    expect(answer.summary).toMatch(
      /^Nodes may come for 1 pod that fits nowhere, and Bayplan cannot tell: .* Without them, shop\/web/,
    );
    expect(runOn(viewNow(owned, configuredPool('general', 3)), loseA).verdict).toBe('interrupted');
    const full = runOn(viewNow(owned, configuredPool('general', 2)), loseA);
    expect(full.verdict).toBe('outage');
    expect(full.pods[0].reason).toContain('No node will come: the pool general is at its maximum of 2 nodes.');
  });

  it('is an outage where no autoscaler shows, with a note that one may be out of sight', () => {
    const answer = runOn(viewNow(node('a1', { zone: 'a' }), node('b1', { zone: 'b' }), apps), loseA);
    expect(answer.verdict).toBe('outage');
    expect(answer.notes.join(' ')).toContain('No node autoscaler was found');
  });

  it('gets no node for a volume that is there, even once the lost node is deleted', () => {
    const db = [stateful('db', ['a1'], { claims: true }), pinnedVolume('data-db-0', ZONE, 'a')];
    const { pods } = runOn(viewNow(described, db), loseA);
    expect(pods.find(({ name }) => name === 'db-0').reason).toContain('could take it only in a, which is down');
  });

  it('does not take a node that is on its way for one that is there', () => {
    const waiting = deployed('late', [null], { podSpec: needs('1100m') }).map(refuse);
    const small = [deployed('web', ['a1'], { podSpec: needs('2') }), filler('a1', '2'), filler('b1', '4')];
    const answer = runOn(
      viewNow(poolNode('a1'), poolNode('b1'), nodePool('general'), nodeClaim('b2', 1), small, waiting),
      loseA,
    );
    expect(answer.nodesAdded.map(({ name }) => name)).toEqual(['b2']);
    expect(answer.workloads.find(({ name }) => name === 'web').onNewNodes).toBe(1);
  });

  it('counts in the matrix and in the overview', () => {
    const { items } = finish(failureMatrix(viewNow(described), DEFAULT_SCHEDULER_CONFIG));
    expect(items.map(({ verdict, newNodes }) => `${verdict} ${newNodes}`)).toEqual(Array(4).fill('interrupted 1'));
    const [zone] = zoneOutlooks(finish(zoneLosses(viewNow(described), DEFAULT_SCHEDULER_CONFIG, undefined)));
    expect(zone.message).toContain('Autoscalers have to add 1 node');
  });
});

describe('what waits for a pod that needs a node', () => {
  const pair = [deployed('web', ['a1', 'a1'], { podSpec: needs('2') }), budget('web', { maxUnavailable: 1 })];

  it.each([
    ['a drain', drain('a1')],
    ['a rollout', restart('web')],
  ])('is not sure to be blocked where a node may come: %s', (_, step) => {
    const verdictWith = (...objects) => runOn(viewNow(pair, objects), step);
    expect(verdictWith(node('a1')).verdict).toBe('blocked');
    expect(verdictWith(poolNode('a1'))).toMatchObject({ verdict: 'unknown', worstCase: 'blocked' });
    expect(verdictWith(poolNode('a1'), nodePool('general')).verdict).toBe('unharmed');
  });
});

describe('a pool that is replaced', () => {
  const GROUP = 'eks.amazonaws.com/nodegroup';
  const view = (podSpec) =>
    viewNow(groupNode('a1', 'blue'), configuredPool('blue', 9), deployed('web', ['a1', 'a1'], { podSpec }));
  const replace = (patch) => ({ type: 'replace-pool', name: 'blue', patch });

  it('does not grow back for the pods that are pinned to its old name', () => {
    const answer = runOn(
      view({ nodeSelector: { [GROUP]: 'blue' } }),
      replace({ metadata: { labels: { [GROUP]: 'green' } } }),
    );
    expect(answer).toMatchObject({ verdict: 'outage', nodesAdded: [] });
  });

  it('gets the new taint from Karpenter too, and so has no node for a pod that does not tolerate it', () => {
    const tainting = replace({ spec: { taints: [{ key: 'own', effect: 'NoSchedule' }] } });
    for (const pool of [nodePool('blue'), []]) {
      const answer = runOn(viewNow(poolNode('a1', 'blue'), pool, deployed('web', ['a1'])), tainting);
      expect(answer).toMatchObject({ verdict: 'outage', nodesAdded: [] });
    }
  });

  it('grows by nodes of the new size where it keeps its name', () => {
    const answer = runOn(view(needs('2')), replace({ status: { allocatable: { cpu: '2' } } }));
    expect(answer.nodesAdded).toHaveLength(1);
    expect(answer.after).toMatchObject({ nodes: 2, pendingPods: 0, allocatable: { cpuMillis: 4000 } });
  });
});
