import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Role } from '@bayplan/api/access';
import type { QuestionName } from '@bayplan/api/questions';

/**
 * `probes` is anyone, at any rate: a flood of requests must not get the process restarted. `unlimited` is a viewer of
 * every namespace of every cluster that this process follows.
 */
export type Audience = Role | 'anyone' | 'probes' | 'unlimited';

declare module 'fastify' {
  interface FastifyContextConfig {
    openTo?: Audience;
    question?: QuestionName;
  }
}

/** For a route outside the API. A question has its role in the table. */
export const OpenTo = (audience: Audience): MethodDecorator => RouteConfig({ openTo: audience });

/** Only a request that matches no route has no audience. */
export const audienceOf = ({ method, routeOptions }: FastifyRequest): Audience =>
  routeOptions.config.openTo ?? (method === 'GET' || method === 'HEAD' ? 'viewer' : 'operator');

/** Stops the server from starting with a route that does not say who may use it. It sees the routes that are added after it. */
export function refuseUndeclaredRoutes(fastify: FastifyInstance): void {
  fastify.addHook('onRoute', ({ url, config }) => {
    if (url.startsWith('/api/v') && !config?.question) throw new Error(`${url} is not in the table of questions`);
    if (!config?.openTo) throw new Error(`${url} does not say who it is open to`);
  });
}
