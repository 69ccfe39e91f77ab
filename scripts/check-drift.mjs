// usage: check-drift.mjs [PRISMA_FOLDER]
import { join } from 'node:path';
import { fail, ROOT } from './npm.mjs';
import { missingSql, readMigrations } from './schema.mjs';

const [prismaDir = join(ROOT, 'prisma')] = process.argv.slice(2);
const sql = await missingSql(prismaDir, readMigrations(prismaDir));
if (sql) fail(`The migrations do not give the schema. \`npm run migration -- NAME\` would add:\n\n${sql}`);
