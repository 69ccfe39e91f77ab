import { Command } from 'commander';
import { configOption } from '../options';
import { prometheusOption } from '../prometheus-options';
import { schedulerConfigOption } from '../scheduler-config';
import { withServerChoice } from '../server-options';
import { withSourceOptions } from '../source-options';

export const mcpCommand = (): Command =>
  withServerChoice(
    withSourceOptions(new Command('mcp').description('answer an AI assistant over MCP, on standard input and output')),
  )
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .action(async (_options, command: Command) => (await import('../mcp/serve-stdio')).serveStdio(command));
