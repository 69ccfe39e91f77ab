import { z } from 'zod';
import { abridgeQuerySchema, atQuerySchema, nameSchema, timeSchema } from './common';
import { fixSchema } from './findings';

const plugin = z.string().describe("kube-scheduler's name for it, such as NodeResourcesFit");

const explainedNodeSchema = z.object({
  name: z.string(),
  feasible: z.boolean(),
  failedPlugin: plugin
    .nullable()
    .describe('The first filter that fails, which is the only one that the scheduler reports'),
  reasons: z.array(z.string()).describe("That filter's reasons, in the scheduler's words"),
  refusals: z
    .array(z.object({ plugin, message: z.string().describe('Reads on from the name of the node: "is cordoned"') }))
    .describe('Everything that keeps the pod off this node, with the numbers, the taint or the pod in the way'),
  scores: z
    .record(z.string(), z.int())
    .describe('Weighted, by plugin. A skipped plugin is absent, and nothing is scored unless two nodes are feasible.'),
  total: z.int(),
});

const funnelStepSchema = z.object({
  plugin,
  refused: z.int(),
  remaining: z.int().describe('The nodes that are left after this filter'),
  reasons: z.array(z.object({ reason: z.string(), nodes: z.int() })).describe('A node can have several'),
});

const remedySchema = fixSchema
  .pick({ command: true, yaml: true, outcome: true, costs: true, warnings: true, money: true })
  .extend({
    message: z.string(),
    node: z
      .string()
      .describe('A node that then fits; "(new node)" for one that is to be added, and empty where the pod is given up'),
    feasibleNodes: z.int().describe('How many nodes then fit'),
  });

const preemptionSchema = z.object({
  stage: z
    .enum(['expected', 'waiting', 'done'])
    .describe('expected: it would preempt them. waiting: it is nominated, and they have not ended. done: it did.'),
  node: z.string(),
  victims: z.array(z.string()).describe('NAMESPACE/NAME'),
  victimUids: z.array(z.string()).describe('In the same order'),
});

const scaleUpSchema = z.object({
  answer: z
    .enum(['on-its-way', 'comes', 'none', 'unknown'])
    .describe('on-its-way: a node has been asked for. comes: one would be. none: no pool can add one that suits.'),
  message: z.string(),
  node: z
    .object({
      pool: z.string(),
      zones: z.array(z.string()).describe('The cloud picks one of these'),
      instanceType: z.string().nullable().describe('The likeliest of those that have been seen'),
      capacityType: z.string().nullable(),
    })
    .nullable(),
  pools: z
    .array(
      z.object({
        pool: z.string(),
        why: z.string().describe('Such as limit, too-large, refused, backoff, zone-down, unknown-shape or unread'),
        message: z.string(),
      }),
    )
    .describe("Where no node is sure to come: each pool's reason, the nearest miss first"),
});

const packedNodesSchema = z.object({
  names: z.array(z.string()),
  verdicts: z.array(explainedNodeSchema.omit({ name: true, refusals: true })),
  refusals: explainedNodeSchema.shape.refusals,
  indexes: z.array(z.array(z.int())).describe('For each name: its verdict, and then its refusals'),
});

export const explanationSchema = z.object({
  pod: z.string().describe('NAMESPACE/NAME'),
  uid: z.string(),
  status: z.enum(['pending', 'gated', 'bound', 'deleted']),
  basis: z
    .enum(['recorded', 'current'])
    .describe(
      'recorded: the cluster as the scheduler saw it, for a binding that was observed. current: the cluster now, or at `at`.',
    ),
  summary: z.string().describe('What decided it, in a sentence or two'),
  decidingPlugin: plugin.nullable().describe('The filter or score that the summary credits; null where none decided'),
  node: z.string().nullable().describe('Where it was really bound'),
  boundAt: timeSchema.nullable(),
  best: z.array(z.string()).describe("The model's choice: the nodes that tie for the highest score"),
  message: z.string().nullable().describe('Where nothing fits: the "0/5 nodes are available: ..." sentence'),
  schedulerMessage: z.string().nullable().describe('What the real scheduler last said, while it refuses the pod'),
  joinedLater: z
    .array(z.object({ name: z.string(), createdAt: timeSchema.nullable() }))
    .describe("Today's nodes that did not exist at the binding. On the recorded basis they are not in `nodes`."),
  evidence: z.array(z.string()).describe('What timestamps prove about a binding that was not recorded'),
  reconstructed: z.array(z.string()).describe('What Prometheus shows of a binding that was not recorded'),
  agreement: z
    .object({ outcome: z.enum(['agrees', 'inconclusive', 'disagrees']), message: z.string() })
    .nullable()
    .describe('Whether the real node is among `best`. Null unless a scheduler was seen to bind the pod.'),
  funnel: z.array(funnelStepSchema).describe('The filters that refused nodes, in the order in which they run'),
  nearestMisses: z.array(z.string()).describe('For a pending pod that fits nowhere: the nodes that come closest'),
  remedies: z
    .array(remedySchema)
    .describe('For a pending pod that fits nowhere: changes that let it run when they were simulated, smallest first'),
  preemption: preemptionSchema
    .nullable()
    .describe('The pods that make room for it. Null where it fits, or where preemption would not help.'),
  preemptionNotes: z
    .array(z.string())
    .describe('Budgets that the preemption breaks and choices that tie with it, or why preemption does not help'),
  preemptedBy: z
    .object({
      pod: z.string().nullable().describe('NAMESPACE/NAME; null where the evidence does not show it'),
      uid: z.string().nullable(),
      message: z.string(),
    })
    .nullable()
    .describe('For a pod that the scheduler preempted: the pod that it made room for'),
  scaleUp: scaleUpSchema
    .nullable()
    .describe('For a pending pod that fits nowhere and preempts nobody, in a cluster that shows a node autoscaler'),
  model: z.object({
    version: z.string().describe('The version of kube-scheduler that was modelled, such as 1.34'),
    approximate: z.boolean().describe('A rule that bears on this pod has not been tested against a real scheduler'),
    profile: z.string(),
  }),
  caveats: z
    .array(z.object({ code: z.string(), message: z.string() }))
    .describe('What bears on this pod and is not modelled, and whether the scheduler samples the nodes'),
  nodes: z.array(explainedNodeSchema).describe('Every node of the basis, by name'),
  abridged: packedNodesSchema.optional().describe('Only with `abridge`: in place of `nodes`, with nothing repeated'),
});

export const explanationQuerySchema = atQuerySchema.extend({
  ...abridgeQuerySchema.shape,
  uid: nameSchema.optional().describe('Picks among pods that have had this name. The default is the latest.'),
});

export type Explanation = z.infer<typeof explanationSchema>;
export type ExplainedNode = z.infer<typeof explainedNodeSchema>;
export type ExplanationQuery = z.infer<typeof explanationQuerySchema>;
