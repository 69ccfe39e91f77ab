import 'reflect-metadata';
import { setFlagsFromString } from 'node:v8';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { codeOf, messageOf, UserError } from '@bayplan/common';
import { requiresSignIn } from './access/callers';
import { protect } from './access/protect';
import { isLoopback, RequestGuard } from './access/request-guard';
import { SignOuts } from './access/sign-outs';
import { AppModule } from './app.module';
import { Clusters } from './clusters/clusters';
import { serveDashboard } from './dashboard/serve-dashboard';
import { redirectToRuleIndex } from './findings/rule-pages.controller';
import { Histories } from './history/histories';
import { basePathOf, stripBasePath } from './http/base-path';
import { COMPRESSION } from './http/compression';
import { refuseUndeclaredRoutes } from './http/open-to';
import { PlainUnlessWebSocket } from './http/plain-unless-websocket';
import { MAX_BODY_MIB, ProblemFilter, sendProblem } from './http/problems';
import { serveMcp } from './mcp/mcp-route';
import { serveOpenApi } from './questions/open-api';
import { QuestionRouter } from './questions/question-router';
import { Reloads } from './reload/reloads';
import { Settings, type ServerOptions } from './settings';
import { useSettings } from './settings.module';
import compress from '@fastify/compress';

interface RunningServer {
  readonly url: string;
  /** Rejects where a source gives up, or a database that was down at the start turns out to be unusable. */
  readonly following: Promise<unknown>;
  readonly reloads: Pick<Reloads, 'apply' | 'refuse'>;
  /** Stops the sources, and flushes what they delivered. */
  close(): Promise<void>;
}

// A finding's ID has up to four names of 253 characters, and an EKS context is a whole ARN.
const MAX_PARAMETER_LENGTH = 2048;
/** A sign-in proxy passes on its own cookies and ID token, which grow with a user's groups. */
const MAX_HEADER_BYTES = 2 ** 16;
/** For receiving a request, not for answering it. */
const REQUEST_TIMEOUT_MS = 30_000;
/** Between two full collections. Every replaced pod is garbage, and by default V8 lets the heap grow fourfold. */
const HEAP_GROWTH_PERCENT = 60;

async function createApp(settings: Settings): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    http: { IncomingMessage: PlainUnlessWebSocket, maxHeaderSize: MAX_HEADER_BYTES },
    forceCloseConnections: true,
    bodyLimit: MAX_BODY_MIB * 2 ** 20,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_PARAMETER_LENGTH },
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) =>
      void sendProblem(reply, 400, error.message),
  });
  useSettings(settings);
  const app = await NestFactory.create<NestFastifyApplication>(AppModule, adapter, {
    logger: false,
    abortOnError: false,
    // Fastify's own JSON parser stays. Nest would add one for forms.
    bodyParser: false,
  });
  const fastify = app.getHttpAdapter().getInstance();
  const basePath = basePathOf(settings.config.publicUrl);
  await protect(fastify, app.get(RequestGuard));
  // Before compression is set up, since the build has compressed the dashboard's files.
  await serveDashboard(fastify, basePath);
  await fastify.register(compress, COMPRESSION);
  refuseUndeclaredRoutes(fastify);
  app.useGlobalFilters(new ProblemFilter(settings.log));
  serveOpenApi(fastify, settings.version, basePath);
  redirectToRuleIndex(fastify);
  await app.init();
  // After Nest has set its error handler, so that their errors reach the filter.
  app.get(QuestionRouter).addRoutes(fastify);
  serveMcp(fastify, app.get(QuestionRouter), settings);
  stripBasePath(fastify.server, basePath);
  return app;
}

function listenError(error: unknown, { host, port }: Settings): unknown {
  if (!(error instanceof Error && 'syscall' in error && ['listen', 'getaddrinfo'].includes(String(error.syscall))))
    return error;
  const taken = codeOf(error) === 'EADDRINUSE';
  return new UserError(
    `Cannot listen on ${host}:${port}: ${taken ? 'the port is in use. Choose another with --port.' : messageOf(error)}`,
  );
}

function checkExposure({ host, config: { access, publicUrl }, log }: Settings): void {
  if (requiresSignIn(access)) return;
  const advice = 'Set access.tokens (see `bayplan token`), access.oidc or access.proxy in the configuration.';
  if (!isLoopback(host)) {
    throw new UserError(`Listening on ${host} would show the cluster to anyone who can connect. ${advice}`);
  }
  if (publicUrl && !isLoopback(new URL(publicUrl).hostname)) {
    log.warn(`No sign-in is asked for, so whoever can reach ${publicUrl} is an operator. ${advice}`);
  }
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const settings = new Settings(options);
  checkExposure(settings);
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  const app = await createApp(settings);
  try {
    const clusters = app.get(Clusters);
    const histories = app.get(Histories);
    const following = Promise.all([clusters.follow(), histories.database?.opened]);
    // A file or the demo is there in moments, and is better not shown half made. A real cluster may never answer.
    const local = clusters.all.filter(({ source }) => source.origin !== 'cluster');
    const ready = Promise.all([histories.started(), ...local.map((cluster) => cluster.arrived)]);
    await Promise.race([following, ready]);
    await app.get(SignOuts).start();
    await app.listen(settings.port, settings.host);
    return { url: await app.getUrl(), following, reloads: app.get(Reloads), close: () => app.close() };
  } catch (error) {
    await app.close();
    throw listenError(error, settings);
  }
}
