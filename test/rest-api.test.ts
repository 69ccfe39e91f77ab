import { writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { clusterSchema } from '@bayplan/api/clusters';
import { nodeSchema, podSchema, summarySchema, workloadSchema } from '@bayplan/api/inventory';
import { deployed, node, pod } from '@bayplan/cluster/testing';
import { BayplanServer, runBayplan, scratch } from './support';

const NAME = 'arn:aws:eks:eu-west-1:123456789012:cluster/prod';
const LONG_NAME = 'p.'.repeat(126) + 'p';
const file = join(scratch(), 'cluster.json');
let server;

beforeAll(async () => {
  const items = [
    node('a', { zone: 'x', labels: { agentpool: 'main' } }),
    node('b', { zone: 'y' }),
    ...deployed('web', ['a', 'a', 'b', null]),
    pod(LONG_NAME, { namespace: 'infra', nodeName: 'gone' }),
  ];
  writeFileSync(file, JSON.stringify(items));
  server = await BayplanServer.start({ args: ['-f', file, '--cluster-name', NAME] });
});
afterAll(() => server?.stop());

const names = async (route, query) => (await server.all(route, query)).map(({ name }) => name);

it('answers in the shapes that it documents', async () => {
  const answers = [
    [clusterSchema, [await server.cluster()]],
    [summarySchema, [await server.get('summary')]],
    [nodeSchema, [...(await server.all('nodes')), await server.get('nodes/a')]],
    [podSchema, [...(await server.all('pods')), await server.get(`pods/infra/${LONG_NAME}`)]],
    [workloadSchema, [...(await server.all('workloads')), await server.get('workloads/shop/Deployment/web')]],
  ];
  for (const [schema, items] of answers) expect(items.map((item) => schema.parse(item))).toEqual(items);
});

it('pages through every pod, even one whose node is gone', async () => {
  expect(await names('pods', { limit: 2 })).toEqual([
    LONG_NAME,
    'web-abc12-0',
    'web-abc12-1',
    'web-abc12-2',
    'web-abc12-3',
  ]);
});

it.each([
  ['nodes', { zone: 'y' }, ['b']],
  ['nodes', { pool: 'main' }, ['a']],
  ['nodes', { labelSelector: '!agentpool' }, ['b']],
  ['pods', { node: 'b', namespace: 'shop' }, ['web-abc12-2']],
  ['pods', { workload: 'shop/Deployment/web', phase: 'Pending' }, ['web-abc12-3']],
  ['pods', { labelSelector: 'app in (web)', search: '-1' }, ['web-abc12-1']],
  ['workloads', { kind: 'StatefulSet' }, []],
])('filters %s by %j', async (route, query, expected) => {
  expect(await names(route, query)).toEqual(expected);
});

it.each([
  ['pods?limit=1001', 400, 'limit'],
  ['pods?cursor=nonsense', 400, 'cursor'],
  ['pods?at=yesterday', 400, 'RFC 3339'],
  ['pods?namepsace=shop', 400, 'namepsace'],
  ['pods?labelSelector=a%20in', 400, 'not a label selector'],
  ['pods/shop/nobody', 404, 'shop/nobody'],
  ['nodes/aa', 404, 'The nearest are a and b'],
  ['/api/v1/clusters/prod/nodes', 404, NAME],
  ['/api/v1/nothing', 404, '/api/v1/nothing'],
  ['/api/v1/clusters/%E0%A4%A/nodes', 400, 'not a valid url'],
])('refuses %s with a problem', async (route, status, cause) => {
  const response = await server.fetch(route);
  expect(response.headers.get('content-type')).toContain('application/problem+json');
  expect(await response.json()).toMatchObject({ status, detail: expect.stringContaining(cause) });
  expect(response.status).toBe(status);
});

it.each([
  [{ host: 'rebound.example' }, 403],
  [{ host: '127.0.0.1.rebound.example' }, 403],
  [{ origin: 'https://elsewhere.example' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'localhost:7420', origin: 'http://localhost:3000' }, 403],
  [{ host: 'localhost:7420', origin: 'http://localhost:7420' }, 200],
])('answers the headers %j with %d', async (headers, status) => {
  const response = await new Promise((resolve, reject) =>
    get(`${server.url}/api/v1/clusters`, { headers }, resolve).on('error', reject),
  );
  response.resume();
  expect(response.statusCode).toBe(status);
});

it('describes every route, with its answer and its path parameters', async () => {
  const { paths } = await server.get('/api/openapi.json');
  const pods = paths['/api/v1/clusters/{cluster}/pods'].get;
  expect(pods.parameters.map(({ name }) => name)).toEqual(expect.arrayContaining(['cluster', 'at', 'limit', 'cursor']));
  expect(JSON.stringify(pods.responses[200])).toContain('cpuMillis');
  for (const [path, operations] of Object.entries(paths)) {
    for (const { summary, parameters = [] } of Object.values(operations)) {
      const declared = parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => `{${name}}`);
      expect({ path, summary, declared: declared.sort() }).toEqual({
        path,
        summary: expect.any(String),
        declared: (path.match(/\{\w+\}/g) ?? []).sort(),
      });
    }
  }
});

it('says so when its port is taken', async () => {
  const { status, stderr } = await runBayplan(['serve', '-f', file, '--port', String(server.options.port)]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('the port is in use')]);
});
