// usage: migration.mjs NAME      adds a migration with what the schema has gained
//        migration.mjs --amend   rewrites the newest migration, which must not have been released
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, npm, ROOT } from './npm.mjs';
import { missingSql, readMigrations } from './schema.mjs';

const [argument = ''] = process.argv.slice(2);
if (!/^([a-z][a-z0-9_]*|--amend)$/.test(argument)) fail('usage: npm run migration -- (NAME_IN_LOWER_CASE | --amend)');

const prismaDir = join(ROOT, 'prisma');
const migrations = readMigrations(prismaDir);
const nextName = `${String(migrations.length + 1).padStart(4, '0')}_${argument}`;
const name = argument === '--amend' ? migrations.pop().name : nextName;
const sql = await missingSql(prismaDir, migrations);
if (!sql) fail('The earlier migrations already give this schema.');

mkdirSync(join(prismaDir, 'migrations', name), { recursive: true });
writeFileSync(join(prismaDir, 'migrations', name, 'migration.sql'), sql);
npm('run', '--silent', 'generate');
console.log(`Wrote prisma/migrations/${name}/migration.sql`);
