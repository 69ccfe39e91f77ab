import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { sendProblem } from '../http/problems';

// Every chunk of the bundle lies beside the dashboard's folder.
const FOLDER = fileURLToPath(new URL('web', import.meta.url));
const NOT_PAGES = /^\/(api|assets|docs|socket\.io)(\/|\?|$)/;

/** Serves the dashboard's files, and its page for every address that its router may know. */
export async function serveDashboard(fastify: FastifyInstance, basePath: string): Promise<void> {
  if (!existsSync(`${FOLDER}/index.html`)) return;
  const page = readFileSync(`${FOLDER}/index.html`, 'utf8').replace(
    /<base href="\/"/,
    () => `<base href="${basePath}"`,
  );
  await fastify.register(async (scope) => {
    // The files hold no data, and the sign-in page is among them.
    scope.addHook('onRoute', (route) => void (route.config = { ...route.config, openTo: 'anyone' }));
    await scope.register(fastifyStatic, {
      root: FOLDER,
      wildcard: false,
      index: false,
      globIgnore: ['index.html'],
      preCompressed: true,
      // The names of assets hold a hash of their content.
      maxAge: '365d',
      immutable: true,
    });
    scope.get('/*', (request, reply) => {
      if (NOT_PAGES.test(request.url))
        return sendProblem(reply, 404, `There is no route GET ${request.url.split('?')[0]}.`);
      return reply.type('text/html; charset=utf-8').header('cache-control', 'no-cache').send(page);
    });
  });
}
