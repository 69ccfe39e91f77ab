import { Injectable, UnauthorizedException } from '@nestjs/common';
import type { Handlers } from '../http/handlers';
import { Settings } from '../settings';
import { Callers } from './callers';
import { oidcOf } from './oidc/oidc-sign-in';
import { START_PATH } from './oidc/provider';

@Injectable()
export class AccessAnswers {
  constructor(
    private readonly callers: Callers,
    private readonly settings: Settings,
  ) {}

  readonly handlers = {
    '/me': ({ caller }) => {
      if (!caller) throw new UnauthorizedException('The sign-in has expired.');
      return { name: caller.name, role: caller.role, via: caller.via, grants: caller.grants };
    },

    '/sign-in': async ({ reply }) => {
      const { tokens, proxy } = this.settings.config.access;
      const oidc = oidcOf(this.settings.config);
      const failure = await oidc?.takeFailure(reply.request.raw);
      if (failure) void reply.header('set-cookie', failure.cookie);
      void reply.header('cache-control', 'no-store');
      return {
        tokens: tokens.length > 0,
        proxy: proxy !== undefined,
        provider: oidc ? { name: oidc.provider.name, url: oidc.provider.home + START_PATH } : null,
        failure: failure?.message ?? null,
      };
    },

    'POST /sign-in': async ({ reply }, { body }) => {
      const { caller, cookie } = await this.callers.signIn(body.token, reply.request.raw);
      void reply.header('set-cookie', cookie);
      return caller;
    },

    'POST /sign-out': async ({ reply }) => {
      const { cookie, providerUrl } = await this.callers.signOut(reply.request.raw);
      void reply.header('set-cookie', cookie);
      return { providerUrl };
    },
  } satisfies Partial<Handlers>;
}
