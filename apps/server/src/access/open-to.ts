import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import type { Role } from '@bayplan/api/access';

/** `probes` is anyone, at any rate: a flood of requests must not get the process restarted. */
export type Audience = Role | 'anyone' | 'probes';

declare module 'fastify' {
  interface FastifyContextConfig {
    openTo?: Audience;
  }
}

/** Overrides the default, by which reading takes a viewer and all else an operator. */
export const OpenTo = (audience: Audience): MethodDecorator => RouteConfig({ openTo: audience });

export const audienceOf = ({ method, routeOptions }: FastifyRequest): Audience =>
  routeOptions.config.openTo ?? (method === 'GET' || method === 'HEAD' ? 'viewer' : 'operator');
