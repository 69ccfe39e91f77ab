import { Command } from 'commander';
import { unknownName } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import { configOption, outputOption, type OutputOptions } from '../options';
import { withProgress } from '../output/progress';
import { table } from '../output/table';
import { printAnswer } from '../output/terminal';
import { DEFAULT_PUBLIC_URL, digestCommand, EXIT_UNDELIVERED } from './digest';

interface TestOptions extends OutputOptions {
  readonly config?: string;
}

export const alertsCommand = (): Command =>
  new Command('alerts')
    .description('check the alert receivers')
    .addCommand(
      new Command('test')
        .description('send a sample alert to each receiver; exits with 1 if any does not take it')
        .argument('[receiver...]', 'only these')
        .addOption(configOption())
        .addOption(outputOption())
        .action(test),
    )
    .addCommand(digestCommand());

async function test(names: string[], options: TestOptions): Promise<void> {
  const [{ loadConfig }, { sendSample }] = await Promise.all([import('../config-file'), import('@bayplan/alerts')]);
  const { alerts, publicUrl = DEFAULT_PUBLIC_URL } = await loadConfig(options.config);
  const known = alerts.receivers.map(({ name }) => name);
  if (known.length === 0) {
    throw new UserError(
      options.config
        ? `${options.config} has no alerts.receivers.`
        : 'There are no receivers. Name a configuration file with --config.',
    );
  }
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UserError(unknownName('receiver', unknown, known));

  const chosen = alerts.receivers.filter(({ name }) => names.length === 0 || names.includes(name));
  const items = await withProgress('Sending', () =>
    Promise.all(
      chosen.map(async (receiver) => {
        const outcome = await sendSample(receiver, publicUrl, Date.now());
        const error = outcome.result === 'delivered' ? null : outcome.error;
        return { name: receiver.name, type: receiver.type, delivered: error === null, error };
      }),
    ),
  );
  printAnswer(options, { items }, () => [
    table(items, [
      { title: 'RECEIVER', cell: ({ name }) => name },
      { title: 'TYPE', cell: ({ type }) => type },
      { title: 'RESULT', cell: ({ error }) => (error ? `failed: ${error}` : 'delivered') },
    ]),
  ]);
  if (items.some(({ delivered }) => !delivered)) process.exitCode = EXIT_UNDELIVERED;
}
