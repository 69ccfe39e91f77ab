import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { z } from 'zod';
import { problemSchema } from '@bayplan/api/common';
import { gapSchema } from '@bayplan/api/history';
import { isFields } from '@bayplan/cluster';
import { DASHBOARD_TAG } from './answers';
import { PROBLEM_TYPE } from './problems';

type Operation = NonNullable<OpenAPIObject['paths'][string]['get']>;

const DASHBOARD_NOTE = 'It exists to draw the dashboard, and may change in any release.';

const jsonSchemaOf = (schema: z.ZodType): object => z.toJSONSchema(schema, { target: 'openapi-3.0' });

/** Generated clients take their names from it, so it comes from the route and not from the code. */
function operationIdOf(method: string, path: string): string {
  const route = path.replace(/^\/api\/v1(\/clusters\/\{cluster\}(?=\/))?/, '');
  const words = route.replaceAll(/s(\/\{\w+\})+/g, '').split(/\W+/);
  return method + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}

/** `GapNotice` adds the field outside the routes' own schemas. */
function describeGapField({ parameters = [], responses }: Operation): void {
  if (!parameters.some((parameter) => 'name' in parameter && parameter.name === 'at')) return;
  const answer = responses['200'];
  const schema = answer && 'content' in answer ? answer.content?.['application/json']?.schema : undefined;
  if (!isFields(schema) || !isFields(schema['properties'])) return;
  const gap = gapSchema.describe('Only where `at` was not observed. The answer is then the last known state.');
  Object.assign(schema['properties'], { gap: jsonSchemaOf(gap) });
}

/** Drops the bounds and patterns that only repeat a type, and leaves answers open to the fields of later releases. */
function tidy(part: unknown, isAnswer = false): void {
  if (Array.isArray(part)) return part.forEach((item) => tidy(item, isAnswer));
  if (!isFields(part)) return;
  const drop = (key: string) => Reflect.deleteProperty(part, key);
  if (part['minimum'] === Number.MIN_SAFE_INTEGER) drop('minimum');
  if (part['maximum'] === Number.MAX_SAFE_INTEGER) drop('maximum');
  if (part['format'] === 'date-time') drop('pattern');
  // In OpenAPI 3.0, `nullable` does not widen an enum.
  if (part['nullable'] === true && Array.isArray(part['enum']) && !part['enum'].includes(null)) part['enum'].push(null);
  if (isAnswer && part['additionalProperties'] === false) drop('additionalProperties');
  for (const [key, inner] of Object.entries(part)) tidy(inner, isAnswer || key === 'responses');
}

function complete(document: OpenAPIObject): OpenAPIObject {
  for (const [path, item] of Object.entries(document.paths)) {
    for (const method of ['get', 'post', 'delete'] as const) {
      const operation = item[method];
      if (!operation) continue;
      operation.operationId = operationIdOf(method, path);
      describeGapField(operation);
      if (operation.tags?.includes(DASHBOARD_TAG)) {
        Object.assign(operation, { tags: [DASHBOARD_TAG], description: DASHBOARD_NOTE });
      }
    }
  }
  tidy(document.paths);
  return document;
}

function describeApi(app: NestFastifyApplication, version: string, basePath: string): OpenAPIObject {
  const schema = jsonSchemaOf(problemSchema);
  const about = new DocumentBuilder()
    .setTitle('Bayplan')
    .setDescription('Where pods are, why, and what to run when replicas share a fate.')
    .setVersion(version)
    .addBearerAuth({ type: 'http', bearerFormat: 'A token from `bayplan token`, where sign-in is configured' })
    .addSecurityRequirements('bearer')
    .addSecurityRequirements({})
    .addGlobalResponse({ status: 'default', description: 'An error', content: { [PROBLEM_TYPE]: { schema } } });
  if (basePath !== '/') about.addServer(basePath.slice(0, -1));
  return complete(SwaggerModule.createDocument(app, about.build()));
}

/** The document is made when it is first asked for, to keep it out of start-up. */
export function serveOpenApi(app: NestFastifyApplication, version: string, basePath: string): void {
  let document: OpenAPIObject | undefined;
  app
    .getHttpAdapter()
    .getInstance()
    .get(
      '/api/openapi.json',
      { config: { openTo: 'anyone' } },
      async () => (document ??= describeApi(app, version, basePath)),
    );
}
