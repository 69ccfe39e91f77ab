import { Command, Option } from 'commander';
import type { WorkloadTarget } from '@bayplan/analysis/inventory';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import { UserError } from '@bayplan/common';
import { isNarrowed, namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printAnswer } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { renderSharing, renderUsage, renderWorkloadUsage } from '../reports/usage';
import { schedulerConfigOption } from '../scheduler-config';
import { openAsker, withServerOptions, type ServerOptions } from '../server-options';
import { withSourceOptions, type SourceOptions } from '../source-options';
import { workloadArgument } from '../workload-argument';

interface UsageOptions extends NamespaceFilter, SourceOptions, ServerOptions, OutputOptions {
  readonly sort: 'waste' | 'risk';
  readonly period?: string;
  readonly node?: string;
}

export const usageCommand = (): Command =>
  withServerOptions(withSourceOptions(new Command('usage').description('compare requests with usage')))
    .argument('[workload]', 'NAMESPACE/[KIND/]NAME: its containers, recommendations and patch', workloadArgument)
    .addOption(namespaceOption('only the workloads of'))
    .addOption(namespaceSelectorOption())
    .addOption(
      new Option('--sort <by>', 'what to rank workloads and namespaces by').choices(['waste', 'risk']).default('waste'),
    )
    .option('--period <duration>', 'how far to look back, with --server or Prometheus; by default 7d')
    .addOption(
      new Option('--node <name>', 'how this node is shared among its pods').conflicts([
        'namespace',
        'namespaceSelector',
        'period',
      ]),
    )
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(usage);

async function usage(workload: WorkloadTarget | undefined, options: UsageOptions, command: Command): Promise<void> {
  const [{ period, node, sort }, team] = [options, namespaceFilterOf(options)];
  if (workload && (node !== undefined || isNarrowed(team))) {
    throw new UserError('Give only one of a workload, --node and --namespace.');
  }
  const { ask, all, findWorkload } = await openAsker(command, { usage: true, pastUsage: true, progress: 'Adding up' });
  if (node !== undefined) return printAnswer(options, await ask('nodes/{name}/sharing', { name: node }), renderSharing);
  if (workload) {
    const answer = await ask('workloads/{namespace}/{kind}/{name}/usage', {
      ...(await findWorkload(workload)),
      period,
    });
    return printAnswer(options, answer, renderWorkloadUsage);
  }
  const workloads = await all('usage/workloads', { ...team, period, sort });
  const summary = await ask('usage', { ...team, period, sort });
  const savings = summary.cluster.recommendations ? await ask('usage/savings', { ...team, period }) : null;
  // For one name, programs rely on the totals being those of the whole cluster.
  const keepsWhole =
    options.output === 'json' && team.namespaceSelector === undefined && /^[^,*!]+$/.test(team.namespace ?? '');
  const totals = keepsWhole ? await ask('usage', { period, sort }) : summary;
  printAnswer(options, { ...totals, workloads, savings }, renderUsage);
}
