import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { deployed, needs, node } from '@bayplan/cluster/testing';
import { bayplanJson, BayplanServer, freePort, runBayplan, scratch } from './support';

const metrics = { apiVersion: 'metrics.k8s.io/v1beta1', timestamp: '2026-01-05T10:00:00Z' };
const usage = { cpu: '250m', memory: '100Mi' };
const items = [
  node('a'),
  node('b'),
  ...deployed('web', ['a', 'b'], { podSpec: needs('1', '1Gi') }),
  { ...metrics, kind: 'NodeMetrics', metadata: { name: 'a' }, usage },
  {
    ...metrics,
    kind: 'PodMetrics',
    metadata: { namespace: 'shop', name: 'web-abc12-0' },
    containers: [{ name: 'main', usage }],
  },
];

describe('capacity and usage of a file', () => {
  const file = join(scratch(), 'cluster.json');
  const config = join(scratch(), 'bayplan.yaml');
  let server: BayplanServer;
  beforeAll(async () => {
    writeFileSync(file, JSON.stringify({ kind: 'List', items }));
    const prices = { currency: 'EUR', resources: [{ coreHourly: 0.02, gibHourly: 0.005 }] };
    writeFileSync(config, JSON.stringify({ prices }));
    server = await BayplanServer.start({ args: ['-f', file, '--config', config] });
  });
  afterAll(() => server?.stop());

  it.each([
    ['cost', { overview: { totals: { nodes: 233.6, idle: 197.1 } }, items: [{ cost: 36.5, pods: 2 }] }],
    ['capacity', { cluster: { cpuMillis: { used: 250, measured: 4000 } }, usageBasis: { source: 'reading' } }],
    ['capacity --nodes', { items: [{ cpuMillis: { used: 250 } }, { cpuMillis: { used: null } }] }],
    [
      'capacity --consolidate',
      { emptied: [{ node: 'a', moves: [{ toNode: 'b' }] }], money: { monthly: -116.8, currency: 'EUR' } },
    ],
    ['capacity --scale-down', { items: [{ node: 'a', mayGo: false, verdict: 'no-autoscaler' }, { node: 'b' }] }],
    ['capacity --scale-down --node b', { items: [{ node: 'b', autoscaler: null }] }],
    ['capacity --headroom shop/deployment/web', { fits: 6 }],
    ['usage', { usageBasis: { source: 'reading' }, cluster: { waste: { cpuMillis: 1500 }, recommendations: 0 } }],
    ['usage shop/web', { patch: null, containers: [{ coverage: null, cpuMillis: { peak: 250 } }] }],
    ['usage --node a', { pods: [{ cpuMillis: { used: 250, contended: 4000 }, eviction: { rank: 1 } }] }],
  ])('`%s` is the same from the file and from a server', async (line, expected) => {
    const ask = (...source) => bayplanJson([...line.split(' '), ...source, '-o', 'json']);
    const [local, remote] = await Promise.all([ask('-f', file, '--config', config), ask('--server', server.url)]);
    expect(local).toMatchObject(expected);
    expect(remote).toEqual(local);
  });

  it('answers without money where the Prometheus with its prices is down, and says so', async () => {
    const down = ['-f', file, '--prometheus-url', `http://127.0.0.1:${await freePort()}`];
    const { status, stdout, stderr } = await runBayplan(['capacity', '--consolidate', '-o', 'json', ...down]);
    expect([status, Object.keys(JSON.parse(stdout))]).toEqual([0, expect.not.arrayContaining(['money'])]);
    expect(stderr).toContain('Prices could not be read');
    expect(await runBayplan(['cost', '-f', file])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('There are no prices'),
    });
  });

  it('has no past', async () => {
    expect((await server.fetch('capacity/series')).status).toBe(400);
    const outcome = await runBayplan(['usage', '-f', file, '--period', '1d']);
    expect(outcome).toMatchObject({ status: 2, stderr: expect.stringContaining('--period needs --server') });
  });
});

describe('a partial dump', () => {
  const file = join(scratch(), 'partial.json');
  const others = deployed('api', ['a', 'b', 'b'], { namespace: 'payments' }).filter(({ kind }) => kind !== 'Pod');
  const crowded = [node('a'), node('b'), ...deployed('web', ['a', 'a'])];
  beforeAll(() => writeFileSync(file, JSON.stringify({ kind: 'List', items: [...crowded, ...others] })));

  it.each([
    'capacity',
    'capacity --nodes',
    'capacity --consolidate',
    'capacity --headroom shop/web',
    'simulate --drain b',
    'check',
  ])('is named as one by `%s`, with no good verdict', async (line) => {
    const { stdout } = await runBayplan([...line.split(' '), '-f', file]);
    expect(stdout.replaceAll(/\s+/g, ' ')).toContain(
      'partial dump: it has workloads of the namespace payments, but none',
    );
  });
});
