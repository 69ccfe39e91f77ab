import { Command, Option } from 'commander';
import { SEVERITIES, type Severity } from '@bayplan/analysis/findings';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import { STEP_KINDS } from '@bayplan/api/plan-limits';
import { findingIdArgument } from '../finding-argument';
import { namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import { configOption } from '../options';
import { printAnswer, printWarning } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { renderPlan } from '../reports/plan';
import { schedulerConfigOption } from '../scheduler-config';
import { openAsker, withServerOptions } from '../server-options';
import { withSourceOptions } from '../source-options';

const FORMATS = ['table', 'json', 'script', 'patches'] as const;

interface PlanOptions extends NamespaceFilter {
  readonly objective?: string;
  readonly severity?: Severity;
  readonly only?: (typeof STEP_KINDS)[number];
  readonly output: (typeof FORMATS)[number];
}

export const planCommand = (): Command =>
  withServerOptions(
    withSourceOptions(new Command('plan').description('the fewest steps that clear the most risk, checked together')),
  )
    .argument('[id...]', 'only these findings', (text, ids?: string[]) => [...(ids ?? []), findingIdArgument(text)])
    .addOption(namespaceOption('only the findings of'))
    .addOption(namespaceSelectorOption())
    .option('--objective <name>', 'only the workloads that miss this objective')
    .addOption(
      new Option('--severity <level>', 'the least severity that gets steps (default: warning)').choices(SEVERITIES),
    )
    .addOption(new Option('--only <kind>', 'take steps of this kind alone').choices(STEP_KINDS))
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(new Option('-o, --output <format>', 'how to print the plan').choices(FORMATS).default('table'))
    .action(plan);

async function plan(ids: readonly string[], options: PlanOptions, command: Command): Promise<void> {
  const { objective, severity, only, output } = options;
  const { ask } = await openAsker(command, { usage: true, progress: 'Planning' });
  const answer = await ask('plan', {
    ...namespaceFilterOf(options),
    objective,
    severity,
    only,
    findings: ids.join(',') || undefined,
  });
  if (output === 'table' || output === 'json') return printAnswer({ output }, answer, renderPlan);
  // Neither a script nor a patch says what is left.
  const isWhole = answer.findings.every(({ result }) => result === 'cleared');
  for (const warning of [...(isWhole ? [] : [answer.summary]), ...answer.warnings]) printWarning(warning);
  process.stdout.write(answer[output]);
}
