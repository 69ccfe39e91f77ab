import { z } from 'zod';
import {
  bucketsSchema,
  nameSchema,
  pageQuerySchema,
  pageSchema,
  podKeySchema,
  timeSchema,
  workloadRefSchema,
} from './common';
import { namespaceFilterSchema } from './namespace-filter';

const EVENT_TYPES = [
  'pod-created',
  'pod-unschedulable',
  'pod-bound',
  'pod-started',
  'pod-resized',
  'pod-oom-killed',
  'pod-terminating',
  'pod-finished',
  'pod-deleted',
  'node-added',
  'node-ready',
  'node-not-ready',
  'node-cordoned',
  'node-uncordoned',
  'node-tainted',
  'node-untainted',
  'node-changed',
  'node-deleted',
  'workload-created',
  'workload-scaled',
  'rollout',
  'workload-deleted',
  'kubernetes-event',
  'gap',
  'gap-ended',
] as const;

const eventTypeSchema = z.enum(EVENT_TYPES);

export const REMOVAL_ACTORS = [
  'karpenter',
  'cluster-autoscaler',
  'descheduler',
  'scheduler',
  'drain',
  'eviction',
  'node-failure',
  'kubelet',
  'controller',
  'deleted',
] as const;

export const attributionSchema = z.object({
  actor: z.enum(REMOVAL_ACTORS),
  reason: z.string().nullable().describe("Karpenter's reason, or the descheduler's strategy"),
  certain: z.boolean().describe("The pod, an Event about it or its controller's spec says so"),
  message: z.string().describe('Who removed the pod and why, as a sentence'),
});

export const eventSchema = z.object({
  id: z.string(),
  time: timeSchema.describe('When Bayplan learnt of it; for a gap, when the gap began'),
  type: eventTypeSchema,
  message: z.string(),
  inferred: z.boolean().describe('It was found afterwards, and happened at some time before `time`'),
  pod: z.object({ namespace: z.string(), name: z.string(), uid: z.string().nullable() }).nullable(),
  node: z.string().nullable(),
  workload: workloadRefSchema.nullable(),
  kubernetes: z
    .object({ reason: z.string(), count: z.int(), occurredAt: timeSchema.nullable(), reporter: z.string().nullable() })
    .nullable()
    .describe('For the type `kubernetes-event`'),
  removal: attributionSchema.nullable().describe('On the one event by which a pod was removed from its node'),
});

export const rangeQuerySchema = z.strictObject({
  from: timeSchema.optional().describe('The default is the start of the history'),
  to: timeSchema.optional().describe('The default is now'),
});

export const eventsQuerySchema = pageQuerySchema.extend({
  ...rangeQuerySchema.shape,
  type: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(eventTypeSchema))
    .optional()
    .describe('Types, separated by commas. Only this filter leaves out `gap` and `gap-ended`.'),
  ...namespaceFilterSchema.shape,
  pod: podKeySchema
    .optional()
    .describe("NAMESPACE/NAME: the pod's own events, and those of its node while it was on it"),
  node: nameSchema.optional().describe("The node's own events, and those of pods on it"),
  workload: nameSchema
    .regex(/^[^/]+\/[^/]+(\/.+)?$/, 'Expected NAMESPACE/[KIND/]NAME')
    .optional()
    .describe("NAMESPACE/[KIND/]NAME: its own events, its pods', and those of nodes while its pods were on them"),
  order: z.enum(['oldest', 'newest']).default('oldest').describe('Which come first'),
});

export const gapSchema = z.object({
  from: timeSchema,
  to: timeSchema.nullable().describe('Null while it lasts'),
  reason: z.string(),
});

export const eventsPageSchema = pageSchema(eventSchema).extend({
  gaps: z
    .array(gapSchema)
    .describe('The times that were not observed in the stretch that this page covers, whatever the filters'),
  keptFrom: timeSchema.nullable().describe('Nothing is known of the time before this. Null where there is no history.'),
  unmatched: z
    .array(z.enum(['namespace', 'pod', 'node', 'workload']))
    .describe('The filters that name nothing in the cluster or in its history'),
});

export const timelineQuerySchema = rangeQuerySchema.extend({
  buckets: bucketsSchema.describe('How many steps `changes` has'),
});

export const timelineSchema = z.object({
  keptFrom: timeSchema.describe('The earliest instant that `at` takes'),
  from: timeSchema.describe('As asked, but not before `keptFrom`'),
  to: timeSchema,
  resolutionSeconds: z.number().describe('The length of a step'),
  changes: z.array(z.int()).describe('How many changes were observed in each step'),
  gaps: z.array(gapSchema),
  marks: z.array(eventSchema).describe('Rollouts, and nodes that came, went, failed or were cordoned; oldest first'),
  marksFrom: timeSchema.describe('Later than `from` where there were too many marks to give them all'),
});

export const spreadSeriesSchema = z.object({
  from: timeSchema.describe('As asked, unless the history is shorter or the workload changed too often'),
  to: timeSchema,
  points: z
    .array(
      z.object({
        time: timeSchema,
        replicas: z.int(),
        nodes: z.int().describe('How many hold a replica'),
        mostOnOneNode: z.int(),
        byZone: z.record(z.string(), z.int()),
      }),
    )
    .describe('Oldest first. Each holds until the next.'),
  gaps: z.array(gapSchema),
});

export const diffQuerySchema = pageQuerySchema.extend({
  from: timeSchema,
  to: rangeQuerySchema.shape.to,
  ...namespaceFilterSchema.shape,
});

const differenceSchema = z.object({
  change: z
    .enum(['added', 'removed', 'moved', 'changed'])
    .describe('`moved`: a pod went, and one of the same workload or name came on another node'),
  kind: z.string().describe("Node, Pod, or a workload's kind"),
  namespace: z.string().nullable(),
  name: z.string(),
  workload: workloadRefSchema.nullable(),
  fromName: z
    .string()
    .nullable()
    .describe('The pod that was on `fromNode`: `name` itself, or the one that it replaced'),
  fromNode: z.string().nullable(),
  toNode: z.string().nullable(),
  removal: attributionSchema.nullable().describe('Who removed the pod that was on `fromNode`, where that is known'),
  message: z.string(),
});

export const diffSchema = pageSchema(differenceSchema).extend({
  from: timeSchema,
  to: timeSchema,
  counts: z.object({ added: z.int(), removed: z.int(), moved: z.int(), changed: z.int() }),
  gaps: z.array(gapSchema).describe('Those that `from` or `to` falls in: that side is the last known state'),
});

export const fleetSchema = z.object({
  items: z.array(
    z.object({
      name: z.string(),
      collector: z.enum(['this-process', 'another-process', 'none']),
      url: z.string().nullable().describe("The `publicUrl` of the cluster's collector, or of its last one"),
      recordedThrough: timeSchema.nullable(),
    }),
  ),
});

export type Attribution = z.infer<typeof attributionSchema>;
export type EventType = z.infer<typeof eventTypeSchema>;
export type HistoryEvent = z.infer<typeof eventSchema>;
export type EventsQuery = z.infer<typeof eventsQuerySchema>;
export type EventsPage = z.infer<typeof eventsPageSchema>;
export type Gap = z.infer<typeof gapSchema>;
export type RangeQuery = z.infer<typeof rangeQuerySchema>;
export type Timeline = z.infer<typeof timelineSchema>;
export type TimelineQuery = z.infer<typeof timelineQuerySchema>;
export type SpreadSeries = z.infer<typeof spreadSeriesSchema>;
export type Diff = z.infer<typeof diffSchema>;
export type DiffQuery = z.infer<typeof diffQuerySchema>;
export type Fleet = z.infer<typeof fleetSchema>;
