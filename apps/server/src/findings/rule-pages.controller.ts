import { Controller, Get, Param, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { RULE_NAMES } from '@bayplan/analysis/findings';
import { NotFoundError, unknownName } from '@bayplan/cluster';
import { OpenTo } from '../access/open-to';
import { INDEX_PAGE, renderRulePage } from './rule-pages';

@ApiExcludeController()
@Controller('docs/rules')
export class RulePagesController {
  @Get()
  @OpenTo('anyone')
  index(@Res() reply: FastifyReply): Promise<void> {
    return this.#send(INDEX_PAGE, reply);
  }

  @Get(':name')
  @OpenTo('anyone')
  async page(@Param('name') name: string, @Res() reply: FastifyReply): Promise<void> {
    // The index's links are relative to the address without a trailing slash.
    if (name === INDEX_PAGE || name === '') await reply.redirect('../rules', 301);
    else await this.#send(name, reply);
  }

  async #send(name: string, reply: FastifyReply): Promise<void> {
    const page = await renderRulePage(name);
    if (page === undefined) throw new NotFoundError(unknownName('rule', name, RULE_NAMES));
    await reply
      .type('text/html; charset=utf-8')
      .header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'")
      .send(page);
  }
}
