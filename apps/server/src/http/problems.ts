import { STATUS_CODES } from 'node:http';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import type { Problem } from '@bayplan/api/common';
import { ForbiddenError, NotFoundError, UserError } from '@bayplan/common';
import { DatabaseError } from '@bayplan/history';
import { PrometheusError } from '@bayplan/prometheus';

export const PROBLEM_TYPE = 'application/problem+json';
export const MAX_BODY_MIB = 1;
const CLIENT_CLOSED_REQUEST = 499;

/** In place of Fastify's own words, which do not say what it would take. */
const BODY_ERRORS: Readonly<Record<number, string>> = {
  413: `The body is too large: it may have ${MAX_BODY_MIB} MiB.`,
  415: 'Send the body as JSON, with "Content-Type: application/json".',
};

/** A 404 with more fields than an ordinary problem, as its question's `notFound` describes. */
export class DetailedNotFoundError extends NotFoundError {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** One that has been worded for its caller already. */
export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

const problemOf = (status: number, detail: string): Problem => ({
  type: 'about:blank',
  title: STATUS_CODES[status] ?? 'Error',
  status,
  detail,
});

function send(reply: FastifyReply, problem: Problem): FastifyReply {
  const { status } = problem;
  if (status === 401) void reply.header('www-authenticate', 'Bearer realm="Bayplan"');
  if (status === 429) void reply.header('retry-after', '1');
  return reply.status(status).type(PROBLEM_TYPE).send(JSON.stringify(problem));
}

export const sendProblem = (reply: FastifyReply, status: number, detail: string): FastifyReply =>
  send(reply, problemOf(status, detail));

/** Undefined for a fault, whose message is for the log alone. */
function statusOf(error: Error): number | undefined {
  if (error instanceof PrometheusError) return 503;
  if (error instanceof ForbiddenError) return 403;
  if (error instanceof UserError) return error instanceof NotFoundError ? 404 : 400;
  if (error instanceof DatabaseError) return 503;
  if (error instanceof HttpException) return error.getStatus();
  // Fastify's own refusals, such as a body that is too large.
  const status = 'statusCode' in error ? Number(error.statusCode) : NaN;
  return status >= 400 && status < 500 ? status : undefined;
}

/** Logs a fault. */
export function problemFor(error: unknown, reply: FastifyReply, log: Logger): Problem {
  if (error instanceof DetailedNotFoundError || error instanceof ProblemError) return error.problem;
  if (error instanceof Error) {
    const status = statusOf(error);
    if (status) return problemOf(status, BODY_ERRORS[status] ?? error.message);
    if (error.name === 'AbortError' && reply.raw.destroyed) return problemOf(CLIENT_CLOSED_REQUEST, 'The client left.');
  }
  log.error({ err: error, route: reply.request.routeOptions.url }, 'A request failed');
  return problemOf(500, "Bayplan failed to answer. The cause is in the server's log.");
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    void send(reply, problemFor(error, reply, this.log));
  }
}
