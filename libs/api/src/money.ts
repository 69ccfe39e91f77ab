import { z } from 'zod';
import { amountSchema, countSchema, roomWarningsSchema, workloadRefSchema } from './common';

export const priceBasisSchema = z.object({
  source: z.enum(['configuration', 'opencost', 'karpenter', 'demo']).describe("The demo's prices are made up"),
  currency: z.string().describe('As in ISO 4217'),
});

export const moneySchema = priceBasisSchema
  .extend({
    monthly: z
      .number()
      .nullable()
      .describe("How the nodes' cost a month changes. Negative for a saving, and null where it is not known."),
    unpricedNodes: countSchema.describe('Nodes that come or go without a price. With any, `monthly` is the least.'),
    message: z.string(),
  })
  .optional()
  .describe('What it saves or costs. Only where there are prices.');
export type Money = NonNullable<z.infer<typeof moneySchema>>;

const parts = {
  needed: amountSchema.nullable().describe('What usage shows to be needed; null where no usage is known'),
  waste: amountSchema.nullable().describe('Requested above the p95 of CPU and the peak of memory; null likewise'),
  unmeasured: amountSchema.describe('Requested, with no usage known. GPUs always count here.'),
};

export const costOverviewSchema = z.object({
  prices: priceBasisSchema,
  nodes: z
    .object({ priced: countSchema, unpriced: countSchema, virtual: countSchema })
    .describe('Only the priced ones count in any amount. `virtual` includes Fargate.'),
  totals: z
    .object({
      nodes: amountSchema.describe('What the priced nodes cost. The other fields add up to it.'),
      idle: amountSchema.describe('Room that no pod requests or uses'),
      otherNamespaces: amountSchema.describe('Zero unless some namespaces are chosen'),
      ...parts,
    })
    .nullable()
    .describe('By the month. Null where no node has a price.'),
  summary: z.string(),
  basis: z.string().describe('What the usage figures rest on, in a sentence'),
  warnings: roomWarningsSchema,
  notes: z.array(z.string()).describe('Which nodes are left out'),
});
export type CostOverview = z.infer<typeof costOverviewSchema>;

export const costItemSchema = z.object({
  name: z
    .string()
    .nullable()
    .describe("NAMESPACE/KIND/NAME, a namespace, or a label's value; null for pods without it"),
  workload: workloadRefSchema.nullable().describe('By workload only. Bare and static pods have the kind `Pod`.'),
  pods: countSchema,
  unpricedPods: countSchema.describe('Those on nodes without a price, which count in no amount'),
  cost: amountSchema.nullable().describe('By the month: the sum of the next three. Null where no pod is priced.'),
  ...parts,
  unmeasured: parts.unmeasured.nullable(),
});
export type CostItem = z.infer<typeof costItemSchema>;
