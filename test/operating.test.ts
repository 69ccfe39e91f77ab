import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import {
  BayplanServer,
  ControlPlane,
  outputOf,
  Postgres,
  Receiver,
  runBayplan,
  runProgram,
  scratch,
  startMetricsApi,
  toolPath,
} from './support';
import { SECRET, stackReplicas } from './support/alert-stage';
import { builtBinary, isolatedEnv } from './support/cli';
import { CHART, objectionOfPromtool } from './support/chart';
import { needs } from './support/needs';

const PASSWORD = 'pa55word-of-the-database';
const URL_TOKEN = 'T0KEN-in-the-URL';

/** Each family's labels, from the manual's table. */
const DOCUMENTED = new Map(
  [...readFileSync('docs/operations.md', 'utf8').matchAll(/^\| (`bayplan_[^|]*)\|([^|]*)\|/gm)].flatMap(
    ([, names, labels]) => names.match(/bayplan_\w+/g).map((name) => [name, labels.match(/\w+/g) ?? []]),
  ),
);

needs(
  'kube-apiserver',
  'postgres',
  'promtool',
)('a server at work', () => {
  let plane, postgres, receiver, server, metrics;
  beforeAll(async () => {
    [plane, postgres, receiver] = await Promise.all([ControlPlane.startComplete(), Postgres.start(), Receiver.start()]);
    await startMetricsApi(plane, () => ({ cpuMillis: 10, memoryBytes: 2 ** 20 }));
    const receivers = [{ name: 'ops', type: 'webhook', url: `${receiver.url}/${URL_TOKEN}`, secret: SECRET }];
    server = await BayplanServer.start({
      kubeconfig: plane.kubeconfig,
      databaseUrl: postgres.url().replace('@', `:${PASSWORD}@`),
      config: { alerts: { for: '1s', groupWait: '0s', receivers }, usage: { interval: '1s' } },
      env: { BAYPLAN_LOG_LEVEL: 'debug' },
    });
    receiver.refuse({ status: 500, body: `Cannot POST /${URL_TOKEN}` }, 1);
    await stackReplicas(plane, 'shop');
    await receiver.waitFor('the alert');
    metrics = await server.until('usage and a size', async () => {
      const text = await (await server.fetch('/metrics')).text();
      return /^bayplan_packing_used/m.test(text) && /^bayplan_history_size_bytes/m.test(text) && text;
    });
  });
  afterAll(() => Promise.all([server?.kill(), plane?.stop(), postgres?.stop(), receiver?.stop()]));

  it('has metrics that promtool accepts', async () => {
    const outcome = await runProgram(toolPath('promtool'), ['check', 'metrics'], { stdin: metrics });
    expect(outcome).toMatchObject({ status: 0, stderr: '' });
  });

  it("has every series that the chart's rules and panels name, and gives each panel something to show", async () => {
    const [{ groups }, { panels }] = ['alerts.yaml', 'dashboard.json'].map((name) =>
      parse(readFileSync(join(CHART, 'files', name), 'utf8')),
    );
    const variables = { $job: 'bayplan', $cluster: (await server.cluster()).name, $__rate_interval: '5m' };
    const shown = panels.flatMap(({ targets }) =>
      targets.map(({ expr }) => expr.replaceAll(/\$\w+/g, (name) => variables[name])),
    );
    const selectors = groups[0].rules.flatMap(({ expr }) => expr.match(/bayplan_\w+(\{.*?\})?/g) ?? []);
    // Counters rise, so that they have a rate.
    const series = [...metrics.matchAll(/^((?:bayplan|process)_\w+)(?:\{(.*)\})? (\S+)$/gm)].map(
      ([, name, labels = '', value]) => ({
        series: `${name}{job="bayplan", instance="a", ${labels}}`,
        values: `${value}+${Number(name.endsWith('_total'))}x5`,
      }),
    );
    const exists = (expr) => ({
      expr: `count(${expr}) > bool 0`,
      eval_time: '5m',
      exp_samples: [{ labels: '{}', value: 1 }],
    });
    const tests = [{ interval: '1m', input_series: series, promql_expr_test: [...shown, ...selectors].map(exists) }];
    expect(await objectionOfPromtool('test', { tests })).toBe('');
  });

  it("has the manual's metrics and labels, and none that name a pod or a node", () => {
    const families = [...metrics.matchAll(/^# TYPE (bayplan_\w+)/gm)].map(([, name]) => name);
    expect(families.sort()).toEqual([...DOCUMENTED.keys()].sort());
    for (const [line, name, labels = ''] of metrics.matchAll(/^(bayplan_\w+)(\{.*\})?/gm)) {
      expect((labels.match(/\w+(?==")/g) ?? []).sort(), line).toEqual(DOCUMENTED.get(name).toSorted());
      expect(labels).not.toMatch(/"(shop-[ab]|web-[^"]*)"/);
    }
  });

  it('logs JSON lines without secrets, in faults too', async () => {
    await postgres.stop('immediate');
    await plane.kill('kube-apiserver');
    await server.reaches('stale');
    expect((await server.fetch('/readyz')).status).toBe(200);
    const shown = JSON.stringify([await server.cluster(), await (await server.fetch('events')).text(), metrics]);
    await server.stop();
    for (const fault of ['Cannot deliver', 'Cannot reach PostgreSQL', 'is stale']) expect(server.log).toContain(fault);
    for (const line of server.log.split('\n')) {
      expect(JSON.parse(line)).toMatchObject({
        level: expect.any(String),
        time: expect.any(String),
        msg: expect.any(String),
      });
    }
    for (const secret of [PASSWORD, URL_TOKEN, SECRET, plane.token]) expect(server.log + shown).not.toContain(secret);
  });
});

it('stops on a signal while it is still starting', async () => {
  // It would wait for ever for the end of its input.
  const child = spawn(process.execPath, [builtBinary(), 'serve', '--port', '0', '-f', '-'], { env: isolatedEnv() });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stderr, 'data');
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

// util-linux's `script` gives a command a terminal.
it.runIf(process.platform === 'linux')(
  'shows progress on a terminal, erases it, and writes none elsewhere',
  async () => {
    const args = ['simulate', '--demo', '--lose-zone', 'eu-west-1c'];
    const line = [process.execPath, builtBinary(), ...args].map((word) => `'${word}'`).join(' ');
    const shown = await outputOf('script', ['--quiet', '--return', '--command', line, '/dev/null'], {
      env: isolatedEnv(),
    });
    const drawn = shown.split('\r\u001B[K');
    expect(drawn).toEqual(
      expect.arrayContaining(['Reading demo... ', expect.stringMatching(/simulat\w+\.\.\. .*\d s$/i)]),
    );
    expect(drawn.at(-1)).toContain('DEGRADED');
    expect(await runBayplan(args)).toMatchObject({ status: 0, stderr: '' });
  },
);

it.runIf(process.platform === 'linux')('names the cause where its output cannot be written', async () => {
  const inShell = (line) =>
    runProgram('sh', ['-c', line, process.execPath, builtBinary()], { cwd: scratch(), env: isolatedEnv() });
  expect(await inShell('"$0" "$1" check --demo >/dev/full')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^error: Cannot write to standard output: ENOSPC.*\n$/),
  });
  expect(await inShell('mkfifo pipe; "$0" "$1" export pipe')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('pipe is not a regular file'),
  });
});

it('has an environment variable for every flag of serve', async () => {
  const { stdout } = await runBayplan(['serve', '--help']);
  const flags = [...stdout.matchAll(/^ {2}(?:-\w, )?--([\w-]+)/gm)]
    .map(([, flag]) => flag)
    .filter((flag) => flag !== 'help');
  expect(flags).toContain('database-url');
  expect(stdout.match(/(?<=env:\s+)BAYPLAN_\w+/g)).toEqual(
    flags.map((flag) => `BAYPLAN_${flag.toUpperCase().replaceAll('-', '_')}`),
  );
});

it.each([
  [{ BAYPLAN_FILE: 'from-the-environment.yaml' }, [], 'from-the-environment.yaml'],
  [{ BAYPLAN_FILE: 'from-the-environment.yaml', BAYPLAN_DEMO: 'false' }, [], 'from-the-environment.yaml'],
  [{ BAYPLAN_DEMO: '1' }, ['-f', 'from-a-flag.yaml'], 'from-a-flag.yaml'],
  [{ BAYPLAN_DEMO: '1' }, ['--kubeconfig', 'from-a-flag'], 'from-a-flag'],
])('takes its source from %o, unless flags (%j) name another', async (env, flags, missing) => {
  expect(await runBayplan(['check', ...flags], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(missing),
  });
});
