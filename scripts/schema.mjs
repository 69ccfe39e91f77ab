import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Oldest first. */
export function readMigrations(prismaDir) {
  const folder = join(prismaDir, 'migrations');
  return readdirSync(folder)
    .toSorted()
    .map((name) => ({ name, file: join(folder, name, 'migration.sql') }))
    .filter(({ file }) => existsSync(file))
    .map(({ name, file }) => ({ name, sql: readFileSync(file, 'utf8') }));
}

/** The WebAssembly build of the engine: the native one is not on npm. Node cannot import it without a flag. */
async function loadSchemaEngine() {
  const glue = await import('@prisma/schema-engine-wasm/schema_engine_bg');
  const wasm = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
  const { instance } = await WebAssembly.instantiate(readFileSync(wasm), { './schema_engine_bg.js': glue });
  glue.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  return glue.SchemaEngine;
}

/** The SQL that takes a database with these migrations to the schema; undefined where they agree. */
export async function missingSql(prismaDir, migrations) {
  const { PGlite } = await import('@electric-sql/pglite');
  const { bindMigrationAwareSqlAdapterFactory } = await import('@prisma/driver-adapter-utils');
  const { PrismaPGlite } = await import('pglite-prisma-adapter');
  const folder = join(prismaDir, 'schema');
  const files = readdirSync(folder)
    .toSorted()
    .map((name) => ({ path: name, content: readFileSync(join(folder, name), 'utf8') }));
  const database = await PGlite.create();
  try {
    for (const { sql } of migrations) await database.exec(sql);
    const SchemaEngine = await loadSchemaEngine();
    const engine = await SchemaEngine.new(
      { datamodels: files.map(({ path, content }) => [path, content]) },
      () => {},
      bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(database)),
    );
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: prismaDir },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? undefined : `${stdout.trim()}\n`;
  } finally {
    await database.close();
  }
}
