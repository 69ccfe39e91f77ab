import { InvalidArgumentError, type Command } from 'commander';
import { timeSchema } from '@bayplan/api/common';
import { UserError } from '@bayplan/common';
import type { Asker } from './ask/asker';
import { serverAsker } from './ask/server-asker';
import { sourceAsker, type SourceNeeds } from './ask/source-asker';
import { setting } from './options';
import { ServerClient } from './ask/server-client';

export interface ServerOptions {
  readonly server?: string;
  readonly cluster?: string;
  readonly at?: string;
}

/** The server has its own cluster and scheduler configuration. */
const LOCAL_OPTIONS = ['kubeconfig', 'context', 'file', 'demo', 'config', 'schedulerConfig', 'prometheusUrl'];

export function instant(text: string): string {
  if (timeSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('Expected an RFC 3339 time, such as 2026-01-31T09:30:00Z.');
}

/** Without `--at`, for a command that is not about one instant. */
export const withServerChoice = (command: Command): Command =>
  command
    .addOption(setting('--server <url>', 'ask a running Bayplan, which has the history; sends BAYPLAN_TOKEN'))
    .addOption(setting('--cluster <name>', "one of the server's clusters, where it has several"));

export const withServerOptions = (command: Command): Command =>
  withServerChoice(command).option('--at <time>', 'ask the server about this instant, in RFC 3339', instant);

/** Undefined without --server. It refuses flags that do not go with the choice, and a flag outranks a variable. */
export function chosenServer(command: Command, { pastUsage }: SourceNeeds = {}): ServerClient | undefined {
  const { server } = command.opts<ServerOptions>();
  const given = (names: readonly string[]) =>
    command.options.find(
      (option) =>
        names.includes(option.attributeName()) && command.getOptionValueSource(option.attributeName()) === 'cli',
    );
  const local = given(LOCAL_OPTIONS);
  if (server === undefined || (!given(['server']) && local)) {
    const historic = given(pastUsage ? ['at'] : ['at', 'period']);
    if (historic) throw new UserError(`--${historic.name()} needs --server: only a running Bayplan has a history.`);
    if (given(['cluster']))
      throw new UserError("--cluster needs --server. A kubeconfig's cluster is chosen with --context.");
    return undefined;
  }
  if (local)
    throw new UserError(`--${local.name()} cannot be used with --server, which answers from its own settings.`);
  return new ServerClient(server);
}

/** Undefined without --server. */
export async function openServer(command: Command, needs?: SourceNeeds): Promise<Asker | undefined> {
  const client = chosenServer(command, needs);
  if (!client) return undefined;
  const { cluster, at } = command.opts<ServerOptions>();
  const name = await client.clusterName(cluster);
  if (at === undefined) await client.warnIfStale(name);
  return serverAsker(client, name, at);
}

/** For a command that has no source. `kept` is what only a server has, as in "silences". */
export async function requireServer(command: Command, kept: string): Promise<Asker> {
  const asker = command.opts<ServerOptions>().server !== undefined && (await openServer(command));
  if (asker) return asker;
  throw new UserError(`This needs --server URL, or BAYPLAN_SERVER: only a running Bayplan has ${kept}.`);
}

/** The server that the options name, or else their source. */
export async function openAsker(command: Command, needs: SourceNeeds): Promise<Asker> {
  const server = await openServer(command, needs);
  if (server) return server;
  const asker = await sourceAsker(command.opts(), needs);
  if (!asker.prometheus && command.getOptionValueSource('period') === 'cli')
    throw new UserError('--period needs --server or --prometheus-url: only they have a history.');
  return asker;
}
