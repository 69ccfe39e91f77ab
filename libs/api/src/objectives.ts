import { z } from 'zod';
import { namespacePatternSchema } from './access';
import { atQuerySchema, countSchema, timeSchema, workloadRefSchema } from './common';
import { namespaceFilterSchema } from './namespace-filter';
import { lostDomainSchema } from './risks';
import { refuseNamesakes } from './unique-names';
import { periodUpTo } from './units';

const surviveSchema = z.enum(['node', 'zone'], { error: 'Expected node or zone' });

const objectiveConfigSchema = z.strictObject({
  // It ends a finding's ID.
  name: z.string().regex(/^[a-z0-9][\w.-]{0,62}$/i, 'Expected up to 63 letters, digits, dots, dashes or underscores'),
  survive: surviveSchema,
  namespaces: z
    .array(namespacePatternSchema, { error: 'Expected a list' })
    .min(1, 'Expected at least one item; leave the key out to cover all')
    .optional(),
  selector: z.string({ error: 'Expected a label selector as text, such as app=web' }).max(1024).optional(),
});
export type ObjectiveConfig = z.output<typeof objectiveConfigSchema>;

/** The `objectives` part of the configuration. */
export const objectivesConfigSchema = z
  .array(objectiveConfigSchema, { error: 'Expected a list' })
  .max(100)
  .superRefine(refuseNamesakes('objectives'));

export const objectivesQuerySchema = atQuerySchema.extend({
  ...namespaceFilterSchema.shape,
  period: periodUpTo('3660d').prefault('30d'),
});

const historySchema = z.object({
  from: timeSchema,
  to: timeSchema,
  heldShare: z
    .number()
    .nullable()
    .describe('Of the time in which it was known to be held or missed, from 0 to 1. Null where there was none.'),
  heldMinutes: z.number(),
  missedMinutes: z.number(),
  unknownMinutes: z.number().describe('It was watched, and could not be told'),
  unobservedMinutes: z.number(),
  misses: z
    .array(z.object({ from: timeSchema, to: timeSchema, cause: z.string().nullable() }))
    .describe('The latest 20 times in which it was missed, newest first'),
});

export const objectiveSchema = z.object({
  name: z.string(),
  survive: surviveSchema,
  state: z.enum(['held', 'missed', 'unknown']),
  message: z.string(),
  workloads: countSchema.describe('How many it covers'),
  missed: countSchema.describe('How many of them miss it'),
  misses: z
    .array(
      z.object({
        workload: workloadRefSchema,
        findingId: z.string(),
        domain: lostDomainSchema.nullable().describe('The worst loss. Null where it does not serve as it is.'),
        message: z.string(),
      }),
    )
    .describe('The first 20'),
  loads: z.array(z.string()).describe('Where survivors would pass their limits, or an HPA would add replicas'),
  history: historySchema
    .nullable()
    .describe(
      'Null where nothing is recorded, as for a file, and where it also covers namespaces that were not chosen',
    ),
});
export type ObjectiveStatus = z.infer<typeof objectiveSchema>;

export const objectivesSchema = z.object({ items: z.array(objectiveSchema) });
