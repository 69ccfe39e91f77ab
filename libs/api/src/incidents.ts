import { z } from 'zod';
import { countSchema, pageQuerySchema, timeSchema, workloadRefSchema } from './common';
import { severitySchema } from './findings';
import { namespaceFilterSchema } from './namespace-filter';

export const scopeTypeSchema = z.enum(['zone', 'pool', 'node', 'workload']);

const originSchema = z.object({
  scope: z
    .object({ type: scopeTypeSchema, name: z.string().describe('For a workload, NAMESPACE/KIND/NAME.') })
    .describe('Its origin. It widens as more nodes fail.'),
  failedNodes: countSchema,
  scopeNodes: countSchema.describe('How many nodes the scope had.'),
});
export type IncidentOrigin = z.infer<typeof originSchema>;

const incidentWorkloadSchema = workloadRefSchema.extend({
  state: z.enum(['down', 'short', 'recovered', 'removed']).describe('Removed is deleted, or scaled to zero.'),
  usualReplicas: countSchema.describe('The Ready replicas that it had before.'),
  fewestReplicas: countSchema,
  downSeconds: countSchema.describe('Observed time with no Ready replica or, for a StatefulSet, no majority.'),
});
export type IncidentWorkload = z.infer<typeof incidentWorkloadSchema>;

export const incidentSchema = z.object({
  id: z.string(),
  title: z.string(),
  startedAt: timeSchema,
  endedAt: timeSchema.nullable().describe('When the last workload had its replicas back. A relapse opens it again.'),
  ...originSchema.shape,
  workloads: z.array(incidentWorkloadSchema).describe('Those that lost replicas, the longest down first.'),
  gaps: z
    .array(z.object({ from: timeSchema, to: timeSchema.nullable(), reason: z.string() }))
    .describe('Times that were not observed, and count as neither down nor up.'),
});
export type Incident = z.infer<typeof incidentSchema>;

const citedFindingSchema = z.object({
  id: z.string(),
  rule: z.string(),
  severity: severitySchema,
  workload: workloadRefSchema,
  summary: z.string(),
});
export type CitedFinding = z.infer<typeof citedFindingSchema>;

export const incidentDetailSchema = incidentSchema.extend({
  wasUnderWay: z.boolean().describe('It began unobserved, at some time before `startedAt`.'),
  beforeAt: timeSchema.nullable().describe('The last instant that is known to be free of it.'),
  worstAt: timeSchema.describe('When most was down.'),
  nodes: z.array(z.object({ name: z.string(), failedAt: timeSchema, state: z.enum(['failed', 'back', 'deleted']) })),
  timeline: z
    .array(
      z.object({
        time: timeSchema,
        type: z.enum([
          'node-failed',
          'node-deleted',
          'node-back',
          'short',
          'down',
          'up',
          'recovered',
          'removed',
          'gap',
        ]),
        message: z.string(),
      }),
    )
    .describe('Oldest first.'),
  omittedEvents: countSchema.describe('Left out of the middle of a long timeline.'),
  warnings: z.array(citedFindingSchema).describe('The findings that held just before it, and foretold it.'),
  stacked: z.array(citedFindingSchema).describe('Replicas that were crowded together once they had recovered.'),
});
export type IncidentDetail = z.infer<typeof incidentDetailSchema>;

export const incidentsQuerySchema = pageQuerySchema.extend({
  state: z.enum(['open', 'ended']).optional(),
  ...namespaceFilterSchema.shape,
  from: timeSchema.optional().describe('Only those that had not ended by then.'),
  to: timeSchema.optional().describe('Only those that had started by then.'),
});
export type IncidentsQuery = z.infer<typeof incidentsQuerySchema>;
