import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Command } from 'commander';
import { clustersOfServer, createMcpServer } from '@bayplan/mcp';
import { printWarning } from '../output/terminal';
import { chosenServer, type ServerOptions } from '../server-options';
import { VERSION } from '../version';
import { clusterOfSource } from './source-cluster';

/** Answers until standard input ends. */
export async function serveStdio(command: Command): Promise<void> {
  const client = chosenServer(command);
  const server = createMcpServer({
    version: VERSION,
    openCluster: client
      ? clustersOfServer(client.responseTo.bind(client), command.opts<ServerOptions>().cluster)
      : await clusterOfSource(command.opts()),
    logFault: (error) => console.error('bayplan: this is a bug in Bayplan:', error),
  });
  // oxlint-disable-next-line unicorn/prefer-add-event-listener
  server.server.onerror = ({ message }) => printWarning(message);
  await server.connect(new StdioServerTransport());
}
