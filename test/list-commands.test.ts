import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { deployed, node } from '@bayplan/cluster/testing';
import { bayplanJson, BayplanServer, runBayplan, scratch } from './support';
import { McpClient } from './support/mcp';

const STACKED = 'node-colocation:payments:Deployment:checkout';

let server, viewer, operator;
beforeAll(async () => {
  [viewer, operator] = await Promise.all(
    ['viewer', 'operator'].map((role) => bayplanJson(['token', role, '--role', role])),
  );
  server = await BayplanServer.start({
    args: ['--demo'],
    config: { access: { tokens: [viewer, operator].map(({ name, role, hash }) => ({ name, role, hash })) } },
    headers: { authorization: `Bearer ${viewer.token}` },
  });
});
afterAll(() => server?.stop());

const as = ({ token }) => ({ env: { BAYPLAN_SERVER: server.url, BAYPLAN_TOKEN: token } });
const run = (line, caller = viewer) => runBayplan(line.split(' '), as(caller));
const json = (line, caller = viewer) => bayplanJson(line.split(' '), as(caller));
const refusal = (cause) => ({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });

describe('bayplan findings', () => {
  const file = join(scratch(), 'cluster.json');
  const singles = Array.from({ length: 35 }, (_, index) => deployed(`app-${index}`, ['b']));
  writeFileSync(file, JSON.stringify([node('a'), node('b'), deployed('web', ['a', 'a']), singles].flat(2)));

  it('prints the worst of a file, and says that there are more', async () => {
    const { status, stdout } = await run(`findings -f ${file}`);
    expect([status, stdout.match(/^(CRITICAL|WARNING|INFO) /gm).length]).toEqual([0, 30]);
    expect(stdout).toMatch(/^CRITICAL node-colocation:shop:Deployment:web\n.*1 critical.*--limit all/s);
  });

  it('shows one finding of a file in full, or what became of its subject', async () => {
    expect((await run(`findings node-colocation:shop:Deployment:web -f ${file}`)).stdout).toMatch(
      /Cause: .*Fixes.*1\. .*kubectl .*2\. /s,
    );
    expect(await run(`findings node-colocation:shop:Deployment:app-1 -f ${file}`)).toMatchObject(
      refusal(/no finding.*1 of 1 replica ready/),
    );
  });

  it("gives a server's, filtered, at a past instant", async () => {
    const at = new Date(Date.now() - 6 * 3_600_000).toISOString();
    const expected = await server.all('findings', { at, exactSeverity: 'warning', sort: 'rule', details: false });
    const { items, counts } = await json(`findings --at ${at} --exact-severity warning --sort rule --limit all`);
    expect(expected.length).toBeGreaterThan(1);
    expect([items, counts.total]).toEqual([expected, expected.length]);
    expect(await json(`findings ${STACKED}`)).toMatchObject({ id: STACKED, detailed: true });
  });

  it('does not pass a mistyped namespace off as a sound one', async () => {
    expect((await run('findings -n paymnts')).stderr).toMatch(/"paymnts". The nearest are payments/);
  });
});

describe('bayplan events', () => {
  it('gives the newest events of a recent time, and warns that there are more', async () => {
    const { stdout, stderr } = await run('events --since 12h --type pod-bound --limit 3 -o json');
    const { items } = JSON.parse(stdout);
    expect(items).toEqual(
      (await server.get('events', { type: 'pod-bound', order: 'newest', limit: 3, to: items[0].time })).items,
    );
    expect(Date.now() - Date.parse(items[2].time)).toBeLessThan(12 * 3_600_000);
    expect(stderr).toContain('There may be older events');
  });

  it('refuses a name that nothing ever had, and to run without a server', async () => {
    expect(await run('events --node nowhere')).toMatchObject(refusal(/history has the node "nowhere"/));
    expect(await run('events --type rolout')).toMatchObject(refusal(/nearest are rollout/));
    expect(await runBayplan(['events'])).toMatchObject(refusal(/needs --server/));
  });
});

describe('bayplan silences', () => {
  const add = 'silences add --workload payments/checkout --duration 2h --comment Moving';

  it('lets a viewer preview one, and only an operator add and end it', async () => {
    expect((await run(`${add} --dry-run`)).stdout).toMatch(new RegExp(`${STACKED}.*nothing was silenced`, 's'));
    expect(await run(add)).toMatchObject(refusal(/operator/));
    expect(await server.all('silences')).toEqual([]);

    const { silence } = await json(add, operator);
    expect(silence).toMatchObject({ match: { workload: 'payments/Deployment/checkout' }, createdBy: 'operator' });
    expect((await run('silences')).stdout).toMatch(new RegExp(`${silence.id} +active.*operator +Moving`));
    expect(await json(`silences end ${silence.id}`, operator)).toMatchObject({ state: 'expired' });
    expect(await json('silences')).toEqual({ items: [], total: 0 });
  });

  it.each([
    ['', /Say what to silence/],
    [' --namespace=', /namespace: Expected/],
  ])('never silences the whole cluster by mistake: add%s', async (flags, cause) => {
    expect(await run(`silences add --duration 1h --comment x${flags}`, operator)).toMatchObject(refusal(cause));
  });
});

it('bayplan mcp answers from the history', async () => {
  const client = await McpClient.overStdio(['mcp'], as(viewer));
  onTestFinished(() => client.close());
  const [{ pod, time, node: home, message }] = await server.all('removals', { actor: 'karpenter' });
  const key = `${pod.namespace}/${pod.name}`;
  expect(await client.text('who_removed_pod', { pod: key })).toContain(`${key} on ${home}: ${message}`);
  expect(await client.text('why_is_pod_here', { pod: key })).toContain(`${key} is deleted. It was bound to ${home}`);
  const at = new Date(Date.parse(time) - 1000).toISOString();
  expect(await client.text('why_is_pod_here', { pod: key, at })).toContain(`${key} was bound to ${home}`);
});
