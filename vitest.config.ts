import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Short files that take long. Vitest goes by size until it has timed a file, so they would begin last, and run on alone. */
const SLOW = /\/test\/(faults-\w+|failover|differential|release-surface)\.test\.ts$/;

/** With these, `.ci/run` takes over 25 minutes on two cores. `npm run test:long` has them. */
const LONG_ONLY = [
  'test/faults-{backlog,database,process}.test.ts',
  'test/dashboard-{capacity,figures,green}.test.ts',
  'test/reconstruction-live.test.ts',
];

const isSlow = ({ moduleId }: TestSpecification) => SLOW.test(moduleId);

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((a, b) => Number(isSlow(b)) - Number(isSlow(a)));
  }
}

export default defineConfig({
  cacheDir: '.cache/vite',
  // Images are served from apps/web/public, which only the dashboard's own build knows.
  plugins: [vue({ template: { transformAssetUrls: false } })],
  resolve: { tsconfigPaths: true },
  test: {
    reporters: ['default', './test/support/skip-reporter.ts'],
    sequence: { sequencer: SlowFirst },
    // Optimising PGlite's WebAssembly costs more than any test gains from it.
    execArgv: ['--liftoff-only'],
    // Timeouts only end a test that hangs; they are wide so that a busy machine fails none.
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{libs,apps}/**/*.test.ts'],
          testTimeout: 60_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
          // A few files mostly wait for their timers.
          maxWorkers: '150%',
          // Loading the libraries anew for each file would take a fifth of the time.
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['test/**/*.test.ts'],
          exclude: process.env.BAYPLAN_TEST_LONG === '1' ? [] : LONG_ONLY,
          globalSetup: './test/support/empty-database.ts',
          testTimeout: 300_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 120_000, interval: 250 } },
          // Each file runs servers of its own, and spends about half its time waiting for them. It takes this many to
          // keep two cores busy.
          maxWorkers: 5,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
