import { defineConfig } from 'vitest/config';

export default defineConfig({
  cacheDir: '.cache/vite',
  resolve: { tsconfigPaths: true },
  test: { include: ['{libs,apps,test}/**/*.test.ts'] },
});
