import { Command } from 'commander';
import { routedReport } from '@bayplan/answers';
import { reportAsMarkdown } from '@bayplan/api/report-markdown';
import { UserError } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import { sourceAsker } from '../ask/source-asker';
import { loadConfig } from '../config-file';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printable, printAnswer, printWarning } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { schedulerConfigOption } from '../scheduler-config';
import { withSourceOptions, type SourceOptions } from '../source-options';

interface DigestOptions extends SourceOptions, OutputOptions {
  readonly config?: string;
  readonly send?: true;
}

export const DEFAULT_PUBLIC_URL = 'http://127.0.0.1:7420';
export const EXIT_UNDELIVERED = 1;

export const digestCommand = (): Command =>
  withSourceOptions(new Command('digest').description('print the report on what is routed to a receiver'))
    .argument('<receiver>', 'its name in the configuration')
    .option('--send', 'also send it now, which leaves the schedule as it is; exits with 1 if it is not taken')
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(digest);

async function digest(name: string, options: DigestOptions, command: Command): Promise<void> {
  const { reachOf, sendDigest } = await import('@bayplan/alerts');
  const { alerts, publicUrl = DEFAULT_PUBLIC_URL } = await loadConfig(options.config);
  const receiver = alerts.receivers.find((one) => one.name === name);
  const known = alerts.receivers.map((one) => one.name);
  if (!receiver) throw new UserError(unknownName('receiver', name, known));
  if (receiver.type === 'alertmanager') throw new UserError(`${name} is an Alertmanager, which takes no digest.`);
  const { cluster, context } = await sourceAsker(command.opts(), { usage: true, progress: 'Simulating' });
  const reach = reachOf(receiver, cluster);
  if (!reach) throw new UserError(`Nothing of the cluster "${cluster}" is routed to ${name}.`);
  const report = await routedReport(context, reach);
  printAnswer(options, report, () => [printable(reportAsMarkdown(report, cluster))]);
  if (!options.send) return;
  const occasion = { receiver, reach, cluster, publicUrl, time: Date.parse(report.at) };
  const outcome = await sendDigest(occasion, { report });
  if (outcome.result === 'delivered') return;
  printWarning(`${name} did not take the digest: ${outcome.error}`);
  process.exitCode = EXIT_UNDELIVERED;
}
