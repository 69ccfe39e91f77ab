import { Command } from 'commander';
import { incidentMarkdown } from '@bayplan/api/incident-markdown';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import { UserError } from '@bayplan/common';
import { isNarrowed, namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import { outputOption, type OutputOptions } from '../options';
import { printable, printAnswer } from '../output/terminal';
import { renderIncidents } from '../reports/incidents';
import { openServer, withServerOptions, type ServerOptions } from '../server-options';

interface IncidentsOptions extends NamespaceFilter, ServerOptions, OutputOptions {
  readonly open?: true;
}

export const incidentsCommand = (): Command =>
  withServerOptions(new Command('incidents').description("list a server's incidents, or print one as Markdown"))
    .argument('[id]', 'one incident: its post-mortem')
    .addOption(namespaceOption('list only those that hit'))
    .addOption(namespaceSelectorOption())
    .option('--open', 'list only those that have not ended')
    .addOption(outputOption())
    .action(incidents);

async function incidents(id: string | undefined, options: IncidentsOptions, command: Command): Promise<void> {
  const { open, at } = options;
  if (id !== undefined && (isNarrowed(options) || (open ?? at) !== undefined)) {
    throw new UserError(
      '--namespace, --namespace-selector, --open and --at choose from the list, so they cannot be used with an ID.',
    );
  }
  if (id === '') throw new UserError('The ID is empty. Leave it out to list the incidents.');
  const server = await openServer(command);
  if (!server) throw new UserError('incidents needs --server: only a running Bayplan has a history.');
  // The questions take no instant, which the asker would add.
  const present = { at: undefined };
  if (id !== undefined) {
    const incident = await server.ask('incidents/{id}', { id, ...present });
    return printAnswer(options, incident, () => [printable(incidentMarkdown(incident))]);
  }
  const state = open && at === undefined ? 'open' : undefined;
  const items = await server.all('incidents', { ...namespaceFilterOf(options), state, from: at, to: at, ...present });
  printAnswer(options, { items }, renderIncidents);
}
