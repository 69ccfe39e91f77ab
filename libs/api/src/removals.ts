import { z } from 'zod';
import { nameSchema, pageQuerySchema, pageSchema, podKeySchema, timeSchema, workloadRefSchema } from './common';
import {
  attributionSchema,
  eventSchema,
  eventsPageSchema,
  eventsQuerySchema,
  gapSchema,
  rangeQuerySchema,
} from './history';
import { namespaceFilterSchema } from './namespace-filter';

const actorSchema = attributionSchema.shape.actor;

const removalSchema = z.object({
  time: timeSchema.describe('When Bayplan saw it begin to terminate, fail or go'),
  inferred: eventSchema.shape.inferred,
  pod: eventSchema.shape.pod.unwrap(),
  workload: workloadRefSchema.nullable(),
  node: z.string().nullable().describe('Null only where a file has nothing but an Event of it'),
  ...attributionSchema.shape,
});

export const removalsQuerySchema = pageQuerySchema.extend({
  ...rangeQuerySchema.shape,
  actor: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(actorSchema))
    .optional()
    .describe('Actors, separated by commas'),
  ...namespaceFilterSchema.shape,
  pod: podKeySchema.optional(),
  node: nameSchema.optional(),
  workload: eventsQuerySchema.shape.workload.describe('NAMESPACE/[KIND/]NAME'),
});

export const removalsPageSchema = eventsPageSchema.extend({ items: z.array(removalSchema) });

export const disruptionsQuerySchema = pageQuerySchema.extend({
  ...rangeQuerySchema.shape,
  ...namespaceFilterSchema.shape,
});

export const disruptionsSchema = pageSchema(
  z.object({
    workload: workloadRefSchema,
    disruptions: z.int().describe('Pods that it lost, other than by its controller or by a plain deletion'),
    actors: z.array(z.object({ actor: actorSchema, disruptions: z.int() })).describe('Most first'),
    lastAt: timeSchema,
  }),
).extend({
  gaps: z.array(gapSchema).describe('What happened in these is not counted'),
  keptFrom: eventsPageSchema.shape.keptFrom,
});

export type Removal = z.infer<typeof removalSchema>;
export type RemovalsQuery = z.infer<typeof removalsQuerySchema>;
export type RemovalsPage = z.infer<typeof removalsPageSchema>;
export type DisruptionsQuery = z.infer<typeof disruptionsQuerySchema>;
export type Disruptions = z.infer<typeof disruptionsSchema>;
