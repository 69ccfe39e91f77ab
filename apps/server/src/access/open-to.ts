import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import type { Role } from '@bayplan/api/access';

export type Audience = Role | 'anyone';

declare module 'fastify' {
  interface FastifyContextConfig {
    openTo?: Audience;
  }
}

/** Overrides the default, by which reading takes a viewer and all else an operator. */
export const OpenTo = (audience: Audience): MethodDecorator => RouteConfig({ openTo: audience });

export const audienceOf = ({ method, routeOptions }: FastifyRequest): Audience =>
  routeOptions.config.openTo ?? (method === 'GET' || method === 'HEAD' ? 'viewer' : 'operator');
