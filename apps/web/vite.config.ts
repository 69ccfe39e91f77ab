import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import vue from '@vitejs/plugin-vue';
import { defineConfig, type Plugin } from 'vite';

/** The server sends these as they are, to browsers that accept them. */
const precompress: Plugin = {
  name: 'precompress',
  writeBundle({ dir = '' }, bundle) {
    for (const name of Object.keys(bundle).filter((file) => /\.(js|css)$/.test(file))) {
      writeFileSync(join(dir, `${name}.gz`), gzipSync(readFileSync(join(dir, name)), { level: 9 }));
    }
  },
};

/** The dashboard takes only types from the API's schemas. A value from one of those files would bring all of zod. */
const refuseZod: Plugin = {
  name: 'refuse-zod',
  enforce: 'pre',
  resolveId(source, importer) {
    if (source === 'zod') this.error(`The dashboard may import only types from ${importer}, which uses zod`);
  },
};

const toRem = (css: string) =>
  css.replaceAll(/(?<![\w.])\d*\.?\d+px\b/g, (length) => {
    const pixels = Number.parseFloat(length);
    return pixels > 1 ? `${pixels / 16}rem` : length;
  });

/** Styles are written in pixels and shipped in rem, so that all but hairlines grows with the root's font size. */
const pixelsToRem = {
  postcssPlugin: 'pixels-to-rem',
  Declaration: (declaration: { value: string }) => void (declaration.value = toRem(declaration.value)),
  AtRule: (rule: { params: string }) => void (rule.params = toRem(rule.params)),
};

export default defineConfig({
  root: import.meta.dirname,
  // Relative to <base>, which the server rewrites when it is served under a sub-path.
  base: './',
  cacheDir: '../../.cache/vite-web',
  plugins: [vue(), precompress, refuseZod],
  css: { postcss: { plugins: [pixelsToRem] } },
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    rolldownOptions: {
      checks: { pluginTimings: false },
      // Two scripts: what the first page needs, and all that `ui/later.ts` loads.
      output: { codeSplitting: { groups: [{ name: 'first', tags: ['$initial'], priority: 1 }, { name: 'rest' }] } },
    },
  },
  server: { proxy: { '/api': { target: 'http://127.0.0.1:7420', ws: true } } },
});
