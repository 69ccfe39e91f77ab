import { z } from 'zod';
import { oidcConfigSchema } from './oidc-config';

export const roleSchema = z.enum(['viewer', 'operator']).describe('An operator may also change silences');

const grantSchema = z.object({ role: roleSchema, clusters: z.array(z.string()), namespaces: z.array(z.string()) });

export const callerSchema = z.object({
  name: z.string().nullable().describe('Null where Bayplan asks for no sign-in'),
  role: roleSchema.describe('The highest that the caller has anywhere'),
  via: z.enum(['none', 'token', 'cookie', 'proxy']),
  grants: z
    .array(grantSchema)
    .describe('Each gives a role in some namespaces of some clusters. * stands for any text.'),
});

export const namespacePatternSchema = z
  .string()
  .regex(/^[a-z0-9*-]+$/, "Expected a namespace's name, in which * stands for any text");

const allOrSome = (item: z.ZodString) =>
  z
    .array(item, { error: 'Expected a list' })
    .min(1, 'Expected at least one item; leave the key out to allow all')
    .default(['*']);

const grantFields = {
  role: roleSchema.default('viewer'),
  clusters: allOrSome(z.string().min(1)),
  namespaces: allOrSome(namespacePatternSchema),
};

export const signInSchema = z.strictObject({ token: z.string().trim().min(1).max(256) });

export const signInWaysSchema = z.object({
  tokens: z.boolean(),
  proxy: z.boolean(),
  provider: z
    .object({ name: z.string(), url: z.string().describe('Where a browser begins. Add `to` for the page to end on.') })
    .nullable(),
  failure: z.string().nullable().describe("Why this browser's sign-in at the provider has just failed"),
});

const headerName = z
  .string()
  .regex(/^[\w-]+$/, 'Expected the name of a header')
  .toLowerCase();

export const tokenNameSchema = z.string().min(1).max(100);

const tokenSchema = z.strictObject({
  name: tokenNameSchema,
  ...grantFields,
  hash: z.string().regex(/^sha256:[\da-f]{64}$/, 'Expected the hash that `bayplan token` prints, not the token itself'),
});

const proxySchema = z.strictObject({
  addresses: z
    .array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'Expected an IP address or a CIDR range'))
    .min(1)
    .refine((addresses) => !addresses.some((address) => address.endsWith('/0')), 'A /0 range would trust everyone'),
  userHeader: headerName.prefault('X-Forwarded-User'),
  groupsHeader: headerName.prefault('X-Forwarded-Groups'),
  operatorUsers: z.array(z.string()).default([]),
  operatorGroups: z.array(z.string()).default([]),
});

export const accessConfigSchema = z
  .strictObject({
    tokens: z
      .array(tokenSchema)
      .default([])
      .refine((tokens) => new Set(tokens.map(({ hash }) => hash)).size === tokens.length, 'A token is listed twice'),
    proxy: proxySchema.optional(),
    oidc: oidcConfigSchema.optional(),
    groups: z.array(z.strictObject({ name: z.string().min(1), ...grantFields })).optional(),
  })
  .refine(({ oidc, groups }) => !oidc || groups, {
    path: ['oidc'],
    message: 'Expected access.groups beside it, to say who may come in. The group * is everybody at the provider',
  });

export const limitsConfigSchema = z.strictObject({
  requestsPerSecond: z.int().min(1).default(500),
  sockets: z.int().min(1).default(500),
});

export type Role = z.infer<typeof roleSchema>;
export type Grant = z.infer<typeof grantSchema>;
export type Caller = z.infer<typeof callerSchema>;
export type SignIn = z.infer<typeof signInSchema>;
export type AccessConfig = z.output<typeof accessConfigSchema>;
