import { Command, Option } from 'commander';
import type { WorkloadTarget } from '@bayplan/analysis/inventory';
import { UserError } from '@bayplan/common';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printAnswer } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { renderCapacity, renderPackedNodes, renderPackingSeries } from '../reports/capacity';
import { renderConsolidation, renderHeadroom } from '../reports/consolidation';
import { renderNodeScaleDown, renderScaleDown } from '../reports/scale-down';
import { schedulerConfigOption, type SchedulerOptions } from '../scheduler-config';
import { openAsker, withServerOptions, type ServerOptions } from '../server-options';
import { withSourceOptions, type SourceOptions } from '../source-options';
import { workloadArgument } from '../workload-argument';

interface CapacityOptions extends SourceOptions, ServerOptions, SchedulerOptions, OutputOptions {
  readonly nodes?: boolean;
  readonly consolidate?: boolean;
  readonly scaleDown?: boolean;
  readonly headroom?: WorkloadTarget;
  readonly period?: string;
  readonly pool?: string;
  readonly zone?: string;
  readonly node?: string;
}

export const capacityCommand = (): Command =>
  withServerOptions(
    withSourceOptions(new Command('capacity').description('show how pods are packed, and what room is left')),
  )
    .addOption(
      new Option('--nodes', 'each node, in place of pools and zones').conflicts(['consolidate', 'headroom', 'period']),
    )
    .addOption(new Option('--consolidate', 'the nodes that could be emptied').conflicts(['headroom', 'period']))
    .addOption(
      new Option('--scale-down', 'whether its autoscaler may remove each node, and what holds it').conflicts([
        'nodes',
        'consolidate',
        'headroom',
        'period',
      ]),
    )
    .addOption(
      new Option('--headroom <workload>', 'how many more replicas fit, of NAMESPACE/[KIND/]NAME')
        .argParser(workloadArgument)
        .conflicts(['period', 'pool', 'zone']),
    )
    .option('--period <duration>', 'packing over this much time, such as 24h; needs --server')
    .option('--pool <name>', "only this pool's nodes")
    .option('--zone <name>', "only this zone's nodes")
    .option('--node <name>', 'with --period or --scale-down, only this node')
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(capacity);

async function scaleDown(options: CapacityOptions, command: Command): Promise<void> {
  const { pool, zone, node } = options;
  if (node !== undefined && (pool ?? zone) !== undefined)
    throw new UserError('Give either --node, or --pool and --zone.');
  const { ask, all } = await openAsker(command, { progress: 'Judging nodes' });
  if (node !== undefined) {
    const { warnings, notes, prices, ...item } = await ask('nodes/{name}/scale-down', { name: node });
    return printAnswer(options, { items: [item], warnings, notes, prices }, renderNodeScaleDown);
  }
  const { summary, holders, money, prices, warnings, notes } = await ask('capacity/scale-down', {
    pool,
    zone,
    limit: 1,
  });
  const items = await all('capacity/scale-down', { pool, zone, sort: 'verdict' });
  printAnswer(options, { summary, items, holders, money, prices, warnings, notes }, renderScaleDown);
}

async function capacity(options: CapacityOptions, command: Command): Promise<void> {
  const { nodes, consolidate, headroom, period, pool, zone, node } = options;
  if (options.scaleDown) return scaleDown(options, command);
  if (node !== undefined && period === undefined) {
    throw new UserError(
      '--node goes with --period or --scale-down. For a node as it is, use --nodes, or `bayplan usage --node`.',
    );
  }
  if (headroom) {
    const { ask, findWorkload } = await openAsker(command, { progress: 'Placing replicas' });
    const answer = await ask('workloads/{namespace}/{kind}/{name}/headroom', await findWorkload(headroom));
    return printAnswer(options, answer, renderHeadroom);
  }
  if (consolidate) {
    const { ask } = await openAsker(command, { progress: 'Emptying nodes' });
    return printAnswer(options, await ask('capacity/consolidation', { pool, zone }), renderConsolidation);
  }
  const { ask, all } = await openAsker(command, { usage: true, progress: 'Adding up' });
  if (period !== undefined)
    return printAnswer(options, await ask('capacity/series', { period, pool, zone, node }), renderPackingSeries);
  const totals = await ask('capacity', {});
  if (!nodes && pool === undefined && zone === undefined) return printAnswer(options, totals, renderCapacity);
  const items = await all('capacity/nodes', { pool, zone });
  printAnswer(options, { items, warnings: totals.warnings }, renderPackedNodes);
}
