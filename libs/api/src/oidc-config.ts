import { z } from 'zod';
import { urlSchema } from './http-config';
import { durationBetween } from './units';

const MIN_COOKIE_SECRET_CHARACTERS = 32;

const text = z.string({ error: 'Expected text; put a number in quotes' }).min(1, 'Expected some text');

const issuerSchema = urlSchema
  .refine(
    (url) => /^(https:|http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$))/i.test(url),
    'Expected an https URL. Plain http will do only on loopback',
  )
  .refine(
    (url) => !/[?#]|\/\/[^/]*@|\/\.well-known\//.test(url),
    'Expected only a host and a path, without /.well-known/ or any of @ ? #',
  );

/** The `access.oidc` part of the configuration. */
export const oidcConfigSchema = z
  .strictObject({
    issuer: issuerSchema,
    clientId: text,
    clientSecret: text.optional(),
    clientSecretFile: text.optional(),
    // The client's secret will not do for this: where kubectl shares the client, every developer has it.
    cookieSecret: z
      .string()
      .min(
        MIN_COOKIE_SECRET_CHARACTERS,
        `Expected at least ${MIN_COOKIE_SECRET_CHARACTERS} random characters, as from \`openssl rand -base64 32\``,
      ),
    displayName: text.max(60).optional(),
    scopes: z.array(z.string().regex(/^[\x21-\x7E]+$/, 'Expected one scope, without spaces')).optional(),
    groupsClaim: text.default('groups'),
    nameClaim: text.default('email'),
    sessionDuration: durationBetween('1s', '7d').prefault('8h'),
    caFile: text.optional(),
    proxyUrl: urlSchema.optional(),
  })
  .refine(({ clientSecret, clientSecretFile }) => !(clientSecret && clientSecretFile), {
    path: ['clientSecretFile'],
    message: 'Expected this or clientSecret, not both',
  });

export type OidcConfig = z.output<typeof oidcConfigSchema>;
