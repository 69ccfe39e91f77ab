// Fills other namespaces and another cluster with marker names, asks everything, and finds no marker.
import { io } from 'socket.io-client';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { feedEventSchemas } from '@bayplan/api/feed';
import { incidentMarkdown } from '@bayplan/api/incident-markdown';
import { QUESTION_NAMES, questionNamed } from '@bayplan/api/questions';
import { reportAsMarkdown } from '@bayplan/api/report-markdown';
import { routeOf } from '@bayplan/api/routes';
import { pinnedVolume, pod } from '@bayplan/cluster/testing';
import { until } from './support';
import { askingsFor, MISTYPED, PROBES, TOOLS, WHAT_IFS } from './support/marker-questions';
import {
  ask,
  clearStage,
  get,
  headersOf,
  known,
  markersIn,
  oneCluster,
  past,
  prod,
  server,
  setStage,
  silence,
  sre,
  team,
  viewer,
} from './support/marker-stage';
import { McpClient } from './support/mcp';
import { GONE, goneTeam, MARKER, theirs, THEIRS } from './support/two-teams';

beforeAll(setStage);
afterAll(clearStage);

/** The SRE need not see a marker in these: they name nothing of a namespace, only shop's, or only the worst alert. */
const PLAIN =
  /^(\/me|.*\/sign-(in|out)|alert-marks|\/config-status|summary|map|nodes|nodes\/\{name\}|capacity(\/(nodes|series|drains))?|pods\/\{namespace\}\/\{name\}|workloads\/.*|usage\/savings|\w+ silences.*)$/;

it('covers every route of the OpenAPI document', async () => {
  const { paths } = await (await fetch(`${server.url}/api/openapi.json`)).json();
  const documented = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const covered = Object.keys(askingsFor(known)).map(routeOf);
  expect(covered.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(documented.sort());
});

it.each(QUESTION_NAMES)('%s gives the team no marker', async (name) => {
  const { query, answer: schema } = questionNamed(name);
  const keys = Object.keys(query?.shape ?? {});
  const askings = askingsFor(known)[name];
  const variants = [
    ...askings,
    ...(keys.includes('at')
      ? askings.slice(0, name.endsWith('explanation') ? undefined : 1).map((asking) => ({ ...asking, at: past }))
      : []),
    ...(keys.includes('cursor') ? [{ ...askings.at(-1), limit: 2 }] : []),
  ];
  const [leaks, statuses] = [[], new Set()];
  let seenBySre = 0;
  for (let asking of variants) {
    // First, so that whatever can be cached is.
    seenBySre += markersIn((await ask(sre, name, asking)).answer).length;
    while (asking) {
      const { status, answer } = await ask(team, name, asking);
      statuses.add(status);
      leaks.push(...markersIn(answer).map((text) => `${JSON.stringify(asking).slice(0, 80)}: ${text}`));
      expect(status < 300 ? schema.safeParse(answer).error : undefined).toBeUndefined();
      asking = asking.limit && answer.next && { ...asking, cursor: answer.next };
    }
  }
  expect(leaks.slice(0, 5)).toEqual([]);
  expect(Math.min(...statuses)).toBeLessThan(300);
  expect(Math.max(...statuses)).toBeLessThan(500);
  expect(seenBySre > 0 || PLAIN.test(name), 'the SRE sees markers').toBe(true);
});

it.each(MISTYPED)('offers only its own near names for %s %j', async (name, asking) => {
  const { answer } = await ask(team, name, asking);
  expect(markersIn(answer)).toEqual([]);
  expect(JSON.stringify(answer)).not.toMatch(/(another|other) team/);
});

it('answers the same whether or not a name of another team exists', async () => {
  const steady = (answer) => JSON.stringify(answer).replaceAll(/\d{4}-[\d:T.-]+Z/g, '');
  for (const probe of PROBES) {
    const real = await ask(team, ...probe(THEIRS, 'zqx-api'));
    const invented = await ask(team, ...probe('zqx-meat', 'zqx-ipa'));
    expect(steady(real)).toBe(steady(invented).replaceAll('zqx-meat', THEIRS).replaceAll('zqx-ipa', 'zqx-api'));
  }
  const [alert] = (await get(sre, 'alerts', { namespace: THEIRS })).items;
  const [theirSilence] = (await get(sre, 'silences')).items.filter(({ match }) => match.namespace === THEIRS);
  expect((await ask(team, 'alerts/{id}', { id: alert.id })).status).toBe(404);
  expect((await ask(team, 'DELETE silences/{id}', { id: theirSilence.id })).status).toBe(404);
});

it('treats a cluster that a caller may not see as one that does not exist', async () => {
  for (const name of ['/clusters', '/fleet'])
    expect((await get(oneCluster, name)).items).toMatchObject([{ name: 'prod' }]);
  for (const name of ['summary', '/clusters/{cluster}']) {
    const { status, answer } = await ask(oneCluster, name, { cluster: 'zqx-cluster' });
    expect([status, answer.detail]).toEqual([404, 'There is no cluster "zqx-cluster". The nearest is prod.']);
  }
  expect((await get(oneCluster, 'receivers')).items.map(({ name }) => name)).not.toContain('zqx-by-cluster');
});

it("counts only the team's alerts in the time axis' marks", async () => {
  const [{ count }] = (await get(team, 'alert-marks', { from: '2020-01-01T00:00:00Z', buckets: 1 })).items;
  const fired = (await get(sre, 'alerts')).items.filter(({ firedAt }) => firedAt);
  expect(fired.some(({ finding }) => finding.namespace === THEIRS)).toBe(true);
  expect(count).toBeLessThanOrEqual(fired.filter(({ finding }) => finding.namespace === 'shop').length);
});

it('gives /metrics only to a caller who sees everything', async () => {
  const scrape = (caller) => fetch(`${server.url}/metrics`, { headers: headersOf(caller) });
  expect(await (await scrape(sre)).text()).toContain(MARKER);
  for (const caller of [team, oneCluster]) expect((await scrape(caller)).status).toBe(403);
});

it('writes no marker in Markdown', async () => {
  const textsFor = async (caller) => {
    const [{ id }] = (await get(caller, 'incidents')).items.filter(({ scope }) => scope.type !== 'workload');
    return [
      reportAsMarkdown(await get(caller, 'report'), 'prod'),
      incidentMarkdown(await get(caller, 'incidents/{id}', { id })),
    ];
  };
  expect((await textsFor(sre)).filter((text) => text.includes(MARKER))).toHaveLength(2);
  expect(markersIn(await textsFor(team))).toEqual([]);
});

it('gives no marker through any MCP tool', async () => {
  const connect = (caller) => McpClient.overHttp(`${server.url}/mcp`, headersOf(caller));
  const [whole, own] = [await connect(sre), await connect(team)];
  onTestFinished(async () => void (await Promise.all([whole.close(), own.close()])));
  const { tools } = await own.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual(Object.keys(TOOLS).sort());
  for (const [name, calls] of Object.entries(TOOLS)) {
    const callAll = async (client, more) => {
      const results = [];
      for (const given of calls) results.push(await client.callTool({ name, arguments: { ...given, ...more } }));
      return results;
    };
    expect(markersIn(await callAll(whole, { cluster: 'prod' })), name).not.toEqual([]);
    const results = await callAll(own);
    expect(results.filter(({ isError }) => isError)).toEqual([]);
    expect(markersIn(results)).toEqual([]);
  }
});

describe("the team's own workloads", () => {
  it("have the SRE's findings, causes and fixes", async () => {
    const essence = ({ id, severity, causes, fixes }) => [
      id,
      severity,
      causes.map(({ code }) => code),
      fixes.map(({ yaml }) => yaml),
    ];
    const own = async (caller) => (await get(caller, 'findings', { namespace: 'shop' })).items.map(essence);
    expect(known.findings.length).toBeGreaterThan(5);
    expect(await own(team)).toEqual(await own(sre));
  });

  it("fare in each what-if as they do in the SRE's", async () => {
    for (const steps of WHAT_IFS) {
      const fate = async (caller) => {
        const { verdict, workloads, pods } = await get(caller, 'POST simulations', { body: { steps } });
        return [verdict, pods.length, workloads.filter(({ namespace }) => namespace === 'shop')];
      };
      expect(await fate(team)).toEqual(await fate(sre));
    }
  });

  it('are told of the pods in their way, without names', async () => {
    const explain = (name) => get(team, 'pods/{namespace}/{name}/explanation', { namespace: 'shop', name });
    expect(await explain('urgent-abc12-0')).toMatchObject({
      summary: expect.stringMatching(/^It would preempt (a pod of another team|\d pods) on b\./),
      preemption: { victims: expect.arrayContaining(['(others)/pod-1']) },
    });
    const refusalsOn = async (name, where) => (await explain(name)).nodes.find((each) => each.name === where).refusals;
    const keptAway = { message: 'runs a pod of another team, whose anti-affinity keeps the pod away' };
    expect(await refusalsOn('shunned-abc12-0', 'c')).toMatchObject([keptAway]);
    expect(await refusalsOn('late-abc12-1', 'b')).toMatchObject([keptAway]);
    const whole = await get(sre, 'pods/{namespace}/{name}/explanation', { namespace: 'shop', name: 'late-abc12-1' });
    expect(JSON.stringify(whole)).toContain(GONE);
  });

  it("get no command that moves another team's pod", async () => {
    const move = async (caller) => {
      const { fixes } = await get(caller, 'findings/{id}', { id: 'unschedulable:shop:Deployment:shunned' });
      return fixes.find(({ title }) => title.startsWith('Move'));
    };
    expect((await move(sre)).command).toContain(`-n ${THEIRS} delete pod`);
    expect(await move(team)).toMatchObject({
      action: 'manual',
      command: null,
      title: 'Move a pod of another team out of the way on c',
    });
  });

  it('share their nodes with anonymous room that adds up', async () => {
    const [{ pods, others }] = (await get(team, 'map/packing', { nodes: 'a' })).items;
    const { requested } = await get(team, 'nodes/{name}', { name: 'a' });
    expect(others).toMatchObject({ pods: 2, requested: { cpuMillis: 1420 } });
    expect(pods.reduce((sum, each) => sum + each.requested.cpuMillis, 1420)).toBe(requested.cpuMillis);
  });
});

describe('silences', () => {
  it.each([
    [{ namespace: 'shop,shop-a*' }, 201],
    [{ finding: 'single-replica:shop:Deployment:shy' }, 201],
    [{ namespace: 'shop', rule: 'spot-only' }, 201],
    [{}, 403],
    [{ rule: 'spot-only' }, 403],
    [{ pool: 'general' }, 403],
    [{ namespace: 'shop*' }, 403],
    [{ namespace: `shop,${THEIRS}` }, 403],
    [{ workload: '*/Deployment/web' }, 403],
    [{ finding: '*:shop:*' }, 403],
  ])('answers %j with %i', async (match, status) => {
    expect((await silence(team, match)).status).toBe(status);
  });

  it('are not for a viewer to make', async () => {
    expect((await silence(viewer, { namespace: 'shop' })).status).toBe(403);
  });

  it("show on the team's alerts, even where they are not the team's to read", async () => {
    const [{ silencedBy }] = (await get(team, 'alerts', { finding: 'node-colocation:shop:Deployment:web' })).items;
    const wide = (await get(sre, 'silences')).items.find(({ match }) => match.rule === 'node-colocation');
    expect(silencedBy).toContain(wide.id);
    expect((await get(team, 'silences')).items.map(({ id }) => id)).not.toContain(wide.id);
  });
});

describe('the socket', () => {
  function listen(caller, auth) {
    const socket = io(server.url, {
      path: '/api/v1/feed',
      auth: { cluster: 'prod', ...auth },
      extraHeaders: headersOf(caller),
      reconnection: false,
      forceNew: true,
    });
    onTestFinished(() => void socket.close());
    const heard = [];
    socket.onAny((event, payload) => heard.push({ event, ...payload }));
    socket.on('connect_error', ({ message }) => heard.push({ message }));
    return heard;
  }
  const hasChanged = (heard, name) => heard.some(({ changes }) => changes?.some((change) => change.name === name));

  it('sends every event, numbered without a gap, and no marker', async () => {
    const [whole, own] = [listen(sre), listen(team)];
    await until('both to be subscribed', () => whole[0] && own[0]);
    prod.put([...theirs('zqx-new', ['a'], '1m'), ...pinnedVolume('zqx-new', 'k', 'v', THEIRS), ...goneTeam()]);
    await until('their change', () => hasChanged(whole, 'zqx-new'));
    prod.put([pod('ours')]);
    const resumed = listen(team, { after: { epoch: own[0].epoch, seq: own[0].seq } });
    await until(
      'our change, and a status',
      () => [own, resumed].every((heard) => hasChanged(heard, 'ours')) && own.slice(1).some(({ cluster }) => cluster),
    );

    expect([...new Set(own.map(({ event }) => event))]).toEqual(Object.keys(feedEventSchemas));
    expect(own.map(({ seq }) => seq)).toEqual(own.map((_, i) => own[0].seq + i));
    expect(markersIn({ own, resumed })).toEqual([]);
    expect(markersIn(whole[0])).not.toEqual([]);
  });

  it('knows no cluster that the caller may not see', async () => {
    const heard = listen(team, { cluster: 'zqx-cluster' });
    await expect.poll(() => heard).toEqual([{ message: 'There is no cluster "zqx-cluster". The nearest is prod.' }]);
  });
});
