import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { z } from 'zod';
import { problemSchema } from '@bayplan/api/common';
import { PROBLEM_TYPE } from './problems';

function describeApi(app: NestFastifyApplication, version: string): OpenAPIObject {
  const schema = z.toJSONSchema(problemSchema, { target: 'openapi-3.0' }) as object;
  const about = new DocumentBuilder()
    .setTitle('Bayplan')
    .setDescription('Where pods are, why, and what to run when replicas share a fate.')
    .setVersion(version)
    .addBearerAuth({ type: 'http', bearerFormat: 'A token from `bayplan token`, where sign-in is configured' })
    .addSecurityRequirements('bearer')
    .addGlobalResponse({ status: 'default', description: 'An error', content: { [PROBLEM_TYPE]: { schema } } });
  return SwaggerModule.createDocument(app, about.build());
}

/** The document is made when it is first asked for, to keep it out of start-up. */
export function serveOpenApi(app: NestFastifyApplication, version: string): void {
  let document: OpenAPIObject | undefined;
  app
    .getHttpAdapter()
    .getInstance()
    .get('/api/openapi.json', { config: { openTo: 'anyone' } }, async () => (document ??= describeApi(app, version)));
}
