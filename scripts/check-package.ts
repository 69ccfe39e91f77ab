// Installs Bayplan outside the checkout, as a user would, and runs it. Takes "tarball", "git" or both.
import assert from 'node:assert/strict';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Daemon, freePort, outputOf, scratch, toolPath, until } from '../test/support';
import { McpClient } from '../test/support/mcp';

const root = join(import.meta.dirname, '..');
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(config_(local_)?prefix|package|lifecycle)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  CHECKPOINT_DISABLE: '1',
};

const timeout = 600_000;

const SOURCES: Record<string, () => Promise<string[]>> = {
  async tarball() {
    const folder = scratch();
    const packed = await outputOf('npm', ['pack', '--json', '--pack-destination', folder], { cwd: root, env, timeout });
    return [join(folder, (JSON.parse(packed) as [{ filename: string }])[0].filename)];
  },
  git: async () => ['--install-links', `git+${pathToFileURL(root).href}`],
};

async function check(name: string, source: string[]): Promise<void> {
  const prefix = scratch();
  await outputOf('npm', ['install', '--global', '--prefix', prefix, ...source], { cwd: prefix, env, timeout });
  const options = {
    cwd: prefix,
    env: { PATH: `${join(prefix, 'bin')}${delimiter}${process.env['PATH']}`, HOME: prefix },
  };
  assert.match(await outputOf(toolPath('kubectl'), ['bayplan', '--version'], options), /^\d+\.\d+\.\d+/);

  const port = await freePort();
  const server = new Daemon('bayplan serve', 'bayplan', ['serve', '--demo', '--port', String(port)], options);
  const read = async (path: string) => {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`);
    assert.equal(response.status, 200, path);
    return response.text();
  };
  const page = await until('the dashboard', () => read(''), { timeoutMs: 120_000, signal: server.signal });
  await read(/assets\/[^"]+\.js/.exec(page)?.[0] ?? assert.fail('The page has no script'));
  // The demo's history is in a database that the migrations made.
  assert.match(await read('api/v1/clusters/demo/events?limit=1000'), /pod-bound/);
  assert.match(await read('docs/rules/node-colocation'), /even share/);
  const assistant = await McpClient.overHttp(`http://127.0.0.1:${port}/mcp`);
  assert.match(await assistant.text('who_removed_pod'), /newest first/);
  await assistant.close();
  assert.equal((await server.stop('SIGTERM')).status, 0);
  console.log(`${name}: installed and served`);
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES)) {
  await check(name, await (SOURCES[name] ?? assert.fail(`Expected tarball or git, not ${name}`))());
}
