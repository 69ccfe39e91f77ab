import { Command } from 'commander';
import { isAtLeast, SEVERITIES, type Severity } from '@bayplan/analysis/findings';
import type { Finding } from '@bayplan/api/findings';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import { FIRST_SCREEN_ITEMS, MAX_RISKS } from '@bayplan/api/risk-limits';
import type { RiskItem } from '@bayplan/api/risks';
import { byName } from '@bayplan/common';
import type { Asker } from '../ask/asker';
import { namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import { configOption, outputOption, setting, type OutputOptions } from '../options';
import { printAnswer } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { renderCheck, type Inventory } from '../reports/check';
import { schedulerConfigOption } from '../scheduler-config';
import { openAsker, withServerOptions } from '../server-options';
import { withSourceOptions } from '../source-options';

interface CheckOptions extends NamespaceFilter, OutputOptions {
  readonly failOn: Severity | 'never';
  readonly all?: boolean;
}

export const checkCommand = (): Command =>
  withServerOptions(withSourceOptions(new Command('check').description('report once on what matters most')))
    .addOption(namespaceOption('only the workloads and findings of'))
    .addOption(namespaceSelectorOption())
    .option('--all', 'every item with its cause and fix, and tables of the nodes and the workloads')
    .addOption(
      setting('--fail-on <severity>', 'exit with 1 on a finding of at least this severity')
        .choices([...SEVERITIES, 'never'])
        .default('critical'),
    )
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(check);

const inventoryOf = async ({ all }: Asker, team: NamespaceFilter): Promise<Inventory> => ({
  nodes: await all('nodes', {}),
  workloads: (await all('workloads', team)).sort(byName),
});

/** So that the list fits a screen, only its first item comes with its cause and fix. */
const idsToDetail = (items: readonly RiskItem[], all = false): string[] =>
  (all ? items.filter(({ tier }) => tier !== 'hygiene') : items.slice(0, 1)).flatMap(
    ({ findingId }) => findingId ?? [],
  );

async function check(options: CheckOptions, command: Command): Promise<void> {
  const [{ failOn, output }, team] = [options, namespaceFilterOf(options)];
  const asker = await openAsker(command, { usage: true, progress: 'Judging' });
  const risks = await asker.ask('risks', { ...team, limit: options.all ? MAX_RISKS : FIRST_SCREEN_ITEMS });
  const summary = await asker.ask('summary', {});
  const { items: objectives } = await asker.ask('objectives', team);
  const { items: upgrades } = await asker.ask('upgrades', {});
  const inventory = options.all || output === 'json' ? await inventoryOf(asker, team) : undefined;
  const findings: Finding[] =
    output === 'json'
      ? await asker.all('findings', team)
      : await asker.leadFindings(idsToDetail(risks.items, options.all));
  const report = { summary, ...inventory, findings, risks, objectives, upgrades };
  printAnswer(options, report, () => renderCheck(report, asker.description));
  const fails = (severity: Severity) =>
    failOn !== 'never' && isAtLeast(severity, failOn) && risks.severities[severity] > 0;
  // A workload can be down before the rules, which give it time to recover, have a finding for it.
  const isDown = failOn !== 'never' && risks.items.some(({ tier }) => tier === 'down');
  if (isDown || SEVERITIES.some(fails)) process.exitCode = 1;
}
