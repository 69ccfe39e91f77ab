import { Command } from 'commander';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import { UserError } from '@bayplan/common';
import { askFirst } from '../ask/pages';
import { namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printAnswer, printWarning } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { costAsCsv, renderCost } from '../reports/cost';
import { openAsker, withServerOptions } from '../server-options';
import { withSourceOptions } from '../source-options';

interface CostOptions extends NamespaceFilter {
  readonly by: string;
  readonly period?: string;
  readonly output: OutputOptions['output'] | 'csv';
}

export const costCommand = (): Command =>
  withServerOptions(
    withSourceOptions(new Command('cost').description("divide the nodes' cost, and rank the waste in money")),
  )
    .option('--by <grouping>', 'workload, namespace, or a label as in label:team', 'workload')
    .addOption(namespaceOption('list only the pods of'))
    .addOption(namespaceSelectorOption())
    .option('--period <duration>', 'how far to look back for usage; by default 7d')
    .addOption(configOption())
    .addOption(prometheusOption())
    .addOption(outputOption().choices(['table', 'json', 'csv']))
    .action(cost);

async function cost(options: CostOptions, command: Command): Promise<void> {
  const { by, period, output } = options;
  const { ask } = await openAsker(command, { usage: true, pastUsage: true, progress: 'Adding up' });
  const { items, pages } = await askFirst(ask, 'usage/cost', { ...namespaceFilterOf(options), by, period }, Infinity);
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
