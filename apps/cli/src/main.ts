#!/usr/bin/env node
import { CommanderError, type Command } from 'commander';
import { UserError } from '@bayplan/cluster';
import { printError } from './output/terminal';
import { createProgram } from './program';

const EXIT_BAD_INPUT = 2;

const program = createProgram();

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
