import { z } from 'zod';
import { accessConfigSchema, limitsConfigSchema } from './access';
import { alertsConfigSchema } from './alerts-config';
import { rulesConfigSchema } from './findings';
import { durationSchema, sizeSchema } from './units';

const between = (leastMs: number, mostMs: number, range: string) =>
  durationSchema.refine((ms) => ms >= leastMs && ms <= mostMs, `Expected a duration from ${range}`);

/** Once parsed, durations are milliseconds and sizes are bytes. */
export const configSchema = z.strictObject({
  publicUrl: z.url({ protocol: /^https?$/, error: 'Expected an http or https URL' }).optional(),
  retention: z
    .strictObject({ maxAge: durationSchema.prefault('30d'), maxSize: sizeSchema.prefault('5Gi') })
    .prefault({}),
  access: accessConfigSchema.prefault({}),
  limits: limitsConfigSchema.prefault({}),
  rules: rulesConfigSchema.prefault({}),
  alerts: alertsConfigSchema.prefault({}),
  usage: z.strictObject({ interval: between(100, 3_600_000, '100ms to 1h').prefault('30s') }).prefault({}),
});

export type Config = z.output<typeof configSchema>;
