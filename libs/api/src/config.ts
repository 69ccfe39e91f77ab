import { z } from 'zod';
import { accessConfigSchema, limitsConfigSchema } from './access';
import { alertsConfigSchema } from './alerts-config';
import { rulesConfigSchema } from './findings';
import { objectivesConfigSchema } from './objectives';
import { poolsConfigSchema } from './pools-config';
import { prometheusConfigSchema } from './prometheus-config';
import { pricesConfigSchema } from './prices-config';
import { refuseNamesakes } from './unique-names';
import { durationBetween, durationSchema, sizeSchema } from './units';

const publicUrlSchema = z
  .url({ protocol: /^https?$/, error: 'Expected an http or https URL', abort: true })
  // It goes into alerts and the cookie's path, and links are made by adding to its end.
  .refine((url) => !/[?#;]|\/\/[^/]*@/.test(url), 'Expected only a host and a path, without any of @ ? # ;');

/** Zero is often meant as no limit, and here it would delete the history. */
const aboveZero = (schema: typeof durationSchema) => schema.refine((limit) => limit > 0, 'Expected more than zero');

const clusterSchema = z.strictObject({
  name: z.string().min(1),
  scheduler: z
    .union([z.string().min(1), z.record(z.string(), z.unknown())], {
      error: 'Expected a KubeSchedulerConfiguration, or the path of a file that holds one',
    })
    .optional(),
  pools: poolsConfigSchema.optional(),
  prometheus: prometheusConfigSchema.optional(),
  prices: pricesConfigSchema.optional(),
});

const clustersSchema = z.array(clusterSchema).superRefine(refuseNamesakes('clusters'));

/** Once parsed, durations are milliseconds and sizes are bytes. */
export const configSchema = z
  .strictObject({
    publicUrl: publicUrlSchema.optional(),
    // They have no defaults here: a limit that is not given stays as the database remembers it.
    retention: z
      .strictObject({ maxAge: aboveZero(durationSchema).optional(), maxSize: aboveZero(sizeSchema).optional() })
      .prefault({}),
    clusters: clustersSchema.default([]),
    pools: poolsConfigSchema.default([]),
    prometheus: prometheusConfigSchema.prefault({}),
    prices: pricesConfigSchema.prefault({}),
    access: accessConfigSchema.prefault({}),
    limits: limitsConfigSchema.prefault({}),
    rules: rulesConfigSchema.prefault({}),
    objectives: objectivesConfigSchema.default([]),
    alerts: alertsConfigSchema.prefault({}),
    usage: z.strictObject({ interval: durationBetween('100ms', '1h').prefault('30s') }).prefault({}),
  })
  .refine(({ access, publicUrl }) => !access.oidc || publicUrl, {
    path: ['access', 'oidc'],
    message: 'Expected publicUrl as well, since the provider sends people back to it',
  });

export type Config = z.output<typeof configSchema>;
