import type { Reporter, TestModule } from 'vitest/node';
import { howToGet } from './tools';

/** Ends a run with the suites that `needs` skipped, and the way to get what they lack. */
export default class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const skipped = modules.flatMap((module) =>
      [...module.children.allTests('skipped')].flatMap((test) => {
        const { missingTools } = test.meta();
        return missingTools ? [{ title: `${module.relativeModuleId} > ${test.fullName}`, missingTools }] : [];
      }),
    );
    if (skipped.length === 0) return;
    const tools = new Set(skipped.flatMap(({ missingTools }) => missingTools));
    const lines = [
      'Skipped, because a tool is missing:',
      ...skipped.map(({ title }) => `  ${title}`),
      '',
      'On Debian, scripts/install-test-tools.sh installs them all. One by one:',
      ...[...tools].map((tool) => `  ${tool}: ${howToGet(tool)}`),
    ];
    console.log(`${lines.join('\n')}\n`);
  }
}
