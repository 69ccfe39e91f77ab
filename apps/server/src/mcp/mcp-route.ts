import type { FastifyInstance } from 'fastify';
import { sendProblem } from '../http/problems';
import type { QuestionRouter } from '../questions/question-router';
import type { Settings } from '../settings';
import type { McpExchanges } from './exchanges';

/** MCP's Streamable HTTP. The SDK is loaded by the first request. */
export function serveMcp(fastify: FastifyInstance, router: QuestionRouter, settings: Settings): void {
  let exchanges: Promise<McpExchanges> | undefined;
  fastify.post('/mcp', { config: { openTo: 'viewer' } }, async (_request, reply) => {
    exchanges ??= import('./exchanges').then(({ McpExchanges }) => new McpExchanges(router, settings));
    await (await exchanges).answer(reply);
  });
  // By this status a client learns that there is no stream to listen to, and no session to end.
  fastify.route({
    method: ['GET', 'DELETE'],
    url: '/mcp',
    config: { openTo: 'viewer' },
    handler: (_request, reply) => sendProblem(reply.header('allow', 'POST'), 405, 'MCP messages are sent with POST.'),
  });
}
