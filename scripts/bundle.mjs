import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { npm, ROOT } from './npm.mjs';

export const BINARY = join(ROOT, 'dist/bayplan.js');

const STAMP = join(ROOT, 'dist/.sources');
const SOURCE_FOLDERS = new Set(['apps', 'libs', 'prisma', 'docs']);
const NOT_SOURCE = new Set(['generated', 'node_modules', 'test']);
const BUILD_SETTINGS = /^(package.*\.json|tsconfig.*\.json|(vite|prisma)\.config\.ts)$/;

function filesIn(folder, wanted) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter(({ name }) => wanted(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesIn(path, (name) => !name.startsWith('.') && !NOT_SOURCE.has(name));
      return entry.isFile() ? [path] : [];
    });
}

/** By content, since a checkout or a copy makes modification times meaningless. */
function sourcesDigest() {
  const hash = createHash('sha256');
  for (const file of filesIn('.', (name) => SOURCE_FOLDERS.has(name) || BUILD_SETTINGS.test(name)).toSorted()) {
    hash.update(`${file}\0`).update(readFileSync(join(ROOT, file)));
  }
  return hash.digest('hex');
}

export function build() {
  const digest = sourcesDigest();
  rmSync(STAMP, { force: true });
  npm('run', '--silent', 'generate');
  npm('run', '--silent', 'build:server');
  npm('run', '--silent', 'build:web');
  writeFileSync(STAMP, digest);
}

export function ensureBuilt() {
  if (existsSync(BINARY) && existsSync(STAMP) && readFileSync(STAMP, 'utf8') === sourcesDigest()) return;
  console.error('Building...');
  build();
}
