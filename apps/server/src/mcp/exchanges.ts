import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CancelledNotificationSchema, isInitializeRequest, isJSONRPCRequest } from '@modelcontextprotocol/sdk/types.js';
import type { FastifyReply } from 'fastify';
import { NotFoundError, UserError } from '@bayplan/common';
import { clustersOfServer, createMcpServer, type AskServer } from '@bayplan/mcp';
import { problemFor } from '../http/problems';
import type { QuestionRouter } from '../questions/question-router';
import type { Settings } from '../settings';

const SESSION_HEADER = 'mcp-session-id';

/**
 * Each POST gets an MCP server of its own, so any replica can answer it. A session's ID is not stored or checked. It
 * only tells whose call a cancellation is for, since all clients number their requests alike.
 */
export class McpExchanges {
  readonly #underWay = new Map<string, () => void>();

  constructor(
    private readonly router: QuestionRouter,
    private readonly settings: Settings,
  ) {}

  async answer(reply: FastifyReply): Promise<void> {
    const { raw: request, body, headers } = reply.request;
    const server = createMcpServer({
      version: this.settings.version,
      openCluster: clustersOfServer(this.#askerFor(reply)),
      logFault: (err) => this.settings.log.error({ err }, 'An MCP tool failed'),
    });
    const transport = new StreamableHTTPServerTransport();
    await server.connect(transport);
    const end = () => void server.close();
    if (reply.raw.destroyed) return end();
    reply.raw.once('close', end);

    const session = headers[SESSION_HEADER];
    if (session) this.#trackCancellation(body, (id) => JSON.stringify([session, id]), reply, end);
    if (isInitializeRequest(body)) void reply.header(SESSION_HEADER, randomUUID());
    for (const [name, value = ''] of Object.entries(reply.getHeaders())) reply.raw.setHeader(name, value);
    await transport.handleRequest(request, reply.hijack().raw, body ?? null);
  }

  #trackCancellation(message: unknown, keyOf: (id: unknown) => string, { raw }: FastifyReply, end: () => void): void {
    const cancellation = CancelledNotificationSchema.safeParse(message).data;
    if (cancellation) this.#underWay.get(keyOf(cancellation.params.requestId))?.();
    if (!isJSONRPCRequest(message)) return;
    const key = keyOf(message.id);
    this.#underWay.set(key, end);
    raw.once('close', () => this.#underWay.delete(key));
  }

  /** An error has the words that REST would give this caller. */
  #askerFor(reply: FastifyReply): AskServer {
    return async (name, parameters, body, signal) => {
      try {
        return await this.router.askFor(reply, name, { parameters, body, signal });
      } catch (error) {
        signal.throwIfAborted();
        const { status, detail } = problemFor(error, reply, this.settings.log);
        throw status === 404 ? new NotFoundError(detail) : new UserError(detail);
      }
    };
  }
}
