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

// Bundles the command line and the server, with this repository's libraries inlined. The dashboard has its own build.
export default defineConfig({
  cacheDir: '.cache/vite',
  plugins: [removeOldBundle],
  resolve: { tsconfigPaths: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    sourcemap: true,
    rolldownOptions: {
      input: {
        bayplan: 'apps/cli/src/main.ts',
        ...Object.fromEntries(workers.map((file) => [basename(file, '.ts'), file])),
      },
      // One flat folder, so that any chunk finds workers, the dashboard and migrations at the same relative path.
      output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
});
