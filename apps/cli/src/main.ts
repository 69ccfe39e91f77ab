#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { UserError } from '@bayplan/cluster';
import { alertsCommand } from './commands/alerts';
import { capacityCommand } from './commands/capacity';
import { checkCommand } from './commands/check';
import { doctorCommand } from './commands/doctor';
import { explainCommand } from './commands/explain';
import { exportCommand } from './commands/export';
import { importCommand } from './commands/import';
import { serveCommand } from './commands/serve';
import { simulateCommand } from './commands/simulate';
import { tokenCommand } from './commands/token';
import { snapshotCommand } from './commands/snapshot';
import { usageCommand } from './commands/usage';
import { printError } from './output/terminal';
import { VERSION } from './version';

const EXIT_BAD_INPUT = 2;

const program = new Command('bayplan')
  .description('Where pods are, why, and what to run when replicas share a fate.')
  .version(VERSION)
  .addCommand(serveCommand())
  .addCommand(checkCommand())
  .addCommand(explainCommand())
  .addCommand(simulateCommand())
  .addCommand(capacityCommand())
  .addCommand(usageCommand())
  .addCommand(alertsCommand())
  .addCommand(tokenCommand())
  .addCommand(exportCommand())
  .addCommand(importCommand())
  .addCommand(snapshotCommand())
  .addCommand(doctorCommand());

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().showHelpAfterError('(add --help for usage)').commands.forEach(throwInsteadOfExiting);
}
throwInsteadOfExiting(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  // Status 1 would pass for a finding.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  if (error instanceof UserError) printError(error.message);
  else if (!(error instanceof CommanderError)) console.error('bayplan: this is a bug in Bayplan:', error);
}
