import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

// Prisma fetches a native schema engine unless it is told of one. Bayplan never runs that engine, so any file will do.
const OFFLINE_PRISMA = { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };

export function fail(message, status = 1) {
  console.error(message);
  process.exit(status);
}

/** Runs npm in the repository, with its output on standard error, and exits if it fails. */
export function npm(...args) {
  // Through Node, because on Windows npm itself is a batch file that only a shell can start.
  const cli = process.env.npm_execpath;
  const [file, ...before] = cli?.endsWith('npm-cli.js') ? [process.execPath, cli] : ['npm'];
  const options = { cwd: ROOT, env: { ...process.env, ...OFFLINE_PRISMA }, stdio: ['ignore', 2, 2] };
  const { status, error } = spawnSync(file, [...before, ...args], options);
  if (status !== 0) fail(`npm ${args.join(' ')} failed${error ? `: ${error.message}` : '.'}`, status ?? 1);
}
