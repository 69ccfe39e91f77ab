import { Injectable, UnauthorizedException } from '@nestjs/common';
import type { Handlers } from '../http/handlers';
import { Callers } from './callers';

@Injectable()
export class AccessAnswers {
  constructor(private readonly callers: Callers) {}

  readonly handlers = {
    '/me': ({ caller }) => {
      if (!caller) throw new UnauthorizedException('The sign-in has expired.');
      return { name: caller.name, role: caller.role, via: caller.via, grants: caller.grants };
    },

    'POST /sign-in': async ({ reply }, { body }) => {
      const { caller, cookie } = await this.callers.signIn(body.token, reply.request.raw);
      void reply.header('set-cookie', cookie);
      return caller;
    },

    'POST /sign-out': async ({ reply }) => {
      void reply.header('set-cookie', await this.callers.signOut(reply.request.raw));
      return {};
    },
  } satisfies Partial<Handlers>;
}
