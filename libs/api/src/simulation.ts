import { z } from 'zod';
import { countSchema, nodeResourcesSchema, resourcesSchema, timeSchema, workloadRefSchema } from './common';
import { fixSchema } from './findings';
import { moneySchema } from './money';

const MAX_STEPS = 200;
export const MAX_ADDED_NODES = 1000;
export const MAX_POOL_NODES = 5000;
export const MAX_REPLICAS = 10_000;

const name = z.string().min(1).max(253);
const target = z
  .strictObject({ namespace: name, kind: name.optional(), name })
  .describe('A workload. The kind is needed only where two in the namespace share the name.');
const document = z.record(z.string(), z.unknown());
export const nodesOrShareSchema = z.union([countSchema.max(MAX_POOL_NODES), z.string().regex(/^(100|[1-9]?\d)%$/)], {
  error: `Expected a number of nodes up to ${MAX_POOL_NODES}, or a share of the pool such as 25%`,
});

const simulationStepSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('lose-node'), name }).describe('The node becomes unreachable.'),
  z.strictObject({ type: z.literal('lose-zone'), name }).describe('Every node of the zone becomes unreachable.'),
  z.strictObject({ type: z.literal('lose-pool'), name }).describe('Every node of the pool becomes unreachable.'),
  z
    .strictObject({ type: z.literal('drain'), name })
    .describe('The node is cordoned, and its pods are evicted as their disruption budgets allow.'),
  z
    .strictObject({
      type: z.literal('add-nodes'),
      like: name.describe('The node whose size, labels and taints the new ones take'),
      count: z.int().min(1).max(MAX_ADDED_NODES).default(1),
    })
    .describe('Nodes join, with the DaemonSet pods that they would get.'),
  z
    .strictObject({
      type: z.literal('replace-pool'),
      name,
      patch: document.optional().describe('A merge patch that turns each old Node into its new one'),
      count: z.int().min(1).max(MAX_POOL_NODES).optional().describe('How many new nodes. By default, as many as old.'),
      maxSurge: nodesOrShareSchema.optional().describe('How many new nodes join before their old ones are drained'),
      maxUnavailable: nodesOrShareSchema.optional().describe('How many more are drained before their new ones join'),
    })
    .describe("New nodes join, and the pool's are drained and deleted. By default it goes at its provider's pace."),
  z.strictObject({ type: z.literal('scale'), workload: target, replicas: countSchema.max(MAX_REPLICAS) }),
  z
    .strictObject({
      type: z.literal('apply'),
      manifest: z.string().min(1).describe('YAML or JSON documents'),
      namespace: name.optional().describe('For objects that name none. The default is `default`.'),
    })
    .describe('The objects are created or replaced, and changed workloads roll out.'),
  z
    .strictObject({ type: z.literal('patch'), workload: target, patch: document.describe('A strategic merge patch') })
    .describe('The workload is patched, and rolls out.'),
]);
export type SimulationStep = z.infer<typeof simulationStepSchema>;

export const simulationRequestSchema = z.strictObject({
  steps: z
    .array(simulationStepSchema)
    .min(1)
    .max(MAX_STEPS)
    .describe(
      'Carried out in order. Neighbouring losses happen at the same instant. Neighbouring drains cordon all their nodes first.',
    ),
  autoscalers: z.boolean().optional().describe('With false, no autoscaler adds a node'),
});

const verdict = z
  .enum(['unharmed', 'interrupted', 'degraded', 'blocked', 'outage', 'unknown'])
  .describe(
    'unharmed: every workload keeps serving and recovers. interrupted: one is down until its pods have started ' +
      'elsewhere. degraded: pods are stranded or waiting, a Job fails, or a pod without a controller is lost for good. ' +
      'blocked: a drain or a rollout never ends. ' +
      'outage: a workload goes down and stays down. ' +
      'unknown: something could not be checked, and may make it worse than what is sure. Later versions may add values.',
  );

const worstCase = verdict
  .exclude(['unknown'])
  .describe('The verdict if all that could not be checked goes wrong. Where nothing is in doubt, it is the verdict.');

const orders = z
  .object({
    tried: countSchema.describe(
      'How many orders of events were simulated. One is enough where order is proved not to matter.',
    ),
    bounded: z.boolean().describe('Fewer were tried than usual, to bound the work, so a worse verdict may be missed'),
    bestVerdict: verdict.describe('Where it is not the verdict, the outcome depends on order or on ties'),
  })
  .describe('The answer describes the worst of them.');

const totals = z
  .object({
    nodes: countSchema,
    runningPods: countSchema,
    pendingPods: countSchema,
    allocatable: resourcesSchema,
    requested: resourcesSchema,
  })
  .describe('Nodes and resources are those of regular nodes that are Ready and not cordoned.');

const simulatedWorkloadSchema = workloadRefSchema.extend({
  replicasBefore: countSchema.describe('Replicas are pods that are Ready, on a Ready node'),
  replicasAtWorst: countSchema.describe('The fewest that served at any instant'),
  replicasAfter: countSchema.describe('Without the pods that could not be checked'),
  down: z.boolean().describe('It had replicas, and at some instant has none. Never so for a placeholder.'),
  displaced: countSchema.describe('Pods that must leave their node and that a controller replaces'),
  preempted: countSchema.describe('Pods that the scheduler deletes to make room for pods of higher priority'),
  stranded: countSchema.describe('Pods that fit nowhere, even by preemption or on new nodes, or that are not created'),
  mayGetNode: countSchema.describe('Stranded pods for which it is not known whether an autoscaler adds a node'),
  onNewNodes: countSchema.describe('Pods that run only once an autoscaler has added a node'),
  waiting: countSchema.describe('Pods that are not replaced until the lost node is deleted'),
  blocked: countSchema.describe('Pods that a disruption budget keeps on a drained node'),
  unknown: countSchema.describe('Pods that could not be checked'),
  unready: countSchema.describe('New pods that find a node, and fail as the others of their revision do'),
  rolloutHangs: z.boolean(),
  jobFails: z.boolean(),
  worstCase,
});

const simulatedPodSchema = z.object({
  namespace: z.string(),
  name: z.string().describe('For a displaced pod, its name before; a pod that the steps create has an invented one.'),
  workload: workloadRefSchema.nullable(),
  outcome: z
    .enum(['placed', 'stranded', 'waiting', 'blocked', 'removed', 'unknown'])
    .describe('removed: it ends. unknown: whether it runs could not be checked, and the reason says why.'),
  replaced: z.boolean().describe('A rollout removes it, to put a new pod in its place'),
  lostForGood: z.boolean().describe('It is removed, and has no controller'),
  failsJob: z.boolean().describe('It is removed, and that fails its Job'),
  preempted: z.boolean().describe("The scheduler deletes it to make room. The outcome is then its replacement's."),
  onNewNode: z.boolean().describe('It lands on a node that an autoscaler adds'),
  fromNode: z.string().nullable().describe('Its node before; null for a new or pending pod'),
  toNode: z
    .string()
    .nullable()
    .describe('Where it lands, or for a waiting pod where it would; one of several where nodes tie'),
  requested: resourcesSchema,
  reason: z.string().nullable(),
});

const simulatedNodeSchema = z.object({
  name: z.string(),
  zone: z.string().nullable(),
  pool: z.string().nullable(),
  change: z.enum(['lost', 'drained', 'added', 'pods']).describe('One that is replaced counts as drained'),
  allocatable: nodeResourcesSchema,
  requestedBefore: nodeResourcesSchema,
  requestedAfter: nodeResourcesSchema,
});

const upgradeSchema = z.object({
  pools: z.array(
    z.object({
      name: z.string(),
      oldNodes: countSchema,
      newNodes: countSchema.describe('Once the upgrade is finished'),
      removedNodes: countSchema.describe('Old nodes that are drained and deleted'),
      stoppedAt: z.array(z.string()).describe('The nodes whose drain never ends. Empty where the upgrade finishes.'),
    }),
  ),
  pinned: z
    .array(
      z.object({
        workload: workloadRefSchema,
        pods: countSchema.describe('Those that are held. It may have none now, as between the runs of a CronJob.'),
        by: z.enum(['selector', 'taint', 'volume']),
        message: z.string(),
        fix: fixSchema.omit({ checkedAt: true }).nullable().describe('A patch that was seen to free it'),
      }),
    )
    .describe('What cannot follow onto the new nodes, even if the upgrade stops before it gets there'),
  stacked: z
    .array(
      z.object({
        workload: workloadRefSchema,
        domain: z.object({ type: z.enum(['node', 'zone']), name: z.string() }),
        replicas: countSchema,
        together: countSchema.describe('How many of them end up there'),
        togetherBefore: countSchema.describe('The most that one node, or one zone, had before'),
      }),
    )
    .describe('Replicas that were apart, and end up together'),
});

const abridgedSimulationSchema = z.object({
  tally: z.array(
    z.object({ label: z.string(), count: countSchema, severity: z.enum(['critical', 'warning']).nullable() }),
  ),
  workloads: z.object({ all: countSchema, down: countSchema, preempted: countSchema, hung: countSchema }),
  isAiling: z.boolean(),
  outcomes: z.record(
    z.string(),
    z.object({
      count: countSchema,
      groups: z.array(z.object({ pod: simulatedPodSchema, count: countSchema, reason: z.string().nullable() })),
    }),
  ),
  nodes: z
    .object({
      name: z.array(z.string()),
      change: z.string().describe("The first letter of each node's"),
      cpuMillis: z.array(z.int()),
      memoryMebibytes: z.array(z.int()),
      pods: z.array(z.int()),
      arrivals: z.array(z.int()),
      departures: z.array(z.int()),
    })
    .describe('In columns, with what is requested afterwards'),
});

export const simulationSchema = z.object({
  verdict,
  worstCase,
  summary: z.string(),
  orders,
  before: totals,
  after: totals,
  workloads: z.array(simulatedWorkloadSchema).describe('Those that the steps touch, worst first'),
  pods: z.array(simulatedPodSchema).describe('Those that move, appear or go, worst first'),
  nodes: z.array(simulatedNodeSchema).describe('Those that change, by name'),
  nodesAdded: z
    .array(
      z.object({
        name: z.string().describe('An invented one'),
        autoscaler: z.string().describe('karpenter or cluster-autoscaler'),
        pool: z.string(),
        zone: z.string().nullable(),
        instanceType: z.string().nullable(),
        capacityType: z.string().nullable(),
      }),
    )
    .describe('What autoscalers add, if the cloud has capacity. It may pick other zones and shapes.'),
  nodeStartupSeconds: countSchema
    .nullable()
    .describe('The median time that such nodes have taken to come in this cluster'),
  budgets: z
    .array(z.object({ namespace: z.string(), name: z.string(), blockedPods: countSchema, nodes: z.array(z.string()) }))
    .describe('Disruption budgets that block a drain'),
  money: moneySchema,
  upgrade: upgradeSchema.nullable().describe('Null unless a step replaces a pool'),
  notes: z.array(z.string()).describe('What the simulation leaves out or assumes'),
  abridged: abridgedSimulationSchema.optional().describe('Only with `abridge`: figures of the whole answer'),
});
export type Simulation = z.infer<typeof simulationSchema>;

export const simulationAnswerSchema = simulationSchema.extend({
  shareableSteps: z
    .array(simulationStepSchema)
    .optional()
    .describe(
      'Where there is a manifest or a patch: steps that give the same answer, with only what placement depends on. ' +
        'They hold no Secret, ConfigMap, environment value, command, annotation or comment.',
    ),
});
export type SimulationAnswer = z.infer<typeof simulationAnswerSchema>;

const failureSchema = z.object({
  type: z.enum(['zone', 'node']),
  name: z.string(),
  verdict,
  worstCase,
  summary: z.string(),
  orders,
  displaced: countSchema,
  stranded: countSchema,
  waiting: countSchema,
  newNodes: countSchema.describe('How many nodes autoscalers add'),
  workloadsDown: countSchema.describe('Workloads left without a replica, for a time or for good'),
  workloads: z.array(simulatedWorkloadSchema).describe('The worst hit of those that suffer, five at most'),
});
export type Failure = z.infer<typeof failureSchema>;

const failureCounts = z.object({
  total: countSchema,
  harmful: countSchema,
  unknown: countSchema,
  needNodes: countSchema,
});

export const failureMatrixSchema = z.object({
  at: timeSchema.describe('The instant of the cluster that was simulated'),
  items: z.array(failureSchema).describe('Zones, then nodes; each worst first'),
  unchecked: countSchema.describe('Always 0, since every zone and node is simulated'),
  notes: z.array(z.string()),
  abridged: z
    .object({ zone: failureCounts, node: failureCounts })
    .optional()
    .describe('Only with `abridge`: figures of the whole answer'),
});
export type FailureMatrix = z.infer<typeof failureMatrixSchema>;
