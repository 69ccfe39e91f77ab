import { defineConfig } from 'prisma/config';

// Prisma's command line downloads a native schema engine unless it is given one. Generating the client never runs it.
process.env['PRISMA_SCHEMA_ENGINE_BINARY'] ??= process.execPath;

export default defineConfig({ schema: 'prisma/schema', migrations: { path: 'prisma/migrations' } });
