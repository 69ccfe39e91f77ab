import { z } from 'zod';
import {
  atQuerySchema,
  countSchema,
  countsQuerySchema,
  nameSchema,
  pageQuerySchema,
  pageSchema,
  roomWarningsSchema,
  tallySchema,
  workloadKeySchema,
  workloadRefSchema,
} from './common';
import { moneySchema, priceBasisSchema } from './money';

const codeSchema = z.enum([
  'do-not-disrupt',
  'budget',
  'bare-pod',
  'local-storage',
  'system-pod',
  'fits-nowhere',
  'soft-rule',
  'above-threshold',
  'minimum-size',
  'pool-budget',
  'pool-policy',
]);

const verdictSchema = z
  .enum(['leaving', 'may-go', 'stays', 'unknown', 'no-autoscaler'])
  .describe('`unknown`: its pool was not read, and nothing is known to hold it');

const itemSchema = z.object({
  node: z.string(),
  pool: z.string().nullable(),
  zone: z.string().nullable(),
  autoscaler: z.enum(['karpenter', 'cluster-autoscaler']).nullable(),
  verdict: verdictSchema,
  mayGo: z.boolean().describe('Its pool is known, and nothing holds it'),
  fate: z
    .enum(['leaving', 'drifted', 'expiring', 'candidate'])
    .nullable()
    .describe('What is in store for it already, however full it is'),
  summary: z.string(),
  blockers: z.array(
    z.object({
      code: codeSchema,
      pod: z.string().nullable().describe('NAMESPACE/NAME; null where it is about the node or its pool'),
      message: z.string(),
    }),
  ),
  monthlyPrice: z.number().nullable().optional().describe('Only where there are prices; null for an unpriced node'),
});
export type ScaleDownItem = z.infer<typeof itemSchema>;

const heldSchema = z.object({ nodes: countSchema, pods: countSchema });

const holderSchema = z.object({
  workload: workloadRefSchema.describe('A pod without a workload stands for itself, with the kind `Pod`'),
  codes: z.array(codeSchema),
  alone: heldSchema.describe('The nodes that nothing else holds, and its pods that hold them'),
  withOthers: heldSchema.describe('The nodes that something else holds too, or whose pool was not read'),
  money: moneySchema.describe('Only where nodes that it holds alone were seen to go without its blockers'),
});
export type ScaleDownHolder = z.infer<typeof holderSchema>;

const caveats = {
  warnings: roomWarningsSchema,
  notes: z.array(z.string()).describe('What was assumed'),
  prices: priceBasisSchema.optional(),
};

export const nodeScaleDownSchema = itemSchema.extend(caveats);

export const scaleDownSchema = pageSchema(itemSchema).extend({
  summary: z.string().describe('Like `holders`, it is about the pool or the zone, whatever the other filters'),
  holders: z.array(holderSchema).describe('The 20 workloads that hold the most nodes'),
  money: moneySchema,
  counts: z.object({ total: z.int(), unfiltered: z.int(), byVerdict: tallySchema }).optional(),
  ...caveats,
});
export type ScaleDown = z.infer<typeof scaleDownSchema>;

export const scaleDownQuerySchema = atQuerySchema.extend({
  ...pageQuerySchema.shape,
  pool: nameSchema.optional(),
  zone: nameSchema.optional(),
  verdict: verdictSchema.optional(),
  code: codeSchema.optional().describe('Only the nodes with such a blocker'),
  workload: workloadKeySchema.optional().describe('Only the nodes that it holds, as NAMESPACE/KIND/NAME'),
  sort: z
    .enum(['node', 'pool', 'verdict', 'blockers', 'price', '-node', '-pool', '-verdict', '-blockers', '-price'])
    .optional()
    .describe('By `verdict`, those that are nearest to going come first. A minus sign reverses the order.'),
  counts: countsQuerySchema,
});
export type ScaleDownQuery = z.infer<typeof scaleDownQuerySchema>;
