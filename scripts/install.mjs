import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, npm, ROOT } from './npm.mjs';

const packagesIn = (lockfile) => JSON.parse(readFileSync(lockfile, 'utf8')).packages;

/** Vite and Prisma load ES modules with require(), which Node 22 gained later than Node 20 did. */
function checkNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return;
  fail(`Bayplan needs Node.js 20.19 or a later 20, or 22.12 or later. This is ${process.versions.node}.`);
}

/** Goes by npm's own record of what it installed, so that an install made by hand counts too. */
function isInstalled() {
  const modules = join(ROOT, 'node_modules');
  // A linked folder is shared with something else, and `npm ci` would empty it.
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  const record = join(modules, '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(ROOT, 'package-lock.json'))).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

export function ensureInstalled() {
  checkNode();
  if (isInstalled()) return;
  console.error('Installing dependencies...');
  // No dependency needs its install script. A global install from git passes its own --global down to here.
  npm(
    'ci',
    '--global=false',
    `--prefix=${ROOT}`,
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  );
}
