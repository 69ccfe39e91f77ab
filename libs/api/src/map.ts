import { z } from 'zod';
import { usageBasisSchema } from './capacity';
import { atQuerySchema, othersOnNodeSchema, resourcesSchema, timeSchema } from './common';
import { severitySchema } from './findings';
import { podsQuerySchema } from './inventory';
import { namespaceFilterSchema } from './namespace-filter';
import { risksSchema } from './risks';
import { upgradeSchema } from './upgrades';

const MAX_MAP_POD_NODES = 100;

const column = <Cell extends z.ZodType>(cell: Cell, description: string) => z.array(cell).describe(description);
const resourceColumns = <Cell extends z.ZodType>(cell: Cell, description: string) =>
  z.object({ cpuMillis: z.array(cell), memoryBytes: z.array(cell) }).describe(description);

const filterSchema = atQuerySchema.extend({
  ...namespaceFilterSchema.shape,
  workload: podsQuerySchema.shape.workload,
  labelSelector: podsQuerySchema.shape.labelSelector.describe('As `kubectl get pods -l` takes it'),
  nodeSelector: podsQuerySchema.shape.labelSelector.describe('As `kubectl get nodes -l` takes it'),
  search: z.string().max(256).optional().describe("A part of a pod's or a node's name"),
});

export const mapQuerySchema = filterSchema.extend({
  groupBy: z
    .string()
    .regex(/^(zone|pool|instanceType|label:.{1,317})$/, 'Expected zone, pool, instanceType or label:KEY')
    .default('zone'),
});

export const nodeMapSchema = z.object({
  groups: z.array(z.string().nullable()).describe('The values of `groupBy`, in order. Null stands for having none.'),
  blocks: z.array(z.string().nullable()).describe('What divides a group: pools, or zones where the groups are pools'),
  instanceTypes: z.array(z.string().nullable()),
  kubeletVersions: z.array(z.string().nullable()).describe('Newest first'),
  nodes: z
    .object({
      name: z.array(z.string()),
      group: column(z.int(), 'An index into `groups`'),
      block: column(z.int(), 'An index into `blocks`'),
      ready: z.array(z.boolean()),
      cordoned: z.array(z.boolean()),
      class: z.array(z.enum(['regular', 'virtual', 'fargate'])),
      spot: z.array(z.boolean()),
      instanceType: column(z.int(), 'An index into `instanceTypes`'),
      kubeletVersion: column(z.int(), 'An index into `kubeletVersions`'),
      allocatable: resourceColumns(z.int(), 'What pods may request'),
      requested: resourceColumns(z.int(), 'As the scheduler counts'),
      used: resourceColumns(z.int().nullable(), 'Null: not known'),
      waste: column(
        z.number().nullable(),
        'The share of the node that is requested but not used, placeholders aside: the mean for CPU and memory. Null: not known.',
      ),
      risk: column(severitySchema.nullable(), 'Of the worst finding that concerns the node'),
      pods: column(z.int(), 'Bound and not finished'),
      podsAtRisk: column(z.int(), 'Those that a warning or a critical finding names'),
      matching: column(z.int().nullable(), 'Pods that pass the filters. Null where neither they nor the node do.'),
    })
    .describe('Every node, whatever the filters, by name. Each array has one entry for each node.'),
  suggestedSelectors: z
    .object({ keys: z.array(z.string()), labelSelector: z.string(), nodeSelector: z.string() })
    .nullable()
    .describe('Where `labelSelector` names `keys` that only nodes have: both selectors, with those terms moved'),
  usageBasis: usageBasisSchema,
  nodeLabels: z.array(z.string()).describe('The keys that nodes can be grouped by'),
});

export const mapPodsQuerySchema = filterSchema.extend({
  nodes: z
    .string()
    .min(1)
    .transform((names) => names.split(','))
    .refine((names) => names.length <= MAX_MAP_POD_NODES, `Expected at most ${MAX_MAP_POD_NODES} nodes`)
    .describe(`Up to ${MAX_MAP_POD_NODES} names, separated by commas`),
});

const mapPodSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  workload: z.string().nullable().describe('Its name'),
  state: z.enum(['running', 'starting', 'terminating']),
  daemon: z.boolean().describe('Of a DaemonSet, or static'),
  placeholder: z.boolean().describe('Of negative priority, so that it only holds room for others'),
  requested: resourcesSchema,
  risk: severitySchema.nullable().describe('Of the worst finding that names it'),
  matches: z.boolean(),
});

export const mapPodsSchema = z.object({
  items: z.array(z.object({ node: z.string(), pods: z.array(mapPodSchema), others: othersOnNodeSchema })),
});

const packedPodSchema = mapPodSchema.extend({ used: resourcesSchema.nullable().describe('Null: not known') });

const packedNodeSchema = z.object({
  node: z.string(),
  room: z
    .object({
      allocatable: resourcesSchema,
      free: resourcesSchema,
      stranded: resourcesSchema.describe('The part of `free` that pods cannot use'),
      exhausted: z.array(z.enum(['cpu', 'memory', 'pods'])).describe('What the node has run out of'),
    })
    .nullable()
    .describe('Null for a virtual or a Fargate node, which never counts as capacity'),
  pods: z.array(packedPodSchema),
  others: othersOnNodeSchema,
});

export const mapPackingSchema = z.object({ items: z.array(packedNodeSchema), usageBasis: usageBasisSchema });

export type PackedPod = z.infer<typeof packedPodSchema>;
export type PackedNode = z.infer<typeof packedNodeSchema>;

export const overviewQuerySchema = atQuerySchema.extend(namespaceFilterSchema.shape);

export const overviewSchema = risksSchema.extend({
  upgrades: z.array(upgradeSchema),
  nodes: z.object({ total: z.int(), notReady: z.int(), cordoned: z.int() }).describe('A node can be both'),
  pods: z
    .object({
      total: z.int(),
      onNodes: z.int().describe('Those that the map shows'),
      pending: z.int(),
      finished: z.int(),
      other: z.int().describe('Bound to a node that is gone, or being deleted before they had one'),
    })
    .describe('The parts add up to the total'),
  pending: z
    .array(
      z.object({
        namespace: z.string(),
        name: z.string(),
        alike: z.int().describe('How many more pods of its workload are pending'),
        schedulerMessage: z.string().nullable(),
        since: timeSchema.nullable(),
      }),
    )
    .describe('The oldest pending pod of each workload, for 50 at most. Those that were refused come first.'),
});

export type MapFilter = Omit<z.infer<typeof filterSchema>, 'at'>;
export type MapQuery = z.infer<typeof mapQuerySchema>;
export type MapPodsQuery = z.infer<typeof mapPodsQuerySchema>;
export type OverviewQuery = z.infer<typeof overviewQuerySchema>;
export type NodeMap = z.infer<typeof nodeMapSchema>;
export type MapPod = z.infer<typeof mapPodSchema>;
export type MapPods = z.infer<typeof mapPodsSchema>;
export type Overview = z.infer<typeof overviewSchema>;

export const replicasByZoneSchema = z.object({
  zones: z.array(
    z.object({
      name: z.string().nullable(),
      replicas: z.int(),
      nodes: z.array(z.object({ name: z.string(), replicas: z.int() })).describe('Those with the most replicas'),
      nodeCount: z.int().describe('How many have a replica'),
    }),
  ),
});
