import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { budget, deployed, needs, spread, ZONE } from '@bayplan/cluster/testing';
import { web, yamlOf, zoned } from '../libs/answers/test/linting';
import { bayplanJson, BayplanServer, runBayplan, scratch } from './support';

const folder = scratch();
function saved(name, text) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const BLOCKED = yamlOf(web(2), budget('web', { maxUnavailable: 0 }));
const cluster = saved('cluster.json', JSON.stringify([zoned('a1 b1'), deployed('web', ['a1', 'b1'])].flat()));

it.each([
  ['a warning', BLOCKED, [], 1],
  ['a warning', BLOCKED, ['--fail-on', 'critical'], 0],
  ['a note', yamlOf(web(2, { topologySpreadConstraints: [spread('web', ZONE)] })), [], 0],
])('with %s on standard input, and no cluster read', async (_, stdin, flags, status) => {
  const env = { KUBECONFIG: saved('kubeconfig', 'not a kubeconfig') };
  const outcome = await runBayplan(['lint', '-', ...flags], { stdin, env });
  expect(outcome).toMatchObject({ status, stderr: '', stdout: expect.stringMatching(/^standard input:\d+: /) });
});

it('reads a folder, and passes over what is no manifest', async () => {
  saved('deploy/values.yaml', 'replicas: 2\n');
  saved('deploy/web/web.yml', yamlOf(web(2)));
  const file = saved(
    'deploy/web/budget.yaml',
    Buffer.from(`\ufeff${yamlOf(budget('web', { minAvailable: 2 }))}`, 'utf16le'),
  );
  expect(await bayplanJson(['lint', join(folder, 'deploy')])).toMatchObject({
    findings: [{ rule: 'budget-blocks-drain', location: { file } }],
    notes: [expect.stringContaining('values.yaml')],
  });
});

it('refuses a chart that was not rendered', async () => {
  const chart = dirname(saved('chart/Chart.yaml', 'name: shop\n'));
  expect(await runBayplan(['lint', chart])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('helm template'),
  });
});

it('gives the same findings from a file and from a server, with their objectives', async () => {
  const config = saved('config.yaml', 'objectives: [{ name: tier-1, survive: zone }]\n');
  const source = ['-f', cluster, '--config', config];
  const server = await BayplanServer.start({ args: source });
  onTestFinished(async () => void (await server.stop()));
  const manifests = saved('web.yaml', yamlOf(web(2, { ...needs('1'), nodeSelector: { [ZONE]: 'a' } })));
  const outline = async (flags) =>
    (await bayplanJson(['lint', manifests, ...flags])).findings.map(({ rule, message, location }) => ({
      rule,
      message,
      location,
    }));
  const local = await outline(source);
  expect(local.map(({ rule }) => rule)).toContain('objective-missed');
  expect(await outline(['--server', server.url])).toEqual(local);
});
