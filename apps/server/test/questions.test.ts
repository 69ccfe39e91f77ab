import fastify from 'fastify';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { DEFAULT_RULE_SETTINGS } from '@bayplan/analysis/findings';
import { parseInput, VIEW_ANSWERS } from '@bayplan/answers';
import { QUESTION_NAMES } from '@bayplan/api/questions';
import { deployed, node, viewOf } from '@bayplan/cluster/testing';
import { namespacesMatching } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { ownRead } from '../src/clusters/read';
import { AnswerContexts } from '../src/contexts/answer-contexts';
import { refuseUndeclaredRoutes } from '../src/http/open-to';
import { callerWith, everywhere } from '../src/access/grants';
import { QuestionRouter } from '../src/questions/question-router';

const ABORTED = { name: 'AbortError' };

it.each([
  ['/api/v1/clusters/:cluster/secrets', { openTo: 'viewer' }, 'is not in the table of questions'],
  ['/debug', {}, 'does not say who it is open to'],
])('refuses to add the route %s', (url, config, cause) => {
  const server = fastify();
  refuseUndeclaredRoutes(server);
  expect(() => server.get(url, { config }, () => 'ok')).toThrow(cause);
});

it('gives a read its cluster, instant and caller, and aborts it when the client leaves', async () => {
  const [reads, cluster, caller] = [[], { name: 'prod' }, callerWith('on-call', 'token', [everywhere('viewer')])];
  const hang = (read) => new Promise(() => reads.push(read));
  const byName = Object.fromEntries(QUESTION_NAMES.map((name) => [name, hang]));
  const server = fastify({ forceCloseConnections: true });
  new QuestionRouter({ byName }, { callerOf: () => caller }, { named: () => cluster }).addRoutes(server);
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());

  const client = new AbortController();
  const answer = fetch(`${url}/api/v1/clusters/prod/usage?at=1970-01-01T00:00:05Z`, { signal: client.signal });
  await vi.waitUntil(() => reads.length > 0, 30_000);
  expect(reads).toMatchObject([{ cluster, at: 5000, caller, signal: { aborted: false } }]);
  client.abort();
  await expect(answer).rejects.toMatchObject(ABORTED);
  await vi.waitUntil(() => reads[0].signal.aborted, 30_000);
});

describe('on a server', () => {
  const view = viewOf(node('a'), node('b'), deployed('web', ['a', 'b']));
  const cluster = { name: 'prod', source: {}, scheduler: DEFAULT_SCHEDULER_CONFIG };
  const NO_LOSSES = { casualties: new Map(), watched: new Map(), objectives: [] };
  const newContexts = () =>
    new AnswerContexts(
      { config: { rules: DEFAULT_RULE_SETTINGS }, onAnswersChange() {} },
      { open: async (read) => ({ ...read, view }) },
      { judged: async () => [], survival: async () => NO_LOSSES, objectives: [] },
      { usageHistory: async () => undefined },
    );

  it.each([
    ['capacity'],
    ['capacity/nodes'],
    ['capacity/consolidation'],
    ['capacity/scale-down'],
    ['usage'],
    ['usage/workloads'],
    ['usage/savings'],
    ['failure-matrix'],
    ['plan'],
    ['map'],
    ['workloads/{namespace}/{kind}/{name}/headroom', { namespace: 'shop', kind: 'Deployment', name: 'web' }],
  ])('%s stops when its client leaves, and is still answered for the next', async (name, path = {}) => {
    const [contexts, client] = [newContexts(), new AbortController()];
    const input = parseInput(name, { path, query: {} });
    const left = VIEW_ANSWERS[name](await contexts.open(ownRead(cluster, client.signal)), input);
    client.abort();
    await expect(left).rejects.toMatchObject(ABORTED);
    await expect(VIEW_ANSWERS[name](await contexts.open(ownRead(cluster)), input)).resolves.toBeTypeOf('object');
  });

  it('shares a cached answer only among callers of one scope', async () => {
    const contexts = newContexts();
    const ask = async (scope, answer) => {
      const { cached } = await contexts.open({ ...ownRead(cluster), visible: namespacesMatching([scope]) });
      return cached({ name: 'test', dependsOnlyOnView: true }, async () => answer);
    };
    expect([await ask('*', 1), await ask('payments', 2), await ask('*', 3)]).toEqual([1, 2, 1]);
  });

  it('stops shared work when the last of its clients has left, and not before', async () => {
    const [contexts, clients] = [newContexts(), [new AbortController(), new AbortController()]];
    const runs = [];
    const endless = function* () {
      for (;;) yield;
    };
    const compute = ({ run }) => runs[runs.push(run(endless())) - 1];
    const opened = await Promise.all(clients.map(({ signal }) => contexts.open(ownRead(cluster, signal))));
    const answers = opened.map(({ cached }) => cached({ name: 'test' }, compute));
    clients[0].abort();
    await expect(answers[0]).rejects.toMatchObject(ABORTED);
    const twoTurns = new Promise((resolve) => setImmediate(() => setImmediate(resolve, 'running')));
    expect(await Promise.race([...runs, twoTurns])).toBe('running');
    clients[1].abort();
    await expect(answers[1]).rejects.toMatchObject(ABORTED);
    expect(await Promise.allSettled(runs)).toMatchObject([{ reason: ABORTED }]);
  });
});
