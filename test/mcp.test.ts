import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { deployed, namespace, needs, node, pod } from '@bayplan/cluster/testing';
import { BayplanServer, runBayplan, scratch } from './support';
import { McpClient } from './support/mcp';

const STACKED = 'node-colocation:shop:Deployment:web';
const TOKEN = 'bayplan_for-the-test';
const headers = { authorization: `Bearer ${TOKEN}` };

const manual = readFileSync(new URL('../docs/mcp.md', import.meta.url), 'utf8');
const [local, call, answer, remote] = [...manual.matchAll(/```\w+\n(.*?)\n```/gs)].map(([, block]) => block);

const folder = scratch();
const file = join(folder, 'cluster.json');
const evicted = pod('old', {
  nodeName: 'b',
  status: { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: memory.' },
});
const objects = [
  namespace('shop'),
  node('a'),
  node('b'),
  deployed('web', ['a', 'a']),
  pod('huge', needs('900')),
  evicted,
].flat();
writeFileSync(file, JSON.stringify(objects));

let server;
const clients = {};
beforeAll(async () => {
  const { url } = JSON.parse(remote).mcpServers.bayplan;
  const hash = `sha256:${createHash('sha256').update(TOKEN).digest('hex')}`;
  const config = { publicUrl: url.replace(/mcp$/, ''), access: { tokens: [{ name: 'bot', role: 'viewer', hash }] } };
  server = await BayplanServer.start({ args: ['-f', file], config, headers });
  clients.http = await McpClient.overHttp(server.url + new URL(url).pathname, headers);
  clients.file = await McpClient.overStdio(JSON.parse(local).mcpServers.bayplan.args, { cwd: folder });
  clients.server = await McpClient.overStdio(['mcp', '--server', server.url], { env: { BAYPLAN_TOKEN: TOKEN } });
});
afterAll(async () => {
  await Promise.all(Object.values(clients).map((client) => client.close()));
  await server?.stop();
});

describe.each(['http', 'file', 'server'])('the tools, by %s', (way) => {
  const text = (...args) => clients[way].text(...args);

  it('are those of the manual, with their arguments, and all read-only', async () => {
    const { tools } = await clients[way].listTools();
    const rows = [...manual.matchAll(/^\| `(\w+)` .*\|(.*)\|$/gm)];
    expect(tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)])).toEqual(
      rows.map(([, name, takes]) => [name, [...takes.match(/(?<=`)\w+(?=`)/g), 'cluster']]),
    );
    expect(tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual(Array(5).fill(true));
  });

  it('say what is at risk, with the commands that the API gives', async () => {
    const { fixes } = await server.get(`findings/${STACKED}`);
    expect(await text('what_is_at_risk', { namespace: 'shop' })).toContain(`: ${STACKED}`);
    const inFull = await text('what_is_at_risk', { finding: STACKED });
    expect(inFull.match(/kubectl .*/g)).toEqual(fixes.slice(0, 3).map(({ command }) => command));
  });

  it('say why a pod is on its node, or on none', async () => {
    const [{ name }] = await server.all('pods', { node: 'a' });
    expect(await text('why_is_pod_here', { pod: `shop/${name}` })).toMatch(/bound to a\b.*fits on 2 of 2 nodes/s);
    expect(await text('why_is_pod_here', { pod: 'shop/huge' })).toMatch(/is pending.*2 Insufficient cpu.*900 cores/s);
  });

  it('say who removed a pod', async () => {
    expect(await text('who_removed_pod', { pod: 'shop/old' })).toMatch(/1 removal.*shop\/old on b: .*Actor: kubelet/s);
  });

  it("answer the manual's what-if as it says", async () => {
    const { name, arguments: input } = JSON.parse(call);
    expect((await text(name, input)).split('\n')).toEqual(expect.arrayContaining(answer.split('\n')));
  });

  it('give the plan', async () => {
    const { steps } = await server.get('plan', { findings: STACKED });
    const told = await text('plan_fixes', { findings: [STACKED] });
    expect(told.match(/kubectl .*/g)).toEqual(steps.map(({ command }) => command));
  });

  it.each([
    ['what_is_at_risk', { namespace: 'shp' }, /no namespace "shp".*shop/],
    ['plan_fixes', { namespaceSelector: 'team=none' }, /team=none/],
    ['what_is_at_risk', { namespce: 'shop' }, /Unrecognized key: "namespce"/],
    ['what_is_at_risk', { finding: 'node-colocation:shop:Deployment:gone' }, /does not hold now/],
    ['what_is_at_risk', { cluster: 'prod' }, /no cluster "prod"/],
    ['what_is_at_risk', { at: 'yesterday' }, /RFC 3339/],
    ['what_is_at_risk', { at: '2020-01-01T00:00:00Z' }, /history/],
    ['why_is_pod_here', { pod: 'huge' }, /NAMESPACE\/NAME/],
    ['why_is_pod_here', { pod: 'shop/hug' }, /no pod "shop\/hug".*shop\/huge/],
    ['who_removed_pod', { node: 'c' }, /has no node "c"/],
    ['what_if', { steps: [{ type: 'apply', manifest: 'a: [' }] }, /line 1|line 2/],
  ])('%s refuses %j', async (name, input, cause) => {
    const told = await text(name, input);
    expect(told).toMatch(/^error: /);
    expect(told).toMatch(cause);
  });

  it('have sent nothing but the protocol', () => {
    expect(clients[way].faults).toEqual([]);
  });
});

describe('bayplan mcp', () => {
  it('reads its source anew for each call', async () => {
    onTestFinished(() => writeFileSync(file, JSON.stringify(objects)));
    writeFileSync(file, JSON.stringify([node('a'), node('b'), deployed('web', ['a', 'b'])].flat()));
    expect(await clients.file.text('what_is_at_risk')).not.toContain(STACKED);
  });

  it('does not take the protocol for a cluster', async () => {
    expect(await runBayplan(['mcp', '-f', '-'])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/needs a path/),
    });
  });
});

describe('/mcp', () => {
  const post = (body, more) =>
    server.fetch('/mcp', {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...more },
      body: JSON.stringify(body),
    });
  const request = (id, params) => ({ jsonrpc: '2.0', id, method: 'tools/call', params });
  const risks = request(1, { name: 'what_is_at_risk' });

  it('is behind the guard', async () => {
    expect((await post(risks, { authorization: 'Bearer wrong' })).status).toBe(401);
    expect((await post(risks, { origin: 'https://other.example' })).status).toBe(403);
  });

  it('answers a session that another replica began, with the usual headers', async () => {
    const response = await post(risks, { 'mcp-session-id': 'from-elsewhere' });
    expect(response.headers.get('x-content-type-options')).toBe('nosniff');
    expect(await response.text()).toContain(STACKED);
  });

  it("ends a call that is cancelled, and not another session's of the same number", async () => {
    const grow = (count) => [
      { type: 'add-nodes', like: 'a', count },
      { type: 'scale', workload: { namespace: 'shop', name: 'web' }, replicas: count * 10 },
    ];
    const begin = (session, count) =>
      post(request(7, { name: 'what_if', arguments: { steps: grow(count) } }), { 'mcp-session-id': session });
    const [cancelled, other] = [await begin('one', 1000), await begin('two', 10)];
    const cancellation = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 7 } };
    expect((await post(cancellation, { 'mcp-session-id': 'one' })).status).toBe(202);
    expect(await cancelled.text()).not.toContain('data:');
    expect(await other.text()).toContain('Verdict: unharmed');
    expect(server.log).not.toMatch(/failed/);
  });
});
