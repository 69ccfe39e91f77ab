import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { builtBinary, isolatedEnv, nodeFlags } from './cli';

/** The SDK's own client. */
export class McpClient extends Client {
  /** What the transport could not make sense of, such as a line on standard output that is no message. */
  readonly faults: Error[] = [];
  override onerror = (error: Error) => void this.faults.push(error);

  static async over(transport: Transport): Promise<McpClient> {
    const client = new McpClient({ name: 'test', version: '1' });
    await client.connect(transport);
    return client;
  }

  /** Runs the built `bayplan` with these arguments. */
  static overStdio(args: string[], { env, cwd }: { env?: NodeJS.ProcessEnv; cwd?: string } = {}): Promise<McpClient> {
    const program = { command: process.execPath, args: [...nodeFlags(true), builtBinary(), ...args] };
    return McpClient.over(
      new StdioClientTransport({ ...program, cwd, env: isolatedEnv(env) as Record<string, string> }),
    );
  }

  static overHttp(url: string, headers: Record<string, string> = {}): Promise<McpClient> {
    return McpClient.over(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  }

  /** A tool's text. That of an error begins with "error: ". */
  async text(name: string, input: Record<string, unknown> = {}, signal?: AbortSignal): Promise<string> {
    const { content, isError } = await this.callTool({ name, arguments: input }, undefined, { signal });
    return `${isError ? 'error: ' : ''}${(content as { text: string }[]).map(({ text }) => text).join('\n')}`;
  }
}
