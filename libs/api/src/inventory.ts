import { z } from 'zod';
import {
  atQuerySchema,
  countsQuerySchema,
  listCountsSchema,
  nameSchema,
  nodeResourcesSchema,
  pageQuerySchema,
  pageSchema,
  resourcesSchema,
  switchSchema,
  timeSchema,
  workloadKeySchema,
  workloadRefSchema,
  roomWarningsSchema,
} from './common';
import { findingSchema } from './findings';
import { namespaceFilterSchema } from './namespace-filter';

const labels = z.record(z.string(), z.string());
const used = resourcesSchema.nullable().describe('Null: not known, or three intervals old');
const usedResolutionSeconds = z.number().nullable().describe('At a past instant, `used` is a mean over this long');
const limits = resourcesSchema.describe('The sum of the limits that are set');

export const summarySchema = z
  .object({
    nodes: z.int(),
    pods: z.int().describe('All of them, pending and finished ones included'),
    pendingPods: z.int(),
    finishedPods: z.int().describe('Succeeded or Failed. They take no room, and no node counts them.'),
    allocatable: resourcesSchema,
    requested: resourcesSchema,
    limits,
    used,
    usedResolutionSeconds,
    warnings: roomWarningsSchema,
  })
  .describe('The amounts leave out virtual and Fargate nodes');

export const nodeSchema = z.object({
  name: z.string(),
  zone: z.string().nullable(),
  pool: z.string().nullable(),
  instanceType: z.string().nullable(),
  kubeletVersion: z.string().nullable(),
  class: z.enum(['regular', 'virtual', 'fargate']),
  spot: z.boolean(),
  ready: z.boolean(),
  cordoned: z.boolean(),
  pressures: z.array(z.string()),
  taints: z.array(z.object({ key: z.string(), value: z.string().nullable(), effect: z.string() })),
  labels,
  createdAt: timeSchema.nullable(),
  allocatable: nodeResourcesSchema,
  requested: nodeResourcesSchema.describe('As the scheduler counts'),
  limits,
  used,
  usedResolutionSeconds,
});

export const podSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  uid: z.string(),
  node: z.string().nullable(),
  workload: workloadRefSchema.nullable(),
  phase: z.enum(['Pending', 'Running', 'Succeeded', 'Failed', 'Unknown']),
  ready: z.boolean(),
  nodeReady: z
    .boolean()
    .nullable()
    .describe('Whether its node is Ready. Null without a node, or where that is not known.'),
  terminating: z.boolean(),
  schedulerMessage: z.string().nullable().describe("The scheduler's message, while it refuses the pod"),
  failing: z
    .object({ container: z.string(), reason: z.string() })
    .nullable()
    .describe("A container that keeps crashing or cannot start, with the kubelet's reason"),
  labels,
  createdAt: timeSchema.nullable(),
  requested: resourcesSchema.describe('As the scheduler counts, from `containers`, `podLevelRequests` and `overhead`'),
  limits,
  used,
  containers: z.array(
    z.object({ name: z.string(), role: z.enum(['app', 'sidecar', 'init']), requested: resourcesSchema, limits, used }),
  ),
  podLevelRequests: resourcesSchema.nullable(),
  overhead: resourcesSchema.nullable(),
});

const spread = z
  .object({
    skew: z.int().describe("The fullest domain's replicas less the emptiest's"),
    evenShare: z.int(),
    eligibleDomains: z.int().describe('How many domains the newest revision may use'),
    worstDomain: z.string().describe('The domain with the most replicas'),
    shareLost: z.number().describe('The share of replicas, from 0 to 1, that would go with the worst domain'),
  })
  .nullable()
  .describe('Null where there is no spread to judge');

export const workloadSchema = workloadRefSchema.extend({
  replicas: z
    .int()
    .describe('Running pods, not terminating, on Ready nodes, apart from an Argo Rollout’s that get no traffic'),
  readyReplicas: z.int().describe('Those of them that are Ready'),
  desiredReplicas: z.int().nullable(),
  pendingPods: z.int(),
  byNode: z.record(z.string(), z.int()),
  byZone: z.record(z.string(), z.int()),
  eligibleZones: z.array(z.string()).describe('Those that the newest revision may use'),
  nodeSpread: spread,
  zoneSpread: spread,
  placementRules: z
    .array(
      z.object({
        type: z.enum(['spread', 'anti-affinity', 'affinity']),
        hard: z.boolean(),
        topologyKey: z.string(),
        selector: z.string().nullable(),
        maxSkew: z.int().nullable(),
      }),
    )
    .describe("The newest revision's placement rules"),
  note: z
    .string()
    .optional()
    .describe("An Argo Rollout's strategy and progress, or whose pod template this workload holds"),
});

const listQuery = atQuerySchema.extend(pageQuerySchema.shape).extend({
  search: z.string().max(256).optional().describe('A part of the name'),
});
const labelSelector = z.string().max(1024).optional().describe('As `kubectl -l` takes it');

export const nodesQuerySchema = listQuery.extend({
  zone: nameSchema.optional(),
  pool: nameSchema.optional(),
  labelSelector,
});

export const podsQuerySchema = listQuery.extend({
  ...namespaceFilterSchema.shape,
  node: nameSchema.optional(),
  workload: workloadKeySchema.optional(),
  phase: podSchema.shape.phase.optional(),
  labelSelector,
});

const WORKLOAD_SORTS = [
  'name',
  'kind',
  'worst',
  'replicas',
  'ready',
  'pending',
  'nodes',
  'node-skew',
  'node-loss',
  'zones',
  'zone-skew',
  'zone-loss',
] as const;
export type WorkloadSort = (typeof WORKLOAD_SORTS)[number];

export const workloadsQuerySchema = listQuery.extend({
  ...namespaceFilterSchema.shape,
  kind: nameSchema.optional(),
  text: nameSchema.optional().describe('A part of NAMESPACE/NAME, in any case'),
  sort: z
    .enum([...WORKLOAD_SORTS, ...WORKLOAD_SORTS.map((sort) => `-${sort}` as const)])
    .optional()
    .describe('The least first, or with a minus sign the greatest. What is unknown comes last either way.'),
  counts: countsQuerySchema,
  findings: switchSchema.optional().describe('With true, each workload has `worstFinding`'),
});

const listedWorkloadSchema = workloadSchema.extend({
  worstFinding: findingSchema.pick({ id: true, rule: true, severity: true, summary: true }).nullable().optional(),
});

export const workloadsPageSchema = pageSchema(listedWorkloadSchema).extend({ counts: listCountsSchema.optional() });

export type Summary = z.infer<typeof summarySchema>;
export type Node = z.infer<typeof nodeSchema>;
export type Pod = z.infer<typeof podSchema>;
export type Workload = z.infer<typeof workloadSchema>;
export type ListedWorkload = z.infer<typeof listedWorkloadSchema>;
export type NodesQuery = z.infer<typeof nodesQuerySchema>;
export type PodsQuery = z.infer<typeof podsQuerySchema>;
export type WorkloadsQuery = z.infer<typeof workloadsQuerySchema>;
