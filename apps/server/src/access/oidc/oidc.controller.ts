import { Controller, Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { NotFoundError } from '@bayplan/common';
import { OpenTo } from '../../http/open-to';
import { Settings } from '../../settings';
import { oidcOf } from './oidc-sign-in';
import { CALLBACK_PATH, START_PATH } from './provider';

/** These are pages that a browser passes through, so they are no part of the API. */
@Controller()
export class OidcController {
  constructor(private readonly settings: Settings) {}

  @Get(START_PATH)
  @OpenTo('anyone')
  start(@Res() reply: FastifyReply): Promise<void> {
    return this.#redirect('begin', reply);
  }

  @Get(CALLBACK_PATH)
  @OpenTo('anyone')
  callback(@Res() reply: FastifyReply): Promise<void> {
    return this.#redirect('finish', reply);
  }

  async #redirect(step: 'begin' | 'finish', reply: FastifyReply): Promise<void> {
    const oidc = oidcOf(this.settings.config);
    if (!oidc) throw new NotFoundError('No provider is configured (access.oidc).');
    const { url, cookies } = await oidc[step](reply.request.raw, this.settings.log);
    await reply.header('cache-control', 'no-store').header('set-cookie', cookies).redirect(url, 303);
  }
}
