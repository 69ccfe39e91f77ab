// Writes libs/history/src/generated: the Prisma client, and the migrations as a module that the bundle can inline.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ROOT } from './npm.mjs';
import { readMigrations } from './schema.mjs';

execFileSync(process.execPath, [createRequire(import.meta.url).resolve('prisma/build/index.js'), 'generate'], {
  cwd: ROOT,
  env: { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, ...process.env, CHECKPOINT_DISABLE: '1' },
  stdio: 'pipe',
  encoding: 'utf8',
});
writeFileSync(
  join(ROOT, 'libs/history/src/generated/migrations.ts'),
  `export const MIGRATIONS = ${JSON.stringify(readMigrations(join(ROOT, 'prisma')), null, 2)};\n`,
);
