import { Command } from 'commander';
import { reportAsMarkdown } from '@bayplan/api/report-markdown';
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
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(async (options: OutputOptions, command: Command) => {
      const { ask, cluster } = await openAsker(command, { usage: true, progress: 'Simulating' });
      printAnswer(options, await ask('report', {}), (report) => [printable(reportAsMarkdown(report, cluster))]);
    });
