import { z } from 'zod';
import { accessConfigSchema, limitsConfigSchema } from './access';
import { alertsConfigSchema } from './alerts-config';
import { rulesConfigSchema } from './findings';
import { durationBetween, durationSchema, sizeSchema } from './units';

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
  usage: z.strictObject({ interval: durationBetween('100ms', '1h').prefault('30s') }).prefault({}),
});

export type Config = z.output<typeof configSchema>;
