import { Command } from 'commander';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import { reportAsMarkdown } from '@bayplan/api/report-markdown';
import { namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printable, printAnswer } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { schedulerConfigOption } from '../scheduler-config';
import { openAsker, withServerOptions } from '../server-options';
import { withSourceOptions } from '../source-options';

export const reportCommand = (): Command =>
  withServerOptions(
    withSourceOptions(new Command('report').description('zones, objectives, top risks and waste, as Markdown')),
  )
    .addOption(namespaceOption('only about'))
    .addOption(namespaceSelectorOption())
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(async (options: NamespaceFilter & OutputOptions, command: Command) => {
      const { ask, cluster } = await openAsker(command, { usage: true, progress: 'Simulating' });
      printAnswer(options, await ask('report', namespaceFilterOf(options)), (report) => [
        printable(reportAsMarkdown(report, cluster)),
      ]);
    });
