import { z } from 'zod';

export const roleSchema = z.enum(['viewer', 'operator']).describe('An operator may also change silences');

export const callerSchema = z.object({
  name: z.string().nullable().describe('Null where Bayplan asks for no sign-in'),
  role: roleSchema,
  via: z.enum(['none', 'token', 'cookie', 'proxy']),
});

export const signInSchema = z.strictObject({ token: z.string().trim().min(1).max(256) });

const headerName = z
  .string()
  .regex(/^[\w-]+$/, 'Expected the name of a header')
  .toLowerCase();

export const tokenNameSchema = z.string().min(1).max(100);

const tokenSchema = z.strictObject({
  name: tokenNameSchema,
  role: roleSchema.default('viewer'),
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

export const accessConfigSchema = z.strictObject({
  tokens: z
    .array(tokenSchema)
    .default([])
    .refine((tokens) => new Set(tokens.map(({ hash }) => hash)).size === tokens.length, 'A token is listed twice'),
  proxy: proxySchema.optional(),
});

export const limitsConfigSchema = z.strictObject({
  requestsPerSecond: z.int().min(1).default(500),
  sockets: z.int().min(1).default(500),
});

export type Role = z.infer<typeof roleSchema>;
export type Caller = z.infer<typeof callerSchema>;
export type SignIn = z.infer<typeof signInSchema>;
export type AccessConfig = z.output<typeof accessConfigSchema>;
