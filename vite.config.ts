import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { defineConfig, type Plugin } from 'vite';

/** A file named `*.worker.ts` runs in a thread of its own, so it is an entry: `dist/NAME.worker.js`. */
const workers = ['libs', 'apps']
  .filter((folder) => existsSync(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)))
  .filter((file) => file.endsWith('.worker.ts'));

/** In place of Vite's emptying of `dist`, which would take the dashboard too. */
const removeOldBundle: Plugin = {
  name: 'remove-old-bundle',
  renderStart() {
    for (const name of existsSync('dist') ? readdirSync('dist') : []) {
      if (name !== 'web') rmSync(join('dist', name), { recursive: true });
    }
  },
};

/** These find files of their own at run time. */
const LEFT_AS_PACKAGES = ['@electric-sql/pglite', '@prisma/client', 'pino'];

/** Optional peers, which the packages load only for features that Bayplan does not use. */
const NEVER_LOADED = [
  /^@nestjs\/(microservices|platform-express)/,
  /^@fastify\/(view|multipart)$/,
  /^class-(transformer|validator)/,
  /^(pg-native|bufferutil|utf-8-validate)$/,
];

// Bundles the command line and the server. The dashboard has its own build.
export default defineConfig({
  cacheDir: '.cache/vite',
  plugins: [removeOldBundle],
  resolve: { tsconfigPaths: true },
  // Finding and compiling the packages' thousands of files took most of the start-up, so they are inlined too.
  ssr: { noExternal: true, external: LEFT_AS_PACKAGES },
  build: {
    license: { fileName: 'THIRD-PARTY-LICENSES.md' },
    ssr: true,
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    rolldownOptions: {
      external: NEVER_LOADED,
      input: {
        bayplan: 'apps/cli/src/main.ts',
        ...Object.fromEntries(workers.map((file) => [basename(file, '.ts'), file])),
      },
      // One flat folder, so that any chunk finds workers, the dashboard and migrations at the same relative path.
      output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
});
