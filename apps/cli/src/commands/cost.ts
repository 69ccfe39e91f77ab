import { Command } from 'commander';
import { UserError } from '@bayplan/common';
import { askFirst } from '../ask/pages';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printAnswer, printWarning } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { costAsCsv, renderCost } from '../reports/cost';
import { openAsker, withServerOptions } from '../server-options';
import { withSourceOptions } from '../source-options';

interface CostOptions {
  readonly by: string;
  readonly namespace?: string;
  readonly period?: string;
  readonly output: OutputOptions['output'] | 'csv';
}

export const costCommand = (): Command =>
  withServerOptions(
    withSourceOptions(new Command('cost').description("divide the nodes' cost, and rank the waste in money")),
  )
    .option('--by <grouping>', 'workload, namespace, or a label as in label:team', 'workload')
    .option('-n, --namespace <name>', 'list only the pods of this namespace')
    .option('--period <duration>', 'how far to look back for usage; by default 7d')
    .addOption(configOption())
    .addOption(prometheusOption())
    .addOption(outputOption().choices(['table', 'json', 'csv']))
    .action(cost);

async function cost({ by, namespace, period, output }: CostOptions, command: Command): Promise<void> {
  const { ask } = await openAsker(command, { usage: true, pastUsage: true, progress: 'Adding up' });
  const { items, pages } = await askFirst(ask, 'usage/cost', { by, namespace, period }, Infinity);
  const overview = pages[0]?.overview;
  if (!overview) {
    throw new UserError(
      "There are no prices. List them under `prices` in the configuration, or give a Prometheus that has OpenCost's or Karpenter's metrics.",
    );
  }
  if (output !== 'csv') return printAnswer({ output }, { overview, items }, (report) => renderCost(report, by));
  process.stdout.write(costAsCsv({ overview, items }, by));
  for (const note of [...overview.warnings, ...overview.notes]) printWarning(note);
}
