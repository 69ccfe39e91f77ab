import { z } from 'zod';
import {
  abridgeQuerySchema,
  amountSchema,
  atQuerySchema,
  countSchema,
  nameSchema,
  pageQuerySchema,
  pageSchema,
  resourcesSchema,
  roomWarningsSchema,
  timeSchema,
  workloadRefSchema,
} from './common';
import { moneySchema } from './money';
import { periodUpTo } from './units';

export const usageBasisSchema = z
  .object({
    source: z
      .enum(['reading', 'rollups', 'none'])
      .describe('One reading, many readings rolled up, or nothing: usage is then unknown'),
    from: timeSchema.nullable(),
    to: timeSchema.nullable(),
    resolutionSeconds: countSchema.nullable().describe('The finest step of the rollups; null for a single reading'),
    note: z.string().describe('The same in sentences, which name Prometheus where figures come from it'),
  })
  .describe('What the usage figures of an answer rest on');
export type UsageBasis = z.infer<typeof usageBasisSchema>;

const amounts = z.object({
  allocatable: amountSchema,
  requested: amountSchema.describe('As the scheduler counts, DaemonSets included'),
  daemonSets: amountSchema.describe('The part of `requested` that DaemonSet pods and static pods take'),
  limits: amountSchema.describe('The sum of the limits that are set'),
  free: amountSchema.describe('Not requested, on nodes that are Ready and not cordoned'),
  stranded: amountSchema.describe('The part of `free` on nodes where CPU, memory or pod slots have run out'),
  used: amountSchema.nullable().describe('Summed over the nodes whose usage is known; null where there is none'),
  measured: amountSchema.describe('The allocatable of those nodes, which `used` is a share of'),
});
export type PackingAmounts = z.infer<typeof amounts>;

const byResource = {
  cpuMillis: amounts,
  memoryBytes: amounts,
  pods: amounts,
  extended: z.record(z.string(), amounts).describe('By resource name, such as `nvidia.com/gpu`'),
};

const room = z.object({
  node: z.string(),
  cpuMillis: amountSchema,
  memoryBytes: amountSchema,
  taints: z.array(z.string()).describe('What the pod must tolerate. Tainted nodes count only where no other has room.'),
});

const packingSchema = z.object({
  nodes: countSchema,
  schedulableNodes: countSchema.describe('Ready and not cordoned'),
  ...byResource,
  largestPod: z
    .object({ byCpu: room, byMemory: room })
    .nullable()
    .describe('The most CPU, and the most memory, that one more pod could request; null where none fits'),
});
export type Packing = z.infer<typeof packingSchema>;

const group = packingSchema.extend({ name: z.string().nullable().describe('Null for the nodes that have none') });
export type GroupPacking = z.infer<typeof group>;

export const capacitySchema = z.object({
  cluster: packingSchema,
  pools: z.array(group),
  zones: z.array(group),
  excludedNodes: z.object({ virtual: countSchema, fargate: countSchema }).describe('They never count as capacity'),
  typicalPod: resourcesSchema.describe(
    'Median requests. A resource has run out where less than this, and under a tenth of the node, is free.',
  ),
  usageBasis: usageBasisSchema,
  warnings: roomWarningsSchema,
});
export type Capacity = z.infer<typeof capacitySchema>;

export const nodePackingSchema = z.object({
  name: z.string(),
  pool: z.string().nullable(),
  zone: z.string().nullable(),
  schedulable: z.boolean(),
  taints: z.array(z.string()).describe('Those that keep pods off, as `key=value:Effect`'),
  exhausted: z.array(z.enum(['cpu', 'memory', 'pods'])).describe('What has run out, and strands the rest'),
  ...byResource,
});
export type NodePacking = z.infer<typeof nodePackingSchema>;

export const nodePackingPageSchema = pageSchema(nodePackingSchema).extend({ warnings: roomWarningsSchema });

export const packingSeriesSchema = z.object({
  resolutionSeconds: countSchema,
  points: z
    .array(z.object({ time: timeSchema.describe('The start of the step'), nodes: amountSchema, ...byResource }))
    .describe('Means over each step, oldest first. A step that was not observed has no point.'),
});
export type PackingSeries = z.infer<typeof packingSeriesSchema>;

export const headroomSchema = z.object({
  workload: workloadRefSchema,
  replicas: countSchema.describe('Its pods that are neither finished nor terminating'),
  pendingPods: countSchema.describe(
    'Those of them that wait for a node. They are the first to take the room that is counted.',
  ),
  requested: resourcesSchema.describe('Of one more replica'),
  fits: countSchema.describe('How many more replicas fit in free room, placed one by one under all their rules'),
  atLeast: z.boolean().describe('Counting stopped at its bound, with room to spare'),
  byPreemption: z
    .object({ fits: countSchema, atLeast: z.boolean() })
    .describe('Further replicas that fit only in room which the scheduler takes from pods of lower priority'),
  onNewNodes: z
    .object({ fits: countSchema, atLeast: z.boolean(), nodes: countSchema, stoppedBy: z.string().nullable() })
    .nullable()
    .describe('Replicas beyond `fits` for which autoscalers would add nodes. Null where the cluster shows none.'),
  byZone: z.record(z.string(), countSchema),
  stoppedBy: z.string().nullable().describe("The scheduler's sentence for the next replica"),
  warnings: roomWarningsSchema,
  notes: z.array(z.string()),
});
export type Headroom = z.infer<typeof headroomSchema>;

const blocker = z.object({
  pod: z.string().nullable().describe('NAMESPACE/NAME; null where the node itself is marked'),
  code: z.enum([
    'do-not-disrupt',
    'bare-pod',
    'local-storage',
    'budget',
    'fails-job',
    'tolerates-cordon',
    'fits-nowhere',
    'may-not-fit',
    'not-modelled',
    'receives-pods',
    'needed-by-pending',
    'needed-by-cordoned',
  ]),
  message: z.string(),
});

const candidate = {
  node: z.string(),
  pool: z.string().nullable(),
  zone: z.string().nullable(),
  fullness: amountSchema.describe('The largest share of any resource that is requested, DaemonSets apart'),
};

export const consolidationSchema = z.object({
  nodes: countSchema.describe("The cluster's regular nodes that are Ready and not cordoned"),
  scope: z
    .object({ pool: z.string().nullable(), zone: z.string().nullable(), nodes: countSchema })
    .nullable()
    .describe('The pool or zone that was asked for, and how many of those nodes are in it; null for the cluster'),
  lowerBound: z
    .object({ nodes: countSchema, resource: z.string().nullable() })
    .describe('No packing of the whole cluster can do with fewer nodes, by the sum of the named resource alone'),
  command: z
    .string()
    .nullable()
    .describe('Cordons every node of the plan, which comes first; null where there is none'),
  emptied: z
    .array(
      z.object({
        ...candidate,
        command: z.string().describe('Drains the node'),
        moves: z.array(
          z.object({
            pod: z.string().describe('NAMESPACE/NAME'),
            workload: workloadRefSchema.nullable(),
            toNode: z.string().describe('Where it is likely to land. The plan holds wherever it does.'),
          }),
        ),
      }),
    )
    .describe('Cordon them all. Then drain them in this order, each once the pods of the last are running again.'),
  interrupted: z
    .array(workloadRefSchema)
    .describe('Workloads that have no running pod for a while, since all are on one node'),
  reserved: z
    .array(z.object({ node: z.string(), pods: countSchema }))
    .describe('Nodes that are cordoned, down or being removed, and their pods for which the plan keeps room'),
  freed: resourcesSchema.describe('The allocatable of the emptied nodes'),
  money: moneySchema,
  keptAlive: z
    .array(z.object({ ...candidate, blockers: z.array(blocker) }))
    .describe('Nearly empty nodes that cannot be emptied, emptiest first'),
  complete: z.boolean().describe('False where the search reached its bound, so more nodes may be free to go'),
  warnings: roomWarningsSchema,
  notes: z.array(z.string()),
  abridged: z
    .object({ emptied: countSchema, interrupted: countSchema, keptAlive: countSchema })
    .optional()
    .describe('Only with `abridge`: the lengths of the whole lists'),
});
export type Consolidation = z.infer<typeof consolidationSchema>;

export const drainsSchema = z.object({
  open: z.array(z.string()).describe('The regular nodes that are not cordoned'),
  cordoned: z.array(z.object({ node: z.string(), pods: countSchema.describe('Those that a drain has yet to remove') })),
  pendingPods: countSchema,
});
export type Drains = z.infer<typeof drainsSchema>;

export const periodSchema = periodUpTo('90d');

const name = nameSchema.optional();

export const capacityQuerySchema = atQuerySchema.extend({
  pool: name.describe('Count only its nodes in `pools` and `zones`'),
  zone: name.describe('Count only its nodes in `pools` and `zones`'),
});
export type CapacityQuery = z.infer<typeof capacityQuerySchema>;

export const nodePackingQuerySchema = atQuerySchema.extend({
  ...pageQuerySchema.shape,
  pool: name,
  zone: name,
  node: name,
});
export type NodePackingQuery = z.infer<typeof nodePackingQuerySchema>;

export const packingSeriesQuerySchema = atQuerySchema
  .extend({ period: periodSchema.prefault('24h'), pool: name, zone: name, node: name })
  .refine(
    ({ pool, zone, node }) => [pool, zone, node].filter(Boolean).length < 2,
    'Expected at most one of pool, zone and node',
  );
export type PackingSeriesQuery = z.infer<typeof packingSeriesQuerySchema>;

export const consolidationQuerySchema = atQuerySchema.extend({
  ...abridgeQuerySchema.shape,
  pool: name.describe('Empty only its nodes. Their pods may go anywhere.'),
  zone: name.describe('Empty only its nodes. Their pods may go anywhere.'),
});
export type ConsolidationQuery = z.infer<typeof consolidationQuerySchema>;
